"""What a change and its description say, as vectors of terms."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise

from kb.git import Hunk
from kb.recall import vocabulary
from kb.recall.guessing.past_changes import PastChanges
from kb.recall.story_index import StoryIndex

_LONGEST_INTENT = 4000  # characters that are read

Vector = dict[str, float]

_terms_of = lru_cache(maxsize=2000)(vocabulary.terms_of)  # a hunk is in several queries


class ChangeTerms:
    """A term weighs by how rare it is, both in the notes and in past changes."""

    def __init__(
        self, hunks: Sequence[Hunk], intent: str, index: StoryIndex, past: PastChanges
    ) -> None:
        self.hunks = {hunk.place: _terms_of(hunk.text) for hunk in hunks}
        self.sizes: Counter[str] = Counter()  # the changed lines of each file
        for hunk in hunks:
            self.sizes[hunk.place.path] += hunk.size
        self.added = sum(len(hunk.added) for hunk in hunks if hunk.is_change)
        around = dict.fromkeys(name for hunk in hunks for name in hunk.enclosing)
        named = vocabulary.terms_of(" ".join([*self.sizes, *around]))
        said = _terms_of(intent[:_LONGEST_INTENT])
        changed = [*chain.from_iterable(self.hunks.values()), *named]
        distinct = dict.fromkeys([*changed, *said])
        index.load(distinct)
        self._weights = {term: index.rarity(term) * past.rarity(term) for term in distinct}
        self.names = self._vector(named)
        self.intent = self._vector(said)
        # The change and its description count alike, however long each is.
        parts = [part for part in (self._vector(changed), self.intent) if part]
        self.whole = {
            term: sum(part.get(term, 0) for part in parts) / math.sqrt(len(parts))
            for term in distinct
        }
        self.pairs = {pair for own in (*self.hunks.values(), said) for pair in pairwise(own)}

    def _vector(self, terms: Iterable[str]) -> Vector:
        """Its length is a little under 1, and well under 1 for a few common terms."""
        found = {t: (1 + math.log(n)) * self._weights[t] for t, n in Counter(terms).items()}
        length = math.hypot(1, *found.values())
        return {term: weight / length for term, weight in found.items()}
