"""Obsidian's `%%comments%%`, `#tags`, `==highlights==` and `^block` ids."""

import re
from itertools import islice

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from kb.parse.syntax.paired_marks import closing_line

BLOCK_ID = re.compile(r"(?:^|\s|(?<=\]\]))\^([A-Za-z0-9][A-Za-z0-9-]*)$")
TAG = re.compile(r"#(?<!\S#)((?=[\d_/-]{0,40}[^\W\d_])\w[\w/-]{0,100})")
# `#fff`, `#f00` and `#a1b2c3` are colours, but `#e2e` and `#2fa` are tags.
_COLOUR = re.compile(
    r"(?i)(?=[a-f]*\d)[0-9a-f]{5,8}|[a-f]{6}|([a-f])\1\1|(?=[a-f]*(?:0|\d[a-f]*\d))[0-9a-f]{3,4}"
)
_ISSUE_RANGE = re.compile(r"\d+[-/]")
_DIRECTIVES = frozenset(["include", "define", "if", "ifdef", "ifndef", "endif", "pragma", "else"])
_BEFORE_PERCENT_SIGN = re.compile(
    r"(?:(?<![A-Za-z\d])\d+|\}|(?<!%)%(?:\(\w+\))?[-+.\d]*l{0,2}[a-z])\Z"
)
_MARK = re.compile("%%")
_MOST_MARKS = 16  # that are weighed together, which keeps the time linear
_HIGHLIGHT = re.compile(r"==(?<![\w=]==)([^\s=\[`](?:[^=\n\[`]{0,500}[^\s=\[`])?)==(?![\w=])")


def tag(state: StateInline, silent: bool) -> bool:
    match = TAG.match(state.src, state.pos, state.posMax)
    if not match or state.linkLevel > 0:
        return False
    name = match[1].rstrip("/-")
    if _COLOUR.fullmatch(name) or _ISSUE_RANGE.match(name) or name in _DIRECTIVES:
        return False
    if not silent:
        token = state.push("tag", "", 0)
        token.content, token.meta = "#" + name, {"name": name}
    state.pos += len(name) + 1
    return True


def highlight(state: StateInline, silent: bool) -> bool:
    match = _HIGHLIGHT.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        limit = state.posMax
        state.push("mark_open", "mark", 1)
        state.pos, state.posMax = match.span(1)
        state.md.inline.tokenize(state)
        state.posMax = limit
        state.push("mark_close", "mark", -1)
    state.pos = match.end()
    return True


def is_percent_sign(text: str, at: int) -> bool:
    """Whether the `%%` at `at` looks like that of a format string: `100%%` or `%d%% done`."""
    follows_number = _BEFORE_PERCENT_SIGN.search(text, max(at - 30, 0), at) is not None
    return follows_number and not text[at + 2 : at + 3].isalnum()


def looks_like_an_opening(text: str, at: int) -> bool:
    """Whether the `%%` at `at` stands between a space and a word."""
    return text[at - 1].isspace() and text[at + 2 : at + 3].isalnum()


def comment_end(text: str, start: int, limit: int) -> int:
    """Where a comment ends that the `%%` at `start` opens, or 0 if it opens none before `limit`.

    Beside real marks, the `%%` of `50%%` may be a mark or a percent sign. The comment then takes
    all the text that either reading would hide.
    """
    marks = [mark.start() for mark in islice(_MARK.finditer(text, start, limit), _MOST_MARKS)]
    if not any(is_percent_sign(text, at) for at in marks[:2]):
        return marks[1] + 2 if marks[1:] else 0
    # A later comment that clearly opens, or that has two real marks, is no part of this one.
    openings = (n for n, at in enumerate(marks[1:-1], 1) if looks_like_an_opening(text, at))
    is_real = [not is_percent_sign(text, at) for at in marks[: next(openings, None)]]
    while is_real[-2:] == [True, True]:
        del is_real[-2:]
    return marks[len(is_real) - 1] + 2 if any(is_real) else 0


def inline_comment(state: StateInline, silent: bool) -> bool:
    start = state.pos
    end = state.src.startswith("%%", start) and comment_end(state.src, start, state.posMax)
    if not end:
        return False
    if not silent:
        state.push("comment", "", 0).content = state.src[start:end]
    state.pos = end
    return True


def block_comment(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A comment that opens a line and closes at the end of a later one."""
    last = closing_line(state, first, end, "%%")
    if last and not silent:
        token = state.push("comment", "", 0)
        token.content = state.src[state.bMarks[first] : state.eMarks[last]].strip()
        token.map, state.line = [first, last + 1], last + 1
    return bool(last)
