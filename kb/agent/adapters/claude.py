"""Claude Code."""

from kb.agent.adapters.adapter import (
    TIMEOUT_SECONDS,
    Adapter,
    Json,
    never_failing,
    specific_output,
)
from kb.agent.adapters.payload import Payload
from kb.agent.events import Event

REMINDER_EVENT = "Stop"
_FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write", "NotebookEdit")


def _event(payload: Payload) -> Event | None:
    tool = payload.text("tool_name") or "Read"
    match payload.text("hook_event_name"):
        case "SessionStart":
            return payload.event("start")
        case "UserPromptSubmit":
            return payload.event("prompt", payload.text("prompt"))
        case "PreToolUse" | "PostToolUse" if tool in _FILE_TOOLS:
            return payload.file_event(payload.part("tool_input"), is_edit=tool != "Read")
        case "PostToolUseFailure" if not payload.value("is_interrupt"):
            return payload.event("failure", payload.text("error"))
        case "Stop" if not payload.value("stop_hook_active"):
            return payload.event("stop")
    return None


def _hook(command: str) -> Json:
    return {"type": "command", "command": never_failing(command), "timeout": TIMEOUT_SECONDS}


ADAPTER = Adapter(
    name="claude",
    event=_event,
    reply=specific_output,
    hook_file=".claude/settings.json",
    # Context from PreToolUse would arrive no sooner, and Cursor and Copilot would drop it.
    matchers={
        "SessionStart": "",
        "UserPromptSubmit": "",
        "PostToolUse": "|".join(_FILE_TOOLS),
        "PostToolUseFailure": "Bash|PowerShell",
    },
    former_matchers={"PreToolUse": ("|".join(_FILE_TOOLS),), "PostToolUseFailure": ("Bash",)},
    hook=_hook,
    is_grouped=True,
    mcp_file=".mcp.json",
    instruction_files=lambda top: ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
)
