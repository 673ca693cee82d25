"""From a link to its note and back: definition, hover and references."""

import re

from lsprotocol import types

from kb.editor.buffers import Buffer
from kb.editor.project import Project
from kb.graph import edges
from kb.model import Note
from kb.parse import note_secrets
from kb.parse.records import MARKDOWN, Link
from kb.resolve.resolver import Target
from kb.text.names import as_words, clipped

_HOVER_CHARACTERS = 1200
_WIKI_LINK = re.compile(r"!?\[\[.*?\]\]+")
_MARKDOWN_LINK = re.compile(r"!?\[.*?\](?:\(.*?\)|\[.*?\]|(?![^\[]*\]\())")


def end_column(buffer: Buffer, link: Link) -> int:
    shape = _MARKDOWN_LINK if link.form == MARKDOWN else _WIKI_LINK
    whole = shape.match(buffer.line(link.line), link.column - 1, link.column + 2000)
    return whole.end() + 1 if whole else link.column + len(link.written)


def link_at(
    project: Project, buffer: Buffer, position: types.Position
) -> tuple[Link, Target] | None:
    workspace, (line, column) = project.workspace, buffer.place(position)
    for note in workspace.store.notes_in(project.note_path(buffer) or ""):
        for link, target in reversed(workspace.resolver.targets(note)):
            if link.line == line and link.column <= column < end_column(buffer, link):
                return link, target
    return None


def note_at(project: Project, buffer: Buffer, position: types.Position) -> Note | None:
    """The note that the link under the cursor names, or else the one that the cursor is in."""
    if found := link_at(project, buffer, position):
        return found[1].note
    notes = project.workspace.store.notes_in(project.note_path(buffer) or "")
    return next((note for note in reversed(notes) if note.line <= position.line + 1), None)


def location(project: Project, path: str, line: int) -> types.Location:
    start = types.Position(line - 1, 0)
    return types.Location(
        (project.settings.root / path).resolve().as_uri(), types.Range(start, start)
    )


def definition(project: Project, buffer: Buffer, position: types.Position) -> list[types.Location]:
    """An ambiguous link has several."""
    _, target = link_at(project, buffer, position) or (None, Target())
    if target.note:
        return [location(project, target.note.path, (target.place or target.note).line)]
    store = project.workspace.store
    return [
        location(project, store[name].path, store[name].line)
        if name in store and not target.file
        else location(project, name, 1)
        for name in ([target.file] if target.file else target.candidates)
    ]


def hover(project: Project, buffer: Buffer, position: types.Position) -> types.Hover | None:
    link, target = link_at(project, buffer, position) or (None, Target())
    if not link or not target.note:
        return None
    note, workspace = target.note, project.workspace
    text = note_secrets.masked(workspace.references.untitled(note, target.place))
    heading = f"**{as_words(note.title)}** · {as_words(note.path)}"
    shown = f"{heading}\n\n{clipped(text.strip(), _HOVER_CHARACTERS)}"
    return types.Hover(
        types.MarkupContent(types.MarkupKind.Markdown, shown),
        buffer.span(link.line, link.column, end_column(buffer, link)),
    )


def references(
    project: Project, buffer: Buffer, position: types.Position, *, with_declaration: bool
) -> list[types.Location]:
    note, workspace = note_at(project, buffer, position), project.workspace
    if note is None:
        return []
    found = [location(project, note.path, note.line)] if with_declaration else []
    for source_id in dict.fromkeys(edge.source for edge in edges.incoming(workspace, note)):
        source = workspace.store[source_id]
        other = project.buffer_at(source.path)
        found += [
            types.Location(other.uri, other.span(link.line, link.column, end_column(other, link)))
            for link, target in workspace.resolver.targets(source)
            if target.note and target.note.id == note.id
        ]
    return found
