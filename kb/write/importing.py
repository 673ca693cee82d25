"""Copying notes into the journal and cards folders. The originals are never touched."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kb.errors import KbError
from kb.model import Note
from kb.names import fold, is_markdown, stem_of, unused
from kb.read import discovery, loading
from kb.read.records import Document
from kb.read.text import decode
from kb.resolve.catalog import Catalog
from kb.settings import Settings
from kb.write import files, pieces, settings_file
from kb.write.edits import Change, applied
from kb.write.new_note import folder_for
from kb.write.pieces import Piece
from kb.write.relink import Relinker, pins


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


def plan(catalog: Catalog, given: Sequence[Path]) -> Import:
    settings, planned = catalog.settings, Import()
    originals: dict[str, Document] = {}
    found: list[Piece] = []
    for file in {file.resolve(): file for file in _expanded(given)}.values():
        document, own = pieces.cut(catalog, file)
        home = folder_for(catalog, own[0].type) + "/"
        if (
            len(document.heads) == 1
            and document.path in catalog.documents
            and document.path.startswith(home)
        ):
            planned.remarks.append(f"{document.path} is already in place")
        else:
            originals[document.path] = document
            found += own
    others = [note for note in catalog.everything if note.path not in originals]
    homes = _name_copies(catalog, found, others, planned)

    documents = [loading.from_text(c.path, decode(c.data), settings) for c in planned.copies]
    before = catalog.changed(originals.values())
    after = catalog.changed(documents, originals)

    def counterpart(note: Note) -> Note:
        part = before.place_of(note)[1]
        if note.path not in originals:
            return after.notes_in(note.path)[part]
        # A journal that was nothing but entries has no note of its own: its first entry stands in.
        return after.notes_in(homes.get((note.path, part)) or homes[note.path, 1])[0]

    relinker = Relinker(before, after, counterpart)
    for copy, document in zip(planned.copies, documents, strict=True):
        original = before.notes_in(copy.piece.original)[copy.piece.part]
        edits = relinker.of_copy(
            original, after.notes_in(copy.path)[0], document, decode(copy.data)
        )
        copy.data = applied(copy.data, edits)
    planned.pinned, remarks = (
        pins(catalog.changed([], originals), documents) if documents else ([], [])
    )
    planned.remarks += [remark for remark in remarks if "Pinned" in remark]

    planned.exclude = [path for path in originals if path in catalog.documents]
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
    catalog: Catalog, found: list[Piece], others: list[Note], planned: Import
) -> dict[tuple[str, int], str]:
    """Plan a copy of each piece that is new. Returns the path of every piece's copy, old or new."""
    earlier: dict[str, list[Note]] = {}
    for note in others:
        if digest := catalog.detail(note).meta.get("import_hash"):
            earlier.setdefault(str(digest), []).append(note)
    homes = {}
    for piece in found:
        if earlier.get(piece.digest):
            homes[piece.original, piece.part] = earlier[piece.digest].pop(0).path
    # A copy that matched no piece was made from an older version of its entry.
    outdated = {
        (catalog.detail(note).meta.get("imported_from"), note.id): note
        for notes in earlier.values()
        for note in notes
    }
    ids = {note.id for note in others}
    stems = _Folded(
        fold(stem_of(path)) for path in catalog.documents.keys() - {p.original for p in found}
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
        note_id, folder = unused(piece.id, ids), folder_for(catalog, piece.type)
        while True:
            stem = unused(piece.stem, stems)
            stems.add(fold(stem))
            path = posixpath.normpath(f"{folder}/{stem}.md")
            if not (catalog.settings.root / path).exists():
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
