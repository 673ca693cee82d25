"""Taking comments out of a file's text, with every line keeping its number.

This goes further than the parser, which ends an inline comment with its paragraph: whatever an
author fenced with `<!-- -->` or `%% %%` outside code was not meant for readers.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kb.parse import front_matter, outline
from kb.parse.links import silences_in
from kb.text.lines import Lines
from kb.text.names import slug

# An escape and a link's address open nothing. Nor does the `100%%` of a format string.
_MARK = re.compile(r"\\.|\]\([^\s()<\]]*\)|`+|<!--|(?<![^\W_])%%")
_BACKTICKS = re.compile(r"`+")
_HTML_END = re.compile(r"-->")
_PERCENT_END = re.compile(r"%%(?![^\W_])")
_CONTAINERS = re.compile(r"(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*")
_IN_A_VALUE = re.compile(r"(?s)<!--.{0,2000}?-->|(?<![^\W_])%%.{0,2000}?%%")
_YAML_COMMENT = re.compile(r"(?<!\S)(?=#)")


class Comment(NamedTuple):
    start: int
    end: int
    is_inline: bool  # a `%%` comment within one paragraph, which must stay one paragraph
    is_closed: bool = True


def without_comments(text: str) -> tuple[str, int]:
    """The text, and the line of a comment that is never closed, or 0."""
    lines = text.split("\n")
    front = front_matter.read(lines)
    own = slice(front.first - 1, front.last) if front.last else slice(0)
    head = _front_matter_without_comments(lines[own], front)
    unclosed = 0
    if "<!--" in text or "%%" in text:
        lines[own] = [""] * len(head)
        body = Lines("\n".join(lines))
        comments = list(_comments(body))
        lines = _removed(body, comments)
        unclosed = next((body.position(c.start)[0] for c in comments if not c.is_closed), 0)
    lines[own] = head
    return "\n".join(lines), unclosed


def _front_matter_without_comments(lines: list[str], front: front_matter.FrontMatter) -> list[str]:
    """What follows a `#` is a comment unless some value holds it, as in `title: Fix #12`."""
    text = "\n".join(lines)
    if "#" in text:
        values = slug(front_matter.as_text(front.values))
        shorter = [_before_yaml_comment(line, values) for line in lines]
        if shorter != lines and front_matter.read(shorter).values != front.values:
            shorter = ["" if line.startswith("#") else line for line in lines]
        text = "\n".join(map(_with_permission, shorter, lines))
    text = _IN_A_VALUE.sub(lambda match: "\n" * match[0].count("\n"), text)
    return text.split("\n") if lines else []


def _before_yaml_comment(line: str, values: str) -> str:
    kept, *rest = _YAML_COMMENT.split(line)
    for piece in rest:
        if slug(piece) not in values:
            break
        kept += piece
    return kept


def _with_permission(shorter: str, line: str) -> str:
    permission = _permission(line[len(shorter) :])
    return f"{shorter}# {permission}" if permission else shorter


def _permission(comment: str) -> str:
    """All that stays of a comment: the `kb-ignore secret` that keeps a value from being masked."""
    lines = [silence.line for silence in silences_in(comment, 1) if silence.rule == "secret"]
    return f"kb-ignore{'' if lines[0] else '-file'} secret" if lines else ""


def _comments(body: Lines) -> Iterator[Comment]:
    text, position = body.text, 0
    backticks = defaultdict(list)
    for run in _BACKTICKS.finditer(text):
        backticks[len(run[0])].append(run.start())
    blocks = outline.read(text, {})
    code = {n for b in blocks if b.kind == "code" for n in range(b.line, b.last + 1)}
    block_ends = {n: b.last for b in blocks for n in range(b.line, b.last + 1)}
    paragraphs = {n for b in blocks if b.kind == "paragraph" for n in range(b.line, b.last + 1)}
    percent_ends = [
        end.end()
        for end in _PERCENT_END.finditer(text)
        if body.position(end.start())[0] not in code
    ]
    html_ends = [end.end() for end in _HTML_END.finditer(text)]

    def first(offsets: list[int], after: int) -> int:
        index = bisect_right(offsets, after)
        return offsets[index] if index < len(offsets) else 0

    while mark := _MARK.search(text, position):
        start, position = mark.span()
        line, column = body.position(start)
        block_end = body.starts[block_ends.get(line, line)]
        if line in code or mark[0][0] in "\\]":
            continue
        if mark[0][0] == "`":
            if 0 < (closing := first(backticks[len(mark[0])], start)) < block_end:
                position = closing + len(mark[0])
            continue
        is_html = mark[0] == "<!--"
        inline_end = 0 if is_html else text.find("%%", position, block_end) + 2
        end = (
            inline_end
            if inline_end > 1
            else first(html_ends if is_html else percent_ends, start + 3)
        )
        if end:
            position = end
            yield Comment(start, end, inline_end > 1 and line in paragraphs)
        elif column < 80 and _CONTAINERS.fullmatch(text, start - column + 1, start):
            # Browsers and Obsidian hide all that follows. `%%time` is a notebook's command.
            if is_html or not text[position : position + 1].isalnum():
                yield Comment(start, len(text), is_inline=False, is_closed=False)
                return


def _removed(body: Lines, comments: list[Comment]) -> list[str]:
    """A line that held only a comment keeps an empty one, so that no list or paragraph splits."""
    lines = list(body.all)
    cuts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    fillers: dict[int, str] = {}
    margins: dict[int, str] = {}  # for a line that starts inside a comment: the quotes and indent
    for start, end, is_inline, _ in comments:
        first, last = body.position(start)[0] - 1, body.position(end)[0] - 1
        containers = _CONTAINERS.match(body.all[first], 0, 200)
        margin = margins.get(first, re.sub(r"[^\s>]", " ", containers[0] if containers else ""))
        for index in range(first, last + 1):
            cuts[index].append((max(start - body.starts[index], 0), end - body.starts[index]))
            fillers[index] = "%%{}%%" if is_inline else "<!--{}-->"
            if index > first:
                margins[index] = margin
    for index, spans in cuts.items():
        line = body.all[index]
        starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), None]
        before, *after = (line[start:end] for start, end in zip(starts, ends, strict=True))
        before, rest = margins.get(index, before), "".join(after)
        is_margin = bool(_CONTAINERS.fullmatch(before))
        lines[index] = (before + (rest.lstrip() if is_margin else rest)).rstrip()
        permission = _permission(" ".join(line[start:end] for start, end in spans))
        if is_margin and not rest.strip():
            lines[index] = before + fillers[index].format(permission)
        elif permission:
            lines[index] = f"{lines[index].removesuffix('|')} <!--{permission}-->"
    return lines
