"""Which lesson each trigger belongs to, and each record of what the audit need not ask again."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from kb.parse import outline, triggers
from kb.parse.body import Body
from kb.parse.comments import Comment
from kb.parse.outline import Extent
from kb.parse.records import Detail, Parsed, StoredLesson, StoredTrigger, main_of
from kb.text.lines import Lines
from kb.text.spans import Span, gaps


def attach(parsed: Parsed, body: Body, extents: Sequence[Extent]) -> None:
    """Give the lessons their triggers. Paths in a trigger count as neither citations nor links."""
    in_front, (first, last) = triggers.in_front_matter(body.front, body.lines)
    marks = [comment for comment in body.comments.found if triggers.name_of(comment)]
    if not (in_front or marks):
        return
    starts = [extent.spans[0][0] for extent in extents[1:]]
    by_part = defaultdict(list)
    for comment in marks:
        part = bisect_right(starts, comment.line)
        by_part[part if part and comment.line <= extents[part].spans[0][1] else 0].append(comment)
    for part, detail in enumerate(parsed.details):
        # What is dismissed for a journal file is dismissed for its entries.
        given = [t for t in parsed.details[0].triggers if t.is_dismissal] if part else in_front
        places = Places(detail, extents[part], body.lines)
        parsed.details[part] = _attached(detail, places, by_part[part], given, (first, last))
    offsets = [(body.lines.starts[first - 1], body.lines.starts[last])] if in_front else []
    offsets += [(comment.start, comment.end) for comment in marks]
    parsed.details[0] = parsed.details[0]._replace(marks=sorted(offsets))
    parsed.citations[0] = [one for one in parsed.citations[0] if not first <= one.line <= last]
    parsed.links[0] = [link for link in parsed.links[0] if not first <= link.line <= last]


def _attached(
    detail: Detail,
    places: "Places",
    comments: Sequence[Comment],
    of_note: Sequence[StoredTrigger],
    in_front: Span,
) -> Detail:
    lessons = detail.lessons
    own: dict[str, list[StoredTrigger]] = defaultdict(list)
    whole = list(of_note)
    for comment in (one for one in comments if triggers.name_of(one) == "trigger"):
        holders = places.lessons_at(comment.line)
        for trigger in triggers.in_comment(comment):
            if not holders:
                whole.append(trigger)
            for lesson in holders if trigger.is_dismissal else filter(None, [main_of(holders)]):
                own[lesson.slug].append(trigger)

    settled: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by slug; "" is the note
    for comment in (one for one in comments if triggers.name_of(one) == "settled"):
        for slug in [one.slug for one in places.lessons_at(comment.line)] or [""]:
            settled[slug] += triggers.settled_in(comment)

    def given(lesson: StoredLesson) -> StoredLesson:
        shared = [one for one in whole if one.is_dismissal or lesson is main]
        found = sorted([*shared, *own[lesson.slug]], key=lambda trigger: trigger.line)
        stretches = [
            piece
            for a, b in lesson.stretches
            for piece in (gaps([in_front], a, b) if a <= in_front[0] <= b else [(a, b)])
        ]
        return lesson._replace(
            triggers=found, stretches=stretches, settled=settled[""] + settled[lesson.slug]
        )

    main = detail.main
    return detail._replace(
        lessons=list(map(given, lessons)), overview=given(detail.overview), triggers=whole
    )


class Places:
    def __init__(self, detail: Detail, extent: Extent, lines: Lines) -> None:
        self._lines = lines
        self._detail = detail
        self._lessons = sorted(detail.lessons, key=lambda lesson: lesson.line)
        self._starts = [lesson.line for lesson in self._lessons]
        self._blocks = extent.blocks
        self._title_line = extent.title_line
        self._section_ends = outline.section_ends(extent.blocks, detail.overview.last)

    def lessons_at(self, line: int) -> list[StoredLesson]:
        """The lessons that a comment on this line belongs to. Empty if it belongs to the note."""
        before = self._lessons[: bisect_right(self._starts, line)]
        if holder := next((one for one in reversed(before) if line <= one.last), None):
            return [holder]
        index = bisect_right(self._blocks, line, key=lambda block: block.line) - 1
        if index < 0 or (above := self._blocks[index]).line == self._title_line:
            return []
        if above.level <= 0:  # after an empty line, an indented comment is still in its list item
            is_inside = before and above.depth and above.line <= before[-1].last
            return before[-1:] if is_inside and self._lines.all[line - 1][0] in " \t" else []
        # In a file of many, a heading may stand over one problem, with its cause and its lesson.
        end = bisect_left(self._starts, self._section_ends[index][1] + 1)
        under = self._lessons[len(before) : end]
        return under if self._detail.main.is_overview and main_of(under) else []
