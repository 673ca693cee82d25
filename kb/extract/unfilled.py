"""The sections that nobody filled: headings over nothing but comments and a template's prompts."""

import re

from kb.parse.outline import Block, section_ends
from kb.parse.uncommented import FILLER
from kb.text.lines import Lines
from kb.text.spans import Span
from kb.text.words import Vocabulary

_ASKS = (
    r"(?i:what|why|how|describe|list|add|brief|short|explain|insert|your|fill|to be|one[ -]line"
    r"|link to|e\.g)\b"
)
# What a template leaves for its user to replace: `{{summary}}`, `[What broke?]`, `<your fix>`.
PROMPT = re.compile(
    r"[*_]{0,2}(?:\{\{[^{}]{0,300}\}\}"
    rf"|\[{_ASKS}[^\[\]]{{0,300}}\]|<{_ASKS}[^<>=]{{0,300}}>"
    rf"|\({_ASKS}[^()]{{0,100}}\)|\.\.\.|…)[*_]{{0,2}}\.?"
)
# `{{date}}, {{name}}`, `YYYY-MM-DD: …` or `Pitfall 1: [Name]`
PLACEHOLDER_TITLE = re.compile(
    r"^[^\w{]{0,4}(?:\{\{[^{}]{0,100}\}\}[^\w{]{0,4}){1,4}$|^\W{0,4}(?:[A-Z]{1,5}-)?YYYY-?MM-?DD"
    r"|^(?:[\w -]{1,12}[:.] )?[\[<{][\w ]{0,40}\b(?i:title|name|date)\b[\w ]{0,40}[\]>}](?![(\]])"
)


def sections(blocks: list[Block], last: int, lines: Lines, vocabulary: Vocabulary) -> list[Span]:
    """The outermost ones among `blocks`, which have no comments left and end on line `last`."""
    ends = section_ends(blocks, last)
    found: list[Span] = []
    filled_at = len(blocks)  # the next block that says something, going backward
    for index in reversed(range(len(blocks))):
        block = blocks[index]
        if block.level <= 0:
            is_prompt = block.kind == "paragraph" and PROMPT.fullmatch(block.content or "…")
            filled_at = filled_at if is_prompt or block.kind == "rule" else index
            continue
        end, last_line = ends[index]
        # A heading such as `Moved the database` says something with nothing under it.
        is_unfilled = filled_at >= end and (
            (vocabulary.is_generic(block.text) and ": " not in block.text)
            or any(inner.kind != "rule" for inner in blocks[index + 1 : end])
            or FILLER in lines.between(block.last + 1, last_line)
        )
        if not is_unfilled:
            filled_at = index
            continue
        while found and found[-1][0] <= last_line:
            found.pop()
        found.append((block.line, last_line))
    return found[::-1]
