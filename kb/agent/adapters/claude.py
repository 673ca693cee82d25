"""Claude Code."""

import os
from pathlib import Path

from kb.agent.adapters.adapter import (
    TIMEOUT_SECONDS,
    Adapter,
    Json,
    never_failing,
    specific_output,
)
from kb.agent.adapters.payload import Payload
from kb.agent.events import Event

_FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write", "NotebookEdit")
_SHELLS = ("Bash", "PowerShell")


def _event(payload: Payload) -> Event | None:
    tool = payload.text("tool_name") or "Read"
    match payload.text("hook_event_name"):
        case "SessionStart":
            return payload.event("start")
        case "UserPromptSubmit":
            return payload.event("prompt", payload.text("prompt"))
        case "PreToolUse" | "PostToolUse" if tool in _FILE_TOOLS:
            return payload.file_event(payload.part("tool_input"), is_edit=tool != "Read")
        case "PreToolUse" if tool in _SHELLS:
            return payload.shell_event("command")
        case "PostToolUse" if tool in _SHELLS:
            return _after_command(payload)
        case "PostToolUseFailure" if not payload.value("is_interrupt"):
            return payload.shell_event("ran", payload.text("error"), 1)
        case "Stop":
            return payload.stop_event()
    return None


def _after_command(payload: Payload) -> Event:
    result = payload.part("tool_response")
    if result.value("backgroundTaskId") or result.value("interrupted"):
        return payload.shell_event("running")
    return payload.shell_event("ran", f"{result.text('stdout')}\n{result.text('stderr')}", 0)


def _user_hook_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "settings.json")


def _hook(command: str) -> Json:
    return {"type": "command", "command": never_failing(command), "timeout": TIMEOUT_SECONDS}


ADAPTER = Adapter(
    name="claude",
    title="Claude Code",
    event=_event,
    reply=specific_output,
    reply_at_stop=specific_output,
    stop_event="Stop",
    hook_file=".claude/settings.json",
    # Files are hooked after the tool: the model would hear no sooner, and Cursor not at all.
    matchers={
        "SessionStart": "",
        "UserPromptSubmit": "",
        "PreToolUse": "|".join(_SHELLS),
        "PostToolUse": "|".join(_FILE_TOOLS + _SHELLS),
        "PostToolUseFailure": "|".join(_SHELLS),
    },
    former_matchers={
        "PreToolUse": ("|".join(_FILE_TOOLS),),
        "PostToolUse": ("|".join(_FILE_TOOLS),),
        "PostToolUseFailure": ("Bash",),
    },
    hook=_hook,
    is_grouped=True,
    mcp_file=".mcp.json",
    instruction_files=lambda top: ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
    user_hook_file=_user_hook_file,
)
