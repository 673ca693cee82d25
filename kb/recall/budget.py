"""Cutting an answer down to a number of lessons and of characters."""

from dataclasses import replace

from kb.model import Recall, RecalledLesson
from kb.recall.evidence.citers import MOST_NOTES
from kb.recall.formats import left_out, lesson_text
from kb.text.names import clipped

LIMIT = 3
BUDGET = 4000
_SHORTEST_TEXT = 40


def most_notes(budget: int | None) -> int:
    """How many notes on one path are worth reading: several times what the budget can show."""
    return MOST_NOTES * max((budget or 0) // BUDGET, 1)


def within(
    recall: Recall, limit: int = LIMIT, budget: int | None = None, *, full: bool = False
) -> Recall:
    """The best lessons whose `as_text` fits. A `limit` of 0 takes all that fit."""
    total = len(recall.lessons) + recall.omitted
    room = (BUDGET if budget is None else budget) - (len(left_out(total)) if total > 1 else 0)
    kept: list[RecalledLesson] = []
    for whole in recall.lessons[: limit or None]:
        lesson = whole if kept else _shortened(whole, room, full)
        room -= len(lesson_text(lesson, full=full)) + (2 if kept else 0)
        if room < 0:
            break
        kept.append(lesson)
    return replace(recall, lessons=kept, omitted=total - len(kept))


def _shortened(lesson: RecalledLesson, room: int, full: bool) -> RecalledLesson:
    """Shorten the best lesson so that it fits, which is better than leaving it out."""
    if len(lesson_text(lesson, full=full)) <= room:
        return lesson
    lesson = replace(lesson, fix=None, advice="", reasons=lesson.reasons[:1])
    excess = len(lesson_text(lesson, full=full)) - room
    if full and len(lesson.text) - excess >= _SHORTEST_TEXT:
        return replace(lesson, text=clipped(lesson.text, len(lesson.text) - excess))
    if not full and len(lesson.headline) - excess >= _SHORTEST_TEXT:
        return replace(lesson, headline=clipped(lesson.headline, len(lesson.headline) - excess))
    return lesson
