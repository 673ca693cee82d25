"""Ordering lessons by relevance to a query, by how connected their notes are, and by recency."""

import datetime
import math
from collections import Counter
from collections.abc import Iterable

from kb.lessons.merging import gather
from kb.lessons.standing import in_force, is_outdated
from kb.lessons.tellings import MergedLesson
from kb.resolve.workspace import Workspace

_KIND_WEIGHT = {"lesson": 1.0, "root-cause": 0.8, "dead-end": 0.7}
_HALF_LIFE_DAYS = 180
_LEAST_COVERAGE = 0.6  # of what the best lesson covers of the query


def _merit(merged: MergedLesson, newest: datetime.date) -> float:
    """What a lesson is worth whatever the question.

    Age is counted from the `newest` note, not from today, so that the order is reproducible.
    """
    first = merged.tellings[0]
    age = max((newest - (merged.date or datetime.date.min)).days, 0)
    recency = math.pow(0.5, age / _HALF_LIFE_DAYS)
    retold = 1 + math.log2(len(merged.notes)) / 2
    return _KIND_WEIGHT[first.kind] * retold * (1 + recency / 2)


def ranked(
    workspace: Workspace, query: str = "", since: datetime.date | None = None
) -> list[MergedLesson]:
    """Best first, and unreviewed text after all that someone wrote.

    An outdated lesson comes last, or not at all if another takes its place.
    """
    store = workspace.store
    found = gather(workspace, store.with_trait("lessons"))
    outdated = {merged for merged in found if is_outdated(workspace, merged.tellings[0])}
    found = [m for m in found if not (m in outdated and in_force(workspace, m.tellings[0]))]
    if since:
        found = [merged for merged in found if merged.date and merged.date >= since]
    newest, connections = store.newest_date, _connections(workspace)
    scores = {
        merged: _merit(merged, newest)
        * (1 + math.log1p(sum(connections[note.id] for note in merged.notes)) / 4)
        for merged in found
    }
    if query.strip():
        relevance = _relevance(workspace, found, query)
        scores = {merged: value * scores[merged] ** 0.3 for merged, value in relevance.items()}
    return sorted(scores, key=lambda m: (m in outdated, not m.tellings[0].reviewed, -scores[m]))


def _connections(workspace: Workspace) -> Counter[str]:
    """How many other notes link to or mention each note."""
    counts: Counter[str] = Counter()
    for note in workspace.store.everything:
        reached = {target.note.id for _, target in workspace.resolver.targets(note) if target.note}
        reached |= {cited.name for cited in workspace.evidence.of(note) if cited.kind == "note"}
        counts.update(reached - {note.id})
    return counts


def _relevance(
    workspace: Workspace, found: list[MergedLesson], typed: str
) -> dict[MergedLesson, float]:
    from kb.search import query
    from kb.text import terms

    def spaced(texts: Iterable[str]) -> str:
        sequence, wholes = terms.analyse("\n".join(texts))
        return f" {' '.join(sequence + wholes)} "

    def is_said(phrase: list[str]) -> bool:
        said = (spaced(one.text for one in merged.tellings) for merged in found)
        return any(f" {' '.join(phrase)} " in text for text in said)

    asked = query.parse(typed, query.true_filters(typed, workspace.store.notes, is_said))
    found = [merged for merged in found if any(map(asked.admits, merged.notes))]
    if not asked.terms:
        return dict.fromkeys(found, 1.0) if asked.filters else {}
    former: dict[str, list[str]] = {}
    for old, new in workspace.successors.items():
        former.setdefault(new.id, []).append(workspace.store[old].title)

    fields = {
        merged: (
            (2.0, spaced(telling.shown_title for telling in merged.tellings)),
            (1.0, spaced(telling.text for telling in merged.tellings)),
            (
                0.7,
                spaced(t for n in merged.notes for t in (n.title, *n.tags, *former.get(n.id, ()))),
            ),
        )
        for merged in found
    }

    def weights(needle: str) -> dict[MergedLesson, float]:
        held = (
            (merged, sum(w for w, text in fields[merged] if f" {needle} " in text))
            for merged in found
        )
        return {merged: weight for merged, weight in held if weight}

    scores: Counter[MergedLesson] = Counter()
    coverage: Counter[MergedLesson] = Counter()
    for needle in (*asked.terms, *map(" ".join, asked.pairs)):
        holders = weights(needle)
        rarity = round(100 * terms.rarity(len(holders), len(found)))
        scores.update({merged: round(rarity * weight) for merged, weight in holders.items()})
        coverage.update(dict.fromkeys(holders, 0 if " " in needle else rarity))
    enough = _LEAST_COVERAGE * max(coverage.values(), default=0)
    exact = [weights(" ".join(phrase)) for phrase in asked.phrases]
    return {
        merged: scores[merged]
        for merged in found
        if coverage[merged]
        and coverage[merged] >= enough
        and all(merged in holders for holders in exact)
    }
