"""Gemini CLI."""

import os
import re
from pathlib import Path

from kb.agent.adapters.adapter import (
    TIMEOUT_SECONDS,
    Adapter,
    Json,
    never_failing,
    one_more_turn,
    specific_output,
)
from kb.agent.adapters.payload import Payload
from kb.agent.events import Event
from kb.errors import KbError

_SETTINGS = ".gemini/settings.json"
_EXIT_CODE = re.compile(r"^(?:Exit Code: -?[1-9]|Signal: \w)", re.MULTILINE)
_FRAME = re.compile(r"^(?:Output: |(?:Process Group PGID|</?untrusted_context>).*)", re.MULTILINE)


def _event(payload: Payload) -> Event | None:
    response = payload.part("tool_response")
    match payload.text("hook_event_name"), payload.text("tool_name"):
        case "SessionStart", _:
            return payload.event("start")
        case "BeforeAgent", _:
            return payload.event("prompt", payload.text("prompt"))
        case "AfterTool", "run_shell_command":
            error = response.text("error") or response.part("error").text("message")
            output = response.text("llmContent")
            if payload.part("tool_input").value("is_background"):
                return payload.shell_event("running")
            status = int(bool(error or _EXIT_CODE.search(output)))
            return payload.shell_event("ran", f"{_FRAME.sub('', output)}\n{error}", status)
        case "AfterAgent", _:
            return payload.stop_event()
        case "AfterTool", ("read_file" | "write_file" | "replace") as tool:
            if not response.value("error"):
                return payload.file_event(payload.part("tool_input"), is_edit=tool != "read_file")
    return None


def _hook(command: str) -> Json:
    milliseconds = 1000 * TIMEOUT_SECONDS
    return {"type": "command", "command": never_failing(command), "timeout": milliseconds}


def _user_hook_file() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), _SETTINGS)


def _instruction_files(top: Path) -> list[str]:
    """`GEMINI.md`, unless the project's settings name others."""
    from kb.agent.setup.json_file import JsonFile

    try:
        context = Payload(JsonFile.read(top / _SETTINGS).data).part("context")
    except KbError:  # reported by whatever has to change that file
        return ["GEMINI.md"]
    names = [str(name) for name in context.items("fileName") or [context.text("fileName")] if name]
    return [*names, *names[:1]] or ["GEMINI.md"]


ADAPTER = Adapter(
    name="gemini",
    title="Gemini CLI",
    event=_event,
    reply=specific_output,
    reply_at_stop=one_more_turn,
    stop_event="AfterAgent",
    hook_file=_SETTINGS,
    # Gemini CLI drops the context that a BeforeTool hook gives.
    matchers={
        "SessionStart": "",
        "BeforeAgent": "",
        "AfterTool": "read_file|write_file|replace|run_shell_command",
    },
    hook=_hook,
    is_grouped=True,
    mcp_file=_SETTINGS,
    instruction_files=_instruction_files,
    user_hook_file=_user_hook_file,
    conditions=("Gemini CLI runs a project's hooks only in a folder that you trust.",),
)
