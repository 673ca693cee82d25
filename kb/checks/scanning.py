"""Running the checks over the repository, or over the lines that were added since a revision."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from kb import git
from kb.checks import cards
from kb.checks.checker import Checker
from kb.checks.chosen_files import Added, ChosenFiles
from kb.errors import UnreadableError
from kb.model import Finding
from kb.resolve.workspace import Workspace
from kb.system import workers
from kb.text.lines import read_bytes

_PIECE = 2_000_000  # characters; a larger file is read in pieces
_OVERLAP = 5000  # characters, so that a match or a `kb-allow` at a seam is seen whole
_MOST_FINDINGS = 50_000  # in one file


class Scan(NamedTuple):
    """`failures` says what could not be checked. With any, the absence of findings is no pass."""

    findings: list[Finding]
    failures: list[str]
    checks: int
    files: int
    remarks: list[str]  # what was left out on purpose, and why


def scan(workspace: Workspace, paths: Iterable[str] = (), base: str | None = None) -> Scan:
    """Check these files and folders, or else the whole repository."""
    checker, top = Checker(workspace), workspace.settings.top
    checks = len(checker.checks)
    chosen = ChosenFiles(workspace, paths)

    def is_checked(path: str) -> bool:
        return bool(checker.covering(path))

    files = chosen.whole(is_checked) if base is None else chosen.since(base, is_checked)
    findings: list[Finding] = []
    unread, read = _unreadable_cards(workspace), 0
    for path in workers.reported("Checking", sorted(files), len(files)):
        file = git.on_disk(top, path)
        try:
            if git.is_binary_file(file):
                chosen.skipped["binary"].append(path)
                continue
            found = list(islice(_findings(checker, path, file, files[path]), _MOST_FINDINGS))
        except OSError as error:
            unread.append(f"{path} cannot be opened: {error.strerror}")
        else:
            findings += found
            read += 1
            if len(found) == _MOST_FINDINGS:
                chosen.skipped[f"all after its first {_MOST_FINDINGS:,} findings"].append(path)
    remarks = [*chosen.skipped.remarks()] if checks else []
    remarks += [
        f"{p} is too large to compare, so all of it was checked" for p in chosen.not_compared
    ]
    invalid = (cards.as_finding(workspace, failure) for failure in checker.failures)
    failures = [f"{workspace.repository.from_root(f.path)}:{f.line}: {f.message}" for f in invalid]
    return Scan(findings, failures + unread, checks, read, remarks)


def _findings(checker: Checker, path: str, file: Path, added: Added) -> Iterator[Finding]:
    seen: set[Finding] = set()
    for lines_before, columns_before, text in _pieces(file):
        lines = None
        if added is not None:
            lines = {line - lines_before for stretch in added for line in stretch}
        for found in map(checker.finding, checker.breaches(path, text, lines)):
            column = found.column + columns_before * (found.line == 1)
            found = replace(found, line=found.line + lines_before, column=column)
            if found not in seen:
                seen.add(found)
                yield found


def _pieces(file: Path) -> Iterator[tuple[int, int, str]]:
    """A file's text in overlapping pieces, each with the lines and columns that come before it.

    A piece holds whole lines, unless one line is longer than a piece.
    """
    lines = columns = 0
    text = ""
    with file.open(encoding="utf-8-sig", errors="replace", newline="\n") as stream:
        while more := stream.read(_PIECE) + stream.readline(_PIECE):
            text += more
            yield lines, columns, text
            start = max(len(text) - _OVERLAP, 0)
            start = text.find("\n", start) + 1 or start
            lines += text.count("\n", 0, start)
            line_start = text.rfind("\n", 0, start) + 1
            columns = start - line_start + (0 if line_start else columns)
            text = text[start:]


def _unreadable_cards(workspace: Workspace) -> list[str]:
    failures = []
    for path, file in workspace.store.files.items():
        if file.ids is None and file.digest:
            try:
                data = read_bytes(workspace.settings.root / path)
            except UnreadableError:
                continue
            if b"\nforbid" in data.replace(b"\0", b"").lower():
                cause = workspace.store.problems()[path][0].message
                failures.append(f"{workspace.repository.from_root(path)} has checks: {cause}")
    return failures
