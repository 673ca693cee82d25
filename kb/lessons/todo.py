"""Open work across the notes."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Note
from kb.resolve.selection import newest_first
from kb.resolve.workspace import Workspace
from kb.text.names import slug
from kb.text.words import DONE_STATUSES


class Task(NamedTuple):
    text: str
    id: str
    path: str
    line: int


def is_done(workspace: Workspace, note: Note) -> bool:
    first_word = slug(note.status or "").partition("-")[0]
    flagged = str(workspace.store.detail(note).meta.get("done", "")).lower() in ("true", "yes")
    return first_word in DONE_STATUSES or flagged or note.id in workspace.successors


def open_work(workspace: Workspace) -> Iterator[Task]:
    """From the newest note to the oldest."""
    store = workspace.store
    for note in newest_first(store[note_id] for note_id in store.having("trait", ["tasks"])):
        if not is_done(workspace, note):
            for text, line in workspace.store.detail(note).tasks:
                yield Task(text, note.id, note.path, line)
