"""What the pages say of a lesson besides its text: when it applies, and whether it still holds."""

import datetime
from typing import NamedTuple

from markupsafe import Markup

from kb import checks
from kb.lessons.standing import is_outdated, successor_of
from kb.lessons.tellings import MergedLesson
from kb.model import Note
from kb.parse import sentences, status
from kb.parse.records import StoredLesson
from kb.site.render.hrefs import Destinations
from kb.site.render.render import Renderer
from kb.text.names import fold, slug

_EXCERPT = 700
_OPENING = 40  # characters of a sentence of advice, by which it is found in the headline
_QUOTE = "\0"  # marks the writer's code in a trigger's words; no note holds a NUL
_LINES_WITH_A_REASON = 40  # of a lesson, from its first


class Retirement(NamedTuple):
    reason: str
    successor: str  # its title; empty where nothing takes the lesson's place
    url: str


class Marks(NamedTuple):
    retirement: Retirement | None
    stale: str  # what became of a file that it cites
    is_unreviewed: bool
    triggers: list[list[str]]  # each in words, of which every second piece is the writer's code


class Card(NamedTuple):
    kind: str
    headline: str
    advice: str
    marks: Marks
    sources: list[tuple[Note, str, datetime.date | None]]  # with the lesson's address and date
    tags: list[str]
    text: Markup  # empty where the headline says it all, or the list is one of headlines


def url_of(to: Destinations, lesson: StoredLesson) -> str:
    anchors = {} if lesson.is_overview else to.site.lesson_anchors(lesson.note)
    return to.note(lesson.note, anchors.get(lesson.line, f"kb-lesson-{lesson.slug}"))


def marks(to: Destinations, renderer: Renderer, *tellings: StoredLesson) -> Marks:
    """The first telling is the one that is shown. The triggers of all of them count."""
    site, first = to.site, tellings[0]
    triggers = (one for told in tellings for one in site.published.triggers_of(told))
    when = [checks.in_words(trigger.written, _QUOTE) for trigger in triggers]
    if first.fence:
        when.append("only in " + " or ".join(_QUOTE + path + _QUOTE for path in first.fence))
    return Marks(
        _retirement(to, renderer, first) if is_outdated(site.workspace, first) else None,
        str(next(iter(site.stale.get(first.id, ())), "")),
        not any(told.reviewed for told in tellings),
        [words.split(_QUOTE) for words in dict.fromkeys(when)],
    )


def _retirement(to: Destinations, renderer: Renderer, lesson: StoredLesson) -> Retirement:
    workspace, note = to.site.workspace, lesson.note
    last = min(lesson.last, lesson.line + _LINES_WITH_A_REASON)
    own = "\n".join(workspace.texts.lines(note.path)[lesson.line - 1 : last])
    stated = status.reason_in(f"Status: {note.status or ''}")
    is_of_all = lesson.is_overview and len(workspace.store.detail(note).lessons) > 1
    reason = stated if is_of_all else status.reason_in(own) or stated
    later = successor_of(workspace, lesson)
    title, url = (later.headline, url_of(to, later)) if later else ("", "")
    return Retirement(renderer.plain(note, reason, 400), title, url)


def card(to: Destinations, renderer: Renderer, lesson: MergedLesson, with_text: bool) -> Card:
    """`with_text`, the card holds the lesson's text, or the start of a long one."""
    first = lesson.tellings[0]
    text = Markup()
    said = sentences.split(first.advice)
    advice = " ".join(one for one in said if one.rstrip(".")[:_OPENING] not in first.headline)
    if with_text and slug(first.text) not in slug(f"{first.headline} {advice}"):
        cut = first.text.find("\n\n", _EXCERPT)
        excerpt = first.text[: cut if cut > 0 else None][: 4 * _EXCERPT]
        text = renderer.fragment(first.note, excerpt)
        text += Markup("<p>…</p>" if len(excerpt) < len(first.text) else "")
    by_note = {telling.note.id: telling for telling in reversed(lesson.tellings)}
    headline = first.headline.removesuffix(f" ({first.note.title})")  # the note is named below
    return Card(
        first.kind,
        renderer.with_formulas_read(headline, first.text),
        renderer.with_formulas_read(advice, first.text),
        marks(to, renderer, *lesson.tellings),
        [(note, url_of(to, by_note[note.id]), by_note[note.id].day) for note in lesson.notes],
        sorted({fold(tag) for note in lesson.notes for tag in note.tags}),
        text,
    )
