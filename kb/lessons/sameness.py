"""Whether two lessons say the same thing, and which of many do.

Hiding a lesson costs more than showing one twice, so a doubtful pair counts as different.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from kb.parse.records import StoredLesson
from kb.text import terms
from kb.text.spans import shared_start

_ALIKE = 0.55  # the cosine of two sets of terms
_FEWEST_SHARED = 4  # terms that two lessons must share, unless they have no others
_LONGEST_SWAP, _LONGEST_SENTENCE = 2, 20  # terms
_NEGATION = re.compile(r"(?i)\b(?:never|not|no|cannot|avoid|\w+n['’]t)\b")
_CITED = re.compile(r"(?<![\w./-])(?:https?://\S+|[\w.-]+(?:/[\w.-]+)+\.\w+)")
_DENIED = "denied0"  # stands for any word of negation, most of which are stop words
_FILLERS = terms.STOP_TERMS | terms.subject("always must")
# What the search for pairs spends on each lesson.
_MOST_POSTINGS = 150
_MOST_COMPARED = 6


def say_the_same(one: StoredLesson, other: StoredLesson) -> bool:
    """Whether one lesson is the other again, perhaps in other words."""
    if likeness(one, other) < _ALIKE:
        return one.text.split() == other.text.split()
    return not (_name_other_things(one.text, other.text) or _is_swap(one.text, other.text))


def likeness(one: StoredLesson, other: StoredLesson) -> float:
    """From 0 to 1: how much of their terms the two texts share."""
    ones, others = _subject(one), _subject(other)
    shared = len(ones & others)
    if shared >= _FEWEST_SHARED or (shared > 1 and ones == others):
        return shared / math.sqrt(len(ones) * len(others))
    return 0


def _subject(lesson: StoredLesson) -> frozenset[str]:
    """The terms of its text. For a code example, of its title, since examples share most code.

    Paths and addresses are left out: lessons that cite the same page need not say the same.
    """
    is_example = lesson.title and lesson.text.startswith(("```", "~~~"))
    return _terms_of(lesson.title if is_example else lesson.text)


@lru_cache(maxsize=50_000)
def _terms_of(text: str) -> frozenset[str]:
    return terms.subject(_CITED.sub("", text) if "/" in text else text)


def _name_other_things(one: str, other: str) -> bool:
    """Whether both texts have identifiers or numbers, and share none of them."""
    ones, others = _names(one), _names(other)
    return bool(ones and others) and ones.isdisjoint(others)


def _names(text: str) -> set[str]:
    sequence, wholes = terms.analyse(text)
    return {*filter(str.isascii, wholes), *filter(str.isdigit, sequence)}


def _is_swap(one: str, other: str) -> bool:
    """Whether the texts are one sentence with a word or two swapped, or negated.

    "Close each socket" and "Close each cursor" are two rules. Another first word is no swap, as
    that is the verb: "Check the signature" and "Verify the signature" are one rule.
    """
    ones, others = _wording(one), _wording(other)
    if min(len(ones), len(others)) > _LONGEST_SENTENCE:
        return False
    start = shared_start(ones, others)
    end = shared_start(ones[start:][::-1], others[start:][::-1])
    own, others_own = ones[start : len(ones) - end], others[start : len(others) - end]
    if max(len(own), len(others_own)) > _LONGEST_SWAP or sorted(own) == sorted(others_own):
        return False
    is_negated = (_DENIED in own) != (_DENIED in others_own)
    return is_negated or bool(start and own and others_own)


def _wording(text: str) -> list[str]:
    sequence = terms.analyse(_NEGATION.sub(_DENIED, text)).sequence
    return [term for term in sequence if term not in _FILLERS]


def same_pairs(lessons: Sequence[StoredLesson]) -> Iterator[tuple[StoredLesson, StoredLesson]]:
    """The pairs that say the same, the earlier of `lessons` first.

    A lesson is compared only with the few earlier ones that share most of its rarest terms, so
    the time grows in step with the number of lessons.
    """
    subjects = list(map(_subject, lessons))
    frequency = Counter(chain.from_iterable(subjects))
    rank = {
        term: at for at, term in enumerate(sorted(sorted(frequency), key=frequency.__getitem__))
    }
    holders: dict[str, list[int]] = defaultdict(list)
    for number, subject in enumerate(subjects):
        met: list[int] = []
        for term in sorted(subject, key=rank.__getitem__):
            if len(met) < _MOST_POSTINGS:
                met += holders[term][-_MOST_POSTINGS:]
            holders[term].append(number)
        for earlier, _ in Counter(met).most_common(_MOST_COMPARED):
            if say_the_same(lessons[earlier], lessons[number]):
                yield lessons[earlier], lessons[number]
