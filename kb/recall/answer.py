"""Turning matches into the lessons that kb hands out, with stale advice marked and moved down."""

from collections.abc import Mapping, Sequence
from typing import get_args

from kb.lessons.stale import lost_files, marks
from kb.lessons.tellings import as_lesson
from kb.model import LineRange, RecalledLesson
from kb.recall.ranking import Match
from kb.recall.reasons import FLOOR, Kind, Reason
from kb.recall.situation import Situation
from kb.resolve.evidence import Stale
from kb.resolve.workspace import Workspace
from kb.text.names import clipped

_SYMBOLS_GONE, _FILES_GONE = 0.5, 0.8  # of its weight, for stale advice
_MOST_EXAMINED = 30  # lessons that may move down for being stale
_LEAST_SHARE = 0.1  # of the strongest reason's weight, for another reason to be worth saying
_MOST_PLACES = 20
_LONGEST_FIX = 700


class Answer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def stale(
        self, matches: Sequence[Match], situation: Situation | None = None
    ) -> dict[str, list[Stale]]:
        """Without a situation only files are looked at, which is quicker."""
        tellings = [match.merged.tellings[0] for match in matches[:_MOST_EXAMINED]]
        if situation is None:
            return lost_files(self._workspace, tellings)
        return marks(self._workspace, tellings, situation.changed, situation.hunks)

    def lessons(
        self,
        matches: Sequence[Match],
        gone: Mapping[str, Sequence[Stale]],
        limit: int,
        *,
        with_fix: bool = False,
    ) -> list[RecalledLesson]:
        def weight(match: Match) -> float:
            lost = [one for one in gone.get(match.merged.tellings[0].id, ()) if not one.now]
            share = 1 if not lost else _FILES_GONE if lost[0].kind == "file" else _SYMBOLS_GONE
            return match.weight * share

        order = sorted(matches[:_MOST_EXAMINED], key=weight, reverse=True)
        order += matches[_MOST_EXAMINED:]
        found, fixes = [], {""}
        for match in order[: limit or None]:
            lesson = as_lesson(self._workspace, match.merged)
            fix = next((t.fix for t in match.merged.tellings if t.fix), "")
            is_new_fix = with_fix and fix not in fixes and fix.split() != lesson.headline.split()
            fixes.add(fix)
            stale = gone.get(lesson.id, ())
            found.append(
                RecalledLesson(
                    lesson.title,
                    lesson.text,
                    lesson.kind,
                    lesson.sources,
                    (*_said(match), *(f"stale: {fact}" for fact in stale[:2])),
                    bool(stale),
                    clipped(fix, _LONGEST_FIX) if is_new_fix else None,
                    id=lesson.id,
                    headline=lesson.headline,
                    places=_places(match),
                    undone=any(r.kind == "undo" and r.weight >= FLOOR for r in match.reasons),
                )
            )
        return found


def _worth_saying(match: Match) -> list[Reason]:
    least = _LEAST_SHARE * match.reasons[0].weight
    return sorted(
        (r for r in match.reasons if r.weight >= least), key=lambda r: get_args(Kind).index(r.kind)
    )


def _said(match: Match) -> list[str]:
    texts = list(dict.fromkeys(reason.text for reason in _worth_saying(match)))[:3]
    if not match.replaces:
        return texts
    old = match.story.note
    name = match.replaces if old in match.merged.notes else old.id
    return [f"supersedes {name} ({texts[0]})"]


def _places(match: Match) -> tuple[LineRange, ...]:
    """Those of the first reason that has any. A cited file only points to its first hunk."""
    placed = sorted(_worth_saying(match), key=lambda reason: reason.kind == "file")
    places = next((reason.places for reason in placed if reason.places), ())
    return tuple(dict.fromkeys(places))[:_MOST_PLACES]
