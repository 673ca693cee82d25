"""The problems that came back: groups of notes that tell of the same trouble."""

import datetime
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import chain
from typing import NamedTuple

from kb.lessons.standing import is_outdated
from kb.model import Lesson, Note, Source
from kb.parse import markdown, summaries
from kb.parse.front_matter import as_text
from kb.resolve.selection import newest_first
from kb.resolve.workspace import Workspace
from kb.text import terms
from kb.text.names import fold, is_markdown

_ALIKE = 0.25  # two groups are joined from this mean cosine between their notes
_SMALLEST_BASE = 40  # rarity assumes this many notes, or a trouble's own words would seem common
_LESSONS_READ, _CHARACTERS_READ = 3, 600  # of each note, and of each of those lessons
# What the search for pairs spends on each note, so that the time grows in step with the base.
_TERMS_ASKED, _POSTINGS_READ, _NOTES_COMPARED = 8, 20, 5
_MOST_PLACES = 3
_MOST_LISTED = 8

Vector = dict[str, float]


class Trouble(NamedTuple):
    typical: Note  # the one that is most like the others, of those that state their problem
    sentence: str  # that statement, as Markdown
    notes: list[Note]  # newest first
    files: list[str]  # where it happens, the most cited first


def recurring(workspace: Workspace, since: datetime.date | None = None) -> list[Trouble]:
    """The troubles, ordered by their number of notes and days, and by how alike the notes are."""
    notes = _troubled(workspace, since)
    vectors = _vectors([_terms_of(workspace, note) for note in notes])
    found = []
    for members, total in _groups(vectors):
        own = newest_first(notes[number] for number in members)
        if days := _times_met(own):
            central = sorted(members, key=lambda number: -_dot(vectors[number], total))
            typical, sentence = _statement(workspace, [notes[number] for number in central])
            own_products = sum(_dot(vectors[number], vectors[number]) for number in members)
            likeness = (_dot(total, total) - own_products) / len(own) / (len(own) - 1)
            trouble = Trouble(typical, sentence, own, _places(workspace, own))
            found.append(((days + len(own)) * math.sqrt(likeness), trouble))
    return [trouble for _, trouble in sorted(found, key=lambda pair: pair[0], reverse=True)]


def _troubled(workspace: Workspace, since: datetime.date | None) -> list[Note]:
    """The notes that tell of trouble and still hold. A journal entry with a lesson counts too.

    Notes with one title and one date are copies, and count once.
    """
    found: dict[tuple[str, datetime.date | None], Note] = {}
    for note in workspace.store.notes:
        detail = workspace.store.detail(note)
        whole = detail.overview
        tells = detail.tells_of_trouble or (note.type == "journal" and detail.lessons)
        is_recent = not since or (note.date and note.date >= since)
        holds = whole.reviewed and not is_outdated(workspace, whole)
        if tells and is_recent and holds:
            found.setdefault((fold(note.title), note.date), note)
    return list(found.values())


def _passages(workspace: Workspace, note: Note, *kinds: str) -> list[tuple[int, int]]:
    return [(p.line, p.last) for p in workspace.store.detail(note).passages if p.kind in kinds]


def _times_met(notes: Sequence[Note]) -> int:
    """The number of different days. It is 0 for one entry and one card, which are one event."""
    entries = sum(note.type == "journal" for note in notes)
    if max(entries, len(notes) - entries) < 2:
        return 0
    return len({note.date or note.id for note in notes})


def _terms_of(workspace: Workspace, note: Note) -> Counter[str]:
    """A term counts once each for the tags and the text, and twice for the title."""
    detail = workspace.store.detail(note)
    taught = (lesson.text[:_CHARACTERS_READ] for lesson in detail.lessons[:_LESSONS_READ])
    text = " ".join([detail.summary, as_text(detail.meta.get("symptoms", "")), *taught])
    parts = (note.title, note.title, " ".join(note.tags), text)
    return Counter(term for part in parts for term in sorted(terms.subject(part)))


def _vectors(counts: list[Counter[str]]) -> list[Vector]:
    holders = Counter(term for own in counts for term in own)
    total = max(len(counts), _SMALLEST_BASE)
    rarity = {term: terms.rarity(count, total) for term, count in holders.items()}
    vectors = []
    for own in counts:
        length = math.hypot(*(count * rarity[term] for term, count in own.items()))
        # A term of one note alone adds to its length, and to no product with another.
        shared = (term for term in own if holders[term] > 1)
        vectors.append({term: own[term] * rarity[term] / length for term in shared})
    return vectors


def _dot(one: Vector, other: Vector) -> float:
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())


