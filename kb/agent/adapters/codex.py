"""Codex. It reads files through the shell, and does not tell a hook whether a command failed."""

import os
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

_SHOWS_FILES = re.compile(r"(?:cat|sed|nl|head|tail|Get-Content)\s")
# These commands only look around, so an error in their output is a quotation.
_LOOKS_AROUND = re.compile(
    r"(?:rg|grep|ls|find|wc|cd|pwd|echo|kb|git (?:diff|show|log|grep|blame|status))\b"
)
_BETWEEN_COMMANDS = re.compile(r"&&|\|\||[;\n]")
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s|]+)""")
_SOUNDS_LIKE_FAILURE = re.compile(
    r"(?i)(?<!\b0 )(?<!\bno )(?:error|exception|fail)|fatal|panic|traceback|abort|cannot|could not"
    r"|unable|denied|refused|invalid|undefined|not found|no such|timed out"
    r"|exit (?:code|status):? [1-9]"
)


def _event(payload: Payload) -> Event | None:
    command = payload.part("tool_input").text("command")
    match payload.text("hook_event_name"), payload.text("tool_name"):
        case "SessionStart", _:
            return payload.event("start")
        case "UserPromptSubmit", _:
            return payload.event("prompt", payload.text("prompt"))
        case "PreToolUse" | "PostToolUse", "apply_patch":
            return payload.event("edit")._replace(edits=tuple(edits_in_patch(command)))
        case "PostToolUse", "Bash":
            return _after_command(payload, command)
    return None


def _after_command(payload: Payload, line: str) -> Event | None:
    commands = [command.strip() for command in _BETWEEN_COMMANDS.split(line)]
    commands = [command for command in commands if command and not _LOOKS_AROUND.match(command)]
    if not all(map(_SHOWS_FILES.match, commands)):
        output = payload.text("tool_response") or payload.part("tool_response").strings()
        return payload.event("failure", output) if _SOUNDS_LIKE_FAILURE.search(output) else None
    event = payload.event("read")
    words = ("".join(word) for command in commands for word in _WORD.findall(command))
    files = tuple(word for word in words if os.path.isfile(event.cwd / word))
    return event._replace(reads=files) if files else None


def _hook(command: str) -> Json:
    return {
        "type": "command",
        "command": never_failing(command),
        "commandWindows": command,  # cmd.exe would pass the `; exit 0` to kb
        "timeout": TIMEOUT_SECONDS,
    }


ADAPTER = Adapter(
    name="codex",
    event=_event,
    reply=specific_output,
    hook_file=".codex/hooks.json",
    matchers={"SessionStart": "", "UserPromptSubmit": "", "PostToolUse": "apply_patch|Bash"},
    hook=_hook,
    is_grouped=True,
    mcp_file=".codex/config.toml",
    instruction_files=lambda top: ["AGENTS.override.md", "AGENTS.md"],
    next_step="Codex runs a hook only after each user has approved it, with /hooks.",
)
