"""The lessons that quote an error, or much the same error.

The bar is high, because a hook asks about every command that fails.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from kb.parse.records import StoredLesson
from kb.recall import vocabulary
from kb.recall.evidence.messages import Message, Word, words_of
from kb.recall.reasons import Reason
from kb.recall.stories import Stories, Story
from kb.recall.story_index import StoryIndex

_CANDIDATES = 20  # for each line of the log
_MOST_READ = 60  # lines of the log that are looked up, and stories that are read for them all
_ENOUGH = 1.0  # the weight of two or three rare words
_MOST_MATCHES = 6  # a line that more stories hold is the project's everyday output
_FEW_HOLDERS = 3
_LEAST_COVERAGE = 0.7
_NEARLY_ALL = 0.8
_PHRASE = 4  # this many words in the error's order are a quote, and not chance
_NAME_WEIGHT = 2  # an identifier says more about which error this is than a word does


class Wording:
    """The words of a story, with where each term stands."""

    def __init__(self, lines: Iterable[tuple[int, str]]) -> None:
        self.places: dict[str, set[int]] = defaultdict(set)
        self.lines: list[int] = []  # for each place, its line of the file
        for number, line in lines:
            for word in words_of(line):
                self.places[word.term].add(len(self.lines))
                self.lines.append(number)

    def runs(self, words: Sequence[Word]) -> Iterator["Run"]:
        """For each word of a message, the longest run that ends with it and that the story has."""
        lengths: dict[int, int] = {}
        for end, word in enumerate(words, 1):
            lengths = {at: lengths.get(at - 1, 0) + 1 for at in self.places.get(word.term, ())}
            most = max(lengths.values(), default=0)
            yield Run(
                words[end - most : end], [self.lines[at] for at in lengths if lengths[at] == most]
            )

    def fullest_line(self, words: Iterable[Word]) -> "Run":
        """Those of the words that stand together on one line, in any order."""
        held = defaultdict(list)
        for word in words:
            for line in {self.lines[at] for at in self.places.get(word.term, ())}:
                held[line].append(word)
        line = max(sorted(held), key=lambda line: len(held[line]), default=0)
        return Run(held[line], [line])


class Run(NamedTuple):
    words: Sequence[Word]
    lines: Sequence[int]  # of the note's file, on which they stand


class _Quote(NamedTuple):
    strength: float
    text: str
    lines: Sequence[int]


def reasons(stories: Stories, index: StoryIndex, said: Sequence[Message]) -> Iterator[Reason]:
    index.load(word.term for message in said for word in message.words)
    wording = cache(lambda story: Wording(stories.numbered(story)))
    read: set[Story] = set()
    for message in sorted(said, key=lambda message: -_promise(index, message))[:_MOST_READ]:
        weights = {word.term: _weight(index, word) for word in message.words}
        telling = math.fsum(weights[term] for term in filter(vocabulary.is_telling, weights))
        holding = index.best(weights, _CANDIDATES, by_cosine=False)
        # A story with a small part of the line's words is not worth reading.
        enough = max(min(telling / 3, _ENOUGH), max(holding.values(), default=0) / 2)
        quotes = {}
        for story, held in holding.items():
            if held >= enough and (story in read or len(read) < _MOST_READ):
                read.add(story)
                quote = _quote(index, message, wording(story))
                # A note that nobody drew a lesson from must quote the whole error.
                if quote and (story.is_written or quote.strength > 1):
                    quotes[story] = quote
        top = max(
            (quote.strength for story, quote in quotes.items() if story.is_written), default=0
        )
        close = {story: quote for story, quote in quotes.items() if quote.strength >= 0.75 * top}
        for story, quote in close.items() if len(close) <= _MOST_MATCHES else ():
            yield Reason(_quoting(story, quote.lines), "error", quote.strength, quote.text)


def _quoting(story: Story, lines: Sequence[int]) -> Sequence[StoredLesson]:
    """For each line, the lesson that it is part of, or else those that it belongs to."""
    found: set[StoredLesson] = set()
    for line in lines:
        inside = [x for x in story.lessons if x.line <= line <= x.last and not x.is_overview]
        found.update(inside or (lesson for lesson in story.lessons if lesson.holds(line)))
    return [lesson for lesson in story.lessons if lesson in found] or story.lessons[:1]


def _weight(index: StoryIndex, word: Word) -> float:
    return index.rarity(word.term) * (0.1 if word.is_stock else _NAME_WEIGHT if word.is_name else 1)


def _promise(index: StoryIndex, message: Message) -> float:
    """How much of a line's weight any note has. The lines with the most are looked up first."""
    weights = {word.term: _weight(index, word) for word in message.words}
    known = math.fsum(weight for term, weight in weights.items() if index.holders(term))
    return known**2 / math.fsum(weights.values()) * (2 if message.is_alarm else 1)


def _quote(index: StoryIndex, message: Message, wording: Wording) -> _Quote | None:
    runs = list(wording.runs(message.words))
    own = {word for word in message.words if not word.is_stock}
    longest, lines = max(runs, key=lambda run: (len(own.intersection(run.words)), len(run.words)))
    strength = 0.3 + min(len(longest), 20) / 100  # of two notes, the one that quotes more is first
    if not message.is_alarm:
        is_quoted = len(longest) == len(message.words) >= _PHRASE and len(own) >= 3
        return _Quote(strength, "quotes a line of this output", lines) if is_quoted else None
    if len(longest) == len(message.words) >= (2 if own else 3):
        return _Quote(strength + 1, "quotes this error", lines)

    def share(part: Iterable[Word], whole: Iterable[Word]) -> float:
        part_weight, weight = (math.fsum(_weight(index, w) for w in ws) for ws in (part, whole))
        return part_weight / weight if weight else 0

    names = {word for word in own if word.is_name and word.term in wording.places}
    # An ordinary word counts only beside the word that it stands beside in the error.
    held = names.union(*(run.words for run in runs if _is_phrase(run.words))) & own
    strength += share(held, own) / 2
    if own and own.issubset(longest) and len(longest) >= _PHRASE:
        return _Quote(strength + 0.3, "quotes this error", lines)
    if _quotes_part(message, runs[-1].words, longest):
        return _Quote(strength + 0.2, "quotes part of this error", lines)
    is_rare = any(index.holders(word.term) <= _FEW_HOLDERS for word in names)
    if share(held, own) >= _LEAST_COVERAGE and (is_rare or len(held) >= 3):
        return _Quote(strength, "has what is distinctive in this error", lines)
    # The names in an error vary from case to case, and so may the order of its words.
    fixed = {w for w in message.words if w.term not in message.values or w.term in wording.places}
    together, lines = wording.fullest_line(fixed)
    if _distinction(together) >= _PHRASE - 1 and len(together) >= _NEARLY_ALL * len(fixed):
        return _Quote(strength, "quotes much the same error", lines)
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
    """Whether it has two telling words or three of any kind. `the cache` is no phrase."""
    return len(run) > 2 or any(
        vocabulary.is_telling(one.term) and vocabulary.is_telling(other.term)
        for one, other in pairwise(run)
    )
