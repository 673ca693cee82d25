"""Where the work stands, for the start of a session."""

from collections.abc import Iterator
from itertools import islice

from kb import git
from kb.errors import GitError, warn
from kb.lessons.todo import Task, open_work
from kb.resolve.selection import latest_entries
from kb.resolve.workspace import Workspace
from kb.text.names import clipped

_MOST_ENTRIES = 5
_MOST_TASKS = 5


def entries(workspace: Workspace) -> list[str]:
    return [
        f"{note.date or 'undated'}: {clipped(note.title, 120)} [[{note.id}]]"
        for note in latest_entries(workspace, _MOST_ENTRIES)
    ]


def tasks(workspace: Workspace) -> list[str]:
    try:
        found = list(islice(_on_this_branch(workspace), _MOST_TASKS))
    except GitError as error:
        warn(f"{error} The open work of every branch is listed.")
        found = list(islice(open_work(workspace), _MOST_TASKS))
    return [f"{clipped(task.text, 160)} [[{task.id}]]" for task in found]


def _on_this_branch(workspace: Workspace) -> Iterator[Task]:
    """A note that names no branch belongs to the default one. Outside git, all work counts."""
    top = workspace.settings.git_top
    default = top and git.default_branch(top)
    branch = top and (git.branch(top) or default)
    default = default or branch
    # On a side branch, old tasks are listed too.
    for task in open_work(workspace, everything=branch != default):
        if not top or (workspace.store[task.id].branch or default) == branch:
            yield task
