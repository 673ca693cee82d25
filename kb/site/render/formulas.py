"""Maths as MathML, which a browser shows with no script and no font from another host.

A formula stays as marked source until its page has been sanitised, so the sanitiser need not let
MathML through, and a formula that cannot be converted is simply left as it is.
"""

import re
from functools import cache
from html import escape, unescape

from math_core import LatexError, LatexToMathML

from kb.parse.syntax.maths import tex_of
from kb.text import limits

_MARKED = re.compile(r'<span class="kb-maths">([^<]*)</span>')
_ENVIRONMENT = re.compile(r"(?s)\\begin(\{[^{}]*\}).*?\\end\1")


def marked(source: str) -> str:
    return f'<span class="kb-maths">{escape(source)}</span>'


def converted(html: str) -> str:
    return _MARKED.sub(lambda match: _mathml(unescape(match[1])) or match[0], html)


@cache
def _converter() -> LatexToMathML:
    # The prefix keeps a `\label` from taking one of the theme's ids.
    return LatexToMathML(annotation=True, allow_unreliable_rendering=True, id_prefix="formula-")


def _mathml(source: str) -> str:
    if len(source) > limits.FORMULA_CHARACTERS:
        return ""
    tex, is_block = tex_of(source), source.startswith("$$")
    outside = _ENVIRONMENT.sub("", tex)
    if is_block and ("\\\\" in outside or "\\tag" in outside):
        # GitHub and Obsidian break lines and place tags outside an environment too.
        name = "align*" if "&" in outside else "gather*"
        tex = f"\\begin{{{name}}}{tex}\\end{{{name}}}"
    try:
        mathml = _converter().convert_with_local_state(tex, displaystyle=is_block)
    except LatexError:
        return ""
    # A block that scrolls sideways has to be reachable by keyboard.
    return f'<span class="kb-formula" tabindex="0">{mathml}</span>' if is_block else mathml
