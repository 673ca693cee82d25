"""Gathering lessons, so that one told in an entry and again in its card appears once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from kb.lessons.sameness import likeness, say_the_same
from kb.lessons.standing import is_outdated, lessons_of
from kb.lessons.tellings import MergedLesson
from kb.model import Note
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.text.names import slug
from kb.text.terms import subject

_FEWEST_TERMS = 4  # a shorter text may mean something else in each note that has it
_FEW_CITERS = 6  # notes count as connected through a file that no more than this many cite
_MOST_COMPARED = 50  # lessons of one note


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
        if len(subject(telling.text)) >= _FEWEST_TERMS:
            # A new card may repeat what still holds of the card that it supersedes.
            key = telling.kind, slug(telling.text), is_outdated(workspace, telling)
            join(verbatim.setdefault(key, telling), telling)
    for one_id, other_id in _connected(workspace, by_note):
        for one, other in _same_lessons(by_note[one_id], by_note[other_id]):
            join(one, other)
    distinct = {id(group): group for group in groups.values()}
    ordered = (tuple(sorted(group, key=precedence)) for group in distinct.values())
    return [MergedLesson(tellings) for tellings in ordered]


def precedence(telling: StoredLesson) -> tuple[bool, bool, int, str, int]:
    """Written text goes before copied, cards before entries, and newer notes before older."""
    note = telling.note
    age = -note.date.toordinal() if note.date else 0
    return not telling.reviewed, note.type == "journal", age, note.path, telling.line


def _connected(
    workspace: Workspace, by_note: dict[str, list[StoredLesson]]
) -> list[tuple[str, str]]:
    """The pairs of an entry and a card that link to each other, or share a title or a citation."""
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


def _same_lessons(
    ones: list[StoredLesson], others: list[StoredLesson]
) -> Iterator[tuple[StoredLesson, StoredLesson]]:
    ones, others = ones[:_MOST_COMPARED], others[:_MOST_COMPARED]
    for one, other in product(ones, others):
        if one.kind == other.kind and say_the_same(one, other):
            yield one, other
    # A lesson that an entry names, and a card that bears that name.
    entry, card = (ones, others) if ones[0].note.type == "journal" else (others, ones)
    for named in entry:
        name = slug(named.title)
        same_kind = [telling for telling in card if telling.kind == named.kind]
        bearers = [
            telling for telling in same_kind if f"-{name}-" in f"-{slug(telling.shown_title)}-"
        ]
        if "-" in name and bearers:
            yield named, max(bearers, key=lambda telling: likeness(named, telling))
