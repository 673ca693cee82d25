"""GitHub Copilot's CLI and cloud agent.

Its own hooks get fields in camel case and no event name. Those in Claude Code's file get snake
case, with Claude Code's names for events and tools.
"""

import re

from kb.agent.adapters.adapter import (
    TIMEOUT_SECONDS,
    Adapter,
    Json,
    never_failing,
    one_more_turn,
    specific_output,
)
from kb.agent.adapters.payload import Payload
from kb.agent.edited_text import edits_in_patch
from kb.agent.events import Event, Kind

_FILE_TOOLS = "view|edit|create|str_replace_editor|apply_patch"
_SHELLS = ("bash", "powershell")
_SHELL_READERS = ("read_bash", "read_powershell")  # they report the end of a long command
# The last line of a shell's result, such as <shellId: 3 completed with exit code 1>.
_STATE = re.compile(r"<[^<>\n]*(?:exit code|shellId)[^<>\n]*>\s*$")
_EXIT_CODE = re.compile(r"exit code:? (-?\d{1,10})")
_SHELL_ID = re.compile(r"shellId: ([^\s>]+?)[.,]?(?:\s|>)")


def _event(payload: Payload) -> Event | None:
    tool = payload.text("toolName", "tool_name").lower()
    if payload.has("stopReason", "stop_reason") or payload.text("hook_event_name") == "Stop":
        return payload.stop_event()
    if payload.has("prompt"):
        return payload.event("prompt", payload.text("prompt"))
    if not tool:
        is_start = payload.text("hook_event_name") in ("", "SessionStart")
        prompt = payload.text("initialPrompt", "initial_prompt")
        return payload.event("start", prompt) if is_start else None
    if not payload.has("toolResult", "tool_result", "error"):
        return payload.shell_event("command") if tool in _SHELLS else None
    result = payload.part("toolResult", "tool_result")
    has_failed = payload.has("error") or (
        result.text("resultType", "result_type") not in ("", "success")
    )
    if tool in _SHELLS + _SHELL_READERS:
        output = result.text("textResultForLlm", "text_result_for_llm") or payload.text("error")
        return _after_shell(payload, output, has_failed=has_failed)
    return None if has_failed else _after_file_tool(payload, tool)


def _after_shell(payload: Payload, output: str, *, has_failed: bool) -> Event:
    last = _STATE.search(output, max(len(output) - 1000, 0))
    output, state = (output[: last.start()], last[0]) if last else (output, "")
    code, named = _EXIT_CODE.search(state), _SHELL_ID.search(state)
    status = int(code[1]) if code else 1 if has_failed else None
    kind: Kind = "running" if state and status is None else "ran"
    shell = named[1] if named else payload.part("toolArgs", "tool_input").text("shellId")
    return payload.shell_event(kind, output, status)._replace(shell=shell)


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
    title="Copilot CLI",
    event=_event,
    reply=_reply,
    reply_at_stop=one_more_turn,
    stop_event="agentStop",
    hook_file=".github/hooks/kb.json",
    matchers={
        "sessionStart": "",
        "userPromptSubmitted": "",
        "preToolUse": "|".join(_SHELLS),
        "postToolUse": "|".join((_FILE_TOOLS, *_SHELLS, *_SHELL_READERS)),
        "postToolUseFailure": "|".join(_SHELLS),
    },
    former_matchers={"postToolUse": ("|".join((_FILE_TOOLS, *_SHELLS)),)},
    hook=_hook,
    is_grouped=False,
    mcp_file=".mcp.json",
    instruction_files=lambda top: ["AGENTS.md", ".github/copilot-instructions.md", "AGENTS.md"],
    conditions=("Copilot CLI runs a project's hooks only in a folder that you trust.",),
)
