"""What people type or paste, as a query. No input is a syntax error.

The site has a twin, `search/query.js`.
"""

import re
from collections.abc import Callable, Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from kb.model import Note
from kb.resolve.selection import has
from kb.text import terms

_FILTER = re.compile(r'(?i)(?<!\S)(tag|type|branch):(?:"([^"]+)"|([^\s"]+))')
_PHRASE = re.compile(r'["“]([^"“”]+)["”]')
_WORDS_OF_A_MESSAGE = 3
_MOST_TERMS = 120
_MOST_FILTERS = 10


class Query(NamedTuple):
    text: str  # without the filters
    terms: list[str]
    pairs: list[tuple[str, str]]
    phrases: list[list[str]]
    filters: list[tuple[str, str]]

    def admits(self, note: Note) -> bool:
        return all(has(note, field, value) for field, value in self.filters)


def true_filters(
    typed: str, notes: Sequence[Note], is_said: Callable[[list[str]], bool]
) -> list[str]:
    """What is meant as a filter, as it was typed. In a pasted error, `tag:latest` is only text.

    `is_said` tells whether any of the `notes` has a phrase.
    """
    is_message = len(terms.content_terms(_FILTER.sub(" ", typed))) >= _WORDS_OF_A_MESSAGE
    found = []
    for match in list(_FILTER.finditer(typed))[:_MOST_FILTERS]:
        before, after = (
            terms.analyse(_FILTER.sub(" ", text)).sequence
            for text in (typed[: match.start()], typed[match.end() :])
        )
        own = terms.analyse(match[0]).sequence
        if any(has(note, *_filter(match)) for note in notes):
            in_context = (before[-1:] + own, own + after[:1])
            is_text = any(phrase != own and is_said(phrase) for phrase in in_context)
        else:
            # People put filters at the ends. There, a note must quote the message's last words.
            in_message = is_message and bool(before and (after or is_said([before[-1], own[0]])))
            is_text = in_message or is_said(own)
        if not is_text:
            found.append(match[0])
    return found


def lookalikes(text: str) -> list[str]:
    """Whatever has the form of a filter."""
    return [match[0] for match in _FILTER.finditer(text)]


def _filter(match: re.Match[str]) -> tuple[str, str]:
    return match[1].lower(), match[2] or match[3]


def parse(typed: str, meant: Container[str] | None = None) -> Query:
    """`meant` has the true filters. Without it, all that looks like a filter is one."""
    meant = lookalikes(typed) if meant is None else meant
    filters = [_filter(match) for match in _FILTER.finditer(typed) if match[0] in meant]
    text = _FILTER.sub(lambda match: " " if match[0] in meant else match[0], typed)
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
