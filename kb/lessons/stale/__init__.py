"""Stale advice: lessons about files or symbols that have moved or gone since they were written.

The last commit counts as the present, so a lesson is not stale to the change that removes its code.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from kb.lessons.stale.files import lost_files
from kb.parse.records import StoredLesson
from kb.resolve.evidence import Stale
from kb.resolve.workspace import Workspace

if TYPE_CHECKING:
    from kb.git import Hunk

__all__ = ["lost_files", "marks"]


def marks(
    workspace: Workspace,
    lessons: Sequence[StoredLesson],
    changed: Collection[str] = (),
    hunks: Sequence["Hunk"] = (),
) -> dict[str, list[Stale]]:
    """By the id of each stale lesson, what it has lost: symbols, and then files.

    What the change under review takes away, in `changed` files and `hunks`, does not count.
    Raises `GitError`, or `NotReadyError` where git takes too long.
    """
    from kb.lessons.stale.symbols import lost_symbols

    symbols, files = lost_symbols(workspace, lessons), lost_files(workspace, lessons)
    removed = "\n".join(line for h in hunks if h.is_change for line in h.removed) if symbols else ""
    found = {
        key: [one for one in symbols.get(key, ()) if one.name not in removed]
        + [one for one in files.get(key, ()) if one.name not in changed]
        for key in symbols | files
    }
    return {key: lost for key, lost in found.items() if lost}
