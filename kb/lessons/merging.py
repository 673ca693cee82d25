"""Gathering lessons, so that one told in an entry and again in its card appears once."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

from kb.model import Lesson, Note, Source
from kb.parse.records import Passage
from kb.resolve.workspace import Workspace
from kb.text.names import slug
from kb.text.words import LESSON_KINDS

# How alike the words of two lessons in connected notes must be, and how many they share at least.
_OVERLAP_WHEN_CONNECTED = 0.55
_FEWEST_SHARED_WORDS = 4
_FEW_CITERS = 6  # notes count as connected through a file that no more than this many cite
_FILLER = frozenset(
    """
    the and for that this with from not are was were but you your when then than into only all any
    can has have had its use should must before after always never""".split()
)


@dataclass(frozen=True, eq=False)
class Telling:
    """A lesson as one note tells it."""

    note: Note
    passage: Passage

    @cached_property
    def words(self) -> frozenset[str]:
        found = slug(self.passage.text).split("-")
        return frozenset(w.removesuffix("s")[:7] for w in found if len(w) > 2 and w not in _FILLER)

    @property
    def title(self) -> str:
        return self.passage.title or self.note.title


@dataclass(frozen=True, eq=False)
class Told:
    """One lesson and all its tellings, the best worded first."""

    tellings: tuple[Telling, ...]

    @property
    def notes(self) -> list[Note]:
        return list({telling.note.id: telling.note for telling in self.tellings}.values())

    @cached_property
    def lesson(self) -> Lesson:
        first = self.tellings[0]
        own_titles = (telling.passage.title for telling in self.tellings)
        lines = {t.note.id: t.passage.line for t in reversed(self.tellings)}
        sources = tuple(Source(note.id, note.path, lines[note.id]) for note in self.notes)
        title = next(filter(None, own_titles), first.note.title)
        return Lesson(title, first.passage.text, first.passage.kind, sources)


def tellings_of(workspace: Workspace, note: Note) -> list[Telling]:
    """A note's lessons and dead ends, and its root cause where it has no lesson."""
    passages = [p for p in workspace.store.detail(note).passages if p.kind in LESSON_KINDS]
    if any(passage.kind == "lesson" for passage in passages):
        passages = [passage for passage in passages if passage.kind != "root-cause"]
    return [Telling(note, passage) for passage in passages]


def standing(workspace: Workspace, note: Note) -> Note:
    """The note that now speaks for `note`: its successor, if that has anything to say."""
    successor = workspace.successors.get(note.id)
    return successor if successor and tellings_of(workspace, successor) else note


def gather(workspace: Workspace, notes: Sequence[Note]) -> list[Told]:
    by_note = {note.id: found for note in notes if (found := tellings_of(workspace, note))}
    groups = {telling: [telling] for found in by_note.values() for telling in found}

    def join(one: Telling, other: Telling) -> None:
        kept, absorbed = sorted((groups[one], groups[other]), key=len, reverse=True)
        if kept is not absorbed:
            kept += absorbed
            groups.update(dict.fromkeys(absorbed, kept))

    verbatim: dict[tuple[str, str], Telling] = {}
    for telling in groups:
        if len(telling.words) >= _FEWEST_SHARED_WORDS:
            join(
                verbatim.setdefault((telling.passage.kind, slug(telling.passage.text)), telling),
                telling,
            )
    for one_id, other_id in _connected(workspace, by_note):
        for one, other in _same_lessons(by_note[one_id], by_note[other_id]):
            join(one, other)
    distinct = {id(group): group for group in groups.values()}
    return [Told(tuple(sorted(group, key=_wording))) for group in distinct.values()]


def _wording(telling: Telling) -> tuple[bool, int, str, int]:
    """A card is the distilled telling, and a newer note knows better."""
    note = telling.note
    age = -note.date.toordinal() if note.date else 0
    return note.type == "journal", age, note.path, telling.passage.line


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
    if one.passage.text.split() == other.passage.text.split():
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
            one.passage.kind == other.passage.kind
            and _overlap(one, other) >= _OVERLAP_WHEN_CONNECTED
        ):
            yield one, other
    # A lesson that an entry names, and a card that bears that name.
    entry, card = (ones, others) if ones[0].note.type == "journal" else (others, ones)
    for named in entry[:50]:
        name = slug(named.passage.title)
        same_kind = [telling for telling in card[:50] if telling.passage.kind == named.passage.kind]
        bearers = [telling for telling in same_kind if f"-{name}-" in f"-{slug(telling.title)}-"]
        if "-" in name and bearers:
            yield named, max(bearers, key=lambda telling: _overlap(named, telling))
