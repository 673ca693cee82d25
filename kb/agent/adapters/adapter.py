"""What kb needs to know of an agent, and the shapes that several agents share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kb.agent.adapters.payload import Payload
from kb.agent.events import Event

TIMEOUT_SECONDS = 10
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"  # Claude Code, Cursor and Gemini CLI all set it for hooks

Json = dict[str, Any]


class Adapter(NamedTuple):
    """File names are from the top of the repository."""

    name: str
    title: str
    event: Callable[[Payload], Event | None]  # None for an event that kb does not answer
    reply: Callable[[Payload, str], Json]
    reply_at_stop: Callable[[Payload, str], Json]  # gives the agent one more turn
    stop_event: str  # hooked only with --remind
    hook_file: str
    matchers: Mapping[str, str]  # the events to hook, each with the tools to hook it for, if any
    hook: Callable[[str], Json]  # the hook that runs this command
    is_grouped: bool  # hooks stand in groups under a matcher, not in the list of a versioned file
    mcp_file: str
    instruction_files: Callable[[Path], list[str]]  # the first that exists, or else the last
    former_matchers: Mapping[str, tuple[str, ...]] = {}  # those that earlier releases installed
    mcp_environment: Mapping[str, str] = {}
    user_hook_file: Callable[[], Path] | None = None  # where a subfolder needs --user
    conditions: tuple[str, ...] = ()  # what the agent demands before it runs kb's hooks and tools


def never_failing(command: str) -> str:
    """A line for sh or PowerShell that exits 0 without kb too. A failed hook can block a tool."""
    return f"{command}; exit 0"


def specific_output(payload: Payload, context: str) -> Json:
    name = payload.text("hook_event_name")
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}


def one_more_turn(payload: Payload, question: str) -> Json:
    """These agents go on after a stop only if the hook calls its question a reason to block it."""
    return {"decision": "block", "reason": question}
