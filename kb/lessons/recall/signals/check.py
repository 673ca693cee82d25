"""Check: the change adds what the lesson forbids."""

from collections import defaultdict
from collections.abc import Iterator

from kb.lessons.checks.cards import Check
from kb.lessons.checks.checker import Checker
from kb.lessons.recall.reasons import Reason
from kb.lessons.recall.scopes import Scope, Scopes
from kb.lessons.recall.situation import Situation
from kb.model import LineRange
from kb.parse.records import WrittenLesson

_WEIGHT = 2.0  # the card's own author has said that it applies


def reasons(scopes: Scopes, checker: Checker, situation: Situation) -> Iterator[Reason]:
    added: dict[str, set[int]] = defaultdict(set)
    for hunk in situation.hunks:
        if hunk.added and hunk.is_change and hunk.place.path in situation.new_texts:
            added[hunk.place.path].update(range(hunk.place.line, hunk.place.end_line + 1))
    checks, places = {}, defaultdict(list)
    for path, lines in added.items():
        for check, _, span in checker.breaches(path, situation.new_texts[path], lines):
            checks[check.note.id] = check
            places[check.note.id].append(LineRange(path, span.line, span.end_line))
    for note_id, check in checks.items():
        first = places[note_id][0]
        text = f"{first.path}:{first.line} adds what this note forbids"
        only = [check.lesson] if check.lesson else []
        yield Reason(_scope_of(scopes, check), "check", _WEIGHT, text, places[note_id], only)


def _scope_of(scopes: Scopes, check: Check) -> Scope:
    """A card that has a check and no lesson teaches by its title."""
    note = check.note
    title = WrittenLesson("lesson", "check", "", note.title, note.title, note.line, note.line, ())
    holding = (scope for scope in scopes.of(note.id) if check.lesson in scope.lessons)
    return next(holding, Scope(note, 0, (title,), ()))
