"""The note or the lesson that a writing command is about."""

from typing import NamedTuple

from kb.errors import KbError
from kb.model import Note
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace


class Subject(NamedTuple):
    """A note, or one lesson of it."""

    note: Note
    lesson: StoredLesson | None

    @property
    def id(self) -> str:
        return self.lesson.id if self.lesson else self.note.id

    @property
    def line(self) -> int:
        return (self.lesson or self.note).line


def named(workspace: Workspace, reference: str) -> Subject:
    """`reference` is a note's name, a lesson's id, or a heading with one lesson under it."""
    references = workspace.references
    if found := references.lesson(reference):
        note, lesson = found
        return Subject(note, None if lesson.is_overview else lesson)
    target = references.get(reference)
    assert target.note is not None
    if target.place is None:
        return Subject(target.note, None)
    section = {number for number, _ in references.section(target.note, target.place)}
    lessons = workspace.store.detail(target.note).lessons
    within = [Subject(target.note, lesson) for lesson in lessons if lesson.line in section]
    if len(within) != 1:
        known = ", ".join(subject.id for subject in within[:8]) or "kb lessons shows their ids"
        raise KbError(f'"{reference}" holds {len(within)} lessons. Name one: {known}.')
    return within[0]


def lessons_in(workspace: Workspace, path: str) -> dict[str, StoredLesson]:
    """The lessons of a file by their ids, so that a writer can check what its edit changed."""
    store = workspace.store
    return {one.id: one for note in store.notes_in(path) for one in store.detail(note).lessons}
