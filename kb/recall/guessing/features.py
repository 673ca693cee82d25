"""The numbers that the model sees for one candidate. docs/recall.md says what each means.

Most are the square root of a cosine, which spreads out the many small values.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from kb.recall import vocabulary
from kb.recall.guessing.query import ChangeTerms, Vector
from kb.recall.stories import Story
from kb.recall.story_index import UNSEEN_TERMS, StoryIndex

_UNSEEN_PAIRS = 10  # added to those of the query, so that one pair cannot be most of it
_LONGEST_ADVICE = 5000  # characters that are read


class Likeness:
    """What one story has in common with a query, or with any part of that query."""

    def __init__(self, story: Story, index: StoryIndex, query: ChangeTerms) -> None:
        self.story, note = story, story.note
        sequence = index.terms_of(story)
        weights = {term: 1 + math.log(count) for term, count in Counter(sequence).items()}
        length = math.hypot(math.sqrt(UNSEEN_TERMS), *weights.values())
        self.words = {t: weight / length for t, weight in weights.items() if t in query.whole}
        pairs = set(pairwise(sequence))
        self.pairs, self.all_pairs = pairs & query.pairs, len(pairs)
        self.title = _evenly([note.title, story.lessons[0].title, *note.tags], query)
        self.advice = _evenly([note.title, *(lesson.text for lesson in story.lessons)], query)


def _evenly(texts: Iterable[str], query: ChangeTerms) -> Vector:
    """For a short text, in which each term counts once."""
    terms = dict.fromkeys(vocabulary.terms_of("\n".join(texts)[:_LONGEST_ADVICE]))
    return {term: 1 / math.sqrt(len(terms) + 2) for term in terms if term in query.whole}


def closeness(own: Vector, asked: Vector) -> float:
    return math.sqrt(sum(weight * asked.get(term, 0) for term, weight in own.items()))


class Field:
    """The best stories by words, against which each candidate is measured for one query."""

    def __init__(self, best: Sequence[Likeness], query: ChangeTerms) -> None:
        self.query, self.best = query, best
        self.words = sum(closeness(one.words, query.whole) for one in best) / (len(best) + 1)
        self.advice = sum(closeness(one.advice, query.whole) for one in best) / (len(best) + 1)
        self.holders = Counter(pair for one in best for pair in one.pairs & query.pairs)


def features_of(
    own: Likeness, field: Field, cited: Collection[str], fires: bool | None
) -> dict[str, float]:
    """`cited` holds the files that the story cites. `fires` is None if it has no trigger."""
    query, is_outsider = field.query, own not in field.best
    pairs = math.fsum(1 / (field.holders[pair] + is_outsider) for pair in own.pairs & query.pairs)
    pairs /= math.sqrt((len(query.pairs) + _UNSEEN_PAIRS) * (own.all_pairs + UNSEEN_TERMS))
    changed, files = query.sizes.total(), len(query.sizes)
    covered = math.fsum(weight**2 for term, weight in query.intent.items() if term in own.words)
    return {
        "phrases": math.sqrt(pairs),
        "words_lead": closeness(own.words, query.whole) - field.words,
        "advice_lead": closeness(own.advice, query.whole) - field.advice,
        "title": closeness(own.title, query.whole),
        "names": closeness(own.words, query.names),
        "cited": sum(path in cited for path in query.sizes) / math.sqrt(len(cited) * files + 1),
        "intent": covered / (math.fsum(weight**2 for weight in query.intent.values()) or 1),
        "described": float(bool(files and query.intent)),
        "size": math.log1p(changed),
        "additions": query.added / (changed or 1),
        "question": float(not files),
        "trigger": float(fires is True),
        "trigger_phrases": math.sqrt(pairs) if fires else 0.0,
        "trigger_silent": float(fires is False),
    }
