"""Words: the change is worded like the lesson, in terms that few lessons have."""

import math
from collections import Counter
from collections.abc import Iterator

from kb.recall import vocabulary
from kb.recall.postings import LessonIndex
from kb.recall.reasons import Reason
from kb.recall.situation import Situation
from kb.recall.stories import Stories

_CANDIDATES = 15
_UNKNOWN_SHARE = 0.15  # of its weight, by which a term that no note has counts against a match
# A large change resembles every note a little, and a long note all the more.
_LARGE_CHANGE = 300  # lines
_LONG_NOTE = 15_000  # characters
_PAIR_WEIGHT, _MOST_FOR_PAIRS = 4.0, 0.2
_STRICT = 0.7  # of the weight; each of an agent's many small edits could match by chance
_UNSEEN_PAIRS = 10  # added to the pairs of the change, so that one pair cannot be most of it


def reasons(stories: Stories, index: LessonIndex, situation: Situation) -> Iterator[Reason]:
    hunks = situation.hunks
    texts = [hunk.text for hunk in hunks]
    terms = [vocabulary.terms_of(text) for text in texts]
    counts = Counter(term for listed in terms for term in listed)
    index.load(counts)
    weights = {term: (1 + math.log(n)) * index.rarity(term) for term, n in counts.items()}
    length = math.sqrt(
        sum(w**2 * (1 if index.holders(term) else _UNKNOWN_SHARE) for term, w in weights.items())
    )
    size = sum(hunk.size for hunk in hunks) / _LARGE_CHANGE
    products = index.best(weights, _CANDIDATES)
    pairs = vocabulary.pairs_of("\n".join(texts)) if products else set()
    notes = {story: stories.text(story) for story in products}
    shared_pairs = {story: pairs & vocabulary.pairs_of(text) for story, text in notes.items()}
    holders = Counter(pair for shared in shared_pairs.values() for pair in shared)
    for story, product in products.items():
        shared = weights.keys() & vocabulary.terms_of(notes[story])
        ordered = sorted(shared, key=lambda term: (-weights[term], term))
        words = vocabulary.spellings(notes[story], ordered, 4)
        if len(shared) < 2 or not words:
            continue
        # Half a pair is left out, as one pair that two notes have is common by chance.
        own_pairs = max(math.fsum(1 / holders[pair] for pair in shared_pairs[story]) - 0.5, 0)
        wording = min(_PAIR_WEIGHT * own_pairs / (len(pairs) + _UNSEEN_PAIRS), _MOST_FOR_PAIRS)
        held = [math.fsum(weights[term] for term in shared.intersection(own)) for own in terms]
        place = hunks[held.index(max(held))].place
        damping = (1 + size * max(len(notes[story]) / _LONG_NOTE, 1) ** 2) ** 0.25
        weight = (product / length / damping + wording) * (_STRICT if situation.strict else 1)
        yield Reason(story, "words", weight, f"mentions {', '.join(words)}", [place])
