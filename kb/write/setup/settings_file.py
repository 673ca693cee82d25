"""Editing the settings with their comments and layout kept."""

import dataclasses
import re
from collections.abc import Callable
from typing import Any

import tomlkit

from kb.settings import Settings
from kb.system import files
from kb.write.edits import Rewrite

_PATTERN_LISTS = ("sources", "exclude", "journals")
_PATHS = ("journal_dir", "cards_dir", "templates_dir", "baseline", "journal_file")
_SPECIAL = re.compile(r"[*?\[]| $")


def literal(path: str) -> str:
    """A pattern for this path alone. Brackets do the escaping, since `\\` reads as `/`."""
    escaped = _SPECIAL.sub(r"[\g<0>]", path).replace("\\", "?")
    escaped = escaped.replace("[[]", "[?[]")  # Python warns of a set that opens with a bracket
    return "/" + escaped if escaped.startswith(("!", "#", " ")) else escaped


def following(settings: Settings, moved: Callable[[str], str]) -> tuple[Settings, list[Rewrite]]:
    """The settings with their paths following a move, and the rewrite of their file."""

    def followed(pattern: str, *, is_anchored: bool) -> str:
        path = pattern.removeprefix("!").removeprefix("./").removeprefix("/")
        lead = pattern.removesuffix(path)
        plain = re.sub(r"\[\??([*?\[ ])\]", r"\1", path)
        if not (is_anchored or "/" in lead + path.rstrip("/")) or moved(plain) == plain:
            return pattern
        new = literal(moved(plain)) if plain != path else moved(path)
        return lead + (new if is_anchored or "/" in lead + new.rstrip("/") else "/" + new)

    values: dict[str, Any] = {key: moved(getattr(settings, key) or "") or None for key in _PATHS}
    for key in _PATTERN_LISTS:
        # A bare name in `exclude` means that name in any folder, so it has nothing to follow.
        patterns = getattr(settings, key)
        values[key] = tuple(followed(p, is_anchored=key != "exclude") for p in patterns)
    return updated(settings, **values)


def updated(settings: Settings, **values: Any) -> tuple[Settings, list[Rewrite]]:
    """The settings with these values, and the rewrite of their file. A list may only grow."""
    changed = {key: value for key, value in values.items() if value != getattr(settings, key)}
    if not changed:
        return settings, []
    file = settings.file or settings.root / "kb.toml"
    before = files.current(file)
    typed = files.as_typed(file, before or b"")
    bom = "\ufeff" if typed.startswith("\ufeff") else ""
    document = tomlkit.parse(typed.removeprefix(bom))
    table = document.get("tool", {}).get("kb", document)
    spelled = {key.lower().replace("-", "_"): key for key in table}
    for key, value in changed.items():
        _set(table, spelled.get(key, key), getattr(settings, key), value)
    text = tomlkit.dumps(document)
    if typed.count("\n") == typed.count("\r\n") > 0:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    rewrite = Rewrite(file.name, before, (bom + text).encode())
    return dataclasses.replace(settings, **changed), [rewrite]


def _set(table: Any, key: str, old: Any, new: Any) -> None:
    """A list is changed item by item, which keeps the comments in it."""
    if new is None:
        del table[key]
    elif isinstance(table.get(key), list):
        for index, item in enumerate(new):
            if index >= len(old):
                table[key].append(item)
            elif item != old[index]:
                table[key][index] = item
    elif isinstance(new, tuple):
        table[key] = new[0] if key in table and len(new) == 1 else list(new)
    else:
        table[key] = new
