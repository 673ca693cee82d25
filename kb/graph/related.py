"""Which notes belong together, and why."""

import math
from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest, nsmallest
from typing import NamedTuple

import networkx as nx

from kb.graph.edges import Edge
from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.text.names import fold, issue_label

# The score for a thing that exactly two notes share. It falls as more notes share it.
_WORTH = {"commit": 1.0, "issue": 0.9, "file": 0.7, "missing": 0.5, "topic": 0.5, "tag": 0.3}
_SHARED_NOTE = 0.25
_DIRECT = 2.0
_CROWD = 100  # a thing that more notes share adds to a score, but proposes no candidates
_SAYS = {
    "commit": "both cite commit {}",
    "issue": "both cite #{}",
    "file": "both cite {}",
    "missing": "both link to [[{}]]",
    "topic": "both concern {}",
    "tag": "both tagged {}",
}


class Related(NamedTuple):
    id: str
    title: str
    path: str
    score: float
    reasons: list[str]


class Relatedness:
    def __init__(self, workspace: Workspace, edges: Iterable[Edge]) -> None:
        tags = (
            Edge(note.id, "tag:" + fold(tag), "tag", note.path, note.line)
            for note in workspace.store.notes
            for tag in note.tags
        )
        self._workspace = workspace
        self._graph: nx.Graph[str] = nx.Graph()
        self._direct: dict[tuple[str, str], str] = {}
        for edge in (*edges, *tags):
            if edge.source != edge.target:
                self._graph.add_edge(edge.source, edge.target)
                self._direct.setdefault((edge.source, edge.target), edge.kind)
        self._around = {node: others.keys() for node, others in self._graph.adjacency()}
        # A note with many neighbours scores less for each of them.
        self._breadth = {
            node: 1 + math.log1p(len(others)) / 4
            for node, others in self._around.items()
            if node in workspace.store
        }

    def to(self, node: str, limit: int) -> list[Related]:
        around, workspace, breadth = self._around, self._workspace, self._breadth
        if node not in around:
            return []
        worths = {thing: self._worth(thing) for thing in around[node]}
        shared: dict[str, float] = defaultdict(float)
        crowded = [thing for thing in worths if len(around[thing]) > _CROWD]
        for thing, worth in worths.items():
            if thing in workspace.store:
                shared[thing] += 0
            if len(around[thing]) <= _CROWD:
                for other in around[thing]:
                    shared[other] += worth
        if crowded and len(shared) <= limit:
            least = min(crowded, key=lambda thing: (len(around[thing]), thing))
            shared |= {other: 0.0 for other in around[least] if other not in shared}
        for thing in crowded:
            for other in around[thing] & shared.keys():
                shared[other] += worths[thing]
        for other in around[node]:
            if ways := ((node, other) in self._direct) + ((other, node) in self._direct):
                shared[other] += _DIRECT * math.sqrt(ways)
        shared.pop(node, None)
        scores = {other: shared[other] / breadth[other] for other in shared.keys() & breadth.keys()}
        least_score = min(nlargest(limit, scores.values()), default=0) - 1e-9
        scores = {other: score for other, score in scores.items() if score >= least_score}
        best = nsmallest(limit, scores, key=lambda other: (-round(scores[other], 9), other))
        return [
            self._related(node, workspace.store[other], scores[other], worths) for other in best
        ]

    def _worth(self, thing: str) -> float:
        base = _SHARED_NOTE if thing in self._workspace.store else _WORTH[thing.partition(":")[0]]
        return base / float(max(len(self._around[thing]) - 1, 1) ** 0.75)

    def _related(self, node: str, other: Note, score: float, worths: dict[str, float]) -> Related:
        reasons = []
        if kind := self._direct.get((node, other.id)):
            reasons.append(f"this note {_verb(kind)} it")
        if kind := self._direct.get((other.id, node)):
            reasons.append(f"it {_verb(kind)} this note")
        common = nx.common_neighbors(self._graph, node, other.id)
        for thing in sorted(common, key=lambda thing: (-worths[thing], thing))[:5]:
            kind, _, name = thing.partition(":")
            if thing in self._workspace.store:
                reasons.append(f"both connect to {self._workspace.store[thing].title}")
            else:
                reasons.append(_SAYS[kind].format(name).replace("#" + name, issue_label(name)))
        return Related(other.id, other.title, other.path, round(score, 3), reasons)


def _verb(kind: str) -> str:
    return {"link": "links to", "mention": "mentions"}.get(kind, f'has a "{kind}" relation to')
