"""Picking notes by their fields, and putting them in order."""

import datetime
from collections.abc import Iterable

from kb.model import Note
from kb.names import fold


def has(note: Note, field: str, value: str) -> bool:
    """Whether `note` has this tag, type or branch. A tag also finds the tags nested in it."""
    if field == "tag":
        wanted = fold(value.lstrip("#")) + "/"
        return any((fold(tag) + "/").startswith(wanted) for tag in note.tags)
    return fold((note.type if field == "type" else note.branch) or "") == fold(value)


def newest_first(notes: Iterable[Note]) -> list[Note]:
    """Undated notes come last, and notes of one day keep their order."""
    return sorted(notes, key=lambda note: note.date or datetime.date.min, reverse=True)
