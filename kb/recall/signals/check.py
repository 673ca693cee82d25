"""Check: the change adds what the lesson forbids."""

from collections import defaultdict
from collections.abc import Iterator

from kb.checks import Check, Checker
from kb.model import LineRange
from kb.recall.reasons import Reason
from kb.recall.situation import Situation
from kb.recall.stories import Stories, Story

_WEIGHT = 2.0  # the card's own author has said that it applies


def reasons(stories: Stories, checker: Checker, situation: Situation) -> Iterator[Reason]:
    added: dict[str, set[int]] = defaultdict(set)
    for hunk in situation.hunks:
        if hunk.added and hunk.is_change and hunk.place.path in situation.new_texts:
            added[hunk.place.path].update(hunk.added_lines)
    checks, places = {}, defaultdict(list)
    for path, lines in added.items():
        for check, _, span in checker.breaches(path, situation.new_texts[path], lines):
            checks[check.note.id] = check
            places[check.note.id].append(LineRange(path, span.line, span.end_line))
    for note_id, check in checks.items():
        first = places[note_id][0]
        text = f"{first.path}:{first.line} adds what this note forbids"
        only = [check.lesson] if check.lesson else []
        yield Reason(_story_of(stories, check), "check", _WEIGHT, text, places[note_id], only)


def _story_of(stories: Stories, check: Check) -> Story:
    """A card that has a check and no lesson teaches by its title."""
    holding = (story for story in stories.of(check.note.id) if check.lesson in story.lessons)
    return next(holding, None) or stories.whole(check.note)
