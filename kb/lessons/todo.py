"""Open work across the notes."""

import datetime
from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Note
from kb.parse import dates
from kb.parse.status import of_status
from kb.resolve.selection import latest_first
from kb.resolve.workspace import Workspace
from kb.text.names import slug
from kb.text.words import DONE_STATUSES, is_plan

_QUIET_DAYS = 30  # before the newest note
_UPDATE_KEYS = ("updated", "updated_at", "last_updated", "modified")
_IN_A_CHECKLIST = "In checklists that are meant to stay empty"
_IN_A_QUIET_PLAN = f"In plans that have been quiet for over {_QUIET_DAYS} days"
_IN_A_DONE_NOTE = "In notes that are done or retired"
_TAKEN_UP_LATER = "Repeated or ticked in a later entry"


class Task(NamedTuple):
    text: str
    id: str
    path: str
    line: int


def is_done(workspace: Workspace, note: Note) -> bool:
    first_word = slug(note.status or "").partition("-")[0]
    flagged = str(workspace.store.detail(note).meta.get("done", "")).lower() in ("true", "yes")
    is_retired = note.id in workspace.successors or of_status(note.status or "").retired
    return first_word in DONE_STATUSES or flagged or is_retired


def open_work(workspace: Workspace, *, everything: bool = False) -> Iterator[Task]:
    """From the newest note to the oldest. With `everything`, quiet plans and checklists too."""
    wanted = ("", _IN_A_CHECKLIST, _IN_A_QUIET_PLAN) if everything else ("",)
    return (task for task, left_out in all_tasks(workspace) if left_out in wanted)


def all_tasks(workspace: Workspace) -> Iterator[tuple[Task, str]]:
    """Every unticked task, with the reason why it is no open work, or "" if it is."""
    store = workspace.store
    # A mistyped year must not make all plans look old.
    newest = min(store.newest_date, datetime.date.today())
    later: set[str] = set()
    for note in latest_first(workspace, store.with_trait("tasks")):
        detail, is_finished = store.detail(note), is_done(workspace, note)
        of_plan = _IN_A_QUIET_PLAN if _is_quiet(workspace, note, newest) else ""
        found = [(line, text, of_plan) for text, line in detail.tasks]
        found += [(line, text, _IN_A_CHECKLIST) for text, line in detail.checklist]
        for line, text, reason in sorted(found, key=lambda task: task[0]):
            if is_finished:
                reason = _IN_A_DONE_NOTE
            elif note.type == "journal" and slug(text) in later:
                reason = _TAKEN_UP_LATER
            yield Task(text, note.id, note.path, line), reason
        if note.type == "journal":
            later.update(map(slug, (*detail.ticked, *(text for text, _ in detail.tasks))))


def _is_quiet(workspace: Workspace, note: Note, newest: datetime.date) -> bool:
    """Whether a note is a plan that was last updated long before the newest note."""
    if not is_plan(note.path, note.type):
        return False
    meta = workspace.store.detail(note).meta
    changed = [dates.of_value(str(meta[key])) for key in _UPDATE_KEYS if key in meta]
    days = [day for day in (note.date, *(found.date for found in changed if found)) if day]
    return bool(days) and (newest - max(days)).days > _QUIET_DAYS
