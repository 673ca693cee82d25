"""A file as it would be without its comments, with every line keeping its number.

Titles, citations and lessons are read from this, so a comment changes none of them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from kb.parse.comments import MARGIN, Comment
from kb.parse.outline import Block
from kb.text.lines import Lines
from kb.text.spans import filled

# Stands for each character of a comment, which keeps every line and column. No note holds one.
FILLER = "\0"


class Remains(NamedTuple):
    """What comments leave of a line: its margin of quotes and list marks, and its words."""

    margin: str
    words: str


def remains(lines: Lines, comments: Iterable[Comment]) -> dict[int, Remains]:
    """By the number of each line that the comments touch. They are in order, and may overlap."""
    cuts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    margins: dict[int, str] = {}  # a line that starts inside a comment gets that of its first line
    for comment in comments:
        opening = _margin(lines.all[comment.line - 1])
        margin = margins.get(comment.line, re.sub(r"[^\s>]", " ", opening))
        for number in range(comment.line, comment.last + 1):
            offset = lines.starts[number - 1]
            cuts[number].append((max(comment.start - offset, 0), comment.end - offset))
            if number > comment.line:
                margins[number] = margin
    found = {}
    for number, spans in cuts.items():
        line, pieces, done = lines.all[number - 1], [], 0
        for start, end in sorted(spans):
            pieces.append(line[done:start])
            done = max(done, end)
        before, rest = margins.get(number, pieces[0]), "".join(pieces[1:]) + line[done:]
        margin = _margin(before)
        found[number] = Remains(margin, (before[len(margin) :] + rest).strip())
    return found


def _margin(line: str) -> str:
    found = MARGIN.match(line)
    return found[0] if found else ""


def blocks_without(
    text: str, left: dict[int, Remains], read: Callable[[str], list[Block]]
) -> list[Block]:
    """The blocks that `read` makes of `text` once its comments and their lines are gone.

    The lines of comments right under a block count as its last ones, except under a heading.
    """
    lines, kept, numbers = text.split("\n"), [], []
    for number, line in enumerate(lines, 1):
        if number in left:
            margin, words = left[number]
            if not words and not margin.strip(" \t>"):
                continue
            line = margin + (words or FILLER)  # a bare `-` would turn the line above into a heading
        kept.append(line)
        numbers.append(number)
    numbers.append(len(lines) + 1)
    return [_renumbered(block, numbers) for block in read("\n".join(kept))]


def _renumbered(block: Block, numbers: list[int]) -> Block:
    own, content = numbers[block.line - 1 : block.last + 1], block.content
    if content.startswith(FILLER + "\n"):  # a list item whose text starts below a comment
        own, content = own[1:], content[2:].lstrip()
    return block._replace(
        line=numbers[block.line - 1],
        last=own[-2] if block.kind == "heading" else own[-1] - 1,
        content=content.replace(FILLER, ""),
        top_line=numbers[block.top_line - 1],
        outer_last=numbers[block.outer_last] - 1,
        numbers=tuple(own),
    )


def lines_without(lines: Lines, comments: list[Comment]) -> Lines:
    """The lines, with `FILLER` in place of their comments."""
    stretches = [(comment.start, comment.end) for comment in comments]
    return Lines(filled(lines.text, stretches, FILLER)) if comments else lines


def without_filler(text: str) -> str:
    """A stretch of `lines_without`, as it would be had its comments never been written."""
    if FILLER not in text:
        return text
    kept: list[str] = []
    follows_comment = False
    for line in text.split("\n"):
        is_blank = not line.strip(" \t>" + FILLER)
        if is_blank and FILLER in line:
            follows_comment = True
        elif not (is_blank and follows_comment and not "".join(kept[-1:]).strip(" \t>")):
            kept.append(line.replace(FILLER, ""))
            follows_comment = False
    return "\n".join(kept)
