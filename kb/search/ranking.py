"""Ranking notes: BM25 over any of the words, then a second look at the best for word pairs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from heapq import nsmallest
from typing import NamedTuple

from whoosh.scoring import bm25

from kb.model import Note
from kb.search.index import Index
from kb.search.query import Query

K1 = 1.2
B = 0.75
PAIR_WEIGHT = 0.3
SECOND_LOOK = 50


class Scored(NamedTuple):
    note: Note
    score: float
    sequence: str  # the note's terms in order, each between spaces


class Ranker:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.holders = cache(index.holders)

    def rarity(self, term: str) -> float:
        found = len(self.holders(term))
        return math.log(1 + (self.index.size - found + 0.5) / (found + 0.5))

    def _add(self, scores: dict[str, float], rarity: float, counts: Mapping[str, float]) -> None:
        lengths, mean = self.index.lengths, self.index.mean_length
        for note_id, count in counts.items():
            scores[note_id] += bm25(rarity, count, lengths[note_id], mean, B, K1)

    def rank(self, query: Query, limit: int) -> list[Scored]:
        workspace = self.index.workspace
        scores: dict[str, float] = defaultdict(float)
        for term in query.terms:
            self._add(scores, self.rarity(term), self.holders(term))
        found: Iterable[str] = scores
        if query.filters:
            found = [note_id for note_id in found if query.admits(workspace.store[note_id])]
        for phrase in query.phrases:
            found = self._with_phrase(found, phrase)
        best = nsmallest(max(SECOND_LOOK, limit), found, key=lambda i: (-scores[i], i))
        sequences = {note_id: self.index.sequence(note_id) for note_id in best}
        for pair in query.pairs:
            counts = {i: text.count(f" {pair[0]} {pair[1]} ") for i, text in sequences.items()}
            holding = {note_id: count for note_id, count in counts.items() if count}
            rarity = math.log(1 + (SECOND_LOOK + 0.5) / (len(holding) + 0.5))
            self._add(scores, PAIR_WEIGHT * rarity, holding)
        best.sort(key=lambda note_id: (-scores[note_id], note_id))
        return [Scored(workspace.store[i], scores[i], sequences[i]) for i in best[:limit]]

    def _with_phrase(self, found: Iterable[str], phrase: list[str]) -> list[str]:
        rarest = min((self.holders(term) for term in phrase), key=len)
        wanted = f" {' '.join(phrase)} "
        return [
            i
            for i in found
            if i in rarest and (len(phrase) == 1 or wanted in self.index.sequence(i))
        ]
