"""Cursor. It takes context at the start and after a tool, but not for a prompt."""

from kb.agent.adapters.adapter import PROJECT_VARIABLE, TIMEOUT_SECONDS, Adapter, never_failing
from kb.agent.adapters.payload import Payload
from kb.agent.events import Event


def _event(payload: Payload) -> Event | None:
    roots = payload.items("workspace_roots")
    if roots and not payload.text("cwd"):
        payload = payload.with_field("cwd", str(roots[0]))
    result = payload.part("tool_output")
    # The names of Claude Code's events and tools, which Cursor maps to its own, are taken too.
    match payload.text("hook_event_name").lower(), payload.text("tool_name"):
        case "sessionstart", _:
            return payload.event("start")
        case "posttooluse", "Shell" | "Bash":
            status = code if isinstance(code := result.value("exitCode"), int) else None
            output = result.strings() or payload.text("tool_output")
            return payload.shell_event("ran", output, status)
        case "posttoolusefailure", "Shell" | "Bash" if not payload.value("is_interrupt"):
            return payload.shell_event("ran", payload.text("error_message"), 1)
        case "posttooluse", ("Read" | "Write" | "Edit" | "StrReplace") as tool:
            return payload.file_event(payload.part("tool_input"), is_edit=tool != "Read")
        case "stop", _ if payload.text("status") == "completed":
            return payload.stop_event()
    return None


ADAPTER = Adapter(
    name="cursor",
    title="Cursor",
    event=_event,
    reply=lambda payload, context: {"additional_context": context},
    reply_at_stop=lambda payload, question: {"followup_message": question},
    stop_event="stop",
    hook_file=".cursor/hooks.json",
    matchers={"sessionStart": "", "postToolUse": "Read|Write|Shell", "postToolUseFailure": "Shell"},
    hook=lambda command: {"command": never_failing(command), "timeout": TIMEOUT_SECONDS},
    is_grouped=False,
    mcp_file=".cursor/mcp.json",
    instruction_files=lambda top: ["AGENTS.md"],
    # Cursor does not promise to start a server in the project's folder.
    mcp_environment={PROJECT_VARIABLE: "${workspaceFolder}"},
    conditions=("Cursor runs a project's hooks only in a workspace that you trust.",),
)
