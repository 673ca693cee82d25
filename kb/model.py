"""The results that kb hands out. Their fields are the keys of the JSON output."""

import datetime
import os
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Note:
    """A file, or one entry of a journal file. `path` is relative to the root, with `/`."""

    id: str
    title: str
    type: str
    date: datetime.date | None
    tags: tuple[str, ...]
    branch: str | None
    path: str
    line: int
    aliases: tuple[str, ...]
    status: str | None
    draft: bool


@dataclass(frozen=True, slots=True)
class Source:
    """The place where a lesson is told."""

    id: str
    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Lesson:
    """A `lesson`, a `dead-end` or a `root-cause`. `text` is Markdown from the first source.

    `triggers` say when it applies. Each is a mapping, as its note writes it. `reviewed` is false
    for text that kb copied from a commit and nobody has accepted.
    """

    title: str
    text: str
    kind: str
    sources: tuple[Source, ...]
    id: str = field(default="", kw_only=True)
    headline: str = field(default="", kw_only=True)
    retired: bool = field(default=False, kw_only=True)
    reviewed: bool = field(default=True, kw_only=True)
    advice: str = field(default="", kw_only=True)
    triggers: tuple[dict[str, Any], ...] = field(default=(), kw_only=True, hash=False)


@dataclass(frozen=True, slots=True, order=True)
class LineRange:
    """Lines of a file, both ends included. `path` is relative to the top of the repository."""

    path: str
    line: int
    end_line: int


@dataclass(frozen=True, slots=True)
class RecalledLesson(Lesson):
    """A lesson with why it applies, and the `places` in the change where it does.

    `stale` says that a file or a symbol which it names has moved or gone. `undone` says that the
    change takes back the fix that it describes, and `triggered` that one of its triggers fires.
    `confidence` runs from 0 to 1. `features` holds what it was worked out from, if asked for.
    """

    reasons: tuple[str, ...]
    stale: bool
    fix: str | None
    places: tuple[LineRange, ...] = field(default=(), kw_only=True)
    undone: bool = field(default=False, kw_only=True)
    triggered: bool = field(default=False, kw_only=True)
    confidence: float = field(default=1.0, kw_only=True)
    features: dict[str, float] = field(default_factory=dict, kw_only=True, hash=False)


@dataclass(frozen=True, slots=True)
class Recall:
    """The lessons that apply, and how many more did not fit the limit or the budget.

    `remarks` say what recall could not look at. The command prints them on stderr, not as JSON.
    """

    lessons: list[RecalledLesson]
    omitted: int
    remarks: tuple[str, ...] = field(default=(), kw_only=True, compare=False)


@dataclass(frozen=True, slots=True)
class Hit:
    """A search result. `line` is where `snippet` comes from, under the heading `section`."""

    id: str
    title: str
    path: str
    line: int
    score: float
    snippet: str
    section: str = field(default="", kw_only=True)


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that lint reports. `suggestions` holds the likeliest mends, best first."""

    rule: str
    severity: str
    path: str
    line: int
    column: int
    message: str
    target: str | None = None
    suggestions: tuple[str, ...] = ()


StrPath = str | os.PathLike[str]
