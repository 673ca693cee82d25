"""The note as a whole, as a lesson: what kb hands out where no single lesson speaks for a note."""

from collections.abc import Sequence

from kb.extract.lessons.wording import HEADLINE_LENGTH
from kb.parse.front_matter import FrontMatter
from kb.parse.outline import Extent
from kb.parse.records import NoteHead, StoredLesson
from kb.parse.status import Standing
from kb.text.names import clipped, slug
from kb.text.spans import merged

_SHORTEST_ESSAY = 60  # lines
_MOST_ASIDES = 50  # a note with more lessons is a list of them


def of(
    head: NoteHead,
    extent: Extent,
    front: FrontMatter,
    summary: str,
    standing: Standing,
    lessons: Sequence[StoredLesson],
) -> StoredLesson:
    """Its slug is that of the opening heading, unless one of the note's `lessons` has that."""
    spans = extent.spans or [(1, 1)]  # a file may be all front matter
    heading = next((b.text for b in extent.blocks if b.line == extent.title_line), head.title)
    name = slug(heading) or "overview"
    if any(lesson.slug == name for lesson in lessons):
        name += "--overview"
    if lessons and not standing.retired and all(lesson.retired for lesson in lessons):
        standing = Standing(True, lessons[0].successor)
    front_matter = [(front.first, front.last)] if front.last else []
    return StoredLesson(
        kind="lesson",
        slug=name,
        title="",
        headline=clipped(head.title, HEADLINE_LENGTH),
        text=summary or head.title,
        line=extent.title_line or spans[0][0],
        last=spans[-1][1],
        stretches=merged([*front_matter, *spans]),
        retired=standing.retired,
        successor=standing.successor,
        is_overview=True,
    )


def is_essay(head: NoteHead, extent: Extent, lessons: Sequence[StoredLesson]) -> bool:
    """Whether a long, dated card's lessons take up under half of it. The rest explains them."""
    if not (head.date and len(extent.spans) == 1 and 0 < len(lessons) <= _MOST_ASIDES):
        return False
    ((body, end),) = extent.spans
    stretches = merged((first, last) for lesson in lessons for first, last in lesson.stretches)
    held = sum(max(last - max(first, body), 0) for first, last in stretches)
    return end - body > _SHORTEST_ESSAY and held < (end - body) / 2
