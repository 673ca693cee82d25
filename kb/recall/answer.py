"""Turning matches into the lessons that kb hands out, with stale advice marked and moved down."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import get_args

from kb import git
from kb.lessons.tellings import as_lesson
from kb.model import LineRange, Note, RecalledLesson
from kb.recall.ranking import Match
from kb.recall.reasons import FLOOR, Kind, Reason
from kb.recall.stories import Stories
from kb.resolve.workspace import Workspace
from kb.text.names import clipped

_SYMBOLS_GONE, _FILES_MOVED = 0.5, 0.8  # of its weight, for stale advice
_MOST_EXAMINED = 30  # lessons that may move down for being stale
_LEAST_SHARE = 0.1  # of the strongest reason's weight, for another reason to be worth saying
_MOST_PLACES = 20
_LONGEST_FIX = 700


class Answer:
    def __init__(self, workspace: Workspace, stories: Stories) -> None:
        self._workspace = workspace
        self._stories = stories
        self._stale_files = cache(self._stale_in)

    def gone_symbols(self, matches: Sequence[Match]) -> dict[str, list[str]]:
        """By a lesson's id, the symbols that it names and that the code has lost."""
        top = self._workspace.settings.git_top
        tellings = [match.merged.tellings[0] for match in matches[:_MOST_EXAMINED]]
        tellings = [t for t in tellings if "`" in t.text or "()" in t.text]
        if not (top and tellings and (head := git.commit_id(top, "HEAD"))):
            return {}
        from kb.recall.symbols import Symbols

        gone = Symbols(self._workspace, head).gone(tellings)
        return {lesson: [one.name for one in found] for lesson, found in gone.items()}

    def lessons(
        self,
        matches: Sequence[Match],
        gone: Mapping[str, Sequence[str]],
        limit: int,
        *,
        with_fix: bool = False,
    ) -> list[RecalledLesson]:
        def weight(match: Match) -> float:
            if match.merged.tellings[0].id in gone:
                return match.weight * _SYMBOLS_GONE
            return match.weight * (_FILES_MOVED if self._moved_files(match) else 1)

        order = sorted(matches[:_MOST_EXAMINED], key=weight, reverse=True)
        order += matches[_MOST_EXAMINED:]
        found, fixes = [], {""}
        for match in order[: limit or None]:
            lesson = as_lesson(self._workspace, match.merged)
            fix = next((t.fix for t in match.merged.tellings if t.fix), "")
            is_new_fix = with_fix and fix not in fixes and fix.split() != lesson.headline.split()
            fixes.add(fix)
            stale = [f"{name} is no longer in the code" for name in gone.get(lesson.id, ())]
            stale += self._moved_files(match)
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

    def _stale_in(self, note: Note) -> dict[str, str]:
        return {item.cited.name: str(item) for item in self._workspace.evidence.stale(note)}

    def _moved_files(self, match: Match) -> list[str]:
        stale = {} if match.replaces else self._stale_files(match.story.note)
        files = self._stories.files(match.story) if stale else set()
        return [stale[file] for file in sorted(stale.keys() & files)]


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
