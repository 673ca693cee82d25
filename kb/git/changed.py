"""Which files a commit or the working tree changed. Only a search for renames reads any file."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kb.git import blobs, listing, names
from kb.git.history import ONLY_THESE, as_input
from kb.git.running import records
from kb.git.sources import HUGE_FILE

_RAW = ("--raw", "-z", "--no-abbrev", "--no-ext-diff")
_NO_RENAMES = "--no-renames"
_ALL_RENAMES = "-M"
_EXACT_RENAMES = "-M100%"  # which git finds without reading a file
_SUBMODULE_MODE = "160000"


class FileChange(NamedTuple):
    status: str  # git's letter: Added, Deleted, Modified, Renamed, or of another Type
    path: str  # for a deleted file, the path that it had
    old_path: str = ""  # empty for a new file
    old_blob: str = ""
    new_blob: str = ""  # empty for a deleted file, and often for one in the working tree
    is_submodule: bool = False  # then its blobs are the ids of commits

    @property
    def blobs(self) -> list[str]:
        return [] if self.is_submodule else [b for b in (self.old_blob, self.new_blob) if b]


Changes = dict[str, list[FileChange]]  # by commit, or under "" for the working tree


def changed_in(
    top: Path,
    ids: Collection[str],
    paths: Iterable[str] = (),
    *,
    renames: bool = False,
    timeout: float | None = None,
) -> Changes:
    """What each commit changed, or what it changed of `paths`. A merge changes nothing."""
    found: Changes = {commit: [] for commit in ids}
    wanted = names.only(paths)
    found |= _of_commits(top, ids, [_NO_RENAMES, "--", *wanted], timeout)
    for how, chosen in _rename_searches(top, found if renames else {}).items():
        found |= _of_commits(top, chosen, [how, "--", *wanted], timeout)
    return found


def changed_since(
    top: Path, commit: str | None, *, exact: bool = False, timeout: float | None = None
) -> list[FileChange]:
    """How the tracked files differ from `commit`, which is None before the first one.

    With `exact`, a file that was moved and edited at once counts as deleted and added.
    """
    if commit is None:
        return [FileChange("A", path) for path in listing.tracked(top)]

    def compared(how: str) -> Changes:
        command = ["diff", *_RAW, "--ignore-submodules=untracked", how, commit, "--"]
        return _read(top, command, b"", timeout)

    found = compared(_EXACT_RENAMES if exact else _NO_RENAMES)
    for how in _rename_searches(top, {} if exact else found):
        found = compared(how)
    return found.get("", [])


def moved_or_deleted(
    top: Path, start: str, without: str = "", *, exact: bool = False, timeout: float | None = None
) -> Changes:
    """The renames and deletions up to `start` that `without` lacks, the newest commit first."""
    revisions = as_input([start, *([f"^{without}"] if without else [])])
    options = ["--format=%H", "--topo-order", _NO_RENAMES, "--diff-filter=D", "--stdin"]
    deleting = _read(top, ["log", *_RAW, *options, "--"], revisions, timeout)
    if exact:
        found = _of_commits(top, deleting, [_EXACT_RENAMES], timeout)
    else:
        found = changed_in(top, deleting, renames=True, timeout=timeout)
    return {commit: [f for f in files if f.status in "RD"] for commit, files in found.items()}


def size_of(top: Path, file: FileChange, sizes: Mapping[str, int], *, on_disk: bool) -> int:
    """The larger of a file's two sizes. `sizes` has those of its blobs."""
    known = [sizes.get(blob, 0) for blob in file.blobs]
    if on_disk and os.path.isfile(real := names.on_disk(top, file.path)):
        known.append(os.lstat(real).st_size)
    return max(known, default=0)


def _rename_searches(top: Path, found: Changes) -> dict[str, list[str]]:
    """The commits that may hold a rename, by the option with which to look for it.

    Git loads a deleted and an added file to compare them, unless their sizes differ much.
    """
    ends = {
        commit: [file for file in files if file.status in "AD"]
        for commit, files in found.items()
        if {"A", "D"} <= {file.status for file in files}
    }
    sizes = blobs.sizes(top, {b for files in ends.values() for file in files for b in file.blobs})
    searches: dict[str, list[str]] = {}
    for commit, files in ends.items():
        huge = {f.status for f in files if size_of(top, f, sizes, on_disk=not commit) > HUGE_FILE}
        searches.setdefault(_EXACT_RENAMES if len(huge) == 2 else _ALL_RENAMES, []).append(commit)
    return searches


def _of_commits(
    top: Path, ids: Collection[str], options: Sequence[str], timeout: float | None
) -> Changes:
    command = ["log", *_RAW, "--format=%H", *ONLY_THESE, *options]
    return _read(top, command, as_input(ids), timeout) if ids else {}


def _read(top: Path, command: Sequence[str], stdin: bytes, timeout: float | None) -> Changes:
    """`--raw -z` gives a commit's id, and for each file `:MODE MODE BLOB BLOB STATUS` and paths."""
    fields = map(
        names.decoded, records(top, *command, separator=b"\0", stdin=stdin, timeout=timeout)
    )
    found: Changes = {}
    commit = ""
    for field in map(str.strip, fields):
        if not field.startswith(":"):
            commit = field or commit
        else:
            facts = field[1:].split()
            status, old = facts[4][0], next(fields)
            path = next(fields) if status == "R" else old
            old_blob, new_blob = (blob if blob.strip("0") else "" for blob in facts[2:4])
            old, is_submodule = "" if status == "A" else old, _SUBMODULE_MODE in facts[:2]
            file = FileChange(status, path, old, old_blob, new_blob, is_submodule)
            found.setdefault(commit, []).append(file)
    return found
