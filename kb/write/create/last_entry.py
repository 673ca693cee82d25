"""The entries that people wrote last, and the work that they left open."""

import datetime

from kb import git
from kb.lessons.todo import is_done
from kb.model import Note
from kb.resolve.selection import latest_entries
from kb.resolve.workspace import Workspace

HARVESTED = "harvested"  # the tag of entries that `kb harvest` wrote

_MOST_SEARCHED = 100


def recent_entries(workspace: Workspace, limit: int) -> list[Note]:
    """Newest first. A harvested entry says nothing of where someone's work stopped."""
    today = datetime.date.today()
    entries = latest_entries(workspace, _MOST_SEARCHED)
    return [n for n in entries if n.date and n.date <= today and HARVESTED not in n.tags][:limit]


def last_entry(workspace: Workspace) -> Note | None:
    """The newest entry of the current branch. An entry that names no branch is the default's."""
    top = workspace.settings.git_top
    entries = recent_entries(workspace, _MOST_SEARCHED)
    if not (top and entries):
        return next(iter(entries), None)
    branch = git.branch(top)
    default = None if all(note.branch for note in entries) else git.default_branch(top) or branch
    return next((note for note in entries if (note.branch or default) == branch), None)


def open_tasks(workspace: Workspace, note: Note) -> list[str]:
    """The open tasks of `note`, each as one line of Markdown."""
    tasks = [] if is_done(workspace, note) else workspace.store.detail(note).tasks
    return [task[0] for task in tasks]
