"""The terms by which a situation and a note are compared."""

from functools import lru_cache
from itertools import chain

from kb.text import terms
from kb.text.names import is_identifier

# Every program is full of these. In a few notes and a short history they would look rare.
_KEYWORDS = terms.subject("""
    self this return def func function const let var import export from class if else elif for
    while try catch except finally raise throw new nil null none true false err error string str
    int bool void async await public private static type interface struct package len range""")
_SILENT = terms.STOP_TERMS | _KEYWORDS


def is_telling(term: str) -> bool:
    return term not in _SILENT and (len(term) > 2 or not term.isascii()) and not term.isdigit()


def terms_of(text: str) -> list[str]:
    """In reading order, with repeats. An identifier gives its parts, and then itself."""
    return list(chain.from_iterable(map(_terms_of_word, terms.words(text))))


@lru_cache(maxsize=200_000)
def _terms_of_word(word: str) -> tuple[str, ...]:
    return tuple(filter(is_telling, terms.telling_terms(word)))


def term_of(word: str) -> str:
    """A single term for a word. An identifier such as `cached_tokens` is not split."""
    parts, wholes = terms.word_terms(word)
    return wholes[0] if wholes and len(wholes[0]) > 1 else "".join(parts)


def spellings(text: str, wanted: list[str], count: int) -> list[str]:
    """The words of `text` that hold the first few wanted terms.

    Reasons quote the note, whose secrets are masked, and never the change or the error.
    """
    words = dict.fromkeys(terms.words(text))
    spelled = {term: word for word in reversed(words) for term in _terms_of_word(word)}
    spelled |= {term_of(word): word for word in reversed(words)}
    found = list(dict.fromkeys(spelled[term] for term in wanted if term in spelled))
    parts = {t for w in found[: 2 * count] if is_identifier(w) for t in terms.word_terms(w)[0]}
    return [word for word in found if term_of(word) not in parts][:count]
