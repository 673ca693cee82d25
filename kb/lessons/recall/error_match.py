"""Which notes are about a pasted error. The bar is high: noise gets a tool switched off."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Note
from kb.search import query, terms
from kb.search.ranking import Ranker, Scored

_ERROR_LINE = re.compile(
    r"(?i)error|exception|fail|fatal|panic|denied|refused|cannot|can't|could not|couldn't|unable"
    r"|not found|no such|undefined|invalid|unexpected|timed? ?out|abort|segmentation|missing"
)
_FRAME = re.compile(r"""\s*(?:File "|at \S.*:\d+|Traceback |During handling|raise |[\^~ ]+$)""")
_ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Where and when it happened differs between two meetings with one error.
_CIRCUMSTANCE = re.compile(
    r"0x[0-9a-f]+|\d{4}-\d\d-\d\d\S*|(?<![\w/.])/(?:[\w.@-]+/)+|\bline \d+|(?::\d+){1,2}\b"
)
_EXCEPTION_NAME = re.compile(r"\w*(?:Error|Exception|Warning)")
# Every error says these, so sharing them means nothing.
_BOILERPLATE = frozenset(
    terms.analyse("""
    error errors exception warning failed failure fail fatal traceback recent call last most exit
    exited code status command object attribute type value key index name module named defined file
    directory found cannot could unable invalid unexpected expected got line errno none null
    undefined true false string str int returned raise raised assert assertion runtime import
    argument missing required property properties read reading test tests passed err e npm bash
    sh python node process function use used run too many""").sequence
)
_MOST_LINES = 4
_CANDIDATES = 10
_LEAST_COVERAGE = 0.6
_NAME_WEIGHT = 2  # an identifier says more about which error this is than a word does
_FEW_WORDS = 3
_NEAR = 12  # terms apart, for two words to count as said together


class Match(NamedTuple):
    note: Note
    score: float
    reason: str


def telling_lines(error: str) -> list[str]:
    """The lines of an output that say what went wrong, the last first."""
    lines = [line.strip() for line in _ANSI.sub("", error).splitlines() if line.strip()]
    lines = [line[:500] for line in lines if not _FRAME.match(line)]
    flagged = [line for line in lines if _ERROR_LINE.search(line)]
    telling = [line for line in dict.fromkeys(reversed(flagged)) if _distinctive(line)]
    if not telling:
        telling = [line for line in dict.fromkeys(reversed(lines)) if _distinctive(line)]
    return telling[: _MOST_LINES - 1] + telling[_MOST_LINES - 1 :][-1:]


def _distinctive(line: str) -> dict[str, str]:
    """The terms that set this error apart from others, each with the word that it came from."""
    found: dict[str, str] = {}
    for word in terms.words(_CIRCUMSTANCE.sub(" ", line)):
        parts, wholes = terms.word_terms(word)
        if _BOILERPLATE.issuperset(parts):
            continue
        # An identifier counts as one thing: `cached_tokens` is not about caches and tokens.
        for term in wholes if wholes and len(wholes[0]) > 1 else parts:
            if (
                term not in terms.STOP_TERMS
                and len(term) > 1
                and not (term.isdigit() and len(term) < 3)
            ):
                found.setdefault(term, word)
    return found


def matches(ranker: Ranker, error: str) -> list[Match]:
    best: dict[str, Match] = {}
    for line in telling_lines(error):
        for match in _for_line(ranker, line):
            if match.note.id not in best or match.score > best[match.note.id].score:
                best[match.note.id] = match
    top = max((match.score for match in best.values()), default=0)
    return [match for match in best.values() if match.score >= top / 2]


def _for_line(ranker: Ranker, line: str) -> Iterator[Match]:
    words = _distinctive(line)
    asked = query.of_text(_CIRCUMSTANCE.sub(" ", line))
    # A word that no note has weighs as much as the rarest: it says the error is another one.
    ceiling = math.log(1 + (ranker.index.size + 0.5) / 1.5)
    weights = {
        term: min(ranker.rarity(term), ceiling) * (_NAME_WEIGHT if _is_name(word) else 1)
        for term, word in words.items()
    }
    quoted = f" {' '.join(terms.analyse(asked.text).sequence)} "
    for found in ranker.rank(asked, _CANDIDATES):
        held = {term: word for term, word in words.items() if found.note.id in ranker.holders(term)}
        coverage = sum(weights[term] for term in held) / sum(weights.values())
        verbatim = quoted.count(" ") > 3 and quoted in found.sequence
        if verbatim or _applies(ranker, asked, found, held, coverage):
            shown = ", ".join(
                dict.fromkeys(words[t] for t in sorted(held, key=lambda t: -weights[t])[:4])
            )
            reason = "quotes this error" if verbatim else f"mentions {shown}"
            yield Match(found.note, found.score * (coverage + verbatim), reason)


def _applies(
    ranker: Ranker, asked: query.Query, found: Scored, held: dict[str, str], coverage: float
) -> bool:
    few = max(3, ranker.index.size // 50)
    rare = [word for term, word in held.items() if len(ranker.holders(term)) <= few]
    names = [word for word in rare if _is_name(word) and not _EXCEPTION_NAME.fullmatch(word)]
    if names and coverage >= _LEAST_COVERAGE * 0.75:
        return True
    if coverage < _LEAST_COVERAGE:
        return False
    if len(held) == 1:
        return bool(rare) and _is_name(rare[0])
    if len(held) <= _FEW_WORDS and not any(map(_is_name, held.values())):
        # So few ordinary words meet by chance, unless two of them are worded as in the error.
        pairs = (f" {a} {b} " for a, b in asked.pairs if a in held and b in held)
        if not any(pair in found.sequence for pair in pairs):
            return False
    return _said_together(found.sequence, held) >= min(max(2, len(held) * 0.6), 4)


def _is_name(word: str) -> bool:
    """An identifier or an error code, as opposed to a word of English."""
    is_code = len(word) > 4 and word.isupper() and (word[0] == "E" or not word.isalpha())
    return word.isascii() and (is_code or bool(terms.word_terms(word)[1]))


def _said_together(sequence: str, held: dict[str, str]) -> int:
    """The most of these words that one short stretch of a note holds."""
    openings = {
        terms.word_terms(word)[0][0] if _is_name(word) else term for term, word in held.items()
    }
    places = [(at, term) for at, term in enumerate(sequence.split()) if term in openings]
    return max(
        (
            len({term for at, term in places[index : index + _NEAR] if at - start <= _NEAR})
            for index, (start, _) in enumerate(places)
        ),
        default=0,
    )
