"""The hunks of an edit that is given as old and new text, as a coding agent gives it."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from kb.lessons.recall import changes
from kb.lessons.recall.diffs import lines_at
from kb.lessons.recall.enclosing import enclosing_names
from kb.lessons.recall.situation import Hunk, Situation

_MOST_COMPARED = 2000  # lines; difflib can take the square of their number


def of_replacement(path: str, now: str, old: str, new: str, applied: bool) -> Situation:
    """`now` is the file's text, which holds `new` if the edit is `applied` and else `old`."""
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    present = new if applied else old
    start = now.find(present) if present or not now else -1
    if start < 0:  # the words still say something, though their place is unknown
        hunk = Hunk(lines_at(path, 1, 1), "", 0, old.splitlines(), new.splitlines())
        return Situation(hunks=[hunk])
    head, tail = now[:start], now[start + len(present) :]
    before, after = head + old + tail, head + new + tail
    names = enclosing_names(now.split("\n"))
    hunks = _compared(path, before.split("\n"), after.split("\n"), applied)
    return Situation(hunks=[changes.named(h, names) for h in hunks], old_texts={path: before})


def _compared(path: str, before: list[str], after: list[str], applied: bool) -> Iterator[Hunk]:
    for start, end, new_start, new_end in _differences(before, after):
        first, last = (new_start, new_end) if applied else (start, end)
        place = lines_at(path, first + (last > first), last - first)
        yield Hunk(place, path, start + (end > start), before[start:end], after[new_start:new_end])


def _differences(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The slices of both lists that differ in more than white space."""
    old, new = (["".join(line.split()) for line in lines] for lines in (before, after))
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_COMPARED:
        yield head, head + len(old), head, head + len(new)
        return
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal" and any(old[start:end] + new[new_start:new_end]):
            yield head + start, head + end, head + new_start, head + new_end


def _shared_start(one: list[str], other: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
