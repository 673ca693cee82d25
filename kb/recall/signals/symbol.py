"""Symbol: the change is inside, or calls, a function or class that the lesson names."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kb.git import Hunk
from kb.recall import vocabulary
from kb.recall.postings import LessonIndex
from kb.recall.reasons import Reason
from kb.recall.stories import Stories, Story
from kb.text.names import is_identifier

_WEIGHT = 0.3
_ELSEWHERE = 0.3  # of the weight, where only the story around the lesson has the name
_MOST_HOLDERS = 5  # a name in more stories is part of the project's everyday language
_MOST_NAMES = 20
_CALL = re.compile(r"\b([A-Za-z_]\w{3,99})\(", re.ASCII)


def reasons(stories: Stories, index: LessonIndex, hunks: Sequence[Hunk]) -> Iterator[Reason]:
    touched: dict[str, list[Hunk]] = defaultdict(list)
    for hunk in hunks:
        for name in dict.fromkeys((*hunk.enclosing, *_calls(hunk))):
            touched[name].append(hunk)
    terms = {name: vocabulary.term_of(name) for name in touched}
    index.load(terms.values())
    total = sum(hunk.size for hunk in hunks) or 1
    shares = {name: sum(hunk.size for hunk in touched[name]) / total for name in touched}
    rare = [name for name in touched if 0 < index.holders(terms[name]) <= _MOST_HOLDERS]
    best: dict[Story, Reason] = {}
    for name in sorted(rare, key=lambda name: -shares[name])[:_MOST_NAMES]:
        holders = index.best({terms[name]: 1}, _MOST_HOLDERS)
        naming = [story for story in holders if _names(stories, story, name, touched[name])]
        for story in naming:
            weight = _WEIGHT * shares[name] / math.sqrt(len(naming))
            reason = _reason(story, name, weight, touched[name])
            if story not in best or reason.weight > best[story].weight:
                best[story] = reason
    yield from best.values()


def _calls(hunk: Hunk) -> list[str]:
    """The calls that a change adds or removes, or all those of lines that are only looked at."""
    old, new = (set(_CALL.findall("\n".join(lines))) for lines in (hunk.removed, hunk.added))
    return sorted(filter(is_identifier, old ^ new if hunk.is_change else new))


def _names(stories: Stories, story: Story, name: str, hunks: Sequence[Hunk]) -> bool:
    """Many files have a `run()` or a `parse()`, so such a name counts only with its file."""
    files = {path for hunk in hunks for path in (hunk.old_path, hunk.place.path)}
    is_certain = is_identifier(name) or not files.isdisjoint(stories.files(story))
    return is_certain and name in stories.symbols(story)


def _reason(story: Story, name: str, weight: float, hunks: Sequence[Hunk]) -> Reason:
    is_inside = any(name in hunk.enclosing for hunk in hunks)
    text = f"names {name}, which {'holds these lines' if is_inside else 'these lines call'}"
    places = [hunk.place for hunk in hunks if name in hunk.enclosing or not is_inside]
    own = [lesson for lesson in story.lessons if name in f"{lesson.headline}\n{lesson.text}"]
    return Reason(story, "symbol", weight * (1 if own else _ELSEWHERE), text, places, own)
