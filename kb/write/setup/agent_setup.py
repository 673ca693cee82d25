"""Telling coding agents about kb: a marked block of instructions, and Claude Code hooks."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kb.errors import KbError
from kb.settings import Settings
from kb.system import files
from kb.write.setup import json_edit

_START, _END = "<!-- kb:start -->", "<!-- kb:end -->"
_BLOCK = re.compile(rf"(?:\r?\n)?{_START}.*?{_END}(?:\r?\n)?", re.DOTALL)
_COMMAND = re.compile(r"kb (?:--root .+ )?agent hook")
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")
HOOKS_FILE = ".claude/settings.json"
# Context given before an edit arrives with the edit's result, so reading a file is answered too.
_MATCHERS = {
    "SessionStart": None,
    "PreToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit",
    "PostToolUseFailure": "Bash",
}


class Update(NamedTuple):
    file: Path
    before: bytes | None
    after: str | None  # None removes the file


def install(settings: Settings, *, remind: bool) -> list[str]:
    """Returns the files that changed, from the top of the repository."""
    inner = settings.root.relative_to(settings.top).as_posix()
    template = (Path(__file__).parents[1] / "templates" / "agents.txt").read_text(encoding="utf-8")
    command = "kb" if inner == "." else f"kb --root {shlex.quote(inner)}"
    block = f"{_START}\n{template.replace('@KB@', command)}{_END}\n"
    existing = {(settings.top / name).resolve(): name for name in _INSTRUCTION_FILES[::-1]}
    present = [file for file in existing if file.is_file()]
    marked = [file for file in present if _START.encode() in file.read_bytes()]
    file = (marked or present[::-1] or [settings.top / _INSTRUCTION_FILES[0]])[0]
    before, text = _read(file)
    block = block.replace("\n", line_end := files.line_end_of(text))
    if old := _BLOCK.search(text):
        text = text[: text.index(_START)] + block + text[old.end() :]
    else:
        text += (line_end if text else "") + block
    root = "" if inner == "." else f'--root "$CLAUDE_PROJECT_DIR"/{shlex.quote(inner)} '
    events = _MATCHERS | ({"Stop": None} if remind else {})
    return _carry_out(
        settings, [Update(file, before, text), _hooks(settings, events, f"kb {root}agent hook")]
    )


def uninstall(settings: Settings) -> list[str]:
    updates = [_hooks(settings, {}, "")]
    for file in {(settings.top / name).resolve() for name in _INSTRUCTION_FILES}:
        before, text = _read(file)
        if old := _BLOCK.search(text):
            head, tail = text[: old.start()], text[old.end() :]
            joint = files.line_end_of(text) if head and tail and not head.endswith("\n") else ""
            updates.append(Update(file, before, head + joint + tail or None))
    changed = _carry_out(settings, updates)
    folder = (settings.top / HOOKS_FILE).parent
    if HOOKS_FILE in changed and not any(folder.iterdir()):
        folder.rmdir()
    return changed


def reminds(settings: Settings) -> bool:
    """Whether the team opted in to the reminder, which is to say installed the `Stop` hook."""
    file = settings.top / HOOKS_FILE
    return any(route[1] == "Stop" for route, _ in _own_hooks(_parsed(file, _read(file)[1] or "{}")))


def _read(file: Path) -> tuple[bytes | None, str]:
    before = files.current(file)
    text = files.as_typed(file, before or b"")
    if text.count(_START) != text.count(_END):
        raise KbError(
            f"{file} has only one of the lines {_START} and {_END}. Remove it, then retry."
        )
    return before, text


def _parsed(file: Path, text: str) -> dict[str, Any]:
    try:
        data = json.loads(text.removeprefix("\ufeff"))
    except ValueError as error:
        raise KbError(f"{file} is not valid JSON ({error}). Nothing was changed.") from None
    hooks = data.get("hooks", {}) if isinstance(data, dict) else None
    if not isinstance(hooks, dict) or not all(
        isinstance(groups, list) for groups in hooks.values()
    ):
        raise KbError(f'{file}: "hooks" must be an object of lists. Nothing was changed.')
    return dict(data)


def _own_hooks(data: dict[str, Any]) -> Iterator[tuple[json_edit.Route, str]]:
    for event, groups in data.get("hooks", {}).items():
        for index, group in enumerate(groups):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for position, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                command = str(hook.get("command")) if isinstance(hook, dict) else ""
                if _COMMAND.fullmatch(command):
                    yield ("hooks", event, index, "hooks", position), command


def _hooks(settings: Settings, events: dict[str, str | None], command: str) -> Update:
    """The settings with kb's hook on just these events."""
    file = settings.top / HOOKS_FILE
    before, typed = _read(file)
    text = typed if typed.strip() else "{}\n"
    present = set()
    for route, found in reversed(list(_own_hooks(_parsed(file, text)))):
        if route[1] in events and found == command:
            present.add(route[1])
            continue
        # Take out the hook, and with it each container that held nothing else.
        data = _parsed(file, text)["hooks"]
        groups = data[route[1]]
        sizes = (len(groups[route[2]]["hooks"]), len(groups), len(data))
        depth = next((d for d, size in zip((5, 3, 2), sizes, strict=True) if size > 1), 1)
        text = json_edit.removed(text, route[:depth])
    for event, matcher in events.items():
        if event not in present:
            hook = {"type": "command", "command": command, "timeout": 10}
            group = ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}
            data = _parsed(file, text)
            if "hooks" not in data:
                text = json_edit.added(text, (), "hooks", {event: [group]})
            elif event not in data["hooks"]:
                text = json_edit.added(text, ("hooks",), event, [group])
            else:
                text = json_edit.added(text, ("hooks", event), None, group)
    if not events and not any(_own_hooks(_parsed(file, typed.strip() or "{}"))):
        return Update(file, before, typed if before is not None else None)
    return Update(file, before, None if text == "{}\n" else text)


def _carry_out(settings: Settings, updates: list[Update]) -> list[str]:
    changed = []
    for file, before, after in updates:
        data = None if after is None else after.encode()
        if data != before:
            if data is None:
                file.unlink()
            else:
                files.replace(file, before, data)
            changed.append(
                file.relative_to(settings.top).as_posix()
                if file.is_relative_to(settings.top)
                else str(file)
            )
    return changed
