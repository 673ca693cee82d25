"""Error: the lesson quotes the error, or holds what is distinctive in it.

The bar is high, because a hook asks about every command that fails.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kb.recall import messages, vocabulary
from kb.recall.messages import Message, Word
from kb.recall.postings import LessonIndex
from kb.recall.reasons import FLOOR, Reason
from kb.recall.stories import Stories, Story

_CANDIDATES = 20  # for each line of the log
_MOST_STORIES = 60  # that are read for all its lines
_ENOUGH = 6.0  # the weight of two or three rare words
_MOST_MATCHES = 6  # a line that more stories hold is the project's everyday output
_FEW_HOLDERS = 3
_LEAST_COVERAGE = 0.7
_PHRASE = 4  # words in the error's order, from which on it is a quote and not chance
_NAME_WEIGHT = 2  # an identifier says more about which error this is than a word does


class Wording:
    """The words of a story, with where each term stands."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.places = defaultdict(set)
        for place, word in enumerate(messages.words_of(text)):
            self.places[word.term].add(place)

    def runs(self, words: Sequence[Word]) -> Iterator[Sequence[Word]]:
        """For each word of a message, the longest run that ends with it and that the story has."""
        lengths: dict[int, int] = {}
        for end, word in enumerate(words, 1):
            lengths = {at: lengths.get(at - 1, 0) + 1 for at in self.places.get(word.term, ())}
            yield words[end - max(lengths.values(), default=0) : end]


def reasons(stories: Stories, index: LessonIndex, log: str) -> Iterator[Reason]:
    said = messages.messages(log)
    index.load(word.term for message in said for word in message.words)
    wordings: dict[Story, Wording] = {}
    best: dict[Story, Reason] = {}
    for message in sorted(said, key=lambda message: -_promise(index, message))[:_MOST_STORIES]:
        weights = {word.term: _weight(index, word) for word in message.words}
        matches = []
        telling = math.fsum(weights[term] for term in filter(vocabulary.is_telling, weights))
        holding = index.holding_most(weights, _CANDIDATES)
        # A story with a small part of the line's words is not worth reading.
        enough = max(min(telling / 3, _ENOUGH), max(holding.values(), default=0) / 2)
        for story in (story for story, held in holding.items() if held >= enough):
            if story not in wordings and len(wordings) < _MOST_STORIES:
                wordings[story] = Wording(stories.text(story))
            if story in wordings and (match := _match(index, message, story, wordings[story])):
                matches.append(match)
        top = max((match.weight for match in matches), default=0)
        matches = [match for match in matches if match.weight >= 0.75 * top]
        for match in matches if len(matches) <= _MOST_MATCHES else ():
            if match.story not in best or match.weight > best[match.story].weight:
                best[match.story] = match
    yield from best.values()


def _weight(index: LessonIndex, word: Word) -> float:
    return index.rarity(word.term) * (0.1 if word.is_stock else _NAME_WEIGHT if word.is_name else 1)


def _promise(index: LessonIndex, message: Message) -> float:
    """How much of a line the notes have at all, to spend the reading on the likeliest lines."""
    weights = {word.term: _weight(index, word) for word in message.words}
    known = math.fsum(weight for term, weight in weights.items() if index.holders(term))
    return known**2 / math.fsum(weights.values()) * (2 if message.is_alarm else 1)


def _match(index: LessonIndex, message: Message, story: Story, wording: Wording) -> Reason | None:
    runs = list(wording.runs(message.words))
    own = {word for word in message.words if not word.is_stock}
    longest = max(runs, key=lambda run: (len(own.intersection(run)), len(run)))
    weight = FLOOR + min(len(longest), 20) / 100  # of two notes, the one that quotes more is first
    if not message.is_alarm:
        is_quoted = len(longest) == len(message.words) >= _PHRASE and len(own) >= 3
        return Reason(story, "error", weight, "quotes a line of this output") if is_quoted else None
    if len(longest) == len(message.words) >= (2 if own else 3):
        return Reason(story, "error", weight + 1, "quotes this error")
    names = {word for word in own if word.is_name and word.term in wording.places}
    # An ordinary word counts only beside the word that it stands beside in the error.
    held = sorted(
        names.union(*filter(_is_phrase, runs)) & own, key=lambda w: (-_weight(index, w), w)
    )
    total = math.fsum(_weight(index, word) for word in own)
    coverage = math.fsum(_weight(index, word) for word in held) / total if own else 0
    weight += coverage / 2
    if own and own.issubset(longest) and len(longest) >= _PHRASE:
        return Reason(story, "error", weight + 0.3, "quotes this error")
    if _quotes_part(message, runs[-1], longest):
        return Reason(story, "error", weight + 0.2, "quotes part of this error")
    is_rare = any(index.holders(word.term) <= _FEW_HOLDERS for word in names)
    if coverage >= _LEAST_COVERAGE and (is_rare or len(held) >= 3):
        shown = vocabulary.spellings(wording.text, [word.term for word in held], 4)
        return Reason(story, "error", weight, f"mentions {', '.join(shown)}") if shown else None
    return None


def _quotes_part(message: Message, last: Sequence[Word], longest: Sequence[Word]) -> bool:
    """Whether a story has the error's closing clauses, or a long stretch from anywhere in it."""
    unquoted = len(message.words) - len(last)
    ending = next((message.words[at:] for at in message.starts if at >= unquoted), [])
    return (len(ending) >= _PHRASE and _distinction(ending) >= 2) or (
        len(longest) >= _PHRASE and _distinction(longest) >= _PHRASE
    )


def _distinction(words: Sequence[Word]) -> int:
    return sum(_NAME_WEIGHT if word.is_name else 1 for word in set(words) if not word.is_stock)


def _is_phrase(run: Sequence[Word]) -> bool:
    """Not `the cache`: two words that say something, or three of any kind."""
    return len(run) > 2 or any(
        vocabulary.is_telling(one.term) and vocabulary.is_telling(other.term)
        for one, other in pairwise(run)
    )
