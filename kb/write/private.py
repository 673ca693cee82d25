"""Keeping a private note's name and text out of the files that a writer makes public.

`Workspace.privacy` says what is private today. This adds what will be, once a file is written.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from kb import git
from kb.errors import GitError, KbError
from kb.model import Note
from kb.resolve.workspace import Workspace

_IGNORED = "ignored by git"


def ignored(workspace: Workspace, paths: Iterable[str]) -> set[str]:
    """Those of the paths, which need not exist, at which a file is private by git's rules."""
    found = git.would_ignore(workspace.settings.root, {"./", *paths})
    return set() if "./" in found else found  # rules above an ignored root say nothing of its notes


def among(after: Workspace, paths: Iterable[str]) -> set[str]:
    """The paths of private notes, in a workspace whose files may not be saved yet."""
    paths = set(paths)
    notes = (note for path in paths for note in after.store.notes_in(path)[:1])
    return {note.path for note in notes if after.privacy.of_note(note)} | ignored(after, paths)


def is_ignored(workspace: Workspace, path: str) -> bool:
    return workspace.privacy.of_file(path) == _IGNORED


def may_quote(workspace: Workspace, note: Note, path: str) -> bool:
    """Whether kb may, unasked, put the note's name or text into the file at `path`."""
    try:
        return not workspace.privacy.of_note(note) or bool(ignored(workspace, [path]))
    except GitError:
        return False


def require_linkable(workspace: Workspace, note: Note, path: str) -> None:
    """A link to a draft is allowed: the draft is committed too, and the site hides the link."""
    with suppress(GitError):  # the author asked for the link, and their text must not be lost
        if is_ignored(workspace, note.path) and not ignored(workspace, [path]):
            raise KbError(
                f"git ignores {note.path}, and a link would put its name into a file that you "
                "commit. Leave the link out, or stop ignoring the note."
            )


def require_still_ignored(workspace: Workspace, homes: Mapping[str, str], advice: str) -> None:
    """Refuse to move or copy an ignored file to where it is not. `homes` has the new paths."""
    old_paths = {new: old for old, new in homes.items() if is_ignored(workspace, old)}
    if revealed := old_paths and sorted(old_paths.keys() - ignored(workspace, old_paths)):
        more = f" (and {len(revealed) - 1} more)" if revealed[1:] else ""
        raise KbError(
            f"git ignores {old_paths[revealed[0]]}, but would not ignore {revealed[0]}{more}, "
            f"which could then be committed and published. {advice}"
        )
