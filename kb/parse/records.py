"""What reading a file yields. Named tuples, because the catalogue keeps them as JSON arrays.

Lines and columns count from 1. Offsets count characters of the text with LF line ends and no BOM.
"""

import datetime
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, cast

from kb.model import Note

WIKI = "wiki"
MARKDOWN = "markdown"
RELATION = "relation"  # a wiki-link in front matter, or a name under `supersedes`
LOOSE = "loose"  # a plain value under `related`: a relation if it names a note, else just text
HTML = "html"  # `src` or `href`: followed by the site and by `mv`, but not linted
DEFINITION = "definition"  # `[label]: path`: judged where it is used
PATH_FORMS = (MARKDOWN, HTML, DEFINITION)
_FEW_LESSONS = 3


class Link(NamedTuple):
    """A link as written. `key` is a relation's key, or the label of a definition or its use."""

    form: str
    name: str
    anchor: str
    line: int = 0
    column: int = 0
    key: str = ""
    start: int = 0  # the offsets of `name` as typed; 0 where a definition holds it
    end: int = 0

    @property
    def written(self) -> str:
        return f"{self.name}#{self.anchor}" if self.anchor else self.name


class NoteHead(NamedTuple):
    """The fields of a note. `role` is `file`, `entry`, or `journal` for what surrounds entries."""

    role: str
    id: str  # declared by a file, derived for an entry, else empty
    id_line: int
    title: str
    type: str
    date: str
    tags: Sequence[str]
    aliases: Sequence[str]
    branch: str
    status: str
    draft: bool
    line: int
    digest: str = ""  # of an entry's own text, which outlives edits to the rest of its file


class AnchorPlace(NamedTuple):
    """Somewhere that an anchor can name: a heading, or at level 0 a `^block`, HTML id or lesson."""

    text: str
    level: int
    line: int
    part: int  # which of the file's notes holds it
    name: str  # an id that the author gave, or a lesson's slug
    last: int = 0  # a lesson's last line; 0 for any other place


class Citation(NamedTuple):
    """A `file`, `commit` or `issue` as written, or a `path` that counts only if git knows it.

    `gone` says that the note itself records the file's removal.
    """

    kind: str
    text: str
    line: int
    column: int
    lines: str = ""
    gone: bool = False


class Passage(NamedTuple):
    """A lesson, dead end, cause, problem or fix as marked, from `line` to `last` inclusive."""

    kind: str
    line: int
    last: int


class StoredTrigger(NamedTuple):
    """When a lesson applies: a mapping as the note writes it, and what is wrong with its shape."""

    written: dict[str, Any]
    line: int
    fault: str = ""

    @property
    def fields(self) -> dict[str, Any]:
        return {key.lower(): value for key, value in self.written.items()}

    @property
    def kind(self) -> str:
        """Its most telling key, or `faulty`. Empty for a dismissal, which never fires."""
        keys, fields = ("command", "error", "regex", "pattern", "paths"), self.fields
        return "faulty" if self.fault else next((key for key in keys if key in fields), "")

    @property
    def is_dismissal(self) -> bool:
        """It has only `except`, which then holds for all of the lesson's evidence."""
        return not self.kind

    @property
    def wanted_paths(self) -> list[str]:
        """Its `paths`, less the patterns that leave files out with `!`."""
        return [path for path in self.listed("paths") if not path.startswith("!")]

    def listed(self, key: str) -> list[str]:
        """The values of a key, which may have one or a list."""
        value = self.fields.get(key, [])
        return list(map(str, value if isinstance(value, list) else [value]))


class StoredLesson(NamedTuple):
    """A `lesson`, `dead-end` or `root-cause` as one note tells it, from `line` to `last`.

    `stretches` holds the first and last line of each part of the file, front matter included,
    whose citations and error text belong to this lesson.
    """

    kind: str
    slug: str
    title: str  # empty where only the note's title says anything
    headline: str
    text: str
    line: int
    last: int
    stretches: Sequence[Sequence[int]]
    fix: str = ""
    date: str = ""  # its own; empty where only the note has one
    retired: bool = False  # by its own status or by that of what encloses it
    successor: str = ""  # a note or lesson that takes its place, as named in the text
    is_overview: bool = False  # it stands for the note as a whole
    advice: str = ""  # what to do, as plain text; empty if the headline says it all
    fence: Sequence[str] = ()  # a rule file's path patterns, outside which it never applies
    triggers: Sequence[StoredTrigger] = ()  # its own, and those that its note gives it
    settled: Sequence[Sequence[str]] = ()  # pairs of an audit kind and a name, or "" for all
    reviewed: bool = True  # False for text that kb copied from a commit, until `kb accept`
    # The store fills this in, because a note's id depends on the other files.
    note: Note = cast(Note, None)

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def id(self) -> str:
        return f"{self.note.id}#{self.slug}"

    @property
    def shown_title(self) -> str:
        return self.title or self.note.title

    @property
    def day(self) -> datetime.date | None:
        """Its own date, or else its note's."""
        return datetime.date.fromisoformat(self.date) if self.date else self.note.date

    def is_settled(self, kind: str, about: str = "") -> bool:
        """Whether someone has said that the audit need not ask this again."""
        return any(own == kind and name in ("", about) for own, name in self.settled)

    def holds(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.stretches)


