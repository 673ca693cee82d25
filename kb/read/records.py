"""What reading a file yields. Named tuples, because the cache keeps them as JSON arrays.

Lines and columns count from 1. Offsets count characters of the text with LF line ends and no BOM.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

WIKI = "wiki"
MARKDOWN = "markdown"
RELATION = "relation"  # a wiki-link in front matter, or a name under `supersedes`
LOOSE = "loose"  # a plain value under `related`: a relation if it names a note, else just text
HTML = "html"  # `src` or `href`: followed by the site and by `mv`, but not linted
DEFINITION = "definition"  # `[label]: path`: judged where it is used
PATH_FORMS = (MARKDOWN, HTML, DEFINITION)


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


class Head(NamedTuple):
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


class Place(NamedTuple):
    """Somewhere that an anchor can name: a heading, or at level 0 a `^block` or an HTML id."""

    text: str
    level: int
    line: int
    part: int  # which of the file's notes holds it
    name: str  # an id that the author gave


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
    """A marked stretch of a note, from `line` to `last` inclusive."""

    kind: str
    title: str  # empty where only the note's title says anything
    text: str
    line: int
    last: int


class Detail(NamedTuple):
    spans: Sequence[Sequence[int]]  # first and last lines of the body
    title_line: int  # the opening heading, or 0
    summary: str
    passages: Sequence[Passage]
    tasks: Sequence[tuple[str, int]]
    meta: dict[str, Any]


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

    heads: list[Head]
    links: list[list[Link]]
    citations: list[list[Citation]]
    details: list[Detail]
    places: list[Place]
    silences: list[Silence]
    problems: list[Problem]


_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder().raw_decode
_new = tuple.__new__  # skips the argument handling of a named tuple, which lint would feel
_FEW_TEXTS = 30
PARTS = 4
_LINKS, _PLACES, _CITATIONS, _DETAILS = range(PARTS)


def encoded_parts(parsed: Parsed) -> list[str]:
    """A line of JSON for each part, so that a command decodes only the parts that it uses."""
    parts = (parsed.links, (parsed.places, parsed.silences), parsed.citations, parsed.details)
    return [_encode(part) for part in parts]


class Document:
    """A file that has been read, decoded part by part on demand.

    `parts(row, number)` gives a part's JSON. Unless `is_whole`, it has no citations or details.
    """

    __slots__ = (
        "_details",
        "_links",
        "_parts",
        "_row",
        "digest",
        "heads",
        "is_whole",
        "path",
        "problems",
    )

    def __init__(
        self,
        path: str,
        digest: str,
        summary: Sequence[Any],
        parts: Callable[[int, int], str],
        row: int = 0,
        is_whole: bool = True,
    ) -> None:
        self.path = path
        self.digest = digest
        self.is_whole = is_whole
        heads, problems = summary
        self.heads: list[Head] = [_new(Head, head) for head in heads]
        self.problems: list[Problem] = problems and [Problem(*item) for item in problems]
        self._parts = parts
        self._row = row
        self._links: list[list[Link]] | None = None
        self._details: list[Detail] | None = None

    def part(self, number: int) -> str:
        return self._parts(self._row, number)

    def _decoded(self, number: int) -> Any:
        return _decode(self._parts(self._row, number))[0]

    @property
    def links(self) -> list[list[Link]]:
        if self._links is None:
            self._links = [[_new(Link, link) for link in part] for part in self._decoded(_LINKS)]
        return self._links

    def link_fields(self, part: int) -> Sequence[Sequence[Any]]:
        """One note's links for a single look, without the cost of making and keeping them."""
        if self._links is None and len(self.heads) == 1:
            return _decode(self._parts(self._row, _LINKS))[0][0]  # type: ignore[no-any-return]
        return self.links[part]

    @property
    def details(self) -> list[Detail]:
        if self._details is None:
            self._details = [
                Detail(spans, title_line, summary, [Passage(*p) for p in passages], tasks, meta)
                for spans, title_line, summary, passages, tasks, meta in self._decoded(_DETAILS)
            ]
        return self._details

    def places(self) -> list[Place]:
        return [_new(Place, place) for place in self._decoded(_PLACES)[0]]

    def silences(self) -> list[Silence]:
        return [Silence(*silence) for silence in self._decoded(_PLACES)[1]]

    def citations(self) -> list[list[Citation]]:
        return [[_new(Citation, item) for item in part] for part in self._decoded(_CITATIONS)]

    def has_heading(self, text: str) -> bool:
        """This and the `may_` tests look at the JSON undecoded. Here True is certain."""
        is_plain = len(self.heads) == 1 and text.isascii() and text.replace(" ", "").isalnum()
        return is_plain and f'["{text}",' in self._parts(self._row, _PLACES)

    def may_supersede(self) -> bool:
        """In the `may_` tests False is certain, and True needs a closer look."""
        return '"supersede' in self.part(_LINKS)

    def may_link(self, word: str) -> bool:
        """`word` is lower-case ASCII."""
        return word in self.part(_LINKS).lower()

    def may_have_tasks(self) -> bool:
        return "]],{" in self.part(_DETAILS)  # how a list of tasks ends, before the front matter


class CitationScan:
    """Finds the documents that may cite something, from their undecoded JSON."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents

    @cached_property
    def _texts(self) -> list[str]:
        return [document.part(_CITATIONS) for document in self._documents]

    def that_may_cite(self, texts: Sequence[str]) -> Iterable[Document]:
        if not texts or len(texts) > _FEW_TEXTS:
            return self._documents if texts else ()
        needles = re.compile("|".join(re.escape(_encode(text)[1:-1]) for text in texts))
        return compress(self._documents, map(needles.search, self._texts))
