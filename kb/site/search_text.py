"""The text that a reader sees on a page, cut at its headings.

The HTML is a renderer's, so patterns can read it, in far less time than a parser takes.
"""

import re
from html import unescape
from typing import NamedTuple

_ATTRIBUTES = r"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+"""
_NOT_MARKUP = re.compile(r"(?si)<!--.*?-->|<(script|style)\b.*?</\1>")
_FORMULA = re.compile(r'(?s)<math alttext="([^"]*)".*?</math>')
_UNSEEN = re.compile(
    r"<(?=svg\b|template\b|[^<>]*?(?:\sdata-search-exclude|[\"\s]headerlink)\b)"
    rf"(\w+){_ATTRIBUTES}>"
)
_BREAK = re.compile(
    r"<(/?(?:h[1-6]|blockquote|br|d[dt]|details|div|figcaption|li|p|pre|summary|tr))\b"
    rf"({_ATTRIBUTES})>"
)
_SPACED = re.compile(rf"""<(?:t[dh]|img)\b(?:[^>]*?\salt="([^"]*)")?{_ATTRIBUTES}>""")
_TAG = re.compile(rf"</?[a-zA-Z]{_ATTRIBUTES}>")
_ID = re.compile(r'\sid="([^"]*)"')


class PageSection(NamedTuple):
    anchor: str
    heading: str
    lines: list[str]


def sections(html: str) -> list[PageSection]:
    """Leaves out whatever has `data-search-exclude`, as Material's own search does."""
    found = [PageSection("", "", [])]
    pieces = ["", "", *_BREAK.split(_SPACED.sub(r" \1 ", _seen(html)))]
    for tag, attributes, inner in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        text = unescape(_TAG.sub("", inner))
        lines = [" ".join(line.split()) for line in (text.split("\n") if tag == "pre" else [text])]
        if tag.startswith("h"):
            anchor = _ID.search(attributes)
            found.append(PageSection(unescape(anchor[1]) if anchor else "", lines.pop(), []))
        elif "kb-properties" in attributes:  # front matter, which belongs to no heading
            found.append(PageSection("", "", []))
        found[-1].lines.extend(filter(None, lines))
    return [section for section in found if section.heading or section.lines]


def plain(html: str) -> str:
    return " ".join(line for section in sections(html) for line in section.lines)


def _seen(html: str) -> str:
    html, kept, done = _FORMULA.sub(r"\1", _NOT_MARKUP.sub("", html)), [], 0
    while opening := _UNSEEN.search(html, done):
        kept.append(html[done : opening.start()])
        done, depth = opening.end(), 1
        for tag in re.compile(rf"<(/?){opening[1]}\b[^>]*>").finditer(html, done):
            if not (depth := depth + (-1 if tag[1] else 1)):
                done = tag.end()
                break
    return "".join(kept) + html[done:]