def main_of(lessons: Sequence[StoredLesson]) -> StoredLesson | None:
    """The main one of these lessons: advice before a cause. None if there are more than a few."""
    standing = [lesson for lesson in lessons if not lesson.retired] or lessons
    best = [lesson for lesson in standing if lesson.kind == "lesson"] or standing
    return best[0] if 0 < len(best) <= _FEW_LESSONS else None


class Detail(NamedTuple):
    spans: Sequence[Sequence[int]]  # first and last lines of the body
    title_line: int  # the opening heading, or 0
    summary: str
    passages: Sequence[Passage]
    tasks: Sequence[tuple[str, int]]
    meta: dict[str, Any]
    lessons: Sequence[StoredLesson]
    overview: StoredLesson  # the note as a whole, with its title as the headline
    is_essay: bool = False  # a long card whose lessons are a small part of it
    tells_of_trouble: bool = False  # it reports something that went wrong
    unfilled: Sequence[Sequence[int]] = ()  # first and last lines of sections that nobody filled
    ticked: Sequence[str] = ()  # finished tasks, which close the same task in an older note
    checklist: Sequence[tuple[str, int]] = ()  # boxes that are meant to stay empty
    symbols: Sequence[tuple[str, int]] = ()  # each name that prose writes as code, and its line
    # For each block: its kind, its first and last line, and where its text starts in the first.
    layout: Sequence[tuple[str, int, int, int]] = ()
    triggers: Sequence[StoredTrigger] = ()  # those of the note as a whole
    # In a file's own note: the offsets of the file's triggers, and of its other comments to kb.
    marks: Sequence[Sequence[int]] = ()

    @classmethod
    def of(cls, fields: Sequence[Any], note: Note) -> "Detail":
        """The detail that the catalogue keeps as this JSON array."""

        def lesson_of(values: Sequence[Any]) -> StoredLesson:
            lesson = StoredLesson(*values)
            return lesson._replace(note=note, triggers=[StoredTrigger(*t) for t in lesson.triggers])

        detail = cls(*fields)
        return detail._replace(
            passages=[Passage(*passage) for passage in detail.passages],
            lessons=list(map(lesson_of, detail.lessons)),
            overview=lesson_of(detail.overview),
            triggers=[StoredTrigger(*trigger) for trigger in detail.triggers],
        )

    @property
    def with_overview(self) -> Sequence[StoredLesson]:
        """The lessons, and then the overview."""
        return (*self.lessons, self.overview)

    @property
    def listed_lessons(self) -> Sequence[StoredLesson]:
        """The lessons. In an essay with more than a few, the overview comes first."""
        has_many = self.is_essay and self.title_line and len(self.lessons) > _FEW_LESSONS
        return (self.overview, *self.lessons) if has_many else self.lessons

    @property
    def main(self) -> StoredLesson:
        """The lesson with which the note answers as a whole."""
        is_led = self.lessons and self.listed_lessons[0].is_overview
        return (None if is_led else main_of(self.lessons)) or self.overview

    def lesson(self, slug: str) -> StoredLesson | None:
        """The lesson with this slug, which may be the overview."""
        return next((one for one in self.with_overview if one.slug == slug), None)

    def symbols_in(self, first: int, last: int) -> Sequence[tuple[str, int]]:
        """The symbols on these lines, in reading order."""
        line = itemgetter(1)
        start = bisect_left(self.symbols, first, key=line)
        return self.symbols[start : bisect_right(self.symbols, last, key=line)]

    def traits(self) -> Iterator[str]:
        """What few notes have, so that the store can find those notes without reading the rest."""
        if self.tasks or self.ticked or self.checklist:
            yield "tasks"
        if self.lessons:
            yield "lessons"
        if self.overview.fence:
            yield "fenced"
        if any(lesson.successor for lesson in self.with_overview):
            yield "replaced"
        if source := self.meta.get("imported_from"):
            yield f"imported:{source}"
        if any(key.lower() == "forbid" for key in self.meta):
            yield "checks"
        if any(lesson.triggers for lesson in self.with_overview):
            yield "triggers"


class Problem(NamedTuple):
    rule: str
    line: int
    column: int
    message: str


class Silence(NamedTuple):
    rule: str  # empty for every rule
    line: int  # 0 for the whole file


class Parsed(NamedTuple):
    """One file. The first four lists hold an item for each of its notes."""

    heads: list[NoteHead]
    links: list[list[Link]]
    citations: list[list[Citation]]
    details: list[Detail]
    places: list[AnchorPlace]
    silences: list[Silence]
    problems: list[Problem]
