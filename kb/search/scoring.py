"""Ranking notes: BM25 over any of the words, then a second look at the best for word pairs.

The site has a twin, `search/ranking.js`, which gets these weights with its index.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

from whoosh.scoring import bm25

from kb.search.index import Index
from kb.search.query import Query
from kb.text import terms

K1 = 1.2
B = 0.75
PAIR_WEIGHT = 0.4
SECOND_LOOK = 50


class Ranker:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.holders = cache(index.holders)

    def rarity(self, term: str) -> float:
        return terms.rarity(len(self.holders(term)), self.index.size)

    def rank(self, query: Query, limit: int) -> dict[str, float]:
        """The scores of the best notes by id: `limit` of them, and at least `SECOND_LOOK`."""
        scores: dict[str, float] = defaultdict(float)
        for term in query.terms:
            self._add(scores, self.rarity(term), self.holders(term))
        store, most = self.index.workspace.store, max(limit, SECOND_LOOK)
        ids = sorted(sorted(scores), key=scores.__getitem__, reverse=True)

        def is_wanted(note_id: str) -> bool:
            has_phrases = all(self._has_phrase(note_id, phrase) for phrase in query.phrases)
            return has_phrases and (not query.filters or query.admits(store[note_id]))

        best = list(islice(filter(is_wanted, self._spelling_it(query, ids)), most))
        best = best or list(islice(filter(is_wanted, ids), most))
        sequences = {i: self.index.sequence(i) for i in best[:SECOND_LOOK] if query.pairs}
        for first, second in query.pairs:
            counts = {i: text.count(f" {first} {second} ") for i, text in sequences.items()}
            holding = {note_id: count for note_id, count in counts.items() if count}
            self._add(scores, PAIR_WEIGHT * terms.rarity(len(holding), SECOND_LOOK), holding)
        return {note_id: scores[note_id] for note_id in best}

    def is_said(self, phrase: Sequence[str]) -> bool:
        rarest = min(map(self.holders, phrase), key=len)
        return any(self._has_phrase(note_id, phrase) for note_id in rarest)

    def _add(self, scores: dict[str, float], rarity: float, counts: Mapping[str, float]) -> None:
        lengths, mean = self.index.lengths, self.index.mean_length
        for note_id, count in counts.items():
            scores[note_id] += bm25(rarity, count, lengths[note_id], mean, B, K1)

    def _has_phrase(self, note_id: str, phrase: Sequence[str]) -> bool:
        return all(note_id in self.holders(term) for term in phrase) and (
            len(phrase) == 1 or f" {' '.join(phrase)} " in self.index.sequence(note_id)
        )

    def _spelling_it(self, query: Query, ids: list[str]) -> Iterator[str]:
        """If the query is one identifier, the notes that have all of it.

        Someone who types `use_gitignore` does not want every note that says "use".
        """
        words = terms.words(query.text)
        if len(words) == 1 and words[0].isascii():
            parts, wholes = terms.word_terms(words[0])
            for whole in wholes:
                yield from (
                    i for i in ids if i in self.holders(whole) or self._has_phrase(i, parts)
                )
