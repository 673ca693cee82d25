"""The checks that a change breaks."""

from collections import defaultdict
from collections.abc import Iterator

from kb.checks import Checker
from kb.model import LineRange
from kb.recall.reasons import Reason
from kb.recall.situation import Situation


def broken(checker: Checker, situation: Situation) -> Iterator[Reason]:
    added: dict[str, set[int]] = defaultdict(set)
    for hunk in situation.hunks:
        if hunk.added and hunk.is_change and hunk.place.path in situation.new_texts:
            added[hunk.place.path].update(hunk.added_lines)
    places = defaultdict(list)
    for path, lines in added.items():
        for check, _, span in checker.breaches(path, situation.new_texts[path], lines):
            lesson = check.lesson or checker.workspace.store.detail(check.note).overview
            places[lesson].append(LineRange(path, span.line, span.end_line))
    for lesson, found in places.items():
        text = f"{found[0].path}:{found[0].line} adds what this note forbids"
        yield Reason([lesson], "check", 1, text, found)
