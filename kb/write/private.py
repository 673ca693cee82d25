"""Keeping a private note's name and text out of the files that a writer makes public.

`Workspace.privacy` says what is private today. This adds what will be, once a file is written.
"""

from collections.abc import Iterable

from kb.errors import KbError
from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.write import destinations

IGNORED = "ignored by git"


def ignored(workspace: Workspace, paths: Iterable[str]) -> set[str]:
    """Those of the paths, which need not exist, at which a file is private by git's rules."""
    found = destinations.ignored_by_git(workspace.settings, {"./", *paths})
    return set() if "./" in found else found  # rules above an ignored root say nothing of its notes


def among(after: Workspace, paths: Iterable[str]) -> set[str]:
    """The paths of private notes, in a workspace whose files may not be saved yet."""
    paths = set(paths)
    notes = (note for path in paths for note in after.store.notes_in(path)[:1])
    return {note.path for note in notes if after.privacy.of_note(note)} | ignored(after, paths)


def is_ignored(workspace: Workspace, path: str) -> bool:
    return workspace.privacy.of_file(path) == IGNORED


def may_quote(workspace: Workspace, note: Note, path: str) -> bool:
    """Whether kb may, unasked, put the note's name or text into the file at `path`."""
    return not workspace.privacy.of_note(note) or bool(ignored(workspace, [path]))


def require_linkable(workspace: Workspace, note: Note, path: str) -> None:
    """Asked for a link to a draft, kb writes it: the draft is committed, and the site hides it."""
    if is_ignored(workspace, note.path) and not ignored(workspace, [path]):
        raise KbError(
            f"git ignores {note.path}, and a link would put its name into a file that you commit. "
            "Leave the link out, or stop ignoring the note."
        )
