"""A check's regular expression, which is stopped if it runs away."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from kb.errors import KbError
from kb.text.lines import Lines

_SECONDS = 1.0  # for each file, and again for each million of its characters
_SECONDS_A_LINE = 2e-5  # for starting a search, so that a file of many short lines passes
_QUICK_SHARE = 0.02  # of a file's time, for the look at the whole file
_MOST_REPEATS = 100_000  # compiling writes counted repeats out, and has no timeout
_COUNT = re.compile(r"(\))?(?<!\\)\{(\d{1,10})[,}]")
_SPANS_LINES = re.compile(r"(?<!\\)(?:\\\\)*\\n|\n|\(\?[a-z]*s")
_MINDS_NEIGHBOURS = re.compile(r"\(\?<?!|\\[AZz]")


class TooSlowError(KbError):
    """A search was stopped."""


class Region(NamedTuple):
    """Where a check matched. Lines and columns count from 1, and `end_column` is past the end."""

    line: int
    column: int
    end_line: int
    end_column: int


def seconds_for(text: str) -> float:
    """How long one check may take on this text."""
    return _SECONDS * (1 + len(text) / 1e6)


class Expression:
    """Tried on each line, as by grep. With `\\n` or `(?s)` in it, tried on the whole file."""

    def __init__(self, source: str) -> None:
        import regex

        counts = [(bool(group), int(count) or 1) for group, count in _COUNT.findall(source)]
        innermost = max((count for of_group, count in counts if not of_group), default=1)
        if innermost * math.prod(count for of_group, count in counts if of_group) > _MOST_REPEATS:
            raise KbError("its counts in braces are too large")
        try:
            self._compiled = regex.compile(source, regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise KbError(f"it is not a regular expression: {error}") from None
        self._spans_lines = bool(_SPANS_LINES.search(source))
        self._minds_neighbours = bool(_MINDS_NEIGHBOURS.search(source))
        if self.find("") and self.find("x"):
            raise KbError("it matches every line, even an empty one")

    def reads(self, path: str) -> bool:
        return True

    def find(self, text: str, patience: float = 1) -> list[Region]:
        """`patience` is the share of a check's time that it may take."""
        seconds = seconds_for(text) * patience
        try:
            return list((self._across if self._spans_lines else self._by_line)(text, seconds))
        except (TimeoutError, MemoryError):
            raise TooSlowError(
                f"it was stopped after {round(seconds, 2):.2g} s. Avoid a repeat inside a repeat, "
                "as in (a+)+, or narrow its paths"
            ) from None

    def _across(self, text: str, seconds: float) -> Iterator[Region]:
        if found := list(self._compiled.finditer(text, timeout=seconds)):
            lines = Lines(text)
            for match in found:
                line, column = lines.position(max(match.end() - 1, match.start()))
                yield Region(*lines.position(match.start()), line, column + 1)

    def _by_line(self, text: str, seconds: float) -> Iterator[Region]:
        # Most files have no match, and one search of the whole text is fifty times faster.
        if not self._minds_neighbours:
            with suppress(TimeoutError):
                quick = min(seconds, seconds_for(text) * _QUICK_SHARE)
                if not self._compiled.search(text, timeout=quick):
                    return
        lines = text.removesuffix("\n").split("\n")
        deadline = time.process_time() + seconds + len(lines) * _SECONDS_A_LINE
        for number, line in enumerate(lines, 1):
            left = min(max(deadline - time.process_time(), 0), seconds)
            for match in self._compiled.finditer(line, timeout=left):
                yield Region(number, match.start() + 1, number, match.end() + 1)
