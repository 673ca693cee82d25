"""Links, tags, anchors and lint comments in a note's body, each at its exact place."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from html import unescape
from itertools import accumulate
from typing import Any

from markdown_it.helpers import parseLinkDestination
from markdown_it.token import Token

from kb.parse import markdown
from kb.parse.outline import Block, block_id_of, heading_parts
from kb.parse.records import DEFINITION, HTML, MARKDOWN, WIKI, AnchorPlace, Link, Silence
from kb.parse.syntax import html
from kb.parse.syntax.located_link import is_external, path_span, split_destination
from kb.parse.syntax.obsidian import TAG
from kb.text.lines import Lines

ATTRIBUTE = re.compile(r"""(?i)\s(href|src|id|name)=(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_DEFINITION_START = re.compile(r"\[(?!\^[^\]\s]+\]:)")  # past the label of a footnote that holds it
_AFTER_LABEL = re.compile(r"(?<!\\)\]:[\s>]*")
_IGNORE = re.compile(
    r"(?i)kb-ignore(-file)?(?![\w-]):?((?:[ \t,]+(?:secret\b|[a-z]+(?:-[a-z]+)+))*)"
)
_NEXT_TEXT = re.compile(r"\S")
_HTML_HEADING = re.compile(r"(?is)<h([1-6])\b[^<>]*>(.{0,1000}?)</h\1")
_TEXT_KINDS = ("paragraph", "cell", "html")

Locate = Callable[[int], int]  # from an offset in a block's content to one in the file


def silences_in(comment: str, line: int) -> list[Silence]:
    match = _IGNORE.search(comment)
    if not match:
        return []
    rules = match[2].lower().replace(",", " ").split() or [""]
    return [Silence(rule, 0 if match[1] else line) for rule in rules]


class Scanner:
    """Collects from the blocks of one file, a note at a time."""

    def __init__(self, lines: Lines, env: dict[str, Any]) -> None:
        self.places: list[AnchorPlace] = []
        self.silences: list[Silence] = []
        self._lines = lines
        self._env = env
        self._cursor = 0  # how far along a table row its cells have been found
        self._part = 0
        self._links: list[Link] = []
        self._tags: list[str] = []

    def scan(self, blocks: list[Block], part: int) -> tuple[list[Link], list[str]]:
        """The links and the inline tags in `blocks`."""
        self._part, self._links, self._tags = part, [], []
        for block in blocks:
            kind, content = block.kind, block.content
            if kind == "heading":
                name = heading_parts(content)[1]
                self.places.append(
                    AnchorPlace(block.text, abs(block.level), block.line, part, name)
                )
            elif name := block_id_of(block):
                self.places.append(AnchorPlace("", 0, block.line, part, name))
            elif kind == "definition":
                self._definition(block)
                continue
            elif kind not in _TEXT_KINDS or (
                kind == "html" and html.tag_name(content) in html.CODE_TAGS
            ):
                continue
            locate = self._cell_locator(block) if kind == "cell" else None
            if "[" in content or "<" in content or ("#" in content and TAG.search(content)):
                self._inline(block, locate or self._locator(block))
        return self._links, self._tags

    def _inline(self, block: Block, in_block: Locate) -> None:
        self._env["in_html"] = block.kind == "html"
        searched = 0
        skipped, content = markdown.linking_part(block.content)

        def locate(offset: int) -> int:
            return in_block(skipped + offset)

        for token in markdown.link_tokens(content, self._env):
            if token.type == "wiki_link":
                self._add(WIKI, token.meta["name"], token.meta["anchor"], token, locate)
            elif token.type in ("link_open", "image") and "at" in token.meta:
                destination = str(token.attrs.get("href") or token.attrs.get("src") or "")
                if destination and not is_external(destination):
                    self._add(MARKDOWN, *split_destination(destination), token, locate)
            elif token.type == "tag" and block.kind != "html":
                self._tags.append(token.meta["name"])
            elif token.type == "html_inline":
                at = content.find(token.content, searched)
                searched = at + len(token.content)
                self._html(token.content, at, locate)
                if heading := _HTML_HEADING.match(content, at):
                    words, line = markdown.plain_text(heading[2]), self._line(locate(at))
                    self.places.append(AnchorPlace(words, int(heading[1]), line, self._part, ""))

    def _line(self, offset: int) -> int:
        return self._lines.position(offset)[0]

    def _add(self, form: str, name: str, anchor: str, token: Token, locate: Locate) -> None:
        line, column = self._lines.position(locate(token.meta["at"]))
        span = tuple(map(locate, token.meta.get("span", ())))
        label = token.meta.get("label", "") if form == MARKDOWN else ""
        self._links.append(Link(form, name, anchor, line, column, label, *span))

    def _html(self, tag: str, at: int, locate: Locate) -> None:
        line, column = self._lines.position(locate(at))
        if tag.startswith("<!--"):
            end = locate(at + len(tag) - 1) + 1
            last, end_column = self._lines.position(end)
            before = self._lines.all[line - 1][max(column - 80, 0) : column - 1]
            after = self._lines.all[last - 1][end_column - 1 : end_column + 80]
            following = _NEXT_TEXT.search(self._lines.text, end)
            if following and not before.strip(" \t>") and not after.strip():
                # On a line by itself, the comment applies to the next line.
                line = self._line(following.start())
            self.silences += silences_in(tag, line)
            return
        for attribute in ATTRIBUTE.finditer(tag, 0, tag.find(">") + 1):
            group = attribute.lastindex or 2
            value = unescape(attribute[group])
            if attribute[1].lower() in ("id", "name"):
                self.places.append(AnchorPlace("", 0, line, self._part, value))
            elif value and not is_external(value):
                start, end = (locate(at + i) for i in path_span(tag, *attribute.span(group)))
                path, fragment = split_destination(value)
                self._links.append(Link(HTML, path, fragment, line, column, "", start, end))

    def _definition(self, block: Block) -> None:
        text, line_start = self._lines.text, self._lines.starts[block.line - 1]
        opening = _DEFINITION_START.search(text, line_start)
        label_end = opening and _AFTER_LABEL.search(text, opening.start())
        if opening and label_end and block.text and not is_external(block.text):
            found = parseLinkDestination(text, label_end.end(), len(text))
            start, end = path_span(text, label_end.end(), found.pos)
            column = opening.start() - line_start + 1
            path, fragment = split_destination(block.text)
            self._links.append(
                Link(DEFINITION, path, fragment, block.line, column, block.content, start, end)
            )

    def _locator(self, block: Block) -> Locate:
        """Content is the file's lines less their list, quote and heading marks."""
        lines = self._lines
        if "\n" not in block.content:
            column = max(lines.all[block.line - 1].rfind(block.content), 0)
            return (lines.starts[block.line - 1] + column).__add__
        own = block.content.split("\n")
        shifts = []
        starts = [0, *accumulate([len(text) + 1 for text in own])]
        for index, text in enumerate(own):
            number, bare = min(block.line + index, len(lines.all)) - 1, text.lstrip()
            column = max(lines.all[number].rfind(bare.rstrip()), 0)
            shifts.append(lines.starts[number] + column - (len(text) - len(bare)) - starts[index])
        return lambda offset: offset + shifts[bisect_right(starts, offset) - 1]

    def _cell_locator(self, block: Block) -> Locate:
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
