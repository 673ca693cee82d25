"""Reading the checks out of the cards' front matter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from kb.checks.expressions import Expression
from kb.checks.patterns import NoAstGrepError, Pattern
from kb.errors import KbError
from kb.lint.rules import RULES
from kb.model import Finding, Note
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.settings import unknown
from kb.text.names import slug
from kb.text.patterns import matcher
from kb.text.secrets import MASK
from kb.text.words import RETIRED_STATUSES

_KEYS = ("regex", "pattern", "language", "paths")
_FORBID_LINE = re.compile(r"""(?i)(?:["']|\[\[)?forbid["']?\s*[:=\]]""")
_WORD = re.compile(r"[^\W\d]\w{2,}")


@dataclass(frozen=True, eq=False)
class Check:
    """Item `number` of a card's `forbid` list. `lesson` is what the card says of it."""

    note: Note
    lesson: StoredLesson | None
    number: int
    search: Expression | Pattern
    paths: tuple[str, ...]  # empty for every file
    except_paths: tuple[str, ...]

    @property
    def headline(self) -> str:
        return self.lesson.headline if self.lesson else self.note.title

    def covers(self, path: str) -> bool:
        if self.except_paths and matcher(self.except_paths)(path):
            return False
        return (not self.paths or matcher(self.paths)(path)) and self.search.reads(path)


class Failure(NamedTuple):
    """A check that could not run. `by_card` is False where the card itself is in order."""

    note: Note
    number: int
    cause: str
    by_card: bool = True


def read(workspace: Workspace) -> tuple[list[Check], list[Failure]]:
    """The checks of the cards that are not retired, and those that cannot be used."""
    checks, failures = [], []
    for note_id in workspace.store.having("trait", ["checks"]):
        note = workspace.store[note_id]
        detail = workspace.store.detail(note)
        standing = [lesson for lesson in detail.lessons if not lesson.retired]
        is_retired = not RETIRED_STATUSES.isdisjoint(slug(note.status or "").split("-")[:1])
        if is_retired or note.id in workspace.successors or (detail.lessons and not standing):
            continue
        for number, item in enumerate(_items(detail.meta), 1):
            try:
                checks.append(Check(note, _lesson_for(item, standing), number, *_understood(item)))
            except KbError as error:
                by_card = not isinstance(error, NoAstGrepError)
                failures.append(Failure(note, number, str(error), by_card))
    return checks, failures


def invalid_checks(workspace: Workspace) -> list[Finding]:
    """What the lint rule `invalid-check` reports."""
    return [as_finding(workspace, failure) for failure in read(workspace)[1] if failure.by_card]


def as_finding(workspace: Workspace, failure: Failure) -> Finding:
    rule, path = "invalid-check", failure.note.path
    line = _line_of(workspace.texts.lines(path), failure.number)
    message = f"check {failure.number} of {failure.note.id} cannot run: {failure.cause}"
    return Finding(rule, RULES[rule].severity, path, line, 1, message, str(failure.number))


def _lesson_for(item: Any, lessons: list[StoredLesson]) -> StoredLesson | None:
    """Of a card's lessons, the one that has most of the words that the check looks for."""
    sought = item.get("regex") or item.get("pattern") if isinstance(item, dict) else ""
    words = set(_WORD.findall(re.sub(r"\\\w", " ", str(sought)).lower()))

    def fit(lesson: StoredLesson) -> tuple[int, bool]:
        return len(words.intersection(_WORD.findall(lesson.text.lower()))), lesson.kind == "lesson"

    return max(lessons, key=fit, default=None)


def _items(front_matter: dict[str, Any]) -> Iterator[Any]:
    for key, value in front_matter.items():
        if key.lower() == "forbid" and value not in ("", "~", "null"):
            yield from value if isinstance(value, list) else [value]


def _understood(item: Any) -> tuple[Expression | Pattern, tuple[str, ...], tuple[str, ...]]:
    if not isinstance(item, dict):
        raise KbError("write it as - regex: '...' or - pattern: '...', in single quotes")
    fields = {key.lower(): value for key, value in item.items()}
    for key in fields:
        if key not in _KEYS:
            raise KbError(unknown("key", key, _KEYS).rstrip("."))
    if ("regex" in fields) == ("pattern" in fields):
        raise KbError("it needs either a regex or a pattern")
    wanted, unwanted = _paths(fields.get("paths") or [])
    source = fields.get("regex", fields.get("pattern"))
    if not (source and isinstance(source, dict if _is_in_context(fields) else str)):
        raise KbError("its regex or pattern must be text in single quotes")
    if MASK * 8 in str(source):
        raise KbError("it holds a secret, which kb masks. Match the secret's shape instead")
    if "\b" in source:
        raise KbError("in double quotes, YAML reads \\b as a backspace. Use single quotes")
    if "regex" in fields:
        if "language" in fields:
            raise KbError("a language goes with a pattern. Give a regex paths instead")
        return Expression(str(source)), wanted, unwanted
    if not (isinstance(language := fields.get("language"), str) and language):
        raise KbError("a pattern needs a language, such as language: python")
    return Pattern(source, language, by_ending=not wanted), wanted, unwanted


def _paths(value: Any) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The patterns of the files to check, and of those that a leading `!` leaves out."""
    wanted: list[str] = []
    unwanted: list[str] = []
    for written in value if isinstance(value, list) else [value]:
        if not (isinstance(written, str) and written.strip("!")):
            raise KbError("paths must be a list of path patterns in single quotes")
        if re.search(r"\{[^{}]*,", written):
            raise KbError(f'paths know no braces, as in .gitignore. Write out each of "{written}"')
        pattern = written.replace("\\", "/").removeprefix("!")
        matcher((pattern,))  # raises if it is invalid
        (unwanted if written.startswith("!") else wanted).append(pattern)
    return tuple(wanted), tuple(unwanted)


def _is_in_context(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("pattern"), dict) and "context" in fields["pattern"]


def _line_of(lines: list[str], number: int) -> int:
    """The line of an item of the list, or of its key where the items have no lines of their own."""
    key = next((index for index, line in enumerate(lines) if _FORBID_LINE.match(line)), 0)
    dashes = []
    for index, line in enumerate(lines[key + 1 :], key + 2):
        if line.lstrip().startswith("- "):
            dashes.append((line.index("-"), index))
        elif line[:1] not in " \t#":
            break
    items = [index for indent, index in dashes if indent == dashes[0][0]]
    return items[number - 1] if number <= len(items) else key + 1
