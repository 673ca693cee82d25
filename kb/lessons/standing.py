"""Which lessons are in force, and what takes the place of one that is not."""

import posixpath
import re
from urllib.parse import unquote

from kb.model import Note
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.text.names import folder_of, name_of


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


def _successors(workspace: Workspace, telling: StoredLesson) -> list[StoredLesson]:
    if note := workspace.successors.get(telling.note.id):
        return lessons_of(workspace, note)
    name, _, anchor = unquote(telling.successor).partition("#")
    note = _named(workspace, telling.note, name) if name else telling.note if anchor else None
    if note is None or not workspace.store.shows(note):
        return []
    found = lessons_of(workspace, note)
    if not anchor:
        return found
    if named := [later for later in found if later.slug == anchor]:
        return named
    place = workspace.references.find(f"{note.id}#{anchor}").place
    return [later for later in found if place and later.holds(place.line)]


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
