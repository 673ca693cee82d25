"""From reasons to lessons: add up, drop what is below the floor, and merge what is told twice."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from kb.lessons.merging import gather
from kb.lessons.ordering import merit
from kb.lessons.standing import in_force, is_outdated
from kb.lessons.tellings import MergedLesson
from kb.parse.records import StoredLesson
from kb.recall.reasons import FLOOR, Reason
from kb.recall.stories import Story
from kb.resolve.workspace import Workspace
from kb.text.stop_words import STOP_WORDS

_MOST_REASONS = 60  # of one story that are looked at
_NEAR = 0.8  # of the best lesson's weight
_FIRM = 0.2  # the weight of firmer reasons that spares a lesson this comparison
_MOST_MERGED = 100
_PLAN = 0.6  # of its weight, for what was only intended and not yet borne out
_KIND_SHARE = {"lesson": 1.0, "root-cause": 0.8, "dead-end": 0.6}
_LATER = 0.7  # of its weight, for a story's other lessons, so that each story is heard first
_MAIN = 1.25  # for the first lesson of a story, since authors put their main one first
_MOST_WORDS = 0.6
_TYPICAL_WORDS = 30  # added to a lesson's own, so that being short is no merit
_WORD = re.compile(r"[^\W_]{3,}")


class Match(NamedTuple):
    """`story` is the one that the reasons are about. If it is outdated, `merged` replaces it."""

    merged: MergedLesson
    story: Story
    weight: float
    reasons: Sequence[Reason]  # strongest first
    replaces: str  # the id of an outdated lesson, or empty


class _Candidate(NamedTuple):
    story: Story
    written: StoredLesson
    weight: float
    reasons: Sequence[Reason]


def ranked(
    workspace: Workspace, reasons: Iterable[Reason], asked: str, *, whole: bool = False
) -> list[Match]:
    """Best first. Each story gives the lesson closest to the text `asked`, or with `whole` all."""
    by_story = defaultdict(list)
    for reason in reasons:
        by_story[reason.story].append(reason)
    words = _words(asked)
    candidates = [
        candidate
        for story, found in by_story.items()
        if _total(found) >= FLOOR
        for candidate in _candidates(story, found, words)[: None if whole else 1]
    ]
    candidates.sort(key=lambda c: (-c.weight, c.story.note.id))
    standing = [(c, telling) for c in candidates for telling in _standing(workspace, c, whole)]
    standing = standing if whole else _near_the_best(standing)
    by_id = _merged(workspace, [telling for _, telling in standing])
    matches: dict[str, Match] = {}
    for (story, written, weight, found), telling in standing:
        merged = by_id.get(telling.id) or MergedLesson((telling,))
        old = written.id
        matches.setdefault(
            merged.tellings[0].id,
            Match(merged, story, weight, found, old * (old != telling.id)),
        )
    newest = workspace.store.newest_date
    current = [
        match._replace(merged=_current(workspace, match.merged)) for match in matches.values()
    ]
    return sorted(
        current, key=lambda match: (-match.weight, -merit(workspace, match.merged, newest))
    )


def _merged(workspace: Workspace, tellings: Sequence[StoredLesson]) -> dict[str, MergedLesson]:
    """Merging reads every lesson of a note, so the long lists of lessons stay out of it."""
    notes = {telling.note.id: telling.note for telling in tellings}.values()
    short = [note for note in notes if len(workspace.store.detail(note).lessons) <= _MOST_MERGED]
    found = gather(workspace, short) if len(short) > 1 else []
    return {telling.id: merged for merged in found for telling in merged.tellings}


def _near_the_best(
    standing: list[tuple[_Candidate, StoredLesson]],
) -> list[tuple[_Candidate, StoredLesson]]:
    """A lesson that only resembles the situation is noise beside one that fits it far better."""
    least = _NEAR * max((candidate.weight for candidate, _ in standing), default=0)
    return [
        (candidate, telling)
        for candidate, telling in standing
        if candidate.weight >= least
        or sum(r.weight for r in candidate.reasons if r.kind not in ("words", "file")) >= _FIRM
    ]


def _total(reasons: Sequence[Reason]) -> float:
    """To cite many files of a folder is one reason, however many they are."""
    of_paths = max((reason.weight for reason in reasons if reason.kind == "path"), default=0)
    return of_paths + sum(reason.weight for reason in reasons if reason.kind != "path")


def _candidates(story: Story, reasons: list[Reason], asked: Set[str]) -> list[_Candidate]:
    """The lessons of a story that are above the floor, the closest to the situation first."""
    reasons = sorted(reasons, key=lambda reason: -reason.weight)[:_MOST_REASONS]
    narrowed = [(reason, {lesson.slug for lesson in reason.only}) for reason in reasons]
    found = []
    for written in story.lessons:
        own = [reason for reason, slugs in narrowed if not slugs or written.slug in slugs]
        if (weight := _total(own)) >= FLOOR:
            weight *= _PLAN if story.note.type == "plan" else 1
            found.append(_Candidate(story, written, weight, own))
    if len(found) > 1:
        main = next((c.written for c in found if c.written.kind == "lesson"), None)
        fits = {c.written.slug: _closeness(c.written, asked, c.written is main) for c in found}
        if story.overview and len(asked) > _TYPICAL_WORDS:
            # A long change shares some words with any aside, so an aside must have most of its own.
            fits = {c.written.slug: _share_in(asked, c.written) for c in found}
            fits[story.overview.slug] = _MOST_WORDS
        found.sort(key=lambda c: (c.written.retired, -c.weight, -fits[c.written.slug]))
    # Of two stories that fit alike, the one with advice goes before one with only a cause.
    first = [c._replace(weight=c.weight * _KIND_SHARE[c.written.kind] ** 0.7) for c in found[:1]]
    return first + [later._replace(weight=first[0].weight * _LATER) for later in found[1:]]


def _closeness(written: StoredLesson, asked: Set[str], is_main: bool) -> float:
    """A plain count of words will do, as the lessons of one story share their subject."""
    own = _words(f"{written.headline}\n{written.text}")
    overlap = (len(own & asked) + 1) / math.pow(len(own) + _TYPICAL_WORDS, 0.75)
    return overlap * _KIND_SHARE[written.kind] * (_MAIN if is_main else 1)


def _share_in(asked: Set[str], written: StoredLesson) -> float:
    own = _words(written.text)
    return len(own & asked) / (len(own) + 3)


def _words(text: str) -> set[str]:
    return {word[:7] for word in _WORD.findall(text.lower()) if word not in STOP_WORDS}


def _standing(workspace: Workspace, candidate: _Candidate, whole: bool) -> list[StoredLesson]:
    found = in_force(workspace, candidate.written)
    return found if whole else sorted(found, key=lambda t: t.kind != "lesson")[:1]


def _current(workspace: Workspace, merged: MergedLesson) -> MergedLesson:
    return MergedLesson(tuple(t for t in merged.tellings if not is_outdated(workspace, t)))
