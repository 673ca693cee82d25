"""The parser that turns block tokens into HTML: kb's grammar, and what only a page needs."""

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_inline

from kb.parse import markdown
from kb.site.render import formulas, highlight
from kb.site.render.blocks import own_html

_URL_REST = re.compile(r"://[^\s<>\[\]`\"]*[^\s<>\[\]`\".,;:!?'*_~]")
# `^[a-z]+` is a regular expression, and `x^[1]` a power.
_NO_FOOTNOTE = re.compile(r"\^\[(?:[^\s\[\]]{0,80}(?:\w-\w|[\\^])[^\s\[\]]{0,80}|[\W\d]{0,9})\]")


def _bare_url(state: StateInline, silent: bool) -> bool:
    """As on GitHub. It stops at a bracket or a backtick, so it hides no link that lint sees."""
    rest = _URL_REST.match(state.src, state.pos, state.posMax)
    if not rest or silent or state.linkLevel > 0:
        return False
    scheme = next((name for name in ("https", "http") if state.pending.endswith(name)), None)
    if scheme is None:
        return False
    url = scheme + rest[0]
    unopened = max(url.count(")") - url.count("("), 0)
    url = url[: max(len(url) - unopened, len(url.rstrip(")")))]
    state.pending = state.pending[: -len(scheme)]
    state.push("link_open", "a", 1).attrs = {"href": state.md.normalizeLink(url)}
    state.push("text", "", 0).content = url
    state.push("link_close", "a", -1)
    state.pos += len(url) - len(scheme)
    return True


def _inline_footnote(state: StateInline, silent: bool) -> bool:
    """Reading leaves `^[…]` as text, and so finds the links in it at their own places."""
    if not state.src.startswith("^[", state.pos) or _NO_FOOTNOTE.match(state.src, state.pos):
        return False
    return not state.src.startswith("^[[", state.pos) and footnote_inline(state, silent)


def _parse_inlines(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline":
            state.env["in_html"] = token.meta.get("in_html", False)
            token.children = state.md.inline.parse(token.content, state.md, state.env, [])


def _keep_unused_footnotes(state: StateCore) -> None:
    """A footnote that nothing refers to stays where it was written. The plugin would drop it."""
    if not any(token.type == "footnote_reference_open" for token in state.tokens):
        return
    inlines = (child for token in state.tokens for child in token.children or ())
    used = {child.meta.get("label") for child in inlines if child.type == "footnote_ref"}
    is_moved: list[bool] = []  # for each footnote that is open here
    for index, token in enumerate(state.tokens):
        if token.type == "footnote_reference_open":
            label = token.meta["label"]
            is_moved.append(label in used and not any(is_moved))
            used.discard(label)
            if not is_moved[-1]:
                name = Token("text", "", 0, content=f"[{label}]")
                state.tokens[index] = Token("inline", "", 0, children=[name])
        elif token.type == "footnote_reference_close" and not is_moved.pop():
            state.tokens[index] = own_html("")


_RENDER_RULES: dict[str, Callable[[Token], str]] = {
    "own_html": lambda token: token.content,
    "fence": lambda token: highlight.code_block(token.content, token.info),
    "code_block": lambda token: highlight.code_block(token.content, ""),
    "maths": lambda token: formulas.marked(token.content),
    "maths_block": lambda token: f"<p>{formulas.marked(token.content)}</p>\n",
    "table_open": lambda token: '<div class="kb-table" tabindex="0"><table>\n',
    "table_close": lambda token: "</table></div>\n",
    "definition": lambda token: "",
    "comment": lambda token: "",
}


@cache
def parser() -> MarkdownIt:
    """Finishes what `markdown.blocks` began."""
    made = markdown.new_parser().disable(["normalize", "block"])
    made.core.ruler.at("inline", _parse_inlines)
    made.core.ruler.after("inline", "unused_footnotes", _keep_unused_footnotes)
    made.inline.ruler.push("bare_url", _bare_url)
    made.inline.ruler.push("inline_footnote", _inline_footnote)
    for name, rule in _RENDER_RULES.items():
        made.add_render_rule(name, lambda _, tokens, index, *rest, rule=rule: rule(tokens[index]))
    return made
