"""A file without its comments, so that nothing in one becomes a title, a citation or a lesson."""

import re

from kb.parse.outline import Block
from kb.text.lines import Lines

# Stands for each character of a comment, which keeps every line and column. No note holds one.
FILLER = "\0"
_OPENING = re.compile(r"\\.|`+|<!--|(?<![^\W_])%%")
_CLOSING = {"<!--": "-->", "%%": "%%"}


def _has_comment(block: Block) -> bool:
    return block.kind != "code" and ("<!--" in block.content or "%%" in block.content)


def text_without(text: str, kind: str = "paragraph") -> str:
    return _filled(text, kind).replace(FILLER, "")


def blocks_without(blocks: list[Block]) -> list[Block]:
    """A block that was all comment goes, unless a list or a table needs it for its shape."""
    kept = []
    for block in blocks:
        if _has_comment(block):
            block = block._replace(content=text_without(block.content, block.kind).strip())
            if not (block.content or block.opens_item or block.kind in ("heading", "cell")):
                continue
        kept.append(block)
    return kept


def lines_without(blocks: list[Block], lines: Lines) -> Lines:
    """The lines, with `FILLER` in place of their comments."""
    commented = {(b.line, b.last): b.kind for b in blocks if _has_comment(b)}
    if not commented:
        return lines
    shown = list(lines.all)
    for (first, last), kind in commented.items():
        shown[first - 1 : last] = _filled(lines.between(first, last), kind).split("\n")
    return Lines("\n".join(shown))


def _filled(text: str, kind: str) -> str:
    pieces: list[str] = []
    copied = position = 0
    unclosed = set()  # searched for once only, so that a run of openings costs linear time
    while opening := _OPENING.search(text, position):
        mark, position = opening[0], opening.end()
        if mark[0] == "\\" or mark in unclosed or (mark[0] == "`" and kind == "html"):
            continue
        closing = _CLOSING.get(mark, mark)
        found = text.find(closing, position)
        if found < 0 and (mark, kind) != ("<!--", "html"):
            unclosed.add(mark)
            continue
        position = len(text) if found < 0 else found + len(closing)
        if mark in _CLOSING:
            comment = text[opening.start() : position]
            pieces += text[copied : opening.start()], re.sub(r"[^\n]", FILLER, comment)
            copied = position
    return "".join(pieces) + text[copied:]
