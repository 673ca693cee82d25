"""Finding where a block's content stands in the file, which the parser's tokens do not say."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import accumulate

from kb.parse.outline import Block
from kb.text.lines import Lines

Locate = Callable[[int], int]  # from an offset in a block's content to one in the file


class Locator:
    """It has to be asked about all the cells of a table row, in their order."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._cursor = 0  # how far along a table row its cells have been found

    def of(self, block: Block) -> Locate:
        """Content is the file's lines less their list, quote and heading marks."""
        if block.kind == "cell":
            return self._of_cell(block)
        lines = self._lines
        if "\n" not in block.content:
            column = max(lines.all[block.line - 1].rfind(block.content), 0)
            return (lines.starts[block.line - 1] + column).__add__
        own = block.content.split("\n")
        shifts = []
        starts = [0, *accumulate([len(text) + 1 for text in own])]
        for index, text in enumerate(own):
            number, bare = min(block.line_at(index), len(lines.all)) - 1, text.lstrip()
            column = max(lines.all[number].rfind(bare.rstrip()), 0)
            shifts.append(lines.starts[number] + column - (len(text) - len(bare)) - starts[index])
        return lambda offset: offset + shifts[bisect_right(starts, offset) - 1]

    def _of_cell(self, block: Block) -> Locate:
        """A cell's content has lost the backslash of each `\\|`, unless its row overflowed."""
        text, typed = self._lines.text, block.content.replace("|", "\\|")
        row_start, row_end = self._lines.starts[block.line - 1 : block.line + 1]
        cursor = self._cursor if row_start <= self._cursor < row_end else row_start
        start = text.find(typed, cursor, row_end)
        if start < 0:
            return max(text.find(block.content, cursor, row_end), cursor).__add__
        self._cursor = start + len(typed)
        bars = [bar.start() for bar in re.finditer(r"\|", block.content)]
        return lambda offset: start + offset + bisect_left(bars, offset)