def _groups(vectors: list[Vector]) -> Iterator[tuple[list[int], Vector]]:
    """Joins the closest groups first. Each comes with the sum of its vectors."""
    groups = [([number], dict(vector)) for number, vector in enumerate(vectors)]
    for _, one, other in sorted(_close_pairs(vectors), reverse=True):
        small, large = sorted((groups[one], groups[other]), key=lambda group: len(group[0]))
        pairs = len(small[0]) * len(large[0])
        if small is not large and _dot(small[1], large[1]) >= _ALIKE * pairs:
            large[0].extend(small[0])
            large[1].update({term: large[1].get(term, 0) + x for term, x in small[1].items()})
            for number in small[0]:
                groups[number] = large
    return (group for number, group in enumerate(groups) if group[0][0] == number)


def _close_pairs(vectors: list[Vector]) -> Iterator[tuple[float, int, int]]:
    """A note is compared with the few earlier ones that share most of its weightiest terms."""
    holders: dict[str, list[int]] = defaultdict(list)
    for number, vector in enumerate(vectors):
        met: Counter[int] = Counter()
        for term in nlargest(_TERMS_ASKED, vector, key=vector.__getitem__):
            met.update(holders[term][-_POSTINGS_READ:])
            holders[term].append(number)
        for earlier, _ in met.most_common(_NOTES_COMPARED):
            if (likeness := _dot(vector, vectors[earlier])) >= _ALIKE:
                yield likeness, earlier, number


def _places(workspace: Workspace, notes: list[Note]) -> list[str]:
    """The files that several of the notes cite or, failing those, those that one of them blames."""
    counts = Counter(file for note in notes for file in workspace.evidence.files(note))
    shared = [file for file, count in counts.most_common() if count > 1]
    files = shared or [file for note in notes for file in _blamed(workspace, note)]
    return sorted(files, key=is_markdown)[:_MOST_PLACES]  # code before documents


def _blamed(workspace: Workspace, note: Note) -> list[str]:
    """The files that a note names where it tells of a problem, its cause or a dead end."""
    told = _passages(workspace, note, "problem", "root-cause", "dead-end")
    cited = (item for item in workspace.evidence.of(note) if item.kind == "file")
    blamed = (one.name for one in cited if any(a <= one.citation.line <= b for a, b in told))
    return list(dict.fromkeys(blamed))


def _statement(workspace: Workspace, notes: list[Note]) -> tuple[Note, str]:
    """The first of the notes that states its problem in a whole sentence, and that sentence."""
    for note in notes:
        for sentence in map(summaries.first_sentence, _openings(workspace, note)):
            if sentence and not sentence.endswith("…"):
                return note, sentence
    return notes[0], ""


def _openings(workspace: Workspace, note: Note) -> Iterator[str]:
    """The Markdown with which a note starts to tell of its problem, the best place first."""

    def of_kind(kind: str) -> Iterator[str]:
        for first, last in _passages(workspace, note, kind):
            text = "\n".join(workspace.masked_texts.lines(note.path)[first - 1 : last])
            yield summaries.of_markdown(text, workspace.settings.vocabulary)

    detail = workspace.store.detail(note)
    symptoms = detail.meta.get("symptoms", [])
    listed = map(as_text, symptoms if isinstance(symptoms, list) else [symptoms])
    return chain(of_kind("problem"), listed, of_kind("root-cause"), [detail.summary])


def as_lessons(
    workspace: Workspace, query: str = "", since: datetime.date | None = None
) -> list[Lesson]:
    """The troubles that contain `query`, as `Lesson`s. Those with the most notes come first.

    A `theme` is a problem that came back, and a `file` one that several problems are blamed on.
    """
    found = [_theme(workspace, trouble) for trouble in recurring(workspace, since)]
    blamed = defaultdict(list)
    for note in _troubled(workspace, since):
        for file in _blamed(workspace, note):
            blamed[file].append(note)
    files = (file for file in sorted(blamed) if blamed[file][1:])
    found[:0] = [_as_lesson("file", file, [], newest_first(blamed[file])) for file in files]
    wanted = (one for one in found if fold(query) in fold(f"{one.title}\n{one.text}"))
    return sorted(wanted, key=lambda lesson: -len(lesson.sources))


def _theme(workspace: Workspace, trouble: Trouble) -> Lesson:
    said = [markdown.plain_text(trouble.sentence)]
    said += [f"In {', '.join(trouble.files)}."] if trouble.files else []
    return _as_lesson("theme", trouble.typical.title, said, trouble.notes)


def _as_lesson(kind: str, title: str, said: list[str], notes: list[Note]) -> Lesson:
    listed = [f"- {n.date}: {n.title}" if n.date else f"- {n.title}" for n in notes[:_MOST_LISTED]]
    more = [f"- and {len(notes) - len(listed)} more"] if notes[_MOST_LISTED:] else []
    text = "\n".join(filter(None, [*said, f"{len(notes)} notes:", *listed, *more]))
    return Lesson(title, text, kind, tuple(Source(n.id, n.path, n.line) for n in notes))
