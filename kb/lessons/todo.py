"""Open work across the notes."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Note
from kb.names import slug
from kb.resolve.catalog import Catalog
from kb.resolve.selection import newest_first
from kb.words import DONE_STATUSES


class Task(NamedTuple):
    text: str
    id: str
    path: str
    line: int


def is_done(catalog: Catalog, note: Note) -> bool:
    first_word = slug(note.status or "").partition("-")[0]
    flagged = str(catalog.detail(note).meta.get("done", "")).lower() in ("true", "yes")
    return first_word in DONE_STATUSES or flagged or note.id in catalog.successors


def open_work(catalog: Catalog) -> Iterator[Task]:
    """From the newest note to the oldest."""
    for note in newest_first(catalog.everything):
        if catalog.documents[note.path].may_have_tasks() and not is_done(catalog, note):
            for text, line in catalog.detail(note).tasks:
                yield Task(text, note.id, note.path, line)
