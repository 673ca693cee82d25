"""Cursor. It takes context at the start and after a tool, but not for a prompt."""

from pathlib import Path

from kb.agent.adapters.adapter import PROJECT_VARIABLE, TIMEOUT_SECONDS, Adapter, never_failing
from kb.agent.adapters.payload import Payload
from kb.agent.events import Event


def _event(payload: Payload) -> Event | None:
    event, roots = _without_folder(payload), payload.items("workspace_roots")
    if event and roots and not payload.text("cwd"):
        return event._replace(cwd=Path(str(roots[0])))
    return event


def _without_folder(payload: Payload) -> Event | None:
    result = payload.part("tool_output")
    # The names of Claude Code's events and tools, which Cursor maps to its own, are taken too.
    match payload.text("hook_event_name").lower(), payload.text("tool_name"):
        case "sessionstart", _:
            return payload.event("start")
        case "posttooluse", "Shell" | "Bash" if result.value("exitCode"):
            return payload.event("failure", result.strings())
        case "posttooluse", ("Read" | "Write" | "Edit" | "StrReplace") as tool:
            return payload.file_event(payload.part("tool_input"), is_edit=tool != "Read")
    return None


ADAPTER = Adapter(
    name="cursor",
    event=_event,
    reply=lambda payload, context: {"additional_context": context},
    hook_file=".cursor/hooks.json",
    matchers={"sessionStart": "", "postToolUse": "Read|Write|Shell"},
    hook=lambda command: {"command": never_failing(command), "timeout": TIMEOUT_SECONDS},
    is_grouped=False,
    mcp_file=".cursor/mcp.json",
    instruction_files=lambda top: ["AGENTS.md"],
    # Cursor does not promise to start a server in the project's folder.
    mcp_environment={PROJECT_VARIABLE: "${workspaceFolder}"},
)
