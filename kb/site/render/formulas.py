"""Maths as MathML, which a browser shows with no script and no font from another host.

A formula stays as marked source until its page has been sanitised, so the sanitiser need not let
MathML through, and a formula that cannot be converted is simply left as it is.
"""

import re
from functools import cache
from html import escape, unescape
from xml.etree import ElementTree

from math_core import LatexError, LatexToMathML

from kb.parse.syntax.maths import tex_of
from kb.text import limits

_MARKED = re.compile(r'<span class="kb-maths">([^<]*)</span>')
_LAYOUTS = {  # how the parts of a MathML element stand in one line
    **dict.fromkeys(("msub", "munder"), "{}_{}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{}^{} "),
    "msup": "{}^{}",
    "mfrac": "{}/{} ",
    "mroot": "{}^(1/{})",
}
_SPACED = frozenset("=≠<>≤≥≈≡→⇒∈")
_ENVIRONMENT = re.compile(r"(?s)\\begin(\{[^{}]*\}).*?\\end\1")


def marked(source: str) -> str:
    return f'<span class="kb-maths">{escape(source)}</span>'


def converted(html: str) -> str:
    return _MARKED.sub(lambda match: _shown(unescape(match[1])) or match[0], html)


def _shown(source: str) -> str:
    """Previews and search read the `alttext`, since MathML's own text makes `x2` of x²."""
    mathml = _mathml(source)
    mathml = mathml.replace("<math", f'<math alttext="{escape(_line_of(mathml))}"', 1)
    # A block that scrolls sideways has to be reachable by keyboard.
    is_block = mathml and source.startswith("$$")
    return f'<span class="kb-formula" tabindex="0">{mathml}</span>' if is_block else mathml


def in_one_line(source: str) -> str:
    """A formula for a place that holds only text: `(a+b)/2` for `$\\frac{a+b}{2}$`."""
    return _line_of(_mathml(source)) or tex_of(source)


def _line_of(mathml: str) -> str:
    mathml = mathml.replace("&ApplyFunction;", " ")  # the one entity that XML does not know
    try:
        return " ".join(_line(ElementTree.fromstring(mathml)).split()).replace(" )", ")")
    except (ElementTree.ParseError, RecursionError, IndexError):
        return ""


def _line(element: ElementTree.Element) -> str:
    parts = [_line(child) for child in element if child.tag != "annotation"]
    if layout := _LAYOUTS.get(element.tag):
        return layout.format(*map(_as_one, parts))
    if element.tag == "msqrt":
        return "√" + _as_one("".join(parts))
    if element.tag in ("mtable", "mtr"):
        return ("; " if element.tag == "mtable" else " ").join(parts)
    text = element.text or ""
    is_spaced = text in _SPACED or (element.tag == "mspace" and element.attrib)
    return f" {text} " if is_spaced else text + "".join(parts)


def _as_one(part: str) -> str:
    part = "".join(part.split()) if " = " in part else part.strip()
    return part if len(part) < 2 or re.fullmatch(r"[\w.]+|\([^()]*\)", part) else f"({part})"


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
        return _converter().convert_with_local_state(tex, displaystyle=is_block)
    except LatexError:
        return ""
