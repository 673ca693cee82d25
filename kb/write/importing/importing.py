"""Copying notes into the journal and cards folders. The originals are never touched."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kb.errors import KbError
from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store import discovery
from kb.system import files
from kb.text.lines import decode
from kb.text.names import fold, is_markdown, stem_of, unused
from kb.write.create.new_note import folder_for
from kb.write.documents import Document, overlay
from kb.write.importing import pieces
from kb.write.importing.pieces import Piece
from kb.write.refactor.edits import Change, applied
from kb.write.refactor.relink import Relinker, pins
from kb.write.setup import settings_file


@dataclass
class Copy:
    piece: Piece
    id: str
    path: str
    data: bytes


@dataclass
class Import:
    copies: list[Copy] = field(default_factory=list)
    pinned: list[Change] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class _Folded(set[str]):
    def __contains__(self, name: object) -> bool:
        return super().__contains__(fold(str(name)))


def _expanded(given: Sequence[Path]) -> Iterator[Path]:
    for path in given:
        if path.is_dir():
            found = sorted(name for name, _ in discovery.Walker(str(path), set()).walk(""))
            notes = [
                path / name for name in found if is_markdown(name) or name.lower().endswith(".txt")
            ]
            if not notes:
                raise KbError(f"{path} holds no Markdown or text files.")
            yield from notes
        else:
            yield path


def plan(workspace: Workspace, given: Sequence[Path]) -> Import:
    settings, planned = workspace.settings, Import()
    originals: dict[str, Document] = {}
    found: list[Piece] = []
    for file in {file.resolve(): file for file in _expanded(given)}.values():
        document, own = pieces.cut(workspace, file)
        home = folder_for(workspace, own[0].type) + "/"
        if (
            len(document.heads) == 1
            and document.path in workspace.store.files
            and document.path.startswith(home)
        ):
            planned.remarks.append(f"{document.path} is already in place")
        else:
            originals[document.path] = document
            found += own
    others = [note for note in workspace.store.everything if note.path not in originals]
    homes = _name_copies(workspace, found, others, planned)

    documents = [Document(c.path, decode(c.data), settings) for c in planned.copies]
    before = workspace.changed(overlay(originals.values()))
    after = workspace.changed(overlay(documents, originals))

    def counterpart(note: Note) -> Note:
        part = before.store.part(note)
        if note.path not in originals:
            return after.store.notes_in(note.path)[part]
        # A journal that was nothing but entries has no note of its own: its first entry stands in.
        return after.store.notes_in(homes.get((note.path, part)) or homes[note.path, 1])[0]

    relinker = Relinker(before, after, counterpart)
    for copy, document in zip(planned.copies, documents, strict=True):
        original = before.store.notes_in(copy.piece.original)[copy.piece.part]
        edits = relinker.of_copy(
            original, after.store.notes_in(copy.path)[0], document, decode(copy.data)
        )
        copy.data = applied(copy.data, edits)
    planned.pinned, remarks = (
        pins(workspace.changed(overlay([], originals)), documents) if documents else ([], [])
    )
    planned.remarks += [remark for remark in remarks if "Pinned" in remark]

    planned.exclude = [path for path in originals if path in workspace.store.files]
    lost = [
        c.path
        for c in planned.copies
        if settings.sources and not discovery.is_source(settings, c.path)
    ]
    planned.sources = sorted({posixpath.dirname(path) for path in lost} - set(settings.sources))
    planned.remarks += [
        f"added {folder} to the sources in the settings" for folder in planned.sources
    ]
    planned.remarks += [
        f"excluded {path} in the settings, so that its notes do not count twice"
        for path in planned.exclude
    ]
    return planned


def _name_copies(
    workspace: Workspace, found: list[Piece], others: list[Note], planned: Import
) -> dict[tuple[str, int], str]:
    """Plan a copy of each piece that is new. Returns the path of every piece's copy, old or new."""
    earlier: dict[str, list[Note]] = {}
    for note in others:
        if digest := workspace.store.detail(note).meta.get("import_hash"):
            earlier.setdefault(str(digest), []).append(note)
    homes = {}
    for piece in found:
        if earlier.get(piece.digest):
            homes[piece.original, piece.part] = earlier[piece.digest].pop(0).path
    # A copy that matched no piece was made from an older version of its entry.
    outdated = {
        (workspace.store.detail(note).meta.get("imported_from"), note.id): note
        for notes in earlier.values()
        for note in notes
    }
    ids = {note.id for note in others}
    stems = _Folded(
        fold(stem_of(path)) for path in workspace.store.files.keys() - {p.original for p in found}
    )
    for piece in found:
        if (piece.original, piece.part) in homes:
            continue
        if old := outdated.get((piece.origin, piece.id)):
            homes[piece.original, piece.part] = old.path
            planned.remarks.append(
                f"{piece.id} has changed in {piece.origin}. {old.path} was left as it is"
            )
            continue
        note_id, folder = unused(piece.id, ids), folder_for(workspace, piece.type)
        while True:
            stem = unused(piece.stem, stems)
            stems.add(fold(stem))
            path = posixpath.normpath(f"{folder}/{stem}.md")
            if not (workspace.settings.root / path).exists():
                break
        if note_id != piece.id:
            planned.remarks.append(
                f'another note has the id "{piece.id}", so {path} has "{note_id}"'
            )
        ids.add(note_id)
        homes[piece.original, piece.part] = path
        planned.copies.append(Copy(piece, note_id, path, piece.written(note_id)))
    return homes


def carry_out(planned: Import, settings: Settings) -> None:
    for change in planned.pinned:
        change.write(settings)
    for copy in planned.copies:
        files.replace(settings.root / copy.path, None, copy.data)
    if planned.exclude or planned.sources:
        # A bare name would exclude every file of that name, the copy included.
        exact = [path if "/" in path else "/" + path for path in planned.exclude]
        settings_file.extend(settings, sources=planned.sources, exclude=exact)
