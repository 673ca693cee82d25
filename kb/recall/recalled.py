"""A match as the public `RecalledLesson`."""

from collections.abc import Sequence
from dataclasses import fields

from kb.lessons.tellings import MergedLesson, as_lesson
from kb.model import RecalledLesson
from kb.parse.records import StoredLesson
from kb.recall.matches import Match
from kb.resolve.evidence import Stale
from kb.resolve.workspace import Workspace
from kb.text.names import clipped

_MOST_REASONS = 3
_MOST_PLACES = 20
_LONGEST_FIX = 700


def recalled(
    workspace: Workspace,
    match: Match,
    tellings: Sequence[StoredLesson],
    stale: Sequence[Stale],
    fix: str,
    *,
    with_features: bool,
) -> RecalledLesson:
    lesson = as_lesson(workspace, MergedLesson(tuple(tellings)))
    # Shared words add nothing to a firmer reason.
    firm = [reason for reason in match.reasons if reason.kind != "guess"] or match.reasons[:1]
    said = list(dict.fromkeys(reason.text for reason in firm if reason.text))[:_MOST_REASONS]
    if old := match.replaces:
        name = old.id if old.note == match.lesson.note else old.note.id
        said = [f"supersedes {name} ({'; '.join(said[:1])})"]
    places = next((reason.places for reason in firm if reason.places), ())
    features = next((r.features for r in match.reasons if r.features and with_features), {})
    return RecalledLesson(
        **{field.name: getattr(lesson, field.name) for field in fields(lesson)},
        reasons=(*said, *(f"stale: {fact}" for fact in stale[:2])),
        stale=bool(stale),
        fix=clipped(fix, _LONGEST_FIX)
        if fix.split() not in ([], lesson.headline.split())
        else None,
        places=tuple(dict.fromkeys(places))[:_MOST_PLACES],
        undone=match.has("undo"),
        triggered=match.has("trigger"),
        confidence=round(match.confidence, 3),
        features={name: round(value, 3) for name, value in features.items()},
    )
