"""A group of stored lessons that are one lesson, and the public `Lesson` that it becomes."""

import datetime
from dataclasses import dataclass

from kb.lessons.standing import is_outdated
from kb.model import Lesson, Note, Source
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace


@dataclass(frozen=True, eq=False)
class MergedLesson:
    """The tellings of one lesson, the best worded first."""

    tellings: tuple[StoredLesson, ...]

    @property
    def date(self) -> datetime.date | None:
        """When it was last told."""
        return max(filter(None, (telling.day for telling in self.tellings)), default=None)

    @property
    def notes(self) -> list[Note]:
        return list({telling.note.id: telling.note for telling in self.tellings}.values())


def as_lesson(workspace: Workspace, merged: MergedLesson) -> Lesson:
    """The first telling, with a source for each note that tells it."""
    first = merged.tellings[0]
    own_titles = (telling.title for telling in merged.tellings)
    lines = {telling.note.id: telling.line for telling in reversed(merged.tellings)}
    return Lesson(
        next(filter(None, own_titles), first.note.title),
        first.text,
        first.kind,
        tuple(Source(note.id, note.path, lines[note.id]) for note in merged.notes),
        id=first.id,
        headline=first.headline,
        retired=is_outdated(workspace, first),
        reviewed=first.reviewed,
        advice=first.advice,
        triggers=tuple(one.written for telling in merged.tellings for one in telling.triggers),
    )
