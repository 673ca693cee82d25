"""A note's lessons, grouped by the part of the note whose evidence they share."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from kb.model import Note
from kb.parse.records import WrittenLesson
from kb.resolve.evidence import Cited
from kb.resolve.workspace import Workspace

_LONGEST_TEXT = 40_000  # characters of a scope that are read


@dataclass(frozen=True, eq=False)
class Scope:
    """A card about one problem is one scope, and a list of lessons has one for each item."""

    note: Note
    number: int  # among the scopes of its note
    lessons: tuple[WrittenLesson, ...]

    @property
    def stretches(self) -> list[range]:
        return [range(first, last + 1) for first, last in self.lessons[0].scope]


class Scopes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.of = cache(self._of)
        self._cited_by_line = cache(self._by_line)
        self.cited = cache(self._cited)

    def _of(self, note_id: str) -> list[Scope]:
        note = self._workspace.store[note_id]
        groups = defaultdict(list)
        for lesson in self._workspace.store.detail(note).lessons:
            groups[tuple(map(tuple, lesson.scope))].append(lesson)
        return [Scope(note, number, tuple(group)) for number, group in enumerate(groups.values())]

    def in_file(self, path: str) -> list[Scope]:
        return [s for note in self._workspace.store.notes_in(path) for s in self.of(note.id)]

    def _by_line(self, note_id: str) -> dict[int, list[Cited]]:
        table = defaultdict(list)
        for cited in self._workspace.evidence.of(self._workspace.store[note_id]):
            table[cited.citation.line].append(cited)
        return table

    def _cited(self, scope: Scope) -> list[Cited]:
        table = self._cited_by_line(scope.note.id)
        lines = sorted({line for stretch in scope.stretches for line in stretch if line in table})
        return [cited for line in lines for cited in table[line]]

    def files(self, scope: Scope) -> set[str]:
        return {cited.name for cited in self.cited(scope) if cited.kind == "file"}

    def text(self, scope: Scope) -> str:
        lines = self._workspace.masked_texts.lines(scope.note.path)
        parts = ("\n".join(lines[s.start - 1 : s.stop - 1]) for s in scope.stretches)
        return "\n".join(parts)[:_LONGEST_TEXT]
