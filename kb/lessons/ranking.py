"""Ordering lessons by relevance to a query, by how connected their notes are, and by recency."""

import datetime
import math
from collections import Counter
from collections.abc import Iterable

from kb.lessons.merging import Told, gather, in_force
from kb.resolve.workspace import Workspace

_KIND_WEIGHT = {"lesson": 1.0, "root-cause": 0.8, "dead-end": 0.7}
_HALF_LIFE_DAYS = 180
_LEAST_COVERAGE = 0.6  # of what the best lesson covers of the query


def merit(workspace: Workspace, told: Told, newest: datetime.date) -> float:
    """What a lesson is worth whatever the question.

    Age is counted from the `newest` note, not from today, so that the order is reproducible.
    """
    first = told.tellings[0]
    age = max((newest - (told.date or datetime.date.min)).days, 0)
    recency = math.pow(0.5, age / _HALF_LIFE_DAYS)
    retold = 1 + math.log2(len(told.notes)) / 2
    return _KIND_WEIGHT[first.written.kind] * retold * (1 + recency / 2)


def ranked(workspace: Workspace, query: str = "", since: datetime.date | None = None) -> list[Told]:
    """Best first. An outdated lesson comes last, or not at all if another takes its place."""
    store = workspace.store
    notes = [store[note_id] for note_id in store.having("trait", ["lessons"])]
    found = gather(workspace, notes)
    found = [
        told for told in found if not (told.is_outdated and in_force(workspace, told.tellings[0]))
    ]
    if since:
        found = [told for told in found if told.date and told.date >= since]
    newest, connections = store.newest_date(), _connections(workspace)
    scores = {
        told: merit(workspace, told, newest)
        * (1 + math.log1p(sum(connections[note.id] for note in told.notes)) / 4)
        for told in found
    }
    if query.strip():
        relevance = _relevance(workspace, found, query)
        scores = {told: value * scores[told] ** 0.3 for told, value in relevance.items()}
    return sorted(scores, key=lambda told: (told.is_outdated, -scores[told]))


def _connections(workspace: Workspace) -> Counter[str]:
    """How many other notes link to or mention each note."""
    counts: Counter[str] = Counter()
    for note in workspace.store.everything:
        reached = {target.note.id for _, target in workspace.resolver.targets(note) if target.note}
        reached |= {cited.name for cited in workspace.evidence.of(note) if cited.kind == "note"}
        counts.update(reached - {note.id})
    return counts


def _relevance(workspace: Workspace, found: list[Told], typed: str) -> dict[Told, float]:
    from kb.search import query, terms

    asked = query.parse(typed)
    found = [told for told in found if any(map(asked.admits, told.notes))]
    if not asked.terms:
        return dict.fromkeys(found, 1.0) if asked.filters else {}
    former: dict[str, list[str]] = {}
    for old, new in workspace.successors.items():
        former.setdefault(new.id, []).append(workspace.store[old].title)

    def spaced(texts: Iterable[str]) -> str:
        sequence, wholes = terms.analyse("\n".join(texts))
        return f" {' '.join(sequence + wholes)} "

    fields = {
        told: (
            (2.0, spaced(telling.title for telling in told.tellings)),
            (1.0, spaced(telling.written.text for telling in told.tellings)),
            (0.7, spaced(t for n in told.notes for t in (n.title, *n.tags, *former.get(n.id, ())))),
        )
        for told in found
    }

    def weights(needle: str) -> dict[Told, float]:
        held = (
            (told, sum(w for w, text in fields[told] if f" {needle} " in text)) for told in found
        )
        return {told: weight for told, weight in held if weight}

    scores: Counter[Told] = Counter()
    coverage: Counter[Told] = Counter()
    for needle in (*asked.terms, *map(" ".join, asked.pairs)):
        holders = weights(needle)
        rarity = round(100 * math.log(1 + len(found) / (len(holders) + 0.5)))
        scores.update({told: round(rarity * weight) for told, weight in holders.items()})
        coverage.update(dict.fromkeys(holders, 0 if " " in needle else rarity))
    enough = _LEAST_COVERAGE * max(coverage.values(), default=0)
    exact = [weights(" ".join(phrase)) for phrase in asked.phrases]
    return {
        told: scores[told]
        for told in found
        if coverage[told] and coverage[told] >= enough and all(told in holders for holders in exact)
    }
