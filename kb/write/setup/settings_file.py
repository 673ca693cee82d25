"""Editing the settings with their comments and layout kept."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import tomlkit

from kb.settings import Settings
from kb.system import files


@contextmanager
def _table(settings: Settings) -> Iterator[Any]:
    file = settings.file or settings.root / "kb.toml"
    before = files.current(file)
    typed = files.as_typed(file, before or b"")
    bom = "\ufeff" if typed.startswith("\ufeff") else ""
    document = tomlkit.parse(typed.removeprefix(bom))
    yield document.get("tool", {}).get("kb", document)
    text = tomlkit.dumps(document)
    if typed.count("\n") == typed.count("\r\n") > 0:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    files.replace(file, before, (bom + text).encode())


def extend(settings: Settings, **lists: Sequence[str]) -> None:
    """Add to list settings, such as `sources` and `exclude`."""
    with _table(settings) as table:
        for key, paths in lists.items():
            if paths and not isinstance(table.get(key), list):
                table[key] = [table[key]] if key in table else []
            for path in paths:
                if path not in table[key]:
                    table[key].append(path)


def rename(settings: Settings, old: str, new: str) -> None:
    """Follow a file that the settings list by name."""
    keys = [key for key in ("sources", "journals") if old in getattr(settings, key)]
    if keys:
        with _table(settings) as table:
            for key in keys:
                if isinstance(table[key], list):
                    table[key][table[key].index(old)] = new
                else:
                    table[key] = new
