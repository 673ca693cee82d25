"""From reasons to lessons: add up, drop what is below the floor, and merge what is told twice."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kb.lessons.merging import Telling, Told, gather, in_force, is_outdated
from kb.lessons.ranking import merit
from kb.lessons.recall.reasons import FLOOR, Reason
from kb.lessons.recall.scopes import Scope
from kb.parse.records import WrittenLesson
from kb.resolve.workspace import Workspace

_MOST_REASONS = 60  # of one scope that are looked at
_PLAN = 0.6  # of its weight, for what was only intended and not yet borne out
_KIND_SHARE = {"lesson": 1.0, "root-cause": 0.8, "dead-end": 0.6}
_WHOLE_STORY = ("path", "error")  # whoever asks in these ways wants the dead ends and causes too


class Match(NamedTuple):
    """`scope` is the one that the reasons are about. If it is outdated, `told` replaces it."""

    told: Told
    scope: Scope
    weight: float
    reasons: Sequence[Reason]  # strongest first
    replaces: str  # the id of an outdated lesson, or empty


class _Candidate(NamedTuple):
    scope: Scope
    written: WrittenLesson
    weight: float
    reasons: Sequence[Reason]


def ranked(workspace: Workspace, reasons: Iterable[Reason], asked: str) -> list[Match]:
    """Best first. `asked` is the text of the situation, which chooses among a scope's lessons."""
    by_scope = defaultdict(list)
    for reason in reasons:
        by_scope[reason.scope].append(reason)
    above = {s: found for s, found in by_scope.items() if _total(found) >= FLOOR}
    chooser = _Chooser(workspace, asked)
    candidates = [c for scope, found in above.items() for c in chooser.of(scope, found)]
    candidates.sort(key=lambda c: (-c.weight, c.scope.note.id))
    standing = [
        (candidate, telling)
        for candidate in candidates
        for telling in _standing(workspace, candidate)
    ]
    notes = {telling.note.id: telling.note for _, telling in standing}
    merged = {t.id: told for told in gather(workspace, list(notes.values())) for t in told.tellings}
    matches: dict[Told, Match] = {}
    for (scope, written, weight, found), telling in standing:
        told = merged.get(telling.id) or Told((telling,))
        old = Telling(scope.note, written).id
        matches.setdefault(told, Match(told, scope, weight, found, old * (old != telling.id)))
    newest = workspace.store.newest_date()
    current = [match._replace(told=_current(workspace, match.told)) for match in matches.values()]
    return sorted(current, key=lambda match: (-match.weight, -merit(workspace, match.told, newest)))


def _total(reasons: Sequence[Reason]) -> float:
    """To cite many files of a folder is one reason, however many they are."""
    of_paths = max((reason.weight for reason in reasons if reason.kind == "path"), default=0)
    return of_paths + sum(reason.weight for reason in reasons if reason.kind != "path")


class _Chooser:
    def __init__(self, workspace: Workspace, asked: str) -> None:
        self._workspace = workspace
        self._asked = asked
        self._terms: set[str] | None = None

    def of(self, scope: Scope, reasons: list[Reason]) -> list[_Candidate]:
        """The lessons of a scope that are above the floor: all, or else the closest one."""
        reasons.sort(key=lambda reason: -reason.weight)
        narrowed = [
            (reason, {lesson.slug for lesson in reason.only}) for reason in reasons[:_MOST_REASONS]
        ]
        found = []
        for written in scope.lessons:
            own = [reason for reason, slugs in narrowed if not slugs or written.slug in slugs]
            if (weight := _total(own)) >= FLOOR:
                weight *= _PLAN if scope.note.type == "plan" else 1
                found.append(_Candidate(scope, written, weight, own))
        if len(found) < 2:
            return found
        if self._asked:
            found.sort(key=lambda c: (c.written.retired, -c.weight, -self._closeness(c.written)))
        return found if any(reason.kind in _WHOLE_STORY for reason in reasons) else found[:1]

    def _closeness(self, written: WrittenLesson) -> float:
        from kb.lessons.recall.vocabulary import terms_of

        if self._terms is None:
            self._terms = set(terms_of(self._asked))
        own = set(terms_of(f"{written.headline}\n{written.text}"))
        overlap: float = (len(own & self._terms) + 1) / (len(own) + 10) ** 0.5
        return overlap * _KIND_SHARE[written.kind]


def _standing(workspace: Workspace, candidate: _Candidate) -> list[Telling]:
    found = in_force(workspace, Telling(candidate.scope.note, candidate.written))
    is_whole = any(reason.kind in _WHOLE_STORY for reason in candidate.reasons)
    return found if is_whole else sorted(found, key=lambda t: t.written.kind != "lesson")[:1]


def _current(workspace: Workspace, told: Told) -> Told:
    return Told(tuple(t for t in told.tellings if not is_outdated(workspace, t)))
