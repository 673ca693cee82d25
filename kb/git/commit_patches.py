"""What commits did, line by line. Memory stays bounded, whatever the commits hold."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from kb.git import blobs, names, sources
from kb.git.changed import FileChange, changed_in, size_of
from kb.git.enclosing import defines_any, described
from kb.git.history import ONLY_THESE, as_input
from kb.git.hunks import FILE_START, PATCH_OPTIONS, Hunk, hunks_in, paths_in
from kb.git.running import records
from kb.git.sources import Skipped

_BATCH = 500  # commits whose lists of files are in memory at once
_MOST_BYTES = 2_000_000  # of one commit's patch
_MOST_TEXT = 10_000_000  # bytes of one commit's files
_WORTH_SPARING = 50_000  # bytes; for a smaller file, excluding it costs git more than diffing it
_COMMIT_START = b"\n\x01"


class Patch(NamedTuple):
    """One commit's change. Its hunks have `enclosing` and `openers` only along with `texts`."""

    commit: str
    files: Sequence[FileChange]  # read or not. A renamed file is here as deleted and as added.
    hunks: list[Hunk]
    skipped: Skipped
    texts: dict[str, str]  # where asked for: what the files that were read hold afterwards


def patches(
    top: Path,
    ids: Iterable[str],
    paths: Collection[str] = (),
    *,
    wanted: Callable[[str], bool] = lambda path: True,
    even_generated: Callable[[str], bool] = lambda path: False,
    ignore_space: bool = False,
    with_texts: bool = False,
    holding: Collection[str] = (),
    most_bytes: int = _MOST_BYTES,
    timeout: float | None = None,
) -> Iterator[Patch]:
    """The patch of each of these commits, in order and one at a time. `ids` are full ids.

    Only `wanted` files are read. Generated, binary and large ones go to `skipped`, as does what
    is past `most_bytes` of a commit. With `paths`, just those are read, even generated or large.
    `holding` saves time along with `with_texts`: a file may then lack its hunks unless one of these
    lower-case ASCII words is in a changed line, or in a line that opens a definition.
    """
    largest = sources.HUGE_FILE if paths else sources.LARGEST_FILE
    words = [word.encode() for word in holding]
    listed = list(dict.fromkeys(ids))
    for start in range(0, len(listed), _BATCH):
        changed = changed_in(top, listed[start : start + _BATCH], paths, timeout=timeout)
        every = [file for files in changed.values() for file in files]
        needed = {blob for file in every for blob in file.blobs}
        sizes = blobs.sizes(top, needed)
        # A clone may lack a few large files, which are skipped. If it lacks most, let git fail.
        missing = needed - sizes.keys() if 2 * len(sizes) > len(needed) else set()
        unread: dict[str, str] = {}  # with the reason, which is empty for a file that is unwanted
        spared = set()
        for file in every:
            size = size_of(top, file, sizes, on_disk=False)
            if not wanted(file.path):
                unread[file.path] = ""
            elif file.is_submodule:
                unread[file.path] = sources.SUBMODULE
            elif not paths and sources.is_generated(file.path) and not even_generated(file.path):
                unread[file.path] = sources.GENERATED
            elif size > largest:
                unread[file.path] = sources.TOO_LARGE
            if is_missing := not missing.isdisjoint(file.blobs):
                unread.setdefault(file.path, sources.MISSING)
            if (is_missing or size > _WORTH_SPARING) and file.path in unread:
                spared.add(file.path)
        read = [c for c, files in changed.items() if any(f.path not in unread for f in files)]
        options = [*["-w"] * ignore_space, "--", *names.only(paths), *names.all_but(spared)]
        printed = groupby(_by_file(top, read, options, timeout), itemgetter(0))
        coming = next(printed, None)
        kept = {f for f in every if with_texts and f.new_blob and f.path not in unread}
        contents = blobs.contents(top, [file.new_blob for file in every if file in kept])
        for commit, files in changed.items():
            patch = Patch(commit, files, [], Skipped(), {})
            room, new = _MOST_TEXT, {}
            for file in files:
                if why := unread.get(file.path):
                    patch.skipped[why].append(file.path)
                elif file in kept and len(data := next(contents)) <= room:
                    new[file.path], room = data, room - len(data)
            if coming and coming[0] == commit:
                _fill(patch, map(itemgetter(1), coming[1]), unread, most_bytes, new, words)
                coming = next(printed, None)
            yield patch


def _fill(
    patch: Patch,
    printed: Iterable[bytes],
    unread: Collection[str],
    room: int,
    contents: Mapping[str, bytes],
    words: Sequence[bytes],
) -> None:
    hunks: list[Hunk] = []
    for text in printed:
        old, new = paths_in(text)
        if not (path := new or old) or path in unread:
            continue
        if b"\0" in text:
            patch.skipped[sources.BINARY].append(path)
        elif len(text) > room:
            patch.skipped[sources.TOO_MUCH].append(path)
        else:
            data = contents.get(path, b"")
            if data and (not words or defines_any(words, data)):
                patch.texts[path] = sources.as_text(data) or ""
            if path in patch.texts or not words or any(map(text.lower().__contains__, words)):
                room -= len(text)
                hunks += hunks_in(text)
    patch.hunks.extend(described(hunks, patch.texts) if patch.texts else hunks)


def _by_file(
    top: Path, ids: Sequence[str], options: Sequence[str], timeout: float | None
) -> Iterator[tuple[str, bytes]]:
    """Each file's patch, with its commit."""
    if not ids:
        return
    command = ["log", "--format=%n%x01%H", "--no-notes", *ONLY_THESE, *PATCH_OPTIONS, *options]
    commit = ""
    for record in records(
        top, *command, separator=FILE_START, stdin=as_input(ids), timeout=timeout
    ):
        text, *later = record.split(_COMMIT_START)
        if commit:
            yield commit, text
        if later:
            commit = later[-1].decode().strip()
