"""Links, tags and anchors in a note's body, each at its exact place."""

import re
from html import unescape
from typing import Any, NamedTuple

from markdown_it.helpers import parseLinkDestination
from markdown_it.token import Token

from kb.parse import markdown
from kb.parse.locating import Locate, Locator
from kb.parse.outline import Block, block_id_of, heading_parts
from kb.parse.records import DEFINITION, HTML, MARKDOWN, WIKI, AnchorPlace, Link
from kb.parse.syntax import html
from kb.parse.syntax.located_link import is_external, path_span, split_destination
from kb.parse.syntax.obsidian import TAG
from kb.text.lines import Lines

ATTRIBUTE = re.compile(r"""(?i)\s(href|src|id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_OPENING_TAG = re.compile(r"""<(?:[^>"']|"[^"]*"|'[^']*')*+>""")
_DEFINITION_START = re.compile(r"\[(?!\^[^\]\s]+\]:)")  # past the label of a footnote that holds it
_AFTER_LABEL = re.compile(r"(?<!\\)\]:[\s>]*")
_HTML_HEADING = re.compile(r"(?is)<h([1-6])\b[^<>]*>(.{0,1000}?)</h\1")
_TEXT_KINDS = ("paragraph", "cell", "html")


def _holds_no_link(block: str) -> bool:
    """Whether a block of HTML is code, or a comment that is never closed."""
    is_open_comment = block.lstrip().startswith("<!--") and "-->" not in block
    return is_open_comment or html.tag_name(block) in html.CODE_TAGS


class Typed(NamedTuple):
    """The offsets of a whole link as it is typed, and what it shows in place of its target."""

    start: int
    end: int
    label: str = ""  # Markdown; empty for a picture or an embed
    label_start: int = 0  # 0 where the label is no stretch of the link, as in a wiki-link
    label_end: int = 0


class Scanner:
    """Collects from the blocks of one file, a note at a time.

    With `measures`, it fills `typed` as well.
    """

    def __init__(self, lines: Lines, env: dict[str, Any], *, measures: bool = False) -> None:
        self.typed: dict[Link, Typed] = {}
        self._measures = measures
        self.places: list[AnchorPlace] = []
        self._lines = lines
        self._env = env
        self._locator = Locator(lines)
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
            elif kind not in _TEXT_KINDS or (kind == "html" and _holds_no_link(content)):
                continue
            locate = self._locator.of(block) if kind == "cell" else None
            if "[" in content or "<" in content or ("#" in content and TAG.search(content)):
                self._inline(block, locate or self._locator.of(block))
        return self._links, self._tags

    def _inline(self, block: Block, in_block: Locate) -> None:
        self._env["in_html"] = block.kind == "html"
        searched = 0
        skipped, content = markdown.linking_part(block.content)

        def locate(offset: int) -> int:
            return in_block(skipped + offset)

        anchor: list[Link] = []  # the links of an `<a>` that is still open
        for token in markdown.link_tokens(content, self._env):
            if token.type == "wiki_link":
                self._add(WIKI, token.meta["name"], token.meta["anchor"], token, locate)
            elif token.type in ("link_open", "image") and "at" in token.meta:
                destination = str(token.attrs.get("href") or token.attrs.get("src") or "")
                if destination and not is_external(destination):
                    self._add(MARKDOWN, *split_destination(destination), token, locate)
            elif token.type == "tag" and block.kind != "html":
                self._tags.append(token.meta["name"])
            elif token.type == "html_inline" and not token.content.startswith("<!--"):
                at = content.find(token.content, searched)
                searched = at + len(token.content)
                links = self._html(token.content, at, locate)
                if html.tag_name(token.content) == "a":
                    if token.content.startswith("</"):
                        self._close(anchor, locate(at), locate(searched - 1) + 1)
                    anchor = links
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
        if self._measures:
            self.typed[self._links[-1]] = self._measured(token, locate)

    def _measured(self, token: Token, locate: Locate) -> Typed:
        start, end = locate(token.meta["at"]), locate(token.meta["end"] - 1) + 1
        if token.type == "link_open":
            label = start + 1, locate(token.meta["label_end"])
            return Typed(start, end, self._lines.text[slice(*label)], *label)
        is_embed = token.type == "image" or token.meta["embed"]
        return Typed(start, end, "" if is_embed else token.meta["label"])

    def _close(self, anchor: list[Link], start: int, end: int) -> None:
        """Extends the links of an `<a>` over its label and the `</a>` at these offsets."""
        for link in anchor if self._measures else ():
            tag = self.typed[link]
            self.typed[link] = Typed(
                tag.start, end, self._lines.text[tag.end : start], tag.end, start
            )

    def _html(self, tag: str, at: int, locate: Locate) -> list[Link]:
        line, column = self._lines.position(locate(at))
        links, opening = [], _OPENING_TAG.match(tag)
        for attribute in ATTRIBUTE.finditer(opening[0]) if opening else ():
            group = attribute.lastindex or 2
            value = unescape(attribute[group])
            if attribute[1].lower() in ("id", "name"):
                self.places.append(AnchorPlace("", 0, line, self._part, value))
            elif value and not is_external(value):
                start, end = (locate(at + i) for i in path_span(tag, *attribute.span(group)))
                path, fragment = split_destination(value)
                links.append(Link(HTML, path, fragment, line, column, "", start, end))
        self._links += links
        if self._measures and opening:
            self.typed |= dict.fromkeys(
                links, Typed(locate(at), locate(at + opening.end() - 1) + 1)
            )
        return links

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
            if self._measures:
                block_end = self._lines.starts[block.last] - 1
                self.typed[self._links[-1]] = Typed(opening.start(), block_end)
