"""Ids and boxes at the places in a note that links lead to: headings, blocks and lessons.

In each function, `offset` turns a token's line index into a line number of the file.
"""

import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise

from markdown_it.token import Token

from kb.parse.records import AnchorPlace, StoredLesson
from kb.site.render.blocks import own_html

_HTML_HEADING = re.compile(r"(?i)(?=<h[1-6]\b)")


def anchor(name: str) -> str:
    return f'<span class="kb-anchor" id="{escape(name)}"></span>'


def _lead_with(inline: Token, name: str) -> None:
    inline.meta["lead"] = inline.meta.get("lead", "") + anchor(name)


def mark_blocks(tokens: list[Token], places: dict[AnchorPlace, str], offset: int) -> list[Token]:
    """Put each `^id` in front of what it names, which `outline.lines_named` describes."""
    ids = {p.line: name for p, name in places.items() if not p.level and p.name.startswith("^")}
    before: dict[int, str] = {}
    above = top = items = 0  # the indexes of the last two top-level blocks, and the open list items
    for index, token in enumerate(tokens):
        if token.level == 0 and token.map and token.type != "inline":
            above, top = top, index
        items += token.nesting if token.tag == "li" else 0
        if token.type == "inline" and token.map and (name := ids.pop(token.map[0] + offset, "")):
            if items or tokens[top].type == "footnote_reference_open":
                _lead_with(token, name)
            else:
                stands_alone = top == index - 1 and not token.content
                named = above if stands_alone else top
                before[named] = before.get(named, "") + anchor(name)
    marked = []
    for index, token in enumerate(tokens):
        marked += [own_html(before[index]), token] if index in before else [token]
    return marked


def mark_headings(
    tokens: list[Token], ids: dict[int, str], offset: int
) -> list[tuple[Token, Token]]:
    """Give the headings their ids, which leave `ids`. Returns each opening token and its text."""
    headings = []
    for token, following in pairwise([*tokens, own_html("")]):
        line = token.map[0] + offset if token.map else 0
        if token.type == "heading_open" and line in ids:
            token.attrSet("id", ids.pop(line))
            headings.append((token, following))
        elif token.type == "inline" and _HTML_HEADING.search(token.content):
            lines = enumerate(token.content.split("\n"), line)
            token.content = "\n".join(_with_id(text, ids.pop(n, "")) for n, text in lines)
    return headings


def _with_id(html: str, name: str) -> str:
    if not name or f'id="{name}"' in html:
        return html
    return _HTML_HEADING.sub(lambda _: f'<span id="{escape(name)}"></span>', html, count=1)


def mark_lessons(
    tokens: list[Token],
    lessons: Sequence[StoredLesson],
    ids: dict[int, str],
    marks: Mapping[int, str],
    offset: int,
) -> list[Token]:
    """Put a box around each lesson. One that is a list item or a table row is marked in place.

    Its `marks` and its permalink follow its heading or its first text.
    """
    pending = sorted(
        {item.line: item for item in reversed(lessons)}.values(), key=lambda i: -i.line
    )
    out: list[Token] = []
    open_until = 0
    due = ""  # what follows the first block of the open box
    for token in tokens:
        after = ""
        if token.map and token.nesting >= 0:
            first, last = token.map[0] + offset, token.map[1] + offset - 1
            is_top = token.level == 0
            if is_top and open_until and (first > open_until or token.type == "hr"):
                out.append(own_html("</div>\n"))
                open_until = 0
            has_parts = token.type.endswith(("list_open", "table_open", "reference_open"))
            if pending and pending[-1].line <= last and is_top and not (open_until or has_parts):
                lesson = pending.pop()
                name = escape(ids[lesson.line])
                out.append(own_html(f'<div class="{_classes(lesson)}" id="{name}">\n'))
                open_until = lesson.last
                due = _permalink(ids[lesson.line])
                due += f"<p>{marks[lesson.line]}</p>\n" if marks.get(lesson.line) else ""
            while token.type == "inline" and pending and pending[-1].line <= last:
                lesson = pending.pop()
                _lead_with(token, ids[lesson.line])
                after += _permalink(ids[lesson.line]) + marks.get(lesson.line, "")
                item = next((t for t in out[-2:] if t.type == "list_item_open"), None)
                if item and not open_until:
                    item.attrJoin("class", _classes(lesson))
        if due and token.level == 0 and token.nesting <= 0:
            after, due = after + due, ""
        out += [token, own_html(after, block=False)] if after else [token]
    rest = "".join(anchor(ids[lesson.line]) for lesson in pending)
    return [*out, own_html(rest + "</div>\n" * bool(open_until))]


def _permalink(name: str) -> str:
    return (
        f'<a class="kb-lesson__link" href="#{escape(name)}" aria-label="Link to this lesson"></a>'
    )


def _classes(lesson: StoredLesson) -> str:
    return f"kb-lesson kb-lesson--{'retired' if lesson.retired else lesson.kind}"
