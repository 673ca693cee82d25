"""The place in a note that answers a query: the best line of the best section."""

from collections.abc import Mapping
from typing import NamedTuple

from kb.search.content import Section
from kb.text import terms
from kb.text.names import clipped

_LENGTH = 200
_LEAD = 60
_SECTION_WEIGHT = 2
_HEADING_WEIGHT = 0.6  # a hit shows its heading anyway, so a line of text says more


class Snippet(NamedTuple):
    line: int
    section: str
    text: str
    share: float = 0  # how much of the query's weight the section holds


def best(sections: list[Section], weights: Mapping[str, float]) -> Snippet | None:
    """A line counts for the terms that it holds, and again for those that its section holds."""
    # Stemming every word of a note is slow, and most cannot match.
    openings = {term[: max(min(len(term) - 1, 4), 1)] for term in weights}

    def may_match(text: str) -> bool:
        bare = terms.plain(text).replace("_", "")
        return any(opening in bare for opening in openings)

    def matches(text: str) -> dict[str, str]:
        """The query's terms in a line, each with the first word that has it."""
        found: dict[str, str] = {}
        for word in filter(may_match, terms.words(text)):
            parts, wholes = terms.word_terms(word)
            found |= {t: word for t in (*parts, *wholes) if t in weights and t not in found}
        return found

    most, chosen = 0.0, None
    for heading, lines in sections:
        matched = [(line, matches(line.text)) for line in lines if may_match(line.text)]
        held = {term for _, found in matched for term in found}
        around = sum(weights[term] for term in weights if term in held)
        for (number, text, kind), found in matched:
            own = sum(weights[term] for term in weights if term in found)
            weight = _SECTION_WEIGHT * around + own * (_HEADING_WEIGHT if kind == "heading" else 1)
            if found and weight > most:
                rarest = found[max(found, key=weights.__getitem__)]
                share = around / sum(weights.values())
                most, chosen = weight, Snippet(number, heading, shortened(text, rarest), share)
    return chosen


def first_from(sections: list[Section], line: int) -> Snippet | None:
    """The first line of text from `line` on."""
    for heading, lines in sections[1:]:  # the first holds the front matter
        for number, text, kind in lines:
            if number >= line and kind != "heading" and terms.words(text):
                return Snippet(number, heading, shortened(text))
    return None


def shortened(text: str, word: str = "") -> str:
    """One line of `text` that shows `word`."""
    text = " ".join(text.split())
    start = text.find(word) - _LEAD
    if start <= 0 or len(text) <= _LENGTH:
        return clipped(text, _LENGTH)
    space = text.find(" ", start, start + _LEAD)
    return "…" + clipped(text[space + 1 if space > 0 else start :], _LENGTH)
