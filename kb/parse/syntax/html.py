"""HTML where it is meant as HTML. `Vec<T>` and `<tool_call>` are text."""

import re

from markdown_it import rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

VOID_TAGS = frozenset(["br", "col", "hr", "img", "source", "wbr"])
BLOCK_TAGS = frozenset(
    """
    blockquote caption center colgroup dd details div dl dt figcaption figure h1 h2 h3
    h4 h5 h6 li ol p picture pre summary table tbody td tfoot th thead tr ul""".split()
)
INLINE_TAGS = frozenset(
    """
    a abbr audio b bdi cite code del dfn em i ins kbd mark q rp rt ruby s samp small
    span strike strong sub sup time tt u var video""".split()
)
TAGS = VOID_TAGS | BLOCK_TAGS | INLINE_TAGS
# Blocks of these hold code, not links. The site shows them as code.
CODE_TAGS = frozenset(["script", "style", "textarea"])

_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]{0,20})(?=[\s/>]|$)")
_CLOSING = re.compile(r"</([a-zA-Z]\w{0,20})\s{0,9}>")


def tag_name(html: str) -> str:
    match = _TAG.match(html.lstrip())
    return match[2].lower() if match else ""


def _last_closing(state: StateInline | StateBlock) -> dict[str, int]:
    """Where each tag is last closed, found once, so that a run of open tags costs linear time."""
    found: dict[str, int] | None = vars(state).get("last_closing")
    if found is None:
        found = {match[1].lower(): match.start() for match in _CLOSING.finditer(state.src)}
        vars(state)["last_closing"] = found
    return found


def html_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    start = state.bMarks[first] + state.tShift[first]
    if not state.src.startswith("<", start):
        return False
    if not state.src.startswith("<!--", start):
        tag = _TAG.match(state.src, start)
        name = tag[2].lower() if tag else ""
        closed = name in CODE_TAGS and _last_closing(state).get(name, -1) > start
        if name not in TAGS and not closed:
            return False
    return rules_block.html_block(state, first, end, silent)


def html_inline(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "<":
        return False
    if state.src.startswith("<!--", state.pos):
        return rules_inline.html_inline(state, silent)
    tag = _TAG.match(state.src, state.pos)
    name = tag[2].lower() if tag else ""
    if not tag or name not in TAGS:
        return False
    opens = not tag[1] and name not in VOID_TAGS
    if opens and _last_closing(state).get(name, -1) < state.pos:
        # Unclosed, it is a tag only in an HTML block or with attributes: `Box<B>` is neither.
        has_attributes = re.match(r"\s+[\w-]+=", state.src[tag.end() : tag.end() + 40])
        if not (has_attributes or state.env.get("in_html")):
            return False
    elif opens and name in ("code", "pre"):
        closing = re.compile(f"</{name}\\s*>", re.IGNORECASE).search(state.src, state.pos)
        if closing and closing.end() <= state.posMax:
            if not silent:
                state.push("html_inline", "", 0).content = state.src[state.pos : closing.end()]
            state.pos = closing.end()
            return True
    level = state.linkLevel
    matched = rules_inline.html_inline(state, silent)
    state.linkLevel = level  # an unclosed `<a name=…>` must not switch off the links after it
    return matched
