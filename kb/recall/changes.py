"""The hunks between a commit and the working tree, within bounds."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from kb import git
from kb.errors import GitError
from kb.recall.diffs import PATCH_OPTIONS, hunks_of, lines_at
from kb.recall.enclosing import defined_by, enclosing_names
from kb.recall.situation import Hunk, Situation
from kb.resolve.workspace import Workspace
from kb.text.names import counted

_RENAMED = ("-z", "-M", "--name-only", "--diff-filter=R")
_NO_CHANGE = "nothing has changed. For the commits of a branch, give --base and where it began"
_MOST_FILES = 100
LARGEST_FILE = 1_000_000  # bytes
_SNIFFED = 8000  # bytes in which a NUL makes a file binary, as for git
_MOST_BYTES = 5_000_000
_MOST_LINES = 20_000
_MACHINE_MADE = re.compile(
    r"(?:^|/)(?:node_modules|vendor|dist|__snapshots__|(?:__)?generated(?:__)?)/|(?:^|/)go\.sum$"
    r"|\.lock(?:b|file)?$|[.-]lock\.(?:json|ya?ml|hcl)$"
    r"|\.(?:min\.\w+|map|snap|svg|pb\.\w+|gen\.\w+)$|_pb2\.py$"
    r"|[._]generated\.\w+$|(?i:(?:^|/)(?:changelog|release[_-]?notes)(?:\.(?:md|rst|txt))?$)"
)
_GENERATED_MARK = re.compile(r"@generated\b|(?i:generated\b.{0,100}\bdo not edit)")


def since(workspace: Workspace, commit: str | None) -> Situation:
    """All that differs from `commit`, which is None before the first one. Notes are left out."""
    top = workspace.repository.top
    old_blobs = _changed(top, commit)
    files, to_root = workspace.store.files, workspace.repository.to_root
    paths = [path for path in sorted(old_blobs) if to_root(path) not in files]
    skipped: dict[str, list[str]] = defaultdict(list)
    texts = dict(_readable(top, paths, old_blobs, skipped))
    hunks = [
        Hunk(lines_at(path, 1, len(lines)), "", 0, [], lines)
        for path, text in texts.items()
        if not old_blobs[path] and text and (lines := text.removesuffix("\n").split("\n"))
    ]
    remarks = [] if old_blobs else [_NO_CHANGE]
    if commit and any(old_blobs[path] for path in texts):
        try:
            compared = (commit, "--", *texts)
            patch = git.ask(top, "diff", *PATCH_OPTIONS, "-w", "--ignore-blank-lines", *compared)
            patched = list(hunks_of(patch))
            # A file that git has paired with its old name is not new.
            renamed = git.fields(top, "diff", *_RENAMED, *compared) if hunks else []
            known = {*renamed, *(hunk.place.path for hunk in patched)}
            hunks = [hunk for hunk in hunks if hunk.place.path not in known] + patched
        except GitError as error:
            remarks.append(f"only the names of the changed files were read. {error}")
            return Situation(paths=list(texts), remarks=remarks)
    kept = list(_bounded(hunks, skipped))
    remarks += [_skipped(why, names) for why, names in skipped.items()]
    return Situation(
        hunks=with_names(kept, texts), base=commit or "", new_texts=texts, remarks=remarks
    )


def _changed(top: Path, commit: str | None) -> dict[str, str]:
    """Each changed file with the id of its old content, which is empty for a new file."""
    listing = ["ls-files", "-z", "--others", "--exclude-standard", *([] if commit else ["-c"])]
    changed = {path: "" for path in git.fields(top, *listing) if not path.endswith("/")}
    if commit:
        options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules")
        fields = git.fields(top, "diff", *options, commit, "--")
        for record, path in zip(fields[::2], fields[1::2], strict=True):
            blob = record.split()[2]
            changed[path] = blob if blob.strip("0") else ""
    return changed


def _readable(
    top: Path, paths: Sequence[str], old_blobs: dict[str, str], skipped: dict[str, list[str]]
) -> Iterator[tuple[str, str]]:
    """The files worth reading, with their present texts. Files that git knows come first."""
    paths = sorted((p for p in paths if not is_generated(p)), key=lambda p: not old_blobs[p])
    old_sizes = _sizes(top, [old_blobs[path] for path in paths if old_blobs[path]])
    files, room = 0, _MOST_BYTES
    for path in paths:
        file = top / path
        is_file = os.path.isfile(file) and not os.path.islink(file)
        size = max(os.path.getsize(file) if is_file else 0, old_sizes.get(old_blobs[path], 0))
        if size > LARGEST_FILE:
            skipped["larger than 1 MB"].append(path)
        elif files == _MOST_FILES or size > room:
            skipped["the change is too large"].append(path)
        elif (text := text_of(file) if is_file else "") is None:
            skipped["binary or unreadable"].append(path)
        elif not is_generated(path, text):
            files, room = files + 1, room - size
            yield path, text


def _sizes(top: Path, blobs: Sequence[str]) -> dict[str, int]:
    """A blob that a partial clone lacks has no size here. The diff then reports it."""
    if not blobs:
        return {}
    listed = git.ask(top, "cat-file", "--batch-check", stdin="\n".join(blobs), allowed=(128,))
    rows = (line.split() for line in listed.splitlines())
    return {row[0]: int(row[2]) for row in rows if len(row) == 3}


def text_of(file: Path) -> str | None:
    """A source file's text with LF line ends. None if it is binary, too large or unreadable."""
    try:
        if not file.is_file() or file.stat().st_size > LARGEST_FILE:
            return None
        with file.open("rb") as stream:
            start = stream.read(_SNIFFED)
            if b"\0" in start:
                return None
            return (start + stream.read()).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except (OSError, ValueError):
        return None


def _bounded(hunks: Sequence[Hunk], skipped: dict[str, list[str]]) -> Iterator[Hunk]:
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


def with_names(hunks: Sequence[Hunk], texts: dict[str, str]) -> list[Hunk]:
    """The hunks in order, each with the definitions that hold its lines."""
    changed = {hunk.place.path for hunk in hunks if hunk.old_path}
    names = {path: enclosing_names(texts.get(path, "").split("\n")) for path in changed}
    named = []
    for hunk in sorted(hunks, key=lambda hunk: hunk.place):
        around = names.get(hunk.place.path, [])[hunk.place.line - 1 : hunk.place.end_line]
        defined = filter(None, map(defined_by, hunk.removed))
        enclosing = dict.fromkeys([*(name for held in around for name in held), *defined])
        named.append(hunk._replace(enclosing=tuple(enclosing)))
    return named


def is_generated(path: str, text: str = "") -> bool:
    """A lock file, a bundle, a changelog or the like. Nobody learned anything about its lines."""
    return bool(_MACHINE_MADE.search(path) or _GENERATED_MARK.search(text, 0, 500))


def _skipped(why: str, paths: Sequence[str]) -> str:
    more = f" and {counted(len(paths) - 2, 'more file')}" if paths[2:] else ""
    return f"skipped {', '.join(paths[:2])}{more}: {why}"
