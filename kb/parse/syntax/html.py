"""HTML where it is meant as HTML. `Vec<Source>`, `<tool_call>` and `FROM <table>` are text."""

import re
from collections.abc import Container
from functools import lru_cache

from markdown_it import rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

TAGS = frozenset(
    """
    a abbr audio b bdi blockquote br caption center cite code col colgroup dd del details dfn div
    dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p picture pre q rp rt
    ruby s samp small source span strike strong sub summary sup table tbody td tfoot th thead time
    tr tt u ul var video wbr""".split()
)
# Blocks of these hold code, not links. The site shows them as code.
CODE_TAGS = frozenset(["script", "style", "textarea"])
_NEVER_CLOSED = frozenset(["br", "hr", "wbr"])
_OFTEN_UNCLOSED = frozenset("center col dd div dt li p tbody td th thead tr".split())

_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]{0,20})(?=[\s/>]|$)")
_ATTRIBUTE = re.compile(r"\s{1,80}(?:[\w-]{1,30}\s){0,5}[\w-]{1,30}=")
_EMPTY_PARAGRAPH = re.compile(r"<p ?/>")
_FRAME = re.compile(r"(?is)<iframe(?=[^<>]*\ssrc\s*=)[^<>]*>(?:(?:(?!<iframe).){0,500}?</iframe>)?")
# After these, a closing tag with no partner is spoken of, as in "the missing </div> broke it".
_BEFORE_A_WORD = re.compile(r"(?:\w |[\"'“(])\Z")


def tag_name(html: str) -> str:
    match = _TAG.match(html.lstrip())
    return match[2].lower() if match else ""


@lru_cache(maxsize=8)
def last_places(text: str) -> dict[str, int]:
    """Where each `<name` and `</name` last stands. Cached, so that many tags cost linear time."""
    return {match[0]: match.start() for match in _TAG.finditer(text)}


def _is_tag(text: str, at: int, document: Container[str], *, in_block: bool) -> bool:
    """A known name is a tag if it has attributes or a partner that is spelled the same way.

    In an HTML block the partner may be any of the tags of the `document`. A tag that opens in a
    paragraph has to close there.
    """
    tag = _TAG.match(text, at)
    if not tag or tag[2].lower() not in TAGS:
        return False
    name = tag[2]
    if name.lower() in _NEVER_CLOSED or _ATTRIBUTE.match(text, tag.end()):
        return True
    if _EMPTY_PARAGRAPH.match(text, at):
        return True
    if tag[1]:
        is_stray = name.islower() and not _BEFORE_A_WORD.search(text, max(at - 2, 0), at)
        return is_stray or name == "span" or f"<{name}" in document
    if in_block:
        return name in _OFTEN_UNCLOSED or f"</{name}" in document
    return last_places(text).get(f"</{name}", -1) > at


def with_text_escaped(html: str) -> str:
    """The HTML of a `<pre>` or `<code>`, in which whatever only looks like a tag is escaped."""

    def escaped(bracket: re.Match[str]) -> str:
        at = bracket.start()
        tags = last_places(html)
        is_lone_end = html.startswith("</", at) and f"<{tag_name(html[at : at + 30])}" not in tags
        is_html = not is_lone_end and _is_tag(html, at, tags, in_block=False)
        return "<" if is_html or not at else "&lt;"

    return re.sub(r"<(?!!--)", escaped, html)


def html_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    text, start = state.src, state.bMarks[first] + state.tShift[first]
    if not text.startswith("<", start):
        return False
    tag = _TAG.match(text, start)
    if tag and not tag[1] and tag[2].lower() in (*CODE_TAGS, "pre"):
        # Unclosed, these would take the rest of the note.
        following = re.compile(rf"(?i)<(/?){tag[2]}\b").search(text, tag.end())
        is_html = bool(following and following[1])
    else:
        is_comment = text.startswith("<!--", start)
        is_html = is_comment or _is_tag(text, start, state.env["tags"], in_block=True)
    return is_html and rules_block.html_block(state, first, end, silent)


def _end_of_code(text: str, start: int, limit: int) -> int:
    """Where a `<code>` or `<pre>` that opens at `start` ends, or 0. It holds no Markdown."""
    tag = _TAG.match(text, start)
    if not tag or tag[0].lower() not in ("<code", "<pre"):
        return 0
    closing = f"</{tag[2]}"
    is_closed = last_places(text).get(closing, -1) > start
    at = text.find(closing, start, limit) if is_closed else -1
    return text.find(">", at, limit) + 1 if at > 0 else 0


def html_inline(state: StateInline, silent: bool) -> bool:
    text, start = state.src, state.pos
    if text[start] != "<":
        return False
    if text.startswith("<!--", start):
        return rules_inline.html_inline(state, silent)
    in_block = state.env.get("in_html", False)
    frame = _FRAME.match(text, start, state.posMax)
    document = state.env.get("tags") or last_places(text)
    if not (frame or _is_tag(text, start, document, in_block=in_block)):
        return False
    if end := frame.end() if frame else _end_of_code(text, start, state.posMax):
        if not silent:
            state.push("html_inline", "", 0).content = text[start:end]
        state.pos = end
        return True
    level = state.linkLevel
    matched = rules_inline.html_inline(state, silent)
    state.linkLevel = level  # an unclosed `<a name=…>` must not switch off the links after it
    return matched
