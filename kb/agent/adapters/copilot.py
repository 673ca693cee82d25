"""GitHub Copilot's CLI and cloud agent. They take context at the start and after a tool.

Its own hooks get fields in camel case and no event name. Those in Claude Code's file get snake
case, with Claude Code's names for events and tools.
"""

import re

from kb.agent.adapters.adapter import (
    TIMEOUT_SECONDS,
    Adapter,
    Json,
    never_failing,
    specific_output,
)
from kb.agent.adapters.payload import Payload
from kb.agent.edited_text import edits_in_patch
from kb.agent.events import Event

_EXIT_CODE = re.compile(r"<[^<>\n]*exit code -?[1-9]\d*>\s*$")


def _event(payload: Payload) -> Event | None:
    name = payload.text("hook_event_name")
    if name == "SessionStart" or not (name or payload.has("toolName", "prompt", "stopReason")):
        return payload.event("start", payload.text("initialPrompt", "initial_prompt"))
    if not payload.has("toolResult", "tool_result"):
        return None
    result = payload.part("toolResult", "tool_result")
    has_failed = result.text("resultType", "result_type") not in ("", "success")
    tool = payload.text("toolName", "tool_name").lower()
    if tool in ("bash", "powershell"):
        output, exits = _EXIT_CODE.subn("", result.text("textResultForLlm", "text_result_for_llm"))
        return payload.event("failure", output) if exits or has_failed else None
    return None if has_failed else _after_file_tool(payload, tool)


def _after_file_tool(payload: Payload, tool: str) -> Event | None:
    arguments = payload.part("toolArgs", "tool_input")
    if tool == "str_replace_editor":
        tool = "view" if arguments.text("command") == "view" else "edit"
    if tool in ("apply_patch", "edit") and not arguments.has("path", "file_path"):
        patch = arguments.strings() or payload.text("toolArgs", "tool_input")
        return payload.event("edit")._replace(edits=tuple(edits_in_patch(patch)))
    if tool in ("view", "read", "edit", "create", "write"):
        return payload.file_event(arguments, is_edit=tool not in ("view", "read"))
    return None


def _reply(payload: Payload, context: str) -> Json:
    # Copilot in VS Code sends the same named events, and reads Claude Code's shape.
    named = specific_output(payload, context) if payload.has("hook_event_name") else {}
    return {"additionalContext": context, **named}


def _hook(command: str) -> Json:
    line = never_failing(command)
    return {"type": "command", "bash": line, "powershell": line, "timeoutSec": TIMEOUT_SECONDS}


ADAPTER = Adapter(
    name="copilot",
    event=_event,
    reply=_reply,
    hook_file=".github/hooks/kb.json",
    matchers={
        "sessionStart": "",
        "postToolUse": "view|edit|create|str_replace_editor|apply_patch|bash|powershell",
    },
    hook=_hook,
    is_grouped=False,
    mcp_file=".mcp.json",
    instruction_files=lambda top: ["AGENTS.md", ".github/copilot-instructions.md", "AGENTS.md"],
)
