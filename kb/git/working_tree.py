"""The hunks between a commit and the working tree, within bounds."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kb.errors import GitError
from kb.git import blobs, listing, names, sources
from kb.git.changed import FileChange, changed_since, size_of
from kb.git.enclosing import described
from kb.git.hunks import FILE_START, PATCH_OPTIONS, Change, Hunk, hunks_in, lines_at
from kb.git.running import records
from kb.git.sources import Skipped

_MOST_FILES = 100
_MOST_BYTES = 5_000_000
_MOST_LINES = 20_000
_FILES_A_COMMAND = 100  # so that the command line stays short enough for Windows


def change_since(
    top: Path,
    commit: str | None,
    wanted: Callable[[str], bool],
    even_generated: Callable[[str], bool] = lambda path: False,
) -> Change:
    """How the `wanted` files differ from `commit`, which is None before the first one.

    Changes of white space are left out.
    """
    files = [file for file in all_changed(top, commit) if wanted(file.path)]
    skipped = Skipped()
    texts = dict(_readable(top, files, even_generated, skipped))
    read = [file for file in files if file.path in texts]
    hunks = [
        Hunk(lines_at(file.path, 1, len(lines)), "", 0, [], lines)
        for file in read
        if not file.old_path and (text := texts[file.path])
        for lines in [text.removesuffix("\n").split("\n")]
    ]
    paths = sorted({path for file in files for path in (file.path, file.old_path) if path})
    try:
        hunks += _hunks(top, commit or "", read, "-w", "--ignore-blank-lines")
    except GitError as error:
        return Change(paths, [], texts, skipped, error)
    return Change(paths, described(_bounded(hunks, skipped), texts), texts, skipped)


def all_changed(top: Path, commit: str | None) -> list[FileChange]:
    """The tracked files that differ from `commit`, and then the untracked ones."""
    try:
        tracked = changed_since(top, commit)
    except GitError:  # a partial clone lacks the old contents, by which git tells renames
        tracked = changed_since(top, commit, exact=True)
    new = {path.rstrip("/"): path.endswith("/") for path in listing.untracked(top)}
    kept = [file for file in tracked if file.path not in new]  # `git rm --cached` makes it both
    return kept + [FileChange("A", path, is_submodule=is_one) for path, is_one in new.items()]


def added_lines(top: Path, commit: str, files: Sequence[FileChange]) -> dict[str, list[range]]:
    """The lines that these files gained since `commit`. New and huge files have no answer."""
    sizes = blobs.sizes(top, [blob for file in files for blob in file.blobs])
    known = [file for file in files if file.old_path]
    small = [f for f in known if size_of(top, f, sizes, on_disk=True) <= sources.HUGE_FILE]
    added: dict[str, list[range]] = {file.path: [] for file in small}
    for hunk in _hunks(top, commit, small, binary_too=True):
        added.get(hunk.place.path, []).append(hunk.added_lines)
    return added


def _readable(
    top: Path, files: Sequence[FileChange], even_generated: Callable[[str], bool], skipped: Skipped
) -> Iterator[tuple[str, str]]:
    """The files worth reading, with their present texts. Files that git knows come first."""
    sizes = blobs.sizes(top, [file.old_blob for file in files if file.old_blob])
    count, room = 0, _MOST_BYTES
    for file in sorted(files, key=lambda file: (not file.old_path, file.path)):
        path, real = file.path, names.on_disk(top, file.path)
        is_file = os.path.isfile(real) and not os.path.islink(real)
        if file.is_submodule:
            skipped[sources.SUBMODULE].append(path)
        elif sources.is_generated(path) and not even_generated(path):
            skipped[sources.GENERATED].append(path)
        elif (size := size_of(top, file, sizes, on_disk=True)) > sources.LARGEST_FILE:
            skipped[sources.TOO_LARGE].append(path)
        elif count == _MOST_FILES or size > room:
            skipped[sources.TOO_MUCH].append(path)
        elif (text := sources.text_of(real) if is_file else "") is None:
            skipped[sources.BINARY].append(path)
        elif sources.is_generated(path, text) and not even_generated(path):
            skipped[sources.GENERATED].append(path)
        else:
            count, room = count + 1, room - size
            yield path, text


def _hunks(
    top: Path, commit: str, files: Sequence[FileChange], *options: str, binary_too: bool = False
) -> Iterator[Hunk]:
    """The hunks of those of the files that `commit` has, under this or another name."""
    known = [file for file in files if file.old_path]
    for start in range(0, len(known), _FILES_A_COMMAND):
        batch = known[start : start + _FILES_A_COMMAND]
        paths = names.only({path for file in batch for path in (file.old_path, file.path)})
        command = ("diff", *PATCH_OPTIONS, *options, commit, "--", *paths)
        for patch in records(top, *command, separator=FILE_START):
            if binary_too or b"\0" not in patch:
                yield from hunks_in(patch)


def _bounded(hunks: Sequence[Hunk], skipped: Skipped) -> Iterator[Hunk]:
    room = _MOST_LINES
    left_out = set()
    for hunk in sorted(hunks, key=lambda hunk: hunk.size):
        room -= hunk.size
        if room >= 0:
            yield hunk
        else:
            left_out.add(hunk.place.path)
    if left_out:
        skipped["too many changed lines"] += sorted(left_out)
