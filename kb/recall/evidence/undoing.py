"""How far a change reverses a commit. Editing a line that the commit wrote is no reversal."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from kb.git import Hunk
from kb.model import LineRange
from kb.recall.evidence.blame import Blamed, has_words

_WORD = re.compile(r"[^\W\d]\w*")  # no number, since to tune one is no undo

Line = tuple[str, str]  # a file, and one of its lines without white space


class NetLines(NamedTuple):
    """The lines that some hunks remove and add, less those that only move, each with its hunk."""

    removed: dict[Line, Hunk]
    added: dict[Line, Hunk]

    @classmethod
    def of(cls, hunks: Sequence[Hunk]) -> "NetLines":
        removed = {line: hunk for hunk in hunks for line in _lines(hunk, hunk.removed)}
        added = {line: hunk for hunk in hunks for line in _lines(hunk, hunk.added)}
        for line in removed.keys() & added.keys():
            del removed[line], added[line]
        return cls(removed, added)

    @property
    def size(self) -> int:
        return len(self.removed) + len(self.added) or 1


class Reversal(NamedTuple):
    of_change: float  # the share of the change's lines that reverse the fix, and do nothing else
    of_fix: float  # the share of the fix's lines in these files that are taken back
    removes: bool  # False if it only puts lines back
    places: list[LineRange]


def reversal(change: NetLines, fix: NetLines, blamed: Sequence[Blamed]) -> Reversal:
    """`blamed` holds the old lines of the change that git gives to the fix."""
    back = change.added.keys() & fix.removed.keys()
    lost: dict[LineRange, set[Line]] = defaultdict(set)
    hunks = {}
    for hunk, number in blamed:
        hunks[hunk.place] = hunk
        lost[hunk.place].update(
            _lines(hunk, [hunk.removed[number - hunk.old_line]]) & change.removed.keys()
        )
    rewritten = {hunk.place for line, hunk in change.added.items() if line not in back}
    deleted = {line for place in lost.keys() - rewritten for line in lost[place]}
    before = _words(
        text
        for hunk in {h.place: h for h in fix.removed.values()}.values()
        for text in hunk.removed
    )
    gone = {
        place: lines
        for place, lines in lost.items()
        if lines and not (place in rewritten and _keeps(hunks[place], lines, before))
    }
    count = len(set().union(*gone.values()))
    # Lines that go with nothing in their place count double, since nothing of them can be left.
    of_its_own = (count + len(deleted)) / len(fix.added) if fix.added else 0
    of_fix = max((count + len(back)) / fix.size, of_its_own)
    return Reversal(
        (len(deleted) + len(back)) / change.size,
        min(of_fix, 1),
        bool(gone),
        sorted(gone or {change.added[line].place for line in back}),
    )


def _keeps(rewrite: Hunk, lost: Set[Line], before: Set[str]) -> bool:
    """Whether the new lines still have half of the words that the fix brought to the lost ones."""
    brought = _words(text for text in rewrite.removed if _lines(rewrite, [text]) & lost) - before
    return 2 * len(brought & _words(rewrite.added)) >= len(brought)


def _words(lines: Iterable[str]) -> set[str]:
    return set(_WORD.findall("\n".join(lines)))


def _lines(hunk: Hunk, lines: Iterable[str]) -> set[Line]:
    return {(hunk.place.path, "".join(line.split())) for line in lines if has_words(line)}
