"""Open work in a note: unchecked tasks, and the items of its Next sections."""

import re
from bisect import bisect_left

from kb.parse.outline import Block
from kb.parse.passages import cleaned
from kb.parse.records import Passage

_BOX = re.compile(r"\[([ xX-])\]\s+")
_FINISHED = re.compile(r"~~|[✅✓✔☑]")


def read(blocks: list[Block], passages: list[Passage]) -> list[tuple[str, int]]:
    """Each piece of open work as one line of Markdown, with its line number."""
    found = {
        block.line: block.content[3:]
        for block in blocks
        if block.opens_item and block.kind == "paragraph" and block.content.startswith("[ ] ")
    }
    for passage in passages:
        if passage.kind == "next":
            start = bisect_left(blocks, passage.line + 1, key=lambda block: block.line)
            end = bisect_left(blocks, passage.last + 1, key=lambda block: block.line)
            found = _listed(blocks[start:end], passage) | found
    texts = ((cleaned(text), line) for line, text in sorted(found.items()))
    return [(" ".join(text.split()), line) for text, line in texts if text]


def _listed(blocks: list[Block], passage: Passage) -> dict[int, str]:
    if not blocks:
        return {passage.line: passage.text}
    if headings := [block for block in blocks if block.kind == "heading"]:
        items = [block for block in headings if block.level == headings[0].level]
        items += [b for b in blocks if b.line < headings[0].line and b.opens_item and b.depth == 1]
    else:
        depth = min((block.depth for block in blocks if block.opens_item), default=1)
        items = [
            block
            for block in blocks
            if block.kind == "paragraph"
            and (block.opens_item and block.depth == depth if block.depth else True)
            and (block.depth or not block.content.rstrip("*_").endswith(":"))
        ]
    return {
        block.line: re.sub(r"^\d+[.)] ", "", block.content)
        for block in items
        if not _BOX.match(block.content) and not _FINISHED.match(block.content)
    }
