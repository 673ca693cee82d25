"""The blocks of a file as plain records: what the rest of reading works from."""

import re
from typing import Any, NamedTuple

from kb.parse import markdown
from kb.parse.syntax.obsidian import BLOCK_ID
from kb.text.spans import Span

_CUSTOM_ID = re.compile(r" \{:? ?#([\w-]+) ?\}$")
_KINDS = {
    "fence": "code",
    "code_block": "code",
    "maths_block": "code",
    "html_block": "html",
    "comment": "comment",
    "definition": "definition",
    "hr": "rule",
}


class Block(NamedTuple):
    """A heading, paragraph, cell, code, html, comment, definition or rule."""

    kind: str
    line: int
    last: int
    content: str  # Markdown as typed; a definition's label
    level: int  # of a heading at the top of the tree; negative in a list or a quote
    depth: int  # how many list items hold it
    opens_item: bool
    top_line: int  # the first line of the top-level block around it
    outer_last: int  # the last line of the list item, or else of the top-level block, around it
    text: str  # a heading's words, or a definition's destination
    numbers: tuple[int, ...] = ()  # of its content's lines and the next, where comments are gone

    def line_at(self, index: int) -> int:
        """The number in the file of a line of `content`. One past the last gives the next line."""
        return (
            self.numbers[min(index, len(self.numbers) - 1)] if self.numbers else self.line + index
        )


class Extent(NamedTuple):
    """The share of a file that one note takes."""

    blocks: list[Block]
    spans: list[Span]
    title_line: int  # 0 where no heading titles it


def heading_parts(content: str) -> tuple[str, str]:
    """A heading's content, and the `{#id}` or `^id` that ends it."""
    if custom := _CUSTOM_ID.search(content):
        return content[: custom.start()], custom[1]
    if "^" in content and (block_id := BLOCK_ID.search(content)):
        return content[: block_id.start()], "^" + block_id[1]
    return content, ""


def without_last_rule(text: str) -> str:
    """Markdown without the horizontal rule that may close it."""
    text = text.rstrip()
    last = read(text, {})[-1:] if text.endswith(("-", "*", "_")) else []
    is_rule = last and last[0].kind == "rule" and last[0].line == last[0].top_line
    return text.rpartition("\n")[0].rstrip() if is_rule else text


def heading_words(content: str, env: dict[str, Any]) -> str:
    return markdown.plain_text(heading_parts(content)[0], env.get("dialect", ""))


def read(text: str, env: dict[str, Any]) -> list[Block]:
    found = []
    ends = [0]  # the last line of the top-level block, then of each open list item
    opener, fresh_item, top_line = None, False, 0
    for token in markdown.blocks(text, env):
        name, lines = token.type, token.map
        if lines is None:
            if name == "list_item_close":
                ends.pop()
            elif name in ("th_open", "td_open"):
                opener = token
            continue
        if token.level == 0:
            top_line, ends[0] = lines[0] + 1, lines[1]
        if token.nesting:
            opener = token
            if name == "list_item_open":
                ends.append(lines[1])
                fresh_item = True
            continue
        content, level, words, last = token.content, 0, "", lines[1]
        if name != "inline" or opener is None:
            kind = _KINDS[name]
            if kind == "definition":
                content, words = token.meta["label"], token.meta["url"]
        elif opener.type == "heading_open":
            kind, words = "heading", heading_words(content, env)
            level = int(opener.tag[1]) * (-1 if opener.level else 1)
            last = opener.map[1] if opener.map else last
        else:
            kind = "cell" if opener.tag in ("th", "td") else "paragraph"
        place = len(ends) - 1, fresh_item, top_line, ends[-1]
        found.append(Block(kind, lines[0] + 1, last, content, level, *place, words))
        fresh_item = False
    return found


def block_id_of(block: Block) -> str:
    """The `^id` that ends a paragraph, or that stands under a table as a row of its own."""
    if "^" not in block.content or block.kind not in ("paragraph", "cell"):
        return ""
    found = BLOCK_ID.search(block.content[-200:])
    return "^" + found[1] if found and (block.kind != "cell" or not found.start()) else ""


def lines_named(blocks: list[Block], line: int) -> tuple[int, int]:
    """The first and last line of what the id in the block at `line` names.

    That is its list item, or else its whole paragraph, quote or table. An id that stands alone
    names what is above it.
    """
    index = max((i for i, block in enumerate(blocks) if block.line <= line), default=None)
    if index is None:
        return line, line
    block = blocks[index]
    if index and block.top_line == block.line and block.content == block_id_of(block):
        return blocks[index - 1].top_line, block.line - 1
    return block.line if block.depth else block.top_line, block.outer_last


def section_ends(blocks: list[Block], last_line: int) -> dict[int, tuple[int, int]]:
    """For the index of each heading: the index after its section, and the section's last line."""
    ends = {}
    open_headings: list[int] = []
    for index, block in enumerate(blocks):
        if block.level > 0:
            while open_headings and blocks[open_headings[-1]].level >= block.level:
                ends[open_headings.pop()] = index, block.line - 1
            open_headings.append(index)
    return ends | dict.fromkeys(open_headings, (len(blocks), last_line))
