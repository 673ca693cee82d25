"""Gathering lessons, so that one told in an entry and again in its card appears once."""

import datetime
import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from urllib.parse import unquote

from kb.model import Lesson, Note, Source
from kb.parse.records import WrittenLesson
from kb.resolve.workspace import Workspace
from kb.text.names import folder_of, name_of, slug
from kb.text.stop_words import STOP_WORDS

# How alike the words of two lessons in connected notes must be, and how many they share at least.
_OVERLAP_WHEN_CONNECTED = 0.55
_FEWEST_SHARED_WORDS = 4
_FEW_CITERS = 6  # notes count as connected through a file that no more than this many cite


@dataclass(frozen=True, eq=False)
class NoteLesson:
    """A lesson as one note tells it."""

    note: Note
    written: WrittenLesson

    @property
    def id(self) -> str:
        return f"{self.note.id}#{self.written.slug}"

    @property
    def title(self) -> str:
        return self.written.title or self.note.title

    @property
    def date(self) -> datetime.date | None:
        own = self.written.date
        return datetime.date.fromisoformat(own) if own else self.note.date

    @cached_property
    def wording(self) -> str:
        return slug(self.written.text)

    @cached_property
    def words(self) -> frozenset[str]:
        found = set(self.wording.split("-")) - STOP_WORDS
        return frozenset(word.removesuffix("s")[:7] for word in found if len(word) > 2)


@dataclass(frozen=True, eq=False)
class MergedLesson:
    """One lesson and all its tellings, the best worded first."""

    note_lessons: tuple[NoteLesson, ...]
    is_outdated: bool = False

    @property
    def date(self) -> datetime.date | None:
        """When it was last told."""
        return max(
            filter(None, (note_lesson.date for note_lesson in self.note_lessons)), default=None
        )

    @property
    def notes(self) -> list[Note]:
        return list(
            {note_lesson.note.id: note_lesson.note for note_lesson in self.note_lessons}.values()
        )

    @cached_property
    def lesson(self) -> Lesson:
        first = self.note_lessons[0]
        own_titles = (note_lesson.written.title for note_lesson in self.note_lessons)
        lines = {t.note.id: t.written.line for t in reversed(self.note_lessons)}
        sources = tuple(Source(note.id, note.path, lines[note.id]) for note in self.notes)
        title = next(filter(None, own_titles), first.note.title)
        written = first.written
        return Lesson(
            title,
            written.text,
            written.kind,
            sources,
            id=first.id,
            headline=written.headline,
            retired=self.is_outdated,
        )


def lessons_of(workspace: Workspace, note: Note) -> list[NoteLesson]:
    return [NoteLesson(note, written) for written in workspace.store.detail(note).lessons]


def is_outdated(workspace: Workspace, note_lesson: NoteLesson) -> bool:
    """Whether the lesson, what encloses it, or a newer note says that it no longer holds."""
    return note_lesson.written.retired or note_lesson.note.id in workspace.successors


def in_force(workspace: Workspace, note_lesson: NoteLesson) -> list[NoteLesson]:
    """The lesson itself while it holds, and else whatever is named to take its place."""
    found, waiting, seen = [], [note_lesson], {note_lesson.id}
    while waiting:
        one = waiting.pop(0)
        if not is_outdated(workspace, one):
            found.append(one)
            continue
        waiting += [later for later in _successors(workspace, one) if later.id not in seen]
        seen.update(later.id for later in waiting)
    return found


def _successors(workspace: Workspace, note_lesson: NoteLesson) -> list[NoteLesson]:
    if note := workspace.successors.get(note_lesson.note.id):
        return lessons_of(workspace, note)
    name, _, anchor = unquote(note_lesson.written.successor).partition("#")
    note = (
        _named(workspace, note_lesson.note, name) if name else note_lesson.note if anchor else None
    )
    if note is None or not workspace.store.shows(note):
        return []
    found = lessons_of(workspace, note)
    if not anchor:
        return found
    if named := [later for later in found if later.written.slug == anchor]:
        return named
    place = workspace.references.find(f"{note.id}#{anchor}").place
    return [later for later in found if place and later.written.holds(place.line)]


def _named(workspace: Workspace, source: Note, name: str) -> Note | None:
    """The note that a path, a name or a number such as `ADR-7` means in `source`."""
    folder = folder_of(source.path)
    if number := re.fullmatch(r"(?i)(?:adr[ -]?)?0*(\d+)", name):
        bears_it = re.compile(rf"(?i)(?:adr-?)?0*{number[1]}\D").match
        paths = [
            p for p in workspace.store.files if folder_of(p) == folder and bears_it(name_of(p))
        ]
        name = name_of(paths[0]) if len(paths) == 1 else name
    beside = workspace.resolver.named("/" + posixpath.normpath(posixpath.join(folder, name)))
    return beside.note or workspace.resolver.named(name).note


