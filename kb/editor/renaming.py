"""Rename: of the heading under the cursor, or else of the note."""

from lsprotocol import types

from kb.editor import headings
from kb.editor.buffers import Buffer
from kb.editor.navigation import end_column, link_at, note_at
from kb.editor.project import Project
from kb.errors import KbError
from kb.text.lines import decode
from kb.text.names import stem_of
from kb.write.refactor import move

Change = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def prepare(
    project: Project, buffer: Buffer, position: types.Position
) -> types.PrepareRenamePlaceholder | None:
    note = note_at(project, buffer, position)
    if note is None:
        return None
    span, name = buffer.span(position.line + 1), stem_of(note.path)
    if heading := _heading_at(project, buffer, position):
        holder = project.buffer_at(heading[0])
        start, end = headings.words_at(holder, heading[1])
        span, name = holder.edit(start, end, "").range, holder.text[start:end]
    if found := link_at(project, buffer, position):
        span = buffer.span(found[0].line, found[0].column, end_column(buffer, found[0]))
    return types.PrepareRenamePlaceholder(span, name)


def rename(
    project: Project,
    buffer: Buffer,
    position: types.Position,
    name: str,
    client: types.ClientCapabilities,
) -> types.WorkspaceEdit:
    """Edits for the editor to make, in a form that it has said it takes."""
    if heading := _heading_at(project, buffer, position):
        return types.WorkspaceEdit(headings.rename(project, *heading, name))
    note = note_at(project, buffer, position)
    if note is None:
        raise KbError("there is no note here to rename. Put the cursor on a link that works.")
    changes = _move(project, note.id, name)
    can = client.workspace and client.workspace.workspace_edit
    # These come only in `documentChanges`, so Neovim offers them without naming that.
    offered = can.resource_operations if can and can.resource_operations else ()
    needed = {change.kind for change in changes if not isinstance(change, types.TextDocumentEdit)}
    if not all(kind in offered for kind in needed):
        raise KbError(f"this editor cannot rename a file for kb. Run: kb mv {note.id} {name}")
    return types.WorkspaceEdit(document_changes=changes)


def _heading_at(
    project: Project, buffer: Buffer, position: types.Position
) -> tuple[str, int] | None:
    """The path and line of the heading that the cursor is on, or that it names after a `#`."""
    line, column = buffer.place(position)
    if found := link_at(project, buffer, position):
        link, target = found
        is_on_anchor = "#" in buffer.line(line)[link.column - 1 : column] or not link.name
        if is_on_anchor and target.note and target.place and target.place.level:
            return target.note.path, target.place.line
        return None
    path, store = project.note_path(buffer) or "", project.workspace.store
    places = (place for note in store.notes_in(path)[:1] for place in store.places(note))
    return (path, line) if any(p.level and p.line == line for p in places) else None


def _move(project: Project, note_id: str, name: str) -> list[Change]:
    """What `kb mv` would do."""
    planned = move.plan(project.workspace, note_id, name)
    changes: list[Change] = []
    for rewrite in planned.rewrites:
        other = project.buffer_at(rewrite.path)
        if rewrite.after is None:
            changes.append(types.DeleteFile(other.uri))
        elif edits := other.edits_to(decode(rewrite.after)):
            changes += [types.CreateFile(other.uri)] if rewrite.before is None else []
            document = types.OptionalVersionedTextDocumentIdentifier(other.uri)
            changes.append(types.TextDocumentEdit(document, edits))
    old, new = (project.buffer_at(path).uri for path in planned.rename)
    return [*changes, types.RenameFile(old, new)]
