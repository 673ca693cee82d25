"""What `kb mv` is asked to move and where to, and the reasons to refuse."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from kb.errors import KbError
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store import discovery
from kb.system import files
from kb.text.globs import normalised
from kb.text.lines import read_text
from kb.text.names import (
    folder_of,
    is_inside,
    is_legal_on_windows,
    is_markdown,
    name_of,
    nfc,
    stem_of,
)
from kb.write import destinations, private
from kb.write.refactor.spelling import LOGSEQ_SLASH, UNLINKABLE
from kb.write.transaction import Rename

_NAME_BYTES = 255
_OFF_LIMITS = frozenset((".git", ".kb"))


def asked(workspace: Workspace, reference: str, given: str) -> Rename:
    """Without a slash at its end, `reference` means a note, or else a folder that holds notes."""
    settings = workspace.settings
    if not given.strip() or "\0" in given:
        raise KbError("the new name is empty or is not text.")
    has_slash = reference.endswith(("/", "\\"))
    if has_slash or not workspace.references.find(reference).step:
        folder = _folder_named(settings, reference)
        if folder and (has_slash or any(is_inside(p, folder) for p in workspace.store.files)):
            return Rename(folder, _destination(settings, folder, given, is_folder=True))
    note = workspace.references.note(reference)
    if workspace.store.part(note):
        raise KbError(
            f"{note.id} is an entry inside {note.path}, not a file. "
            f"Give each entry a file with kb import {note.path}."
        )
    return Rename(note.path, _destination(settings, note.path, given, is_folder=False))


def _folder_named(settings: Settings, reference: str) -> str | None:
    for start in (settings.root, Path.cwd()):
        if reference and os.path.isdir(folder := start / reference.replace("\\", "/")):
            path = files.relative(folder, settings.root)
            if path == "." or path.split("/")[0] == "..":
                raise KbError(f"{reference} is not a folder inside the knowledge base.")
            return path
    return None


def _destination(settings: Settings, old: str, given: str, *, is_folder: bool) -> str:
    """A bare name stays in the same folder. A path starts at the root."""
    given = given.replace("\\", "/")
    if os.path.isabs(given):
        ending = "/" if given.endswith("/") else ""
        given = "./" + files.relative(Path(os.path.realpath(given)), settings.root) + ending
    is_own_name = given.rstrip("/").casefold() == old.casefold()
    if os.path.isdir(settings.root / given) and not is_own_name:
        given = posixpath.join(given, name_of(old))
    elif given.endswith("/"):
        given = given if is_folder else posixpath.join(given, name_of(old))
    elif "/" not in given:
        given = posixpath.join(folder_of(old), given)
    elif settings.link_dialect == "logseq" and not is_folder:
        if not os.path.isdir(settings.root / given.partition("/")[0]):  # then it names a page
            given = posixpath.join(folder_of(old), given.replace("/", LOGSEQ_SLASH))
    return posixpath.normpath(given if is_folder or is_markdown(given) else given + ".md")


def check(settings: Settings, rename: Rename) -> None:
    """Raises `KbError` unless the file system can take the move, here and on other systems."""
    old, new = rename
    source, target = settings.root / old, settings.root / new
    if new == old:
        raise KbError(f"{old} already has that name.")
    if new != old and is_inside(new, old) and source.is_dir():
        raise KbError(f"{old} cannot move into itself.")
    if not Path(os.path.realpath(target.parent)).is_relative_to(settings.root):
        raise KbError(f"{new} is outside the knowledge base.")
    if not all(map(is_legal_on_windows, new.split("/"))) or UNLINKABLE.search(stem_of(new)):
        raise KbError(
            f'"{new}" is not a name that links and every system can use. '
            'Leave out [ ] # | ` < > : " ? * and device names such as CON.'
        )
    if any(len(os.fsencode(name)) > _NAME_BYTES for name in new.split("/")):
        raise KbError(f"a name can be {_NAME_BYTES} bytes long at most. Choose a shorter one.")
    if source.is_symlink():
        raise KbError(f"{old} is a symlink. Move what it leads to.")
    if source.is_dir():
        for path in (old, new, *contents(settings.root, old)):
            if not _OFF_LIMITS.isdisjoint(path.lower().split("/")):
                raise KbError(f"{path} belongs to git or to kb itself, so kb mv leaves it alone.")
    _check_is_free(settings.root, old, new)


def _check_is_free(root: Path, old: str, new: str) -> None:
    """Names that differ only in letter case count as one, as they do on Windows and macOS."""
    folder = ""
    for name in new.split("/"):
        if not os.path.isdir(root / folder):
            if os.path.lexists(root / folder):
                raise KbError(f"{folder} is a file, so it cannot hold {new}.")
            return
        path, listed = posixpath.join(folder, name), os.listdir(root / folder)
        if path == new and name in listed:
            raise KbError(f"{new} already exists. kb never overwrites a note: choose another name.")
        for other in () if name in listed else listed:
            twin = posixpath.join(folder, other)
            if nfc(other).casefold() == nfc(name).casefold() and (twin, path) != (old, new):
                raise KbError(f"{twin} already exists, and on Windows and macOS that is {path}.")
        folder = path


def check_is_read(workspace: Workspace, after: Settings, rename: Rename, notes: list[str]) -> None:
    """A move must neither hide a note from kb nor reveal a file that was left out."""
    settings = workspace.settings
    for path, reason in destinations.unread(after, map(rename.applied_to, notes)).items():
        raise KbError(f"{path} is {reason}, so kb would lose the note. Choose another place.")
    inside = [path for path in contents(settings.root, rename.old) if is_markdown(path)]
    left_out = {rename.applied_to(p): p for p in inside if p not in workspace.store.files}
    for link in workspace.store.found.aliases:
        left_out.pop(rename.applied_to(link), None)
    for path in sorted(left_out.keys() - destinations.unread(after, left_out).keys()):
        below = left_out[path].split("/")[len(rename.old.split("/")) : -1]
        folders = (posixpath.join(rename.old, *below[: end + 1]) for end in range(len(below)))
        if not any(discovery.is_skipped(settings, folder) for folder in folders):
            raise KbError(
                f"kb does not read {left_out[path]}, but would read and publish it as {path}. "
                "Exclude or ignore that path first."
            )


def check_stays_ignored(workspace: Workspace, rename: Rename) -> None:
    """A `.gitignore` inside the folder moves with it. Rules above the folder stay behind."""
    root = workspace.settings.root
    inside = [rename.old, *contents(root, rename.old)]
    rules = {}
    for path in inside:
        if name_of(path) == ".gitignore":
            with suppress(KbError, ValueError, re.error):  # without its rules, the move is refused
                lines = read_text(root / path).split("\n")
                rules[folder_of(path) + "/"] = GitIgnoreSpec.from_lines(lines)
    homes = {
        path: rename.applied_to(path)
        for path in inside
        if (root / path).is_symlink() or not (root / path).is_dir()
        if not any(
            path.startswith(folder) and own.match_file(path.removeprefix(folder))
            for folder, own in rules.items()
        )
    }
    private.require_still_ignored(workspace, homes, "Add the new path to .gitignore first.")


def contents(root: Path, folder: str) -> Iterator[str]:
    """Everything below a folder, ignored or not. Symlinks are not followed."""
    for parent, folders, names in os.walk(root / folder):
        yield from (files.relative(Path(parent, name), root) for name in (*folders, *names))


def emptied(settings: Settings, old: str) -> list[str]:
    """The folders above `old`, less those that the settings list and the one the user is in."""
    kept = {*map(normalised, settings.sources), files.relative(Path.cwd(), settings.root)}
    return [f.as_posix() for f in Path(old).parents[:-1] if f.as_posix() not in kept]
