"""Reading the checks out of the cards' front matter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from kb.checks import searches
from kb.checks.expressions import Expression
from kb.checks.path_filter import PathFilter
from kb.checks.patterns import NoAstGrepError, Pattern
from kb.errors import KbError
from kb.lint.rules import RULES
from kb.model import Finding, Note
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.settings import unknown
from kb.text import terms
from kb.text.names import slug
from kb.text.words import RETIRED_STATUSES

_KEYS = ("regex", "pattern", "language", "paths")


@dataclass(frozen=True, eq=False)
class Check:
    """Item `number` of a card's `forbid` list. `lesson` is what the card says of it."""

    note: Note
    lesson: StoredLesson | None
    number: int
    search: Expression | Pattern
    paths: PathFilter

    @property
    def headline(self) -> str:
        return self.lesson.headline if self.lesson else self.note.title

    def covers(self, path: str) -> bool:
        return self.paths.covers(path) and self.search.reads(path)


class FaultyCheck(NamedTuple):
    """A check that could not run. `by_card` is False where the card itself is in order."""

    note: Note
    number: int
    cause: str
    by_card: bool = True

    def __str__(self) -> str:
        return f"a check of {self.note.id} cannot run: {self.cause}"


def read(workspace: Workspace) -> tuple[list[Check], list[FaultyCheck]]:
    """The checks of the cards that are not retired, and those that cannot be used."""
    checks, failures = [], []
    for note in workspace.store.with_trait("checks"):
        detail = workspace.store.detail(note)
        standing = [lesson for lesson in detail.lessons if not lesson.retired]
        is_retired = not RETIRED_STATUSES.isdisjoint(slug(note.status or "").split("-")[:1])
        if is_retired or note.id in workspace.successors or (detail.lessons and not standing):
            continue
        for number, item in enumerate(_items(detail.meta), 1):
            try:
                understood = _understood(workspace.repository.top, item)
                checks.append(Check(note, _lesson_for(item, standing), number, *understood))
            except KbError as error:
                by_card = not isinstance(error, NoAstGrepError)
                failures.append(FaultyCheck(note, number, str(error), by_card))
    return checks, failures


def invalid_checks(workspace: Workspace) -> list[Finding]:
    """What the lint rule `invalid-check` reports."""
    return [as_finding(workspace, failure) for failure in read(workspace)[1] if failure.by_card]


def as_finding(workspace: Workspace, failure: FaultyCheck) -> Finding:
    from kb.parse.front_matter import list_lines  # YAML is slow to import

    rule, path = "invalid-check", failure.note.path
    count = len([*_items(workspace.store.detail(failure.note).meta)])
    line = list_lines(workspace.texts.lines(path), "forbid", count)[2][failure.number - 1]
    message = f"check {failure.number} of {failure.note.id} cannot run: {failure.cause}"
    return Finding(rule, RULES[rule].severity, path, line, 1, message, str(failure.number))


def _lesson_for(item: Any, lessons: list[StoredLesson]) -> StoredLesson | None:
    """Of a card's lessons, the one that has most of the words that the check looks for."""
    sought = item.get("regex") or item.get("pattern") if isinstance(item, dict) else ""
    words = terms.subject(re.sub(r"\\\w", " ", str(sought)))

    def fit(lesson: StoredLesson) -> tuple[int, bool]:
        return len(words & terms.subject(lesson.text)), lesson.kind == "lesson"

    return max(lessons, key=fit, default=None)


def _items(front_matter: dict[str, Any]) -> Iterator[Any]:
    for key, value in front_matter.items():
        if key.lower() == "forbid" and value not in ("", "~", "null"):
            yield from value if isinstance(value, list) else [value]


def _understood(top: Path, item: Any) -> tuple[Expression | Pattern, PathFilter]:
    if not isinstance(item, dict):
        raise KbError("write it as - regex: '...' or - pattern: '...', in single quotes")
    fields = {key.lower(): value for key, value in item.items()}
    for key in fields:
        if key not in _KEYS:
            raise KbError(unknown("key", key, _KEYS).rstrip("."))
    if ("regex" in fields) == ("pattern" in fields):
        raise KbError("it needs either a regex or a pattern")
    paths = PathFilter.of(top, fields.get("paths") or [])
    source = fields.get("regex", fields.get("pattern"))
    if not (source and isinstance(source, (str, dict) if "pattern" in fields else str)):
        raise KbError("its regex or pattern must be text in single quotes")
    if "pattern" in fields:
        return searches.pattern(fields, by_ending=not paths.wanted), paths
    if "language" in fields:
        raise KbError("a language goes with a pattern. Give a regex paths instead")
    return searches.expression(str(source)), paths
