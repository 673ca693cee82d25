"""TeX between `$` or `$$`, which is not Markdown. `$5 or $10` and `$HOME/$USER` are text."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from kb.parse.syntax.paired_marks import closing_line

_INLINE = re.compile(
    r"\$`[^`]{1,2000}+`\$"  # GitHub's form
    r"|\$\$(?:[^$`\\]|\\.){1,4000}+\$\$"
    r"|(?<![A-Za-z0-9$])\$(?!\s)(?:[^$`\\]|\\.){1,2000}+(?<!\s)\$(?![A-Za-z0-9_{(@$])",
    re.DOTALL,
)
_TEX_WORDS = re.compile(r"\\[A-Za-z]++(?:\{[^{}]*+\})?")
_PROSE = re.compile(r"\b[^\W\d_]{3,}+[,.]? [^\W\d_]{2}|\b[^\W\d_]{2} [^\W\d_]{3}|\]\(|://")


def _is_prose(source: str) -> bool:
    return _PROSE.search(_TEX_WORDS.sub("\\\\", source)) is not None


def tex_of(source: str) -> str:
    """A formula without the marks around it."""
    marks = 2 if source.startswith(("$$", "$`")) else 1
    return source[marks:-marks].strip()


def inline_maths(state: StateInline, silent: bool) -> bool:
    match = _INLINE.match(state.src, state.pos, state.posMax)
    if not match or _is_prose(match[0]):
        return False
    if not silent:
        state.push("maths", "", 0).content = match[0]
    state.pos = match.end()
    return True


def block_maths(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A formula that opens a line and closes at the end of a later one."""
    if not (last := closing_line(state, first, end, "$$")):
        return False
    lines = range(first, last + 1)
    if any(state.sCount[n] < state.blkIndent and not state.isEmpty(n) for n in lines):
        return False
    source = state.getLines(first, last + 1, state.blkIndent, False).strip()
    # A stray `$$` must not take in the paragraphs between it and the next formula.
    if any(map(state.isEmpty, lines)) and (_is_prose(source) or re.search(r"\[\[|#", source)):
        return False
    if not silent:
        token = state.push("maths_block", "", 0)
        token.content, token.map = source, [first, last + 1]
        state.line = last + 1
    return True
