"""The one way from text to terms, and the one measure of how rare a term is.

A term is the Snowball stem of a word, or of a part of an identifier. In scripts that are written
without spaces, such as Chinese and Japanese, it is two neighbouring letters.
The site has a twin, `search/terms.js`, and a test holds the two equal.
"""

import math
import re
import unicodedata
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import Stemmer  # type: ignore[import-not-found]

from kb.text.stop_words import STOP_WORDS

# A cache of terms is outdated when this changes, or this file does.
STEMMER_VERSION: str = Stemmer.version()

_stem = Stemmer.Stemmer("english", 0).stemWord  # without a cache: `word_terms` has one
_CJK = (
    "\u3040-\u30fa\u30fc-\u30ff"  # Japanese kana
    "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"  # Chinese characters
    "\uac00-\ud7af\u0e00-\u0e7f"  # Korean and Thai
)
# Besides words: the marks of Indic scripts, `C++` and `C#`, and runs of script without spaces.
_WORD = (
    rf"[{_CJK}]{{1,200}}|(?:[^\W{_CJK}]|[\u0300-\u036f\u0900-\u0dff]){{1,200}}"
    r"(?:\+\+(?!\+)|(?<=\b[cCfF])#)?"
)
_ASCII_WORD = re.compile(r"\w{1,200}(?:\+\+(?!\+)|(?<=\b[cCfF])#)?", re.ASCII)
_compiled = cache(re.compile)  # patterns with these ranges are slow to compile, and seldom needed
_HUMP = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HASH = re.compile(r"(?i)(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,64}")
_SHORTEST_HASH = 7
_ACCENT = re.compile("[\u0300-\u036f]")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})


class Analysed(NamedTuple):
    """`sequence` is in reading order. `wholes` are extra: identifiers unsplit, CJK letters."""

    sequence: list[str]
    wholes: list[str]


def plain(word: str) -> str:
    """In lower case, and without accents."""
    if word.isascii():
        return word.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold().lower()))
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


def _stemmed(word: str) -> str:
    word = plain(word)
    return _stem(word) if len(word) < 40 and word.isascii() and word.isalpha() else word


@lru_cache(maxsize=200_000)
def word_terms(word: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parts of one word, and its other forms. `cached_tokens` and `cachedTokens` are alike."""
    if word.isascii() and word.isalpha() and word[1:].islower():  # most words, so it comes first
        return (_stemmed(word),), ()
    if not word.isascii() and _compiled(f"[{_CJK}]").match(word):
        pairs = tuple(word[at : at + 2] for at in range(len(word) - 1))
        return (pairs, tuple(word)) if pairs else ((word,), ())
    if _HASH.fullmatch(word):  # all the lengths at which a commit is cited start alike
        start = _stemmed(word[:_SHORTEST_HASH])
        return (word.lower(),), (start,) if len(word) > _SHORTEST_HASH else ()
    parts = [part for part in _HUMP.split(word) if part]
    stems = tuple(term for part in parts if (term := _stemmed(part)))
    return stems, (_stemmed("".join(parts)),) if len(parts) > 1 else ()


def words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return _compiled(_WORD).findall(unicodedata.normalize("NFKC", text))


def analyse(text: str) -> Analysed:
    found = list(map(word_terms, words(text)))
    parts, wholes = zip(*found, strict=True) if found else ((), ())
    return Analysed(list(chain.from_iterable(parts)), list(chain.from_iterable(wholes)))


def of_note(names: str, text: str) -> tuple[list[str], list[str]]:
    """A note's terms in reading order, and all that count. Those of its names count twice."""
    named, written = analyse(names), analyse(text)
    sequence = named.sequence + written.sequence
    return sequence, sequence + named.wholes + written.wholes + named.sequence


STOP_TERMS = frozenset(analyse(" ".join(STOP_WORDS)).sequence)


@lru_cache(maxsize=200_000)
def _telling(word: str) -> tuple[str, ...]:
    parts, wholes = word_terms(word)
    found = (*parts, *(whole for whole in wholes if len(whole) > 1))
    return tuple(term for term in found if term not in STOP_TERMS)


def telling_terms(text: str) -> list[str]:
    """The terms that say something, with repeats. An identifier gives its parts, then itself."""
    return list(chain.from_iterable(map(_telling, words(text))))


def content_terms(text: str) -> list[str]:
    """The distinct terms that say something, in order."""
    return list(dict.fromkeys(telling_terms(text)))


@lru_cache(maxsize=50_000)
def subject(text: str) -> frozenset[str]:
    """What a title or a lesson is about, for comparing two: one term for each word or part."""
    sequence = analyse(text).sequence
    return frozenset(term for term in sequence if len(term) > 2 or not term.isascii()) - STOP_TERMS


def rarity(holders: int, total: int) -> float:
    """The weight of a term that `holders` of `total` texts have: BM25's, which is above 0."""
    return math.log((total + 1) / (holders + 0.5))
