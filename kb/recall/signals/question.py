"""Question: the lesson is about most of what a task or a question says."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kb.recall import vocabulary
from kb.recall.postings import LessonIndex
from kb.recall.reasons import FLOOR, Reason
from kb.recall.stories import Stories, Story
from kb.text import terms
from kb.text.names import is_identifier

if TYPE_CHECKING:
    from kb.search.meaning import Meaning

_CANDIDATES = 20
_LONGEST = 4000  # characters of a question that are read
# People ask for any work with these, so they say nothing of its subject.
_REQUEST = frozenset(
    vocabulary.terms_of("""
    please help want need like make get let look try fix add change update use work run now yes
    okay thanks sure continue ahead see show tell know think something anything thing code file
    problem issue bug wrong getting keep doesn don didn isn""")
)
_MOST_THAT_COUNT = 8  # a long task has many words that no one lesson will have
# A word counts in full where it is in the story, in a lesson, and in a title or headline.
_LAYER_SHARES = (0.25, 0.25, 0.5)
_PAIR_WEIGHT = 0.6  # for a note that has the words in the same order
_STRICT_WEIGHT, _STRICT_WORDS = 0.7, 3
_CLOSE = 0.4  # the similarity at which meaning alone reaches the floor
_MEANING_WEIGHT = 2.0


def reasons(
    stories: Stories, index: LessonIndex, question: str, *, strict: bool
) -> Iterator[Reason]:
    asked = [
        t for t in dict.fromkeys(vocabulary.terms_of(question[:_LONGEST])) if t not in _REQUEST
    ]
    index.load(asked)
    # A word that no note has is likelier to be idle than to be the subject.
    weights = {term: index.rarity(term) * (1 if index.holders(term) else 0.6) for term in asked}
    whole = math.fsum(sorted(weights.values())[-_MOST_THAT_COUNT:])
    names = set(map(vocabulary.term_of, filter(is_identifier, terms.words(question))))
    pairs = vocabulary.pairs_of(question[:_LONGEST])
    for story in index.best(weights, _CANDIDATES):
        text = stories.text(story)
        layers = [set(vocabulary.terms_of(part)) for part in (text, *_cores(story))]
        held = [term for term in asked if term in layers[0]]
        shares = (
            weights[term] * share
            for term in held
            for layer, share in zip(layers, _LAYER_SHARES, strict=True)
            if term in layer
        )
        quoted = len(pairs & vocabulary.pairs_of(text)) / (len(pairs) + 2)
        weight = math.fsum(shares) / whole + _PAIR_WEIGHT * quoted
        is_sure = weight >= _STRICT_WEIGHT and (len(held) >= _STRICT_WORDS or names & set(held))
        words = vocabulary.spellings(text, sorted(held, key=lambda term: -weights[term]), 4)
        if words and len(held) >= min(len(asked), 2) and (is_sure or not strict):
            yield Reason(story, "words", weight, f"mentions {', '.join(words)}")


def by_meaning(stories: Stories, meaning: "Meaning", question: str) -> Iterator[Reason]:
    for note_id, similarity, line in meaning.near(question[:_LONGEST], _CANDIDATES):
        weight = FLOOR + _MEANING_WEIGHT * (similarity - _CLOSE)
        for story in stories.of(note_id) if weight > 0 else ():
            if holding := [lesson for lesson in story.lessons if lesson.holds(line)]:
                yield Reason(story, "words", weight, "is close in meaning", only=holding)


def _cores(story: Story) -> tuple[str, str]:
    headings = [text for x in story.lessons for text in (x.title, x.headline)]
    headings += [story.note.title, *story.note.tags]
    texts = [text for lesson in story.lessons for text in (lesson.text, lesson.fix)]
    return "\n".join(headings + texts), "\n".join(headings)
