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
from kb.text.spans import Span, gaps, merged

_LONGEST_TEXT = 40_000  # characters of a story that are read
_MOST_LESSONS = 50  # that one story can have
_SHORTEST_STORY = 20  # lines; less is only the introduction to a list
_TELLING = ("problem", "root-cause", "fix")


@dataclass(frozen=True, eq=False)
class Story:
    """A card about one problem is one story, and a list of lessons has one for each item."""

    note: Note
    number: int  # among the stories of its note
    lessons: tuple[StoredLesson, ...]
    stretches: Sequence[Span]
    overview: StoredLesson | None = None  # the first of `lessons`, in an essay with many asides

    def holding(self, cited: Sequence[Cited]) -> list[StoredLesson]:
        """The lessons to which any of these citations belongs. None belongs to a sibling."""
        return [x for x in self.lessons if any(x.holds(item.citation.line) for item in cited)]


class Stories:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.of = cache(self._of)
        self._cited_by_line = cache(self._by_line)
        self.cited = cache(self._cited)
        self.files = cache(self._files)

    def _of(self, note_id: str) -> list[Story]:
        note = self._workspace.store[note_id]
        detail = self._workspace.store.detail(note)
        if detail.is_essay:
            lessons = tuple(detail.listed_lessons)
            overview = detail.overview if lessons[0].is_overview else None
            return [Story(note, 0, lessons, _stretches([detail.overview]), overview)]
        stories = enumerate(_grouped(detail))
        return [Story(note, n, tuple(story), _stretches(story)) for n, story in stories]

    def whole(self, note: Note) -> Story:
        """The story of a note that has no marked lesson."""
        overview = self._workspace.store.detail(note).overview
        return Story(note, 0, (overview,), _stretches([overview]))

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

    def text(self, story: Story) -> str:
        lines = self._workspace.masked_texts.lines(story.note.path)
        parts = ("\n".join(lines[first - 1 : last]) for first, last in story.stretches)
        return "\n".join(parts)[:_LONGEST_TEXT]

    def prose_and_examples(self, story: Story) -> tuple[str, str]:
        """The text outside the code blocks, and that inside."""
        lines = self._workspace.masked_texts.lines(story.note.path)
        detail = self._workspace.store.detail(story.note)
        prose: list[str] = []
        examples: list[str] = []
        for stretch in story.stretches:
            code = detail.code_in(*stretch)
            prose += (line for a, b in gaps(code, *stretch) for line in lines[a - 1 : b])
            examples += (line for a, b in code for line in lines[a - 1 : b])
        return "\n".join(prose)[:_LONGEST_TEXT], "\n".join(examples)[:_LONGEST_TEXT]

    def symbols(self, story: Story) -> set[str]:
        detail = self._workspace.store.detail(story.note)
        return {name for span in story.stretches for name, _ in detail.symbols_in(*span)}


def _stretches(lessons: Sequence[StoredLesson]) -> list[Span]:
    return merged((first, last) for lesson in lessons for first, last in lesson.stretches)


def _grouped(detail: Detail) -> Iterator[Sequence[StoredLesson]]:
    """The lessons that share a problem or a fix. All, if they share much of their note."""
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
