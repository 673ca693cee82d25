"""The one finder of comments: `<!-- -->` and `%% %%` outside code, and `#` in front matter."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from kb.parse import front_matter, markdown
from kb.parse.locating import Locator
from kb.parse.outline import Block
from kb.parse.syntax import obsidian
from kb.text.lines import Lines
from kb.text.names import slug

MARGIN = re.compile(r"(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t]){0,200}")  # of quotes and list items
_MARK = re.compile(r"\\.|<!--|%%")
_HASH = re.compile(r"(?<!\S)(?=#)")


class Comment(NamedTuple):
    """From the offset `start` to `end`, marks included, on the lines `line` to `last`."""

    start: int
    end: int
    line: int
    last: int
    text: str  # what stands between its marks
    is_alone: bool  # nothing but indentation and the `>` of a quote shares its lines
    is_closed: bool = True


def has_marks(text: str) -> bool:
    return "<!--" in text or "%%" in text


class Comments:
    """The comments among the `blocks` that the parser made of `lines`."""

    def __init__(self, lines: Lines, blocks: list[Block], env: dict[str, Any]) -> None:
        self._lines = lines
        self._blocks = blocks
        self._env = env
        self._left_open: list[int] = []  # where the marks are that their block does not close
        self.found = list(self._within_blocks()) if has_marks(lines.text) else []

    def overrunning(self) -> Iterator[Comment]:
        """What an author fenced across several blocks, and the parser therefore takes for text.

        A comment that starts a line and is never closed runs to the end, as in a browser and in
        Obsidian. Any of these may overlap those in `found`.
        """
        text, done = self._lines.text, 0
        percent_ends = [
            at + 2
            for at in self._left_open
            if text[at] == "%" and not obsidian.looks_like_an_opening(text, at)
        ]
        for start in self._left_open:
            is_html = text[start] == "<"
            if start < done or (not is_html and obsidian.is_percent_sign(text, start)):
                continue
            ends = self._html_ends if is_html else percent_ends
            if (index := bisect_right(ends, start + 3)) < len(ends):
                done = ends[index]
                yield self._comment(start, done)
            elif MARGIN.fullmatch(text, self._line_start(start), start):
                if is_html or not text[start + 2 : start + 3].isalnum():  # as `%%time` is
                    yield self._comment(start, len(text), is_closed=False)
                    return

    def is_literal(self, offset: int) -> bool:
        """Whether the parser takes the text there literally: as code, or as a link's address."""
        index = bisect_right(self._literal, offset, key=lambda span: span[0])
        return index > 0 and offset < self._literal[index - 1][1]

    @cached_property
    def _literal(self) -> list[tuple[int, int]]:
        spans, locator = [], Locator(self._lines)
        for block in self._blocks:
            matters = has_marks(block.content) or "kb-ignore" in block.content
            if block.kind == "cell" or (matters and block.kind in ("paragraph", "heading", "html")):
                locate = locator.of(block)
                env = self._env | {"in_html": block.kind == "html"}
                for token in markdown.link_tokens(block.content, env) if matters else ():
                    if token.type == "code_inline" or token.markup == "autolink":
                        span = (token.meta["at"], token.meta["end"]) if token.meta else None
                    else:
                        span = token.meta.get("span") if token.type != "wiki_link" else None
                    if span:
                        spans.append((locate(span[0]), locate(span[1] - 1) + 1))
        return sorted(spans)

    def _within_blocks(self) -> Iterator[Comment]:
        lines, text, position = self._lines, self._lines.text, 0
        while mark := _MARK.search(text, position):
            start, position = mark.span()
            line = lines.position(start)[0]
            index = bisect_left(self._blocks, line, key=lambda block: block.last)
            if mark[0][0] == "\\" or index == len(self._blocks):
                continue
            block = self._blocks[index]
            if line < block.line or block.kind == "code" or self.is_literal(start):
                continue
            limit = lines.starts[block.last] - 1
            if mark[0] == "%%":
                end = obsidian.comment_end(text, start, limit)
            else:
                end = self._html_end(start, limit)
            if not end:
                self._left_open.append(start)
            if end or (mark[0] == "<!--" and block.kind == "html"):
                position = end or limit
                yield self._comment(start, position, is_closed=bool(end))

    def _html_end(self, start: int, limit: int) -> int:
        ends = self._html_ends
        index = bisect_left(ends, start + 5)
        return ends[index] if index < len(ends) and ends[index] <= limit else 0

    @cached_property
    def _html_ends(self) -> list[int]:
        """Listed once, so that a run of openings costs linear time."""
        return [end.end() for end in re.finditer("-->", self._lines.text)]

    def _line_start(self, offset: int) -> int:
        return self._lines.starts[self._lines.position(offset)[0] - 1]

    def _comment(self, start: int, end: int, *, is_closed: bool = True) -> Comment:
        lines = self._lines
        (line, column), (last, end_column) = lines.position(start), lines.position(end)
        before = lines.all[line - 1][max(column - 200, 0) : column - 1]
        after = lines.all[last - 1][end_column - 1 : end_column + 200]
        opening, closing = (2, 2) if lines.text[start] == "%" else (4, 3)
        said = lines.text[start + opening : end - closing * is_closed]
        if ">" in before:
            said = re.sub(r"\n(?: *>)+ ?", "\n", said)
        is_alone = not before.strip(" \t>") and not after.strip()
        return Comment(start, end, line, last, said.strip(), is_alone, is_closed)


def in_front_matter(front: front_matter.FrontMatter, lines: Lines) -> Iterator[Comment]:
    """What follows a `#` is a comment unless some value holds it, as in `title: Fix #12`."""
    block = lines.all[front.first - 1 : front.last] if front.last else []
    if not any("#" in line for line in block):
        return
    values = slug(front_matter.as_text(front.values))
    sure = ["" if line.startswith("#") else line for line in block]
    kept = [_before_hash_comment(line, values) for line in sure]
    if kept != sure and front_matter.read(kept).values != front.values:
        kept = sure
    for number, (line, before) in enumerate(zip(block, kept, strict=True), front.first):
        if said := line[len(before) :]:
            start, end = lines.starts[number - 1] + len(before), lines.starts[number] - 1
            yield Comment(start, end, number, number, said[1:].strip(), not before.strip())


def _before_hash_comment(line: str, values: str) -> str:
    kept, *rest = _HASH.split(line)
    for piece in rest:
        if slug(piece) not in values:
            break
        kept += piece
    return kept
