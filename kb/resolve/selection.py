"""Picking notes by their fields, and putting them in order."""

import datetime
from collections.abc import Iterable

from kb.model import Note
from kb.names import fold
from kb.resolve.catalog import Catalog


def has(note: Note, field: str, value: str) -> bool:
    """Whether `note` has this tag, type or branch. A tag also finds the tags nested in it."""
    if field == "tag":
        wanted = fold(value.lstrip("#")) + "/"
        return any((fold(tag) + "/").startswith(wanted) for tag in note.tags)
    return fold((note.type if field == "type" else note.branch) or "") == fold(value)


def newest_first(notes: Iterable[Note]) -> list[Note]:
    """Undated notes come last, and notes of one day keep their order."""
    return sorted(notes, key=lambda note: note.date or datetime.date.min, reverse=True)


def latest_entries(catalog: Catalog, limit: int | None = None) -> list[Note]:
    """Newest first. Within a day: by the time that kb recorded, else the way that a file runs."""
    entries = newest_first(note for note in catalog.notes if note.type == "journal")
    if limit and len(entries) > limit:
        days = {note.date for note in entries[:limit]}
        entries = [note for note in entries if note.date in days]

    def moment(note: Note) -> tuple[str, int]:
        heads = catalog.documents[note.path].heads
        runs_forward = len(heads) > 1 and heads[1].date < heads[-1].date
        written = str(catalog.detail(note).meta.get("created_at", ""))
        return written, note.line if runs_forward else -note.line

    return newest_first(sorted(entries, key=moment, reverse=True))[:limit]
