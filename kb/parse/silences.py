"""`kb-ignore` comments, which silence lint's findings and let secrets through."""

import re
from collections.abc import Iterator

from kb.parse.body import Body
from kb.parse.records import Silence

_IGNORE = re.compile(
    r"(?i)(?<!`)kb-ignore(-file)?(?![\w-]):?((?:[ \t,]+(?:secret\b|[a-z]+(?:-[a-z]+)+))*)"
)
_NEXT_TEXT = re.compile(r"\S")
# In pasted code, a comment of that code's own language lets a secret through.
_IN_PASTED_CODE = re.compile(
    r"(?i)(?<![^\s;,])(?:#|//|/\*|--|;|<!--|%%)[^`\n]{0,80}?(?=kb-ignore[ :])"
)


def in_comment(text: str, line: int) -> list[Silence]:
    match = _IGNORE.search(text)
    if not match:
        return []
    rules = match[2].lower().replace(",", " ").split() or [""]
    return [Silence(rule, 0 if match[1] else line) for rule in rules]


def read(body: Body) -> Iterator[Silence]:
    """A comment holds for its line or, if it stands alone, for the next line of text."""
    lines = body.lines
    in_front = body.front_comments if any("kb-" in line for line in body.front.lines) else []
    for comment in (*in_front, *body.comments.found):
        following = comment.is_alone and _NEXT_TEXT.search(lines.text, comment.end)
        line = lines.position(following.start())[0] if following else comment.line
        yield from in_comment(comment.text, line)


def lines_with_allowed_secrets(body: Body) -> set[int]:
    """With 0 among them, the whole file's. Quoted as code, such a comment allows nothing."""
    allowed = {silence.line for silence in read(body) if silence.rule == "secret"}
    lines, front = body.lines, body.front
    for mark in _IN_PASTED_CODE.finditer(lines.text):
        line, column = lines.position(mark.start())
        said = in_comment(lines.text[mark.end() : mark.end() + 200], line)
        is_quoted = front.first <= line <= front.last or body.comments.is_literal(mark.end())
        if Silence("secret", line) in said and not is_quoted:
            is_alone = not lines.all[line - 1][: column - 1].strip(" \t>")
            allowed |= {line, line + is_alone}
    return allowed
