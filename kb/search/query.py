"""What people type or paste, as a query. No input is a syntax error.

The site has a twin, `search/query.js`.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from kb.model import Note
from kb.resolve.selection import has
from kb.text import terms

_FILTER = re.compile(r'(?i)(?<!\S)(tag|type|branch):(?:"([^"]+)"|([^\s"]+))')
_PHRASE = re.compile(r'["“]([^"“”]+)["”]')
_WORDS_OF_A_MESSAGE = 3
_MOST_TERMS = 120


class Query(NamedTuple):
    text: str  # without the filters
    terms: list[str]
    pairs: list[tuple[str, str]]
    phrases: list[list[str]]
    filters: list[tuple[str, str]]

    def admits(self, note: Note) -> bool:
        return all(has(note, field, value) for field, value in self.filters)


def parse(typed: str) -> Query:
    filters = [(match[1].lower(), match[2] or match[3]) for match in _FILTER.finditer(typed)]
    text = _FILTER.sub(" ", typed)
    sequence = terms.analyse(text).sequence
    wanted = terms.content_terms(text) or list(dict.fromkeys(sequence))
    if len(wanted) > _MOST_TERMS:  # a traceback says the most at its two ends
        wanted = wanted[: _MOST_TERMS // 2] + wanted[-_MOST_TERMS // 2 :]
    kept = set(wanted)
    pairs = [pair for pair in dict.fromkeys(pairwise(sequence)) if kept.issuperset(pair)]
    phrases = [
        found for phrase in _PHRASE.findall(text) if (found := terms.analyse(phrase).sequence)
    ]
    if len(terms.content_terms(_PHRASE.sub(" ", text))) >= _WORDS_OF_A_MESSAGE:
        phrases = []  # quotes inside a pasted error message are not a demand for a phrase
    return Query(text, wanted, pairs[: 2 * _MOST_TERMS], phrases[:10], filters)
