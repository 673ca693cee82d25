"""Error: the lesson quotes the error, or holds what is distinctive in it.

The bar is high, because a hook asks about every command that fails.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kb.lessons.recall import messages, vocabulary
from kb.lessons.recall.index import Index
from kb.lessons.recall.messages import Message, Word
from kb.lessons.recall.reasons import FLOOR, Reason
from kb.lessons.recall.scopes import Scope, Scopes

_CANDIDATES = 20  # for each line of the log
_MOST_SCOPES = 60  # that are read for all its lines
_MOST_MATCHES = 6  # a line that more scopes hold is the project's everyday output
_FEW_HOLDERS = 3
_LEAST_COVERAGE = 0.7
_LONG_RUN = 4  # distinctive words in the error's order, which make a quote of a part of it
_NAME_WEIGHT = 2  # an identifier says more about which error this is than a word does


class Wording:
    """The words of a scope, with where each term stands."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.places = defaultdict(set)
        for place, word in enumerate(messages.words_of(text)):
            self.places[word.term].add(place)

    def runs(self, words: Sequence[Word]) -> Iterator[Sequence[Word]]:
        """For each word of a message, the longest run that ends with it and that the scope has."""
        lengths: dict[int, int] = {}
        for end, word in enumerate(words, 1):
            lengths = {at: lengths.get(at - 1, 0) + 1 for at in self.places.get(word.term, ())}
            yield words[end - max(lengths.values(), default=0) : end]


def reasons(scopes: Scopes, index: Index, log: str) -> Iterator[Reason]:
    said = messages.messages(log)
    index.load(word.term for message in said for word in message.words)
    wordings: dict[Scope, Wording] = {}
    best: dict[Scope, Reason] = {}
    for message in sorted(said, key=lambda message: -_promise(index, message))[:_MOST_SCOPES]:
        weights = {word.term: _weight(index, word) for word in message.words}
        matches = []
        for scope in index.holding_most(weights, _CANDIDATES):
            if scope not in wordings and len(wordings) < _MOST_SCOPES:
                wordings[scope] = Wording(scopes.text(scope))
            if scope in wordings and (match := _match(index, message, scope, wordings[scope])):
                matches.append(match)
        top = max((match.weight for match in matches), default=0)
        matches = [match for match in matches if match.weight >= 0.75 * top]
        for match in matches if len(matches) <= _MOST_MATCHES else ():
            if match.scope not in best or match.weight > best[match.scope].weight:
                best[match.scope] = match
    yield from best.values()


def _weight(index: Index, word: Word) -> float:
    return index.rarity(word.term) * (0.1 if word.is_stock else _NAME_WEIGHT if word.is_name else 1)


def _promise(index: Index, message: Message) -> float:
    """How much of a line the notes have at all, to spend the reading on the likeliest lines."""
    weights = {word.term: _weight(index, word) for word in message.words}
    known = math.fsum(weight for term, weight in weights.items() if index.holders(term))
    return known**2 / math.fsum(weights.values()) * (2 if message.is_alarm else 1)


def _match(index: Index, message: Message, scope: Scope, wording: Wording) -> Reason | None:
    words = message.words
    runs = list(wording.runs(words))
    own = {word for word in words if not word.is_stock}
    names = {word for word in own if word.is_name and wording.places.get(word.term)}
    # An ordinary word counts only beside the word that it stands beside in the error.
    held = names.union(*(run for run in runs if _is_phrase(run))) & own
    total = math.fsum(_weight(index, word) for word in own)
    coverage = math.fsum(_weight(index, word) for word in held) / total if own else 0
    longest = max(runs, key=lambda run: (len(own.intersection(run)), len(run)))
    distinctive = len(own.intersection(longest))
    is_whole = not any(not word.is_stock for word in words if word not in longest)
    if not message.is_alarm:
        is_quoted = len(longest) == len(words) and distinctive >= 3
        return (
            Reason(scope, "error", FLOOR + 0.3, "quotes a line of this output")
            if is_quoted
            else None
        )
    size = min(len(longest), 20) / 100  # of two notes that quote it, the one that quotes more
    if len(longest) == len(words) >= (2 if own else 5):
        return Reason(scope, "error", FLOOR + 1 + size, "quotes this error")
    if is_whole and len(longest) >= 4 and distinctive:
        return Reason(scope, "error", FLOOR + 0.8 + size, "quotes this error")
    if distinctive + len(names.intersection(longest)) >= _LONG_RUN and len(longest) >= _LONG_RUN:
        return Reason(
            scope, "error", FLOOR + 0.2 + coverage / 2 + size, "quotes part of this error"
        )
    is_rare = any(index.holders(word.term) <= _FEW_HOLDERS for word in names)
    if coverage >= _LEAST_COVERAGE and (is_rare or len(held) >= 3):
        ordered = [word.term for word in sorted(held, key=lambda w: (-_weight(index, w), w))]
        if shown := vocabulary.spellings(wording.text, ordered, 4):
            return Reason(
                scope, "error", FLOOR + coverage / 2 + size, f"mentions {', '.join(shown)}"
            )
    return None


def _is_phrase(run: Sequence[Word]) -> bool:
    """Not `the cache`: two words that say something, or three of any kind."""
    return len(run) > 2 or any(
        vocabulary.is_telling(one.term) and vocabulary.is_telling(other.term)
        for one, other in pairwise(run)
    )
