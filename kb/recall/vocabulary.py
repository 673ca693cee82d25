"""The terms by which a change and a note are compared."""

from functools import lru_cache
from itertools import chain, pairwise

from kb.text import terms
from kb.text.names import is_identifier

# Every program is full of these. In a few notes they would look rare.
_KEYWORDS = """
    self this return def func function const let var import export from class if else elif for
    while try catch except finally raise throw new nil null none true false err error string str
    int bool void async await public private static type interface struct package len range"""
_SILENT = terms.STOP_TERMS.union(terms.analyse(_KEYWORDS).sequence)


def is_telling(term: str) -> bool:
    return term not in _SILENT and (len(term) > 2 or not term.isascii()) and not term.isdigit()


def terms_of(text: str) -> list[str]:
    """With repeats. An identifier gives its parts, and itself as a whole."""
    return list(chain.from_iterable(map(_terms_of_word, terms.words(text))))


@lru_cache(maxsize=200_000)
def _terms_of_word(word: str) -> tuple[str, ...]:
    return tuple(filter(is_telling, chain(*terms.word_terms(word))))


def pairs_of(text: str) -> set[tuple[str, str]]:
    """The terms that stand next to each other."""
    sequence = terms.analyse(text).sequence
    return set(pairwise(t for t in sequence if t not in _SILENT and not t.isdigit()))


def term_of(word: str) -> str:
    """The one term for a word: `cached_tokens` is not about caches and tokens."""
    parts, wholes = terms.word_terms(word)
    return wholes[0] if wholes and len(wholes[0]) > 1 else "".join(parts)


def spellings(text: str, wanted: list[str], count: int) -> list[str]:
    """The first few wanted terms as `text` spells them, less the parts of one already given.

    Reasons quote the note, whose secrets are masked, and never the change or the error.
    """
    spelled = {term_of(word): word for word in reversed(terms.words(text))}
    words = [spelled[term] for term in wanted if term in spelled]
    parts = {
        part for w in words[: 2 * count] if is_identifier(w) for part in terms.word_terms(w)[0]
    }
    return [word for word in words if term_of(word) not in parts][:count]
