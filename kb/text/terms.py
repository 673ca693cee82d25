"""Text to search terms, for notes and queries alike. The site has a twin: `search/terms.js`."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from whoosh.lang.porter import stem

from kb.text.stop_words import STOP_WORDS

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f"
# Besides words: the marks of Indic scripts, `C++` and `C#`, and runs of script without spaces.
WORD = re.compile(
    rf"[{_CJK}]{{1,200}}|(?:[^\W{_CJK}]|[\u0300-\u036f\u0900-\u0dff]){{1,200}}"
    r"(?:\+\+(?!\+)|(?<=\b[cCfF])#)?"
)
_ASCII_WORD = re.compile(r"\w{1,200}(?:\+\+(?!\+)|(?<=\b[cCfF])#)?", re.ASCII)
_IS_CJK = re.compile(f"[{_CJK}]")
_HUMP = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Whoosh's stemmer misses two of Porter's rules: `dropped` is `drop`, and `validated` is `validate`.
_DOUBLED = re.compile(r"(?<=.[aeiouy])([^aeiouylsz])\1(?:ed|ing)s?$")
_LOST_E = re.compile(r"(at|bl|iz)(?:ed|ing)s?$")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})


class Analysed(NamedTuple):
    """`sequence` is in reading order. `wholes` are extra: identifiers unsplit, CJK letters."""

    sequence: list[str]
    wholes: list[str]


def plain(word: str) -> str:
    if word.isascii():
        return word.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold().lower()))
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


def _stemmed(word: str) -> str:
    word = plain(word)
    if not (2 < len(word) < 40 and word.isascii() and word.isalpha()):
        return word
    return str(stem(_LOST_E.sub(r"\1e", _DOUBLED.sub(r"\1", word))))


@lru_cache(maxsize=200_000)
def word_terms(word: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parts of one word, and its other forms. `cached_tokens` and `cachedTokens` are alike."""
    if _IS_CJK.match(word):
        pairs = tuple(word[at : at + 2] for at in range(len(word) - 1))
        return (pairs, tuple(word)) if pairs else ((word,), ())
    parts = [part for part in _HUMP.split(word) if part]
    stems = tuple(term for part in parts if (term := _stemmed(part)))
    return stems, (_stemmed("".join(parts)),) if len(parts) > 1 else ()


def words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return WORD.findall(unicodedata.normalize("NFKC", text))


def analyse(text: str) -> Analysed:
    analysed = Analysed([], [])
    for word in words(text):
        parts, wholes = word_terms(word)
        analysed.sequence.extend(parts)
        analysed.wholes.extend(wholes)
    return analysed


def of_note(names: str, text: str) -> tuple[list[str], list[str]]:
    """A note's terms in reading order, and all that count. Those of its names count twice."""
    named, written = analyse(names), analyse(text)
    sequence = named.sequence + written.sequence
    return sequence, sequence + named.wholes + written.wholes + named.sequence


STOP_TERMS = frozenset(analyse(" ".join(STOP_WORDS)).sequence)


def content_terms(text: str) -> list[str]:
    """The distinct terms of `text` that say something, in order."""
    sequence, wholes = analyse(text)
    distinct = dict.fromkeys(sequence + [whole for whole in wholes if len(whole) > 1])
    return [term for term in distinct if term not in STOP_TERMS]
