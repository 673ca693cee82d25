"""Which matches make the answer: those above the floor, with no two that say the same."""

from collections.abc import Sequence
from typing import NamedTuple

from kb.lessons.merging import gather
from kb.lessons.sameness import same_pairs
from kb.lessons.standing import is_outdated
from kb.parse.records import StoredLesson
from kb.recall.matches import Match
from kb.recall.reasons import EXACT
from kb.resolve.workspace import Workspace

_SMALL_CHANGE = 30  # lines; in a larger change, an expression often matches by chance
_MOST_MERGED = 100  # lessons of one note; merging reads them all


class Chosen(NamedTuple):
    shown: list[Match]
    fired: list[Match]  # their triggers fire, but the model doubts them. They count as left out.


def chosen(matches: Sequence[Match], floor: float, size: int) -> Chosen:
    """Whatever its confidence, the best trigger is shown, and in a small change every one.

    `size` is the number of changed lines.
    """
    triggered = [match for match in matches if match.has("trigger")]
    sure = set(triggered if size <= _SMALL_CHANGE else triggered[:1])
    shown = [
        match
        for match in matches
        if match.confidence >= floor or match.has(*EXACT, "place") or match in sure
    ]
    return Chosen(shown, [match for match in triggered if match not in shown])


def distinct(workspace: Workspace, matches: Sequence[Match]) -> dict[Match, list[StoredLesson]]:
    """The first match of each lesson that is told several times, with all of its tellings."""
    notes = {match.lesson.note.id: match.lesson.note for match in matches}.values()
    short = [note for note in notes if len(workspace.store.detail(note).lessons) <= _MOST_MERGED]
    groups = {
        telling: [x for x in merged.tellings if not is_outdated(workspace, x)]
        for merged in (gather(workspace, short) if len(short) > 1 else ())
        for telling in merged.tellings
    }
    pairs = same_pairs([match.lesson for match in matches]) if matches[1:] else ()
    earlier = {later: first for first, later in pairs}
    found: dict[Match, list[StoredLesson]] = {}
    holders: dict[StoredLesson, list[StoredLesson]] = {}
    for match in matches:
        lesson = match.lesson
        if lesson not in holders:
            tellings = (
                holders[earlier[lesson]] if lesson in earlier else found.setdefault(match, [])
            )
            tellings += groups.get(lesson) or [lesson]
            holders |= dict.fromkeys(tellings, tellings)
    return found
