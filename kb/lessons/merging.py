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
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.text.names import folder_of, name_of, slug
from kb.text.terms import subject

# How alike the words of two lessons in connected notes must be, and how many they share at least.
_OVERLAP_WHEN_CONNECTED = 0.55
_FEWEST_SHARED_WORDS = 4
_FEW_CITERS = 6  # notes count as connected through a file that no more than this many cite


@dataclass(frozen=True, eq=False)
class MergedLesson:
    """One lesson and all its tellings, the best worded first."""

    tellings: tuple[StoredLesson, ...]
    is_outdated: bool = False

    @property
    def date(self) -> datetime.date | None:
        """When it was last told."""
        return max(filter(None, (telling.day for telling in self.tellings)), default=None)

    @property
    def notes(self) -> list[Note]:
        return list({telling.note.id: telling.note for telling in self.tellings}.values())

    @cached_property
    def lesson(self) -> Lesson:
        first = self.tellings[0]
        own_titles = (telling.title for telling in self.tellings)
        lines = {t.note.id: t.line for t in reversed(self.tellings)}
        sources = tuple(Source(note.id, note.path, lines[note.id]) for note in self.notes)
        title = next(filter(None, own_titles), first.note.title)
        return Lesson(
            title,
            first.text,
            first.kind,
            sources,
            id=first.id,
            headline=first.headline,
            retired=self.is_outdated,
        )


def lessons_of(workspace: Workspace, note: Note) -> list[StoredLesson]:
    return list(workspace.store.detail(note).listed_lessons)


def is_outdated(workspace: Workspace, telling: StoredLesson) -> bool:
    """Whether the lesson, what encloses it, or a newer note says that it no longer holds."""
    return telling.retired or telling.note.id in workspace.successors


def in_force(workspace: Workspace, telling: StoredLesson) -> list[StoredLesson]:
    """The lesson itself while it holds, and else whatever is named to take its place."""
    found, waiting, seen = [], [telling], {telling.id}
    while waiting:
        one = waiting.pop(0)
        if not is_outdated(workspace, one):
            found.append(one)
            continue
        waiting += [later for later in _successors(workspace, one) if later.id not in seen]
        seen.update(later.id for later in waiting)
    return found


def _successors(workspace: Workspace, telling: StoredLesson) -> list[StoredLesson]:
    if note := workspace.successors.get(telling.note.id):
        return lessons_of(workspace, note)
    name, _, anchor = unquote(telling.successor).partition("#")
    note = _named(workspace, telling.note, name) if name else telling.note if anchor else None
    if note is None or not workspace.store.shows(note):
        return []
    found = lessons_of(workspace, note)
    if not anchor:
        return found
    if named := [later for later in found if later.slug == anchor]:
        return named
    place = workspace.references.find(f"{note.id}#{anchor}").place
    return [later for later in found if place and later.holds(place.line)]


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
    groups = {telling: [telling] for found in by_note.values() for telling in found}

    def join(one: StoredLesson, other: StoredLesson) -> None:
        kept, absorbed = sorted((groups[one], groups[other]), key=len, reverse=True)
        if kept is not absorbed:
            kept += absorbed
            groups.update(dict.fromkeys(absorbed, kept))

    verbatim: dict[tuple[str, str, bool], StoredLesson] = {}
    for telling in groups:
        if len(subject(telling.text)) >= _FEWEST_SHARED_WORDS:
            # A new card may repeat what still holds of the card that it supersedes.
            key = telling.kind, slug(telling.text), is_outdated(workspace, telling)
            join(verbatim.setdefault(key, telling), telling)
    for one_id, other_id in _connected(workspace, by_note):
        for one, other in _same_lessons(by_note[one_id], by_note[other_id]):
            join(one, other)
    distinct = {id(group): group for group in groups.values()}
    ordered = (tuple(sorted(group, key=_precedence)) for group in distinct.values())
    return [MergedLesson(tellings, is_outdated(workspace, tellings[0])) for tellings in ordered]


def _precedence(telling: StoredLesson) -> tuple[bool, int, str, int]:
    """A card is the distilled telling, and a newer note knows better."""
    note = telling.note
    age = -note.date.toordinal() if note.date else 0
    return note.type == "journal", age, note.path, telling.line


def _connected(
    workspace: Workspace, by_note: dict[str, list[StoredLesson]]
) -> list[tuple[str, str]]:
    """Two cards on one subject are two lessons. An entry and the card made from it are one."""
    entries = {note_id for note_id in by_note if workspace.store[note_id].type == "journal"}
    if len(entries) in (0, len(by_note)):
        return []
    pairs = set()
    sharing = defaultdict(set)
    for note_id, tellings in by_note.items():
        note = workspace.store[note_id]
        cited = workspace.evidence.of(note)
        others = [target.note.id for _, target in workspace.resolver.targets(note) if target.note]
        others += [item.name for item in cited if item.kind == "note"]
        pairs |= {
            (min(note_id, o), max(note_id, o)) for o in others if o in by_note and o != note_id
        }
        for thing in (
            *((item.kind, item.name) for item in cited),
            *(("", slug(t.shown_title)) for t in tellings),
        ):
            sharing[thing].add(note_id)
    for ids in sharing.values():
        if len(ids) <= _FEW_CITERS:
            pairs.update(combinations(sorted(ids), 2))
    return sorted(pair for pair in pairs if (pair[0] in entries) != (pair[1] in entries))


def _overlap(one: StoredLesson, other: StoredLesson) -> float:
    if one.text.split() == other.text.split():
        return 1
    shared = len(subject(one.text) & subject(other.text))
    return (
        shared / math.sqrt(len(subject(one.text)) * len(subject(other.text)))
        if shared >= _FEWEST_SHARED_WORDS
        else 0
    )


def _same_lessons(
    ones: list[StoredLesson], others: list[StoredLesson]
) -> Iterator[tuple[StoredLesson, StoredLesson]]:
    for one, other in product(ones[:50], others[:50]):
        if one.kind == other.kind and _overlap(one, other) >= _OVERLAP_WHEN_CONNECTED:
            yield one, other
    # A lesson that an entry names, and a card that bears that name.
    entry, card = (ones, others) if ones[0].note.type == "journal" else (others, ones)
    for named in entry[:50]:
        name = slug(named.title)
        same_kind = [telling for telling in card[:50] if telling.kind == named.kind]
        bearers = [
            telling for telling in same_kind if f"-{name}-" in f"-{slug(telling.shown_title)}-"
        ]
        if "-" in name and bearers:
            yield named, max(bearers, key=lambda telling: _overlap(named, telling))
