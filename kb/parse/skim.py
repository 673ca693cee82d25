"""A cheaper read of the blocks: markdown-it is given only the text whose form is in doubt.

A heading, paragraph, fence or list of one-line items, alone at the margin, needs no parser.
A property test holds this read to the same notes, links and lessons as `outline.read`.
"""

import re
from bisect import bisect_right
from typing import Any

from kb.parse import outline
from kb.parse.outline import Block
from kb.parse.syntax.stack_trace import PYTHON_HEADER

_REST = r"[^\n<%$]*+"  # these three characters can close a block that began further up
# No other block starts like this.
_PROSE = rf"(?!{re.escape(PYTHON_HEADER)})(?:[^\W\d_]|\[\[|`[^`\n]|\*\*\w){_REST}"
_ITEM = rf"(?:[-*]|[0-9]{{1,9}}\.) {_PROSE}"
_PLAIN = re.compile(
    r"(?:\A\n*|\n\n)(?:"
    rf"(?P<code>```\w*\n(?:(?![ \t]*```){_REST}\n)*+```(?=\n))"
    r"|(?P<heading>#{1,6} [^\n<%$#|]*+)"
    rf"|(?P<paragraph>{_PROSE}(?:\n{_PROSE})*+)(?=\n\n|\n?\Z)"
    rf"|(?P<list>{_ITEM}(?:\n{_ITEM})*+)(?=\n\n|\n?\Z)"
    r")(?=\n+\S|\n*\Z)"  # an indented line could belong to the block above it
    r"|\n```(?s:.*?)(?:\n```|\Z)"  # any other code is stepped over, and left to the parser
)


def read(text: str, env: dict[str, Any]) -> list[Block]:
    """As `outline.read`, except for the `top_line` and `outer_last` of a plain list's items."""
    plain: list[Block] = []
    rest: list[str] = []
    done, line = 0, 1
    for match in _PLAIN.finditer(text):
        if kind := match.lastgroup:
            between, height = text[done : match.start(kind)], match[kind].count("\n")
            line += between.count("\n")
            plain += _blocks(kind, match[kind], line, line + height, env)
            rest += between, "\n" * height
            done, line = match.end(), line + height
    # A plain last line still has to count as a line, or an open comment would end above it.
    doubtful = "".join(rest) + (text[done:] or "\n")
    if not doubtful.strip("\n"):
        return plain
    parsed = outline.read(doubtful, env)
    starts = [block.line for block in plain]
    if any(bisect_right(starts, b.line) != bisect_right(starts, b.last) for b in parsed):
        return outline.read(text, env)  # what looked plain lies inside code or a comment
    return sorted(plain + parsed, key=lambda block: block.line)


def _blocks(kind: str, text: str, line: int, last: int, env: dict[str, Any]) -> list[Block]:
    if kind == "list":
        items = [item.partition(" ")[2].rstrip(" \t") for item in text.split("\n")]
        return [
            Block("paragraph", number, number, item, 0, 1, True, line, number, "")
            for number, item in enumerate(items, line)
        ]
    content, level, words = text.rstrip(" \t"), 0, ""
    if kind == "heading":
        content, level = text.lstrip("#").strip(" \t"), text.index(" ")
        words = outline.heading_words(content, env)
    elif kind == "code":
        content = text.partition("\n")[2].removesuffix("```")
    return [Block(kind, line, last, content, level, 0, False, line, last, words)]
