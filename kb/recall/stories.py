"""A note's lessons, grouped by the story that they share."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from kb.model import Note
from kb.parse.records import Detail, StoredLesson
from kb.resolve.evidence import Cited
from kb.resolve.workspace import Workspace
from kb.text.spans import Span, merged

_LONGEST_TEXT = 40_000  # characters of a story that are read
_MOST_LESSONS = 50  # that one story can have
_SHORTEST_STORY = 20  # lines that lessons must share; fewer are only a list's introduction
_TELLING = ("problem", "root-cause", "fix")


@dataclass(frozen=True, eq=False)
class Story:
    """A card about one problem is one story, and a list of lessons has one for each item."""

    note: Note
    lessons: tuple[StoredLesson, ...]
    stretches: Sequence[Span]
    has_lesson: bool = True  # else `lessons` holds just the overview of the note

    @property
    def is_written(self) -> bool:
        """False for a note with no lesson, and for text that was copied from a commit."""
        return self.has_lesson and any(lesson.reviewed for lesson in self.lessons)

    def holding(self, cited: Sequence[Cited]) -> Sequence[StoredLesson]:
        """The lessons to which any of these citations belongs, or all if it belongs to none."""
        lines = {item.citation.line for item in cited}
        return [lesson for lesson in self.lessons if any(map(lesson.holds, lines))] or self.lessons


class Stories:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.of = cache(self.read)
        self._cited_by_line = cache(self._by_line)
        self._by_slug = cache(self._slugs_in)
        self.cited = cache(self._cited)
        self.files = cache(self._files)

    def read(self, note_id: str) -> list[Story]:
        """Like `of`, but nothing is kept."""
        note = self._workspace.store[note_id]
        detail = self._workspace.store.detail(note)
        lessons = tuple(detail.listed_lessons)
        if detail.is_essay or not lessons:
            whole = _stretches([detail.overview])
            return [Story(note, lessons or (detail.overview,), whole, bool(lessons))]
        groups = _grouped(detail) if detail.lessons else [lessons]
        return [Story(note, tuple(group), _stretches(group)) for group in groups]

    def around(self, lesson: StoredLesson) -> Story:
        """The story that has this lesson. An overview that is in none makes one of its own."""
        found = self._by_slug(lesson.note.id).get(lesson.slug)
        return found or Story(lesson.note, (lesson,), _stretches([lesson]))

    def _slugs_in(self, note_id: str) -> dict[str, Story]:
        return {lesson.slug: story for story in self.of(note_id) for lesson in story.lessons}

    def in_file(self, path: str) -> list[Story]:
        return [s for note in self._workspace.store.notes_in(path) for s in self.of(note.id)]

    def _by_line(self, note_id: str) -> dict[int, list[Cited]]:
        table = defaultdict(list)
        for cited in self._workspace.evidence.of(self._workspace.store[note_id]):
            table[cited.citation.line].append(cited)
        return table

    def _cited(self, story: Story) -> list[Cited]:
        table = self._cited_by_line(story.note.id)
        lines = (line for first, last in story.stretches for line in range(first, last + 1))
        return [cited for line in lines for cited in table.get(line, ())]

    def _files(self, story: Story) -> set[str]:
        return {cited.name for cited in self.cited(story) if cited.kind == "file"}

    def body_line(self, story: Story) -> int:
        """The first line after the note's front matter."""
        spans = self._workspace.store.detail(story.note).spans
        return spans[0][0] if spans else 0

    def numbered(self, story: Story) -> Iterator[tuple[int, str]]:
        numbers = (n for first, last in story.stretches for n in range(first, last + 1))
        return zip(numbers, self.text(story).split("\n"), strict=False)

    def text(self, story: Story) -> str:
        lines = self._workspace.masked_texts.without_triggers(story.note.path)
        parts = ("\n".join(lines[first - 1 : last]) for first, last in story.stretches)
        return "\n".join(parts)[:_LONGEST_TEXT]

    def symbols(self, story: Story) -> set[str]:
        detail = self._workspace.store.detail(story.note)
        return {name for span in story.stretches for name, _ in detail.symbols_in(*span)}


def _stretches(lessons: Sequence[StoredLesson]) -> list[Span]:
    return merged((first, last) for lesson in lessons for first, last in lesson.stretches)


def _grouped(detail: Detail) -> Iterator[Sequence[StoredLesson]]:
    """Group the lessons by the problem or fix that they share, or all as one if they share much."""
    lessons = detail.lessons
    if 1 < len(lessons) <= _MOST_LESSONS and detail.spans:
        body = detail.spans[0][0]
        held = [{n for a, b in x.stretches for n in range(max(a, body), b + 1)} for x in lessons]
        if len(set.intersection(*held)) >= max(_SHORTEST_STORY, len(set.union(*held)) / 3):
            yield lessons
            return
    starts = sorted(passage.line for passage in detail.passages if passage.kind in _TELLING)
    groups: dict[object, list[StoredLesson]] = defaultdict(list)
    for lesson in lessons:
        inside = (
            starts[bisect_left(starts, a) : bisect_right(starts, b)][:1]
            for a, b in lesson.stretches
        )
        story = next((found[0] for found in inside if found), None)
        groups[story or tuple(map(tuple, lesson.stretches))].append(lesson)
    for group in groups.values():
        yield from [group] if len(group) <= _MOST_LESSONS else ([lesson] for lesson in group)
