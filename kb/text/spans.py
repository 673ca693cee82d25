"""Stretches of a file or of a text. A `Span` is a first and a last line."""

import re
from collections.abc import Iterable, Sequence

Span = tuple[int, int]


def gaps(taken: Iterable[Span], first: int, last: int) -> list[Span]:
    """The stretches from `first` to `last` that lie outside `taken`, which is in order."""
    found = []
    for start, end in taken:
        found.append((first, min(start - 1, last)))
        first = max(first, end + 1)
    return [(start, end) for start, end in (*found, (first, last)) if start <= end]


def filled(text: str, stretches: Iterable[Sequence[int]], filler: str) -> str:
    """`text` with `filler` for each character between these offsets, apart from line ends."""
    parts, done = [], 0
    for start, end in stretches:
        parts += [text[done:start], re.sub(r"[^\n]", filler, text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many items at the start of the two lists are equal."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same lines in order, in as few stretches as can hold them."""
    found: list[Span] = []
    for first, last in sorted(spans):
        if found and first <= found[-1][1] + 1:
            found[-1] = found[-1][0], max(last, found[-1][1])
        else:
            found.append((first, last))
    return found
