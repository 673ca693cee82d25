"""Which commits wrote the lines that a change touches."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kb import git
from kb.git import Hunk
from kb.recall.situation import Situation

MOST_FILES = 30
_WORD = re.compile(r"\w\w")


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
        new = set(given) - git.files_at(top, "HEAD", given)
        files = [hunks for hunks in files if hunks[0].old_path not in new]
    ignored = git.ignored_revisions(top) if files else []

    def blame(hunks: list[Hunk]) -> list[tuple[str, Blamed]]:
        path = hunks[0].old_path
        commits = git.blame(
            top,
            path,
            [(hunk.old_line, hunk.old_line + len(hunk.removed) - 1) for hunk in hunks],
            commit=situation.base,
            text=situation.old_texts.get(path),
            ignoring=ignored,
            timeout=timeout,
        )
        return [
            (commits[number], Blamed(hunk, number))
            for hunk in hunks
            for number, line in enumerate(hunk.removed, hunk.old_line)
            if number in commits and has_words(line)
        ]

    found = defaultdict(list)
    for lines in git.at_once(blame, files):
        for commit, line in lines:
            found[commit].append(line)
    return found
