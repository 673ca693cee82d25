"""Picking notes by their fields, and putting them in order."""

import datetime
import re
from collections.abc import Iterable
from functools import cache
from heapq import nlargest

from kb.errors import KbError
from kb.model import Note
from kb.parse import dates
from kb.resolve.workspace import Workspace
from kb.text.names import fold

_SPAN = re.compile(r"(?i)(\d{1,6}) ?(d|w|m|y|(?:day|week|month|year)s?)(?: ago)?")
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}


def has(note: Note, field: str, value: str) -> bool:
    """Whether `note` has this tag, type or branch. A tag also finds the tags nested in it."""
    if field == "tag":
        wanted = fold(value.lstrip("#")) + "/"
        return any((fold(tag) + "/").startswith(wanted) for tag in note.tags)
    return fold((note.type if field == "type" else note.branch) or "") == fold(value)


def newest_first(notes: Iterable[Note]) -> list[Note]:
    """Undated notes come last, and notes of one day keep their order."""
    return sorted(notes, key=lambda note: note.date or datetime.date.min, reverse=True)


def latest_first(workspace: Workspace, notes: Iterable[Note]) -> list[Note]:
    """Newest first. Within a day: by the time that kb recorded, else the way that a file runs."""
    store = workspace.store

    @cache
    def runs_forward(path: str) -> bool:
        ids = store.ids.of_entries.get(path)
        first, last = (store[ids[0]].date, store[ids[-1]].date) if ids else (None, None)
        return first < last if first and last else bool(ids) and first is None

    def moment(note: Note) -> tuple[str, int]:
        written = str(store.detail(note).meta.get("created_at", ""))
        return written, note.line if runs_forward(note.path) else -note.line

    return newest_first(sorted(notes, key=moment, reverse=True))


def latest_entries(workspace: Workspace, limit: int | None = None) -> list[Note]:
    store = workspace.store
    dated = store.dates("journal")
    oldest = min(nlargest(limit or len(dated), dated.values()), default="")
    ids = sorted((i for i in dated if dated[i] >= oldest), key=store.ids.where.__getitem__)
    return latest_first(workspace, (store[i] for i in ids))[:limit]


def first_day(when: str, date_order: str | None) -> datetime.date:
    """The day that a date, or a span back from today such as `7d`, stands for."""
    if span := _SPAN.fullmatch(when.strip()):
        today = datetime.date.today()
        days = int(span[1]) * _DAYS_IN[span[2][0].lower()]
        return datetime.date.fromordinal(max(today.toordinal() - days, 1))
    spelled = dates.find(when)
    if day := spelled.read(date_order) if spelled else None:
        return day
    raise KbError(
        f'--since "{when}" is neither a whole, unambiguous date nor a span. '
        "Write it as 2026-01-31, or as 7d, 2w, 3m or 1y."
    )
