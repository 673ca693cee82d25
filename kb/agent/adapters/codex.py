"""Codex. It reads files through the shell, and does not tell a hook whether a command failed."""

import os
from contextlib import suppress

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
from kb.agent.events import Event

_READ_OF_TRANSCRIPT = 500_000  # bytes, from its end


def _event(payload: Payload) -> Event | None:
    command = payload.part("tool_input").text("command")
    match payload.text("hook_event_name"), payload.text("tool_name"):
        case "SessionStart", _:
            return payload.event("start")
        case "UserPromptSubmit", _:
            return payload.event("prompt", payload.text("prompt"))
        case "PreToolUse" | "PostToolUse", "apply_patch":
            return payload.event("edit")._replace(edits=tuple(edits_in_patch(command)))
        case "PreToolUse", "Bash":
            return payload.shell_event("command")
        case "PostToolUse", "Bash":
            output = payload.text("tool_response") or payload.part("tool_response").strings()
            return payload.shell_event("ran", output, _status(payload))
        case "Stop", _:
            return payload.stop_event()
    return None


def _status(payload: Payload) -> int | None:
    """The exit status from the session's transcript, whose format Codex does not promise."""
    call, file = payload.text("tool_use_id"), payload.text("transcript_path")
    with suppress(OSError, ValueError):
        if call and os.path.isfile(file):
            with open(file, "rb") as transcript:
                transcript.seek(max(os.path.getsize(file) - _READ_OF_TRANSCRIPT, 0))
                lines = transcript.read().decode(errors="replace").split("\n")
            for line in (line for line in reversed(lines) if call in line):
                item = Payload(line).part("payload").part("item")
                if item.text("id") == call and isinstance(status := item.value("exit_code"), int):
                    return status
    return None


def _hook(command: str) -> Json:
    return {
        "type": "command",
        "command": never_failing(command),
        "commandWindows": command,  # cmd.exe would pass the `; exit 0` to kb
        "timeout": TIMEOUT_SECONDS,
    }


ADAPTER = Adapter(
    name="codex",
    title="Codex",
    event=_event,
    reply=specific_output,
    reply_at_stop=one_more_turn,
    stop_event="Stop",
    hook_file=".codex/hooks.json",
    matchers={
        "SessionStart": "",
        "UserPromptSubmit": "",
        "PreToolUse": "Bash",
        "PostToolUse": "apply_patch|Bash",
    },
    hook=_hook,
    is_grouped=True,
    mcp_file=".codex/config.toml",
    instruction_files=lambda top: ["AGENTS.override.md", "AGENTS.md"],
    conditions=(
        "Codex runs a hook only in a project that you trust, and after each user has approved "
        "the hook with /hooks.",
        "Codex may ask you to approve a call of an MCP tool that writes.",
    ),
)
