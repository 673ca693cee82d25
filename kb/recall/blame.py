"""Which commits wrote the lines that a change touches."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from kb import git
from kb.recall.situation import Hunk, Situation

MOST_FILES = 30
_MOST_RANGES = 200  # past this, one range covers them all and the command line stays short
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_OPTIONS = ("--incremental", "-w", "-M", "--no-textconv", "--no-ignore-revs-file")
_GROUP = re.compile(r"(?m)^([0-9a-f]{40,}) \d+ (\d+) (\d+)$")
_WORD = re.compile(r"\w\w")
_THREADS = 6

Question = TypeVar("Question")
Reply = TypeVar("Reply")


class Blamed(NamedTuple):
    """A line of a hunk's old side, counted from the start of the old file."""

    hunk: Hunk
    line: int


def has_words(line: str) -> bool:
    """A blank line or a bracket could have come from any commit."""
    return bool(_WORD.search(line))


def by_file(hunks: Sequence[Hunk]) -> list[list[Hunk]]:
    """The hunks that have old lines, by file, the most changed file first."""
    files = defaultdict(list)
    for hunk in hunks:
        if hunk.old_path and any(map(has_words, hunk.removed)):
            files[hunk.old_path].append(hunk)
    return sorted(files.values(), key=lambda hunks: -sum(len(hunk.removed) for hunk in hunks))


def writers(top: Path, situation: Situation, timeout: float) -> dict[str, list[Blamed]]:
    """For each commit, the old lines of the hunks that it wrote."""
    files = by_file(situation.hunks)[:MOST_FILES]
    if given := [hunks[0].old_path for hunks in files if hunks[0].old_path in situation.old_texts]:
        known = git.fields(top, "ls-tree", "-z", "--name-only", "HEAD", "--", *given)
        new = set(given).difference(known)
        files = [hunks for hunks in files if hunks[0].old_path not in new]
    options = _ignored(top) if files else []

    def blame(hunks: list[Hunk]) -> list[tuple[str, Blamed]]:
        path = hunks[0].old_path
        text = situation.old_texts.get(path)
        source = [situation.base] if text is None else ["--contents", "-"]
        arguments = [*options, *_ranges(hunks), *source, "--", path]
        commits = of_lines(top, arguments, timeout, text or "")
        return [
            (commits[number], Blamed(hunk, number))
            for hunk in hunks
            for number, line in enumerate(hunk.removed, hunk.old_line)
            if number in commits and has_words(line)
        ]

    found = defaultdict(list)
    for lines in at_once(blame, files):
        for commit, line in lines:
            found[commit].append(line)
    return found


def at_once(ask: Callable[[Question], Reply], questions: Sequence[Question]) -> list[Reply]:
    """Several questions to git side by side. A single one spares the import of threads."""
    if len(questions) < 2:
        return [ask(question) for question in questions]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(ask, questions))


def of_lines(
    top: Path, arguments: Sequence[str], timeout: float | None, stdin: str = ""
) -> dict[int, str]:
    """By its number, the commit that wrote each line. Uncommitted lines are left out."""
    answer = git.ask(top, "blame", *_OPTIONS, *arguments, stdin=stdin, timeout=timeout)
    return {
        number: commit
        for commit, first, count in _GROUP.findall(answer)
        if commit.strip("0")
        for number in range(int(first), int(first) + int(count))
    }


def _ignored(top: Path) -> list[str]:
    """Git stops at a line of this file that it cannot use, so it is given only the good ones."""
    try:
        listed = (top / _IGNORED_REVISIONS).read_bytes().decode("utf-8-sig", "replace")
    except OSError:
        return []
    names = re.findall(r"(?m)^[ \t]*([0-9a-fA-F]{7,64})\b", listed)[-500:]
    answer = git.ask(top, "cat-file", "--batch-check", stdin="\n".join(names), allowed=(128,))
    return [f"--ignore-rev={commit}" for commit in re.findall(r"(?m)^(\w+) commit ", answer)]


def _ranges(hunks: Sequence[Hunk]) -> list[str]:
    spans = [(hunk.old_line, hunk.old_line + len(hunk.removed) - 1) for hunk in hunks]
    if len(spans) > _MOST_RANGES:
        spans = [(min(spans)[0], max(last for _, last in spans))]
    return [f"-L{first},{last}" for first, last in spans]
