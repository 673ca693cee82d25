"""The hunks of an edit that is given as old and new text, as a coding agent gives it."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from kb.git import sources
from kb.git.enclosing import described
from kb.git.hunks import Change, Hunk, lines_at
from kb.text.spans import shared_start

_MOST_COMPARED = 2000  # lines; difflib can take the square of their number


def change_between(path: str, before: str | None, after: str) -> Change:
    """`before` is None for a text that was too large to read. White space makes no change."""
    skipped = sources.Skipped()
    if before is None or max(len(before), len(after)) > sources.LARGEST_FILE:
        skipped[sources.TOO_LARGE].append(path)
    elif sources.is_generated(path, after):
        skipped[sources.GENERATED].append(path)
    if before is None or skipped:
        return Change([path], [], {}, skipped)
    before, after = (text.removeprefix("\ufeff").replace("\r\n", "\n") for text in (before, after))
    old, new = before.split("\n"), after.split("\n")
    hunks = []
    for start, end, new_start, new_end in _differences(old, new):
        place = lines_at(path, new_start + (new_end > new_start), new_end - new_start)
        hunks.append(
            Hunk(place, path, start + (end > start), old[start:end], new[new_start:new_end])
        )
    return Change([path], described(hunks, {path: after}), {path: after}, skipped)


def _differences(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The slices of both lists that differ in more than white space."""
    old, new = (["".join(line.split()) for line in lines] for lines in (before, after))
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_COMPARED:
        yield head, head + len(old), head, head + len(new)
        return
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal" and any(old[start:end] + new[new_start:new_end]):
            yield head + start, head + end, head + new_start, head + new_end
