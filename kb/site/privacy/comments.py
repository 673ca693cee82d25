"""Taking comments out of the text that is published, with every line keeping its number.

This goes further than the parser, which ends a comment with its paragraph: whatever an author
fenced with `<!-- -->` or `%% %%` outside code was not meant for readers.
"""

import re

from kb.extract import COPIED, UNREVIEWED
from kb.parse import silences, uncommented
from kb.parse.body import Body
from kb.parse.comments import Comment

_IN_A_VALUE = re.compile(r"(?s)<!--.{0,2000}?-->|%%(?<!\d%%(?!\w)).{0,2000}?%%")


def without_comments(text: str) -> tuple[str, int]:
    """The text, and the line of a comment that is never closed, or 0."""
    body = Body(text)
    overrunning = list(body.comments.overrunning())
    comments = sorted([*body.comments.found, *overrunning])
    lines, kept_words = list(body.lines.all), _kept(body.comments.found)
    left = uncommented.remains(body.lines, comments)
    within = _within_paragraphs(body) if left else set()
    for comment in overrunning:
        within.difference_update(range(comment.line, comment.last + 1))
    for number, (margin, words) in left.items():
        said = kept_words.get(number, "")
        if not words:  # an empty comment keeps the line, so that no list or paragraph splits
            words = f"%%{said}%%" if number in within else f"<!--{said}-->"
        elif said:
            words = f"{words.removesuffix('|')} <!--{said}-->"
        lines[number - 1] = margin + words
    _clear_front_matter(body, lines)
    return "\n".join(lines), next((c.line for c in overrunning if not c.is_closed), 0)


def _within_paragraphs(body: Body) -> set[int]:
    """The lines between the first and the last words of each paragraph."""
    paragraphs = (block for block in body.uncommented_blocks if block.kind == "paragraph")
    return {
        number
        for block in paragraphs
        for number in range(block.line, block.line_at(block.content.count("\n")))
    }


def _clear_front_matter(body: Body, lines: list[str]) -> None:
    kept_words = _kept(body.front_comments)
    for comment in body.front_comments:
        kept = body.lines.text[body.lines.starts[comment.line - 1] : comment.start]
        said = kept_words.get(comment.line)
        lines[comment.line - 1] = f"{kept}# {said}" if said else kept
    if body.front.last:
        own = slice(body.front.first - 1, body.front.last)
        text = _IN_A_VALUE.sub(lambda match: "\n" * match[0].count("\n"), "\n".join(lines[own]))
        lines[own] = text.split("\n")


def _kept(comments: list[Comment]) -> dict[int, str]:
    """By line, all that stays of comments: the fixed words that change how kb reads the text."""
    kept = {}
    for comment in comments:
        line = comment.last if comment.is_alone else comment.line
        for silence in silences.in_comment(comment.text, comment.line):
            if silence.rule == "secret":
                kept[line] = f"kb-ignore{'' if silence.line else '-file'} secret"
        if f"<!-- {comment.text} -->" in (UNREVIEWED, COPIED):
            kept[line] = comment.text
    return kept
