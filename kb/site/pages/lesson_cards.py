"""A lesson as the overview pages show it."""

from typing import NamedTuple

from markupsafe import Markup

from kb.lessons.standing import is_outdated
from kb.model import Lesson, Note
from kb.site.render.hrefs import Destinations
from kb.site.render.render import Renderer
from kb.text.names import fold, slug

_SOURCES = 5
_EXCERPT = 700


class Card(NamedTuple):
    kind: str
    headline: str
    sources: list[tuple[Note, str]]  # each with the address of the lesson on its page
    tags: list[str]
    is_retired: bool
    stale: str  # what became of a file that it cites
    text: Markup  # empty where the headline says it all, or the list is one of headlines


def card(to: Destinations, lesson: Lesson, renderer: Renderer | None) -> Card:
    """With a `renderer`, the card holds the lesson's text, or the start of a long one."""
    site, workspace = to.site, to.site.workspace
    notes = [workspace.store[source.id] for source in lesson.sources]
    note = notes[0]
    written = workspace.store.detail(note).lesson(lesson.id.rpartition("#")[2])
    assert written is not None, "every lesson that kb hands out is a stored one"
    gone = iter(site.stale.get(written.id, ()))
    text = Markup()
    if renderer and slug(lesson.text) not in slug(lesson.headline):
        cut = lesson.text.find("\n\n", _EXCERPT)
        excerpt = lesson.text[: cut if cut > 0 else None][: 4 * _EXCERPT]
        text = renderer.fragment(note, excerpt)
        text += Markup("<p>…</p>" if len(excerpt) < len(lesson.text) else "")
    return Card(
        lesson.kind,
        lesson.headline.removesuffix(f" ({note.title})"),  # the card names its note below
        [
            (other, to.note(other, site.lesson_anchors(other)[source.line]))
            for other, source in zip(notes[:_SOURCES], lesson.sources, strict=False)
        ],
        sorted({fold(tag) for other in notes for tag in other.tags}),
        is_outdated(workspace, written),
        str(next(gone, "")),
        text,
    )
