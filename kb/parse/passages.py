"""The marked stretches of a note, and the sections that nobody filled."""

import re

from kb.parse.parts import Part
from kb.parse.records import Passage
from kb.text.lines import Lines
from kb.text.words import LESSON_KINDS

_KEPT = (*LESSON_KINDS, "fix", "problem")
# What a template leaves for its user to replace: `{{summary}}`, `[What broke?]`, `<the cause>`.
PROMPT = re.compile(
    r"(?:[-*] |\d\. )?[*_]{0,2}(?:\{\{?[^{}]{0,300}\}\}?|\[[^\[\]]{1,300} [^\[\]]{1,300}\]"
    r"|<[\w ,.?'’-]{1,300} [\w ,.?'’-]{1,300}>|\.\.\.|…"
    r"|\((?i:to be|add|none|empty|fill|describe|no )[^()]{0,100}\))[*_]{0,2}\.?"
)


def read(note: Part, lines: Lines) -> list[Passage]:
    """Lessons, dead ends, causes, fixes and problems as marked. Only a fix keeps its text."""
    return [
        Passage(part.kind, part.title, text if part.kind == "fix" else "", part.line, part.last)
        for part in note.walk()
        if part.kind in _KEPT and part is not note and (text := part.markdown(lines) or part.title)
    ]


def unfilled(note: Part) -> list[tuple[int, int]]:
    """The outermost sections with nothing but comments, prompts and other such sections."""
    found: list[tuple[int, int]] = []
    for part in note.children:
        if part.shape in ("section", "group"):
            found += [(part.line, part.last)] if _is_unfilled(part, top=True) else unfilled(part)
    return found


def _is_unfilled(part: Part, *, top: bool = False) -> bool:
    if part.shape not in ("section", "group"):
        is_empty = part.shape == "rule" or (part.shape != "code" and not part.text + part.name)
        is_prompt = part.shape != "code" and PROMPT.fullmatch(part.text.strip())
        return bool(is_empty or is_prompt) and all(map(_is_unfilled, part.children))
    # A heading such as `Status: done` or `Never retry` says something with nothing under it.
    says_nothing = not part.title or (not part.kind and (part.children or part.last >= part.rest))
    is_form = part.kind or top
    return bool(says_nothing and is_form) and all(map(_is_unfilled, part.children))