def gather(workspace: Workspace, notes: Sequence[Note]) -> list[MergedLesson]:
    by_note = {note.id: found for note in notes if (found := lessons_of(workspace, note))}
    groups = {note_lesson: [note_lesson] for found in by_note.values() for note_lesson in found}

    def join(one: NoteLesson, other: NoteLesson) -> None:
        kept, absorbed = sorted((groups[one], groups[other]), key=len, reverse=True)
        if kept is not absorbed:
            kept += absorbed
            groups.update(dict.fromkeys(absorbed, kept))

    verbatim: dict[tuple[str, str, bool], NoteLesson] = {}
    for note_lesson in groups:
        if len(note_lesson.words) >= _FEWEST_SHARED_WORDS:
            # A new card may repeat what still holds of the card that it supersedes.
            key = note_lesson.written.kind, note_lesson.wording, is_outdated(workspace, note_lesson)
            join(verbatim.setdefault(key, note_lesson), note_lesson)
    for one_id, other_id in _connected(workspace, by_note):
        for one, other in _same_lessons(by_note[one_id], by_note[other_id]):
            join(one, other)
    distinct = {id(group): group for group in groups.values()}
    ordered = (tuple(sorted(group, key=_precedence)) for group in distinct.values())
    return [
        MergedLesson(note_lessons, is_outdated(workspace, note_lessons[0]))
        for note_lessons in ordered
    ]


def _precedence(note_lesson: NoteLesson) -> tuple[bool, int, str, int]:
    """A card is the distilled telling, and a newer note knows better."""
    note = note_lesson.note
    age = -note.date.toordinal() if note.date else 0
    return note.type == "journal", age, note.path, note_lesson.written.line


def _connected(workspace: Workspace, by_note: dict[str, list[NoteLesson]]) -> list[tuple[str, str]]:
    """Two cards on one subject are two lessons. An entry and the card made from it are one."""
    entries = {note_id for note_id in by_note if workspace.store[note_id].type == "journal"}
    if len(entries) in (0, len(by_note)):
        return []
    pairs = set()
    sharing = defaultdict(set)
    for note_id, note_lessons in by_note.items():
        note = workspace.store[note_id]
        cited = workspace.evidence.of(note)
        others = [target.note.id for _, target in workspace.resolver.targets(note) if target.note]
        others += [item.name for item in cited if item.kind == "note"]
        pairs |= {
            (min(note_id, o), max(note_id, o)) for o in others if o in by_note and o != note_id
        }
        for thing in (
            *((item.kind, item.name) for item in cited),
            *(("", slug(t.title)) for t in note_lessons),
        ):
            sharing[thing].add(note_id)
    for ids in sharing.values():
        if len(ids) <= _FEW_CITERS:
            pairs.update(combinations(sorted(ids), 2))
    return sorted(pair for pair in pairs if (pair[0] in entries) != (pair[1] in entries))


def _overlap(one: NoteLesson, other: NoteLesson) -> float:
    if one.written.text.split() == other.written.text.split():
        return 1
    shared = len(one.words & other.words)
    return (
        shared / math.sqrt(len(one.words) * len(other.words))
        if shared >= _FEWEST_SHARED_WORDS
        else 0
    )


def _same_lessons(
    ones: list[NoteLesson], others: list[NoteLesson]
) -> Iterator[tuple[NoteLesson, NoteLesson]]:
    for one, other in product(ones[:50], others[:50]):
        if (
            one.written.kind == other.written.kind
            and _overlap(one, other) >= _OVERLAP_WHEN_CONNECTED
        ):
            yield one, other
    # A lesson that an entry names, and a card that bears that name.
    entry, card = (ones, others) if ones[0].note.type == "journal" else (others, ones)
    for named in entry[:50]:
        name = slug(named.written.title)
        same_kind = [
            note_lesson
            for note_lesson in card[:50]
            if note_lesson.written.kind == named.written.kind
        ]
        bearers = [
            note_lesson
            for note_lesson in same_kind
            if f"-{name}-" in f"-{slug(note_lesson.title)}-"
        ]
        if "-" in name and bearers:
            yield named, max(bearers, key=lambda note_lesson: _overlap(named, note_lesson))
