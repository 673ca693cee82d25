"""Picking notes by their fields, and putting them in order."""

import datetime
from collections.abc import Iterable
from heapq import nlargest

from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.text.names import fold


def has(note: Note, field: str, value: str) -> bool:
    """Whether `note` has this tag, type or branch. A tag also finds the tags nested in it."""
    if field == "tag":
        wanted = fold(value.lstrip("#")) + "/"
        return any((fold(tag) + "/").startswith(wanted) for tag in note.tags)
    return fold((note.type if field == "type" else note.branch) or "") == fold(value)


def newest_first(notes: Iterable[Note]) -> list[Note]:
    """Undated notes come last, and notes of one day keep their order."""
    return sorted(notes, key=lambda note: note.date or datetime.date.min, reverse=True)


def latest_entries(workspace: Workspace, limit: int | None = None) -> list[Note]:
    """Newest first. Within a day: by the time that kb recorded, else the way that a file runs."""
    store = workspace.store
    dates = store.dates("journal")
    oldest = min(nlargest(limit or len(dates), dates.values()), default="")
    entries = [
        store[i] for i in sorted(dates, key=store.ids.where.__getitem__) if dates[i] >= oldest
    ]

    def moment(note: Note) -> tuple[str, int]:
        ids = store.ids.of_entries.get(note.path)
        runs_forward = ids and dates.get(ids[0], "") < dates.get(ids[-1], "")
        written = str(workspace.store.detail(note).meta.get("created_at", ""))
        return written, note.line if runs_forward else -note.line

    return newest_first(sorted(entries, key=moment, reverse=True))[:limit]
