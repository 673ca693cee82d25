"""Where a note's blocks lie, for those that show its lines and have no time to parse it."""

from kb.parse.outline import Block
from kb.text.lines import Lines


def of(blocks: list[Block], lines: Lines) -> list[tuple[str, int, int, int]]:
    """As `Detail.layout`. A table's row counts as one cell."""
    found = {}
    for block in blocks:
        if block.kind == "rule" or block.line in found:
            continue
        first, last = block.line, block.last
        height = block.content.strip("\n").count("\n") + 1
        if block.kind == "code" and height <= last - first:  # the fences are not part of it
            first, last = first + 1, min(first + len(block.content.rstrip("\n").split("\n")), last)
        elif block.kind == "heading":
            last = first + height - 1  # nor is a line of dashes under a heading
        opening = block.content.partition("\n")[0].strip()
        start = max(lines.all[first - 1].find(opening), 0)
        found[block.line] = block.kind, first, last, start
    return list(found.values())
