"""The text that a reader sees on a page, cut at its headings."""

import re
from html.parser import HTMLParser
from typing import NamedTuple

_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_BREAKS = _HEADINGS | set("blockquote br dd div dt figcaption li p pre summary tr".split())
_UNSEEN = frozenset("annotation script style svg template".split())
_WITHOUT_END = frozenset("area br col embed hr img input link meta source track wbr".split())
# Highlighted code has more tags than all the rest of a page, and parsing them is slow.
_COLOURED = re.compile(r'<span class="\w{1,3}">([^<]*)</span>')


class PageSection(NamedTuple):
    anchor: str
    heading: str
    lines: list[str]


def sections(html: str) -> list[PageSection]:
    """Leaves out whatever has `data-search-exclude`, as Material's own search does."""
    reader = _Reader()
    reader.feed(_COLOURED.sub(r"\1", html))
    reader.close()
    reader.end_line()
    return [section for section in reader.sections if section.heading or section.lines]


def plain(html: str) -> str:
    return " ".join(line for section in sections(html) for line in section.lines)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.sections = [PageSection("", "", [])]
        self._pieces: list[str] = []
        self._skipped, self._depth = "", 0  # the element that is left out, and how many are open
        self._anchor: str | None = None  # of the heading that is being read
        self._is_code = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._depth:
            self._depth += tag == self._skipped
            return
        attributes = dict(attrs)
        classes = (attributes.get("class") or "").split()
        if tag in _UNSEEN or "data-search-exclude" in attributes or "headerlink" in classes:
            self._skipped, self._depth = tag, tag not in _WITHOUT_END
        elif "kb-properties" in classes:  # front matter, which belongs to no heading
            self.end_line()
            self.sections.append(PageSection("", "", []))
        elif tag in _BREAKS:
            self.end_line()
            self._is_code |= tag == "pre"
            if tag in _HEADINGS:
                self._anchor = attributes.get("id") or ""
        elif tag in ("td", "th", "img"):
            self._pieces.append(f" {attributes.get('alt') or ''} ")

    def handle_endtag(self, tag: str) -> None:
        if self._depth:
            self._depth -= tag == self._skipped
        elif tag in _BREAKS:
            self.end_line()
            self._is_code &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if not self._depth:
            self._pieces.append(data)

    def end_line(self) -> None:
        text, self._pieces = "".join(self._pieces), []
        lines = [" ".join(line.split()) for line in (text.split("\n") if self._is_code else [text])]
        if self._anchor is not None:
            self.sections.append(PageSection(self._anchor, " ".join(lines), []))
            self._anchor = None
        else:
            self.sections[-1].lines.extend(filter(None, lines))
