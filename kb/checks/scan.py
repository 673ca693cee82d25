"""Running the checks over the repository, or over the lines that were added since a revision."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kb import git
from kb.checks import cards
from kb.checks.checker import Checker
from kb.errors import KbError, UnreadableError
from kb.git.merge_base import merge_base
from kb.model import Finding
from kb.recall import diffs
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store.discovery import OUTPUT_MARKER
from kb.system import workers
from kb.text.lines import read_bytes
from kb.text.names import name_of

_BINARY_PROBE = 8000  # git calls a file binary if a NUL is among this many of its first bytes


class Scan(NamedTuple):
    """`failures` says what could not be checked. With any, the absence of findings is no pass."""

    findings: list[Finding]
    failures: list[str]
    checks: int
    files: int


def scan(workspace: Workspace, paths: Iterable[str] = (), base: str | None = None) -> Scan:
    """Check these files and folders, or else the whole repository."""
    checker, top = Checker(workspace), workspace.settings.top
    checks = len(checker.checks)
    added = {} if base is None else _added_lines(workspace.settings, base)
    chosen = [
        path
        for path in _files(workspace, paths)
        if (base is None or path in added) and checker.covering(path)
    ]
    findings: list[Finding] = []
    unread = _unreadable_cards(workspace)
    for path in workers.reported("Checking", chosen, len(chosen)):
        try:
            text = _text_of(top / path)
        except OSError as error:
            unread.append(f"{path} cannot be opened: {error.strerror}")
        else:
            findings += map(checker.finding, checker.breaches(path, text, added.get(path)))
    invalid = (cards.as_finding(workspace, failure) for failure in checker.failures)
    failures = [f"{workspace.repository.from_root(f.path)}:{f.line}: {f.message}" for f in invalid]
    return Scan(findings, failures + unread, checks, len(chosen))


def _files(workspace: Workspace, given: Iterable[str]) -> list[str]:
    """What git does not ignore and kb did not generate, and any file that is named outright."""
    top = workspace.settings.top
    named, folders = set(), []
    for written in given:
        full = Path(os.path.realpath(written))
        if not full.exists():
            raise KbError(f"{written} does not exist. Give files or folders, or nothing for all.")
        if not full.is_relative_to(top):
            raise KbError(f"{written} is outside {top}, so no card's check applies to it.")
        path = full.relative_to(top).as_posix()
        if full.is_dir():
            folders.append("" if path == "." else path + "/")
        else:
            named.add(path)
    if folders or not named:
        listed = workspace.repository.files
        generated = tuple(
            p.removesuffix(OUTPUT_MARKER) for p in listed if name_of(p) == OUTPUT_MARKER
        )
        wanted = tuple(folders or [""])
        named |= {p for p in listed if p.startswith(wanted) and not p.startswith(generated)}
    return sorted(p for p in named if os.path.isfile(top / p) and not os.path.islink(top / p))


def _text_of(file: Path) -> str:
    """Empty for a binary file. Code need not be UTF-8 for its ASCII to be checked."""
    with file.open("rb") as stream:
        start = stream.read(_BINARY_PROBE)
        return "" if b"\0" in start else (start + stream.read()).decode(errors="replace")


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


def _added_lines(settings: Settings, base: str) -> dict[str, set[int] | None]:
    """The lines added since the merge base, committed or not. None is all of an untracked file."""
    top = settings.git_top
    if top is None:
        raise KbError(f"--base needs a git repository, and {settings.root} is not in one.")
    options = (*diffs.PATCH_OPTIONS, "--text", "--diff-filter=d")  # no attribute hides a file
    added: dict[str, set[int]] = defaultdict(set)
    for hunk in diffs.hunks_of(git.ask(top, "diff", *options, merge_base(top, base), "--")):
        added[hunk.place.path].update(range(hunk.place.line, hunk.place.line + len(hunk.added)))
    untracked = git.fields(top, "ls-files", "-z", "-o", "--exclude-standard")
    return {**added, **dict.fromkeys(untracked)}
