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
class Telling:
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
class Told:
    """One lesson and all its tellings, the best worded first."""

    tellings: tuple[Telling, ...]
    is_outdated: bool = False

    @property
    def date(self) -> datetime.date | None:
        """When it was last told."""
        return max(filter(None, (telling.date for telling in self.tellings)), default=None)

    @property
    def notes(self) -> list[Note]:
        return list({telling.note.id: telling.note for telling in self.tellings}.values())

    @cached_property
    def lesson(self) -> Lesson:
        first = self.tellings[0]
        own_titles = (telling.written.title for telling in self.tellings)
        lines = {t.note.id: t.written.line for t in reversed(self.tellings)}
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


def tellings_of(workspace: Workspace, note: Note) -> list[Telling]:
    return [Telling(note, written) for written in workspace.store.detail(note).lessons]


def is_outdated(workspace: Workspace, telling: Telling) -> bool:
    """Whether the lesson, what encloses it, or a newer note says that it no longer holds."""
    return telling.written.retired or telling.note.id in workspace.successors


def in_force(workspace: Workspace, telling: Telling) -> list[Telling]:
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


def _successors(workspace: Workspace, telling: Telling) -> list[Telling]:
    if note := workspace.successors.get(telling.note.id):
        return tellings_of(workspace, note)
    name, _, anchor = unquote(telling.written.successor).partition("#")
    note = _named(workspace, telling.note, name) if name else telling.note if anchor else None
    if note is None or not workspace.store.shows(note):
        return []
    found = tellings_of(workspace, note)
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


def gather(workspace: Workspace, notes: Sequence[Note]) -> list[Told]:
    by_note = {note.id: found for note in notes if (found := tellings_of(workspace, note))}
    groups = {telling: [telling] for found in by_note.values() for telling in found}

    def join(one: Telling, other: Telling) -> None:
        kept, absorbed = sorted((groups[one], groups[other]), key=len, reverse=True)
        if kept is not absorbed:
            kept += absorbed
            groups.update(dict.fromkeys(absorbed, kept))

    verbatim: dict[tuple[str, str, bool], Telling] = {}
    for telling in groups:
        if len(telling.words) >= _FEWEST_SHARED_WORDS:
            # A new card may repeat what still holds of the card that it supersedes.
            key = telling.written.kind, telling.wording, is_outdated(workspace, telling)
            join(verbatim.setdefault(key, telling), telling)
    for one_id, other_id in _connected(workspace, by_note):
        for one, other in _same_lessons(by_note[one_id], by_note[other_id]):
            join(one, other)
    distinct = {id(group): group for group in groups.values()}
    ordered = (tuple(sorted(group, key=_precedence)) for group in distinct.values())
    return [Told(tellings, is_outdated(workspace, tellings[0])) for tellings in ordered]


def _precedence(telling: Telling) -> tuple[bool, int, str, int]:
    """A card is the distilled telling, and a newer note knows better."""
    note = telling.note
    age = -note.date.toordinal() if note.date else 0
    return note.type == "journal", age, note.path, telling.written.line


def _connected(workspace: Workspace, by_note: dict[str, list[Telling]]) -> list[tuple[str, str]]:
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
            *(("", slug(t.title)) for t in tellings),
        ):
            sharing[thing].add(note_id)
    for ids in sharing.values():
        if len(ids) <= _FEW_CITERS:
            pairs.update(combinations(sorted(ids), 2))
    return sorted(pair for pair in pairs if (pair[0] in entries) != (pair[1] in entries))


def _overlap(one: Telling, other: Telling) -> float:
    if one.written.text.split() == other.written.text.split():
        return 1
    shared = len(one.words & other.words)
    return (
        shared / math.sqrt(len(one.words) * len(other.words))
        if shared >= _FEWEST_SHARED_WORDS
        else 0
    )


def _same_lessons(ones: list[Telling], others: list[Telling]) -> Iterator[tuple[Telling, Telling]]:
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
        same_kind = [telling for telling in card[:50] if telling.written.kind == named.written.kind]
        bearers = [telling for telling in same_kind if f"-{name}-" in f"-{slug(telling.title)}-"]
        if "-" in name and bearers:
            yield named, max(bearers, key=lambda telling: _overlap(named, telling))
