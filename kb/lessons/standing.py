"""Which lessons are in force, and what takes the place of one that is not."""

from kb.model import Note
from kb.parse.records import StoredLesson
from kb.resolve import succession
from kb.resolve.workspace import Workspace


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


def successor_of(workspace: Workspace, telling: StoredLesson) -> StoredLesson | None:
    """What is named to take its place: a lesson, or the overview of a whole note."""
    note, anchor = _named(workspace, telling)
    named = _successors(workspace, telling) if anchor else []
    return next(iter(named), workspace.store.detail(note).overview if note else None)


def _named(workspace: Workspace, telling: StoredLesson) -> tuple[Note | None, str]:
    note = workspace.successors.get(telling.note.id)
    return (note, "") if note else succession.named_by(workspace, telling)


def _successors(workspace: Workspace, telling: StoredLesson) -> list[StoredLesson]:
    note, anchor = _named(workspace, telling)
    found = lessons_of(workspace, note) if note else []
    if not (note and anchor):
        return found
    if named := [later for later in found if later.slug == anchor]:
        return named
    place = workspace.references.find(f"{note.id}#{anchor}").place
    return [later for later in found if place and later.holds(place.line)]
