"""One ranking from words and meaning. The surer the match of words, the less meaning counts."""

from collections.abc import Iterable, Mapping

from kb.search.meaning import Near
from kb.search.query import Query
from kb.text import terms

_EVEN = 0.8  # the fit of words at which they count as much as meaning
_STEEPNESS = 3


def is_literal(asked: Query, has_matches: bool) -> bool:
    """Whether the asker wants these very characters: a phrase, names, hashes or one known word."""
    typed = [word.strip("\"'“”,;:?!.") for word in asked.text.split()]
    has_prose = any(
        not word.isascii() or (word.isalpha() and not terms.word_terms(word)[1]) for word in typed
    )
    is_one_word = len(terms.analyse(asked.text).sequence) == 1
    return bool(asked.phrases) or not has_prose or (is_one_word and has_matches)


def scores(
    by_words: Mapping[str, float], full_match: float, near: Iterable[Near]
) -> dict[str, float]:
    """`full_match` is the score of a note of average length that has each term of the query."""
    best = max(by_words.values(), default=0)
    fit = (best / full_match) ** _STEEPNESS
    share = fit / (fit + _EVEN**_STEEPNESS)
    return {
        note_id: (1 - share) * similarity + share * by_words.get(note_id, 0) / (best or 1)
        for note_id, similarity, _ in near
    }
