"""The note that a retired lesson or note names to take its place."""

import posixpath
import re
from functools import lru_cache
from urllib.parse import unquote

from kb.model import Note
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.text.names import folder_of, name_of


@lru_cache(maxsize=2)
def naming_notes(workspace: Workspace) -> frozenset[str]:
    """The ids of the few notes in which something names a successor."""
    return frozenset(workspace.store.having("trait", ["replaced"]))


def named_by(workspace: Workspace, lesson: StoredLesson) -> tuple[Note | None, str]:
    """The note, and the anchor in it, that the lesson's status or remark names."""
    name, _, anchor = unquote(lesson.successor).partition("#")
    note = _named(workspace, lesson.note, name) if name else lesson.note if anchor else None
    return note if note and workspace.store.shows(note) else None, anchor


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
