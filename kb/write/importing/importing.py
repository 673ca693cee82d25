"""Copying notes into the journal and cards folders. The originals are never touched."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from kb.errors import KbError
from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store import discovery
from kb.text.lines import decode
from kb.text.names import fold, folder_of, is_inside, is_markdown, stem_of, unused
from kb.text.rule_files import is_rule_file
from kb.write import destinations, private
from kb.write.destinations import folder_for
from kb.write.edits import Rewrite, applied, readable
from kb.write.importing import pieces
from kb.write.importing.pieces import Original, Piece
from kb.write.refactor import accepted
from kb.write.refactor.relink import Relinker, pins
from kb.write.setup import settings_file

_COUNTER = re.compile(r"-\d{1,3}$")  # which a copy's id gains where the original's is taken
Homes = dict[tuple[str, int], str]  # the path of the copy of each part of each original


@dataclass
class Copy:
    piece: Piece
    id: str
    path: str
    data: bytes


@dataclass
class Import:
    """`rewrites` is all that is to be written: pinned links, copies, baseline and settings."""

    copies: list[Copy] = field(default_factory=list)
    rewrites: list[Rewrite] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class _Folded(set[str]):
    def __contains__(self, name: object) -> bool:
        return super().__contains__(fold(str(name)))


def _expanded(given: Sequence[Path]) -> Iterator[Path]:
    for path in given:
        if path.is_dir():
            walker = discovery.Walker(Settings(path.resolve()), asks_git=False)
            found = sorted(name for name, _ in walker.walk(""))
            for folder, cause in walker.faults.items():
                raise KbError(f"{path / folder}: {cause}.")
            notes = [
                path / name for name in found if is_markdown(name) or name.lower().endswith(".txt")
            ]
            if not notes:
                raise KbError(f"{path} holds no Markdown or text files.")
            yield from notes
        else:
            yield path


def plan(workspace: Workspace, given: Sequence[Path]) -> Import:
    planned, store = Import(), workspace.store
    originals: dict[str, Original] = {}
    found: list[Piece] = []
    for file in {file.resolve(): file for file in _expanded(given)}.values():
        original, own = pieces.cut(store, file)
        path, is_whole = original.path, not own[0].part
        is_home = is_whole and is_inside(path, folder_for(workspace.settings, own[0].type))
        # A rule file's items are lessons, with a fence, only in the place where agents read them.
        if path in store.files and (is_home or is_rule_file(path)):
            planned.remarks.append(f"{path} is already in place")
        else:
            if path not in store.files and private.is_ignored(workspace, path):
                own = [replace(piece, is_private=True) for piece in own]
            originals[path] = original
            found += own
    others = [note for note in store.everything if note.path not in originals]
    homes = _name_copies(workspace, found, others, planned)
    for copy in planned.copies:
        _check_private(workspace, copy, planned)
    _relink(workspace, originals, homes, planned.copies)

    rest = workspace.changed(dict.fromkeys(originals))
    copies = [Rewrite(copy.path, None, readable(copy.path, copy.data)) for copy in planned.copies]
    pinned, remarks = pins(rest, {copy.path: copy.text for copy in copies})
    planned.remarks += remarks
    after = rest.changed({rewrite.path: rewrite.text for rewrite in (*pinned, *copies)})
    new_files = {rewrite.path: [rewrite.path] for rewrite in pinned}
    for (path, _), home in sorted(homes.items()):
        if path in store.files:
            new_files.setdefault(path, []).append(home)
    baseline = accepted.carried(workspace, after, new_files)
    replaced = [path for path in originals if path in store.files]
    settings = _settings(workspace.settings, replaced, planned)
    planned.rewrites = [*pinned, *copies, *baseline, *settings]
    return planned


def _check_private(workspace: Workspace, copy: Copy, planned: Import) -> None:
    """An ignored note stays ignored. Another ignored file may be mere scratch, so it comes in."""
    original = copy.piece.original
    if original in workspace.store.files:
        advice = "To share the note, stop ignoring it first."
        private.require_still_ignored(workspace, {original: copy.path}, advice)
    elif copy.piece.is_private:
        planned.remarks.append(
            f"git ignores {original}, so {copy.path} is a draft. Read it before you commit it"
        )


def _relink(
    workspace: Workspace, originals: dict[str, Original], homes: Homes, copies: list[Copy]
) -> None:
    """Make the links in each copy lead where they did in its original."""
    store = workspace.store
    for journals, settings in {o.settings.journals: o.settings for o in originals.values()}.items():
        alike = {o.path: o.text for o in originals.values() if o.settings.journals == journals}
        store = store.overlaid(alike, settings)
    before = Workspace(store, {o.path: o.text for o in originals.values()}, workspace.history)
    after = workspace.changed(dict.fromkeys(originals) | {c.path: decode(c.data) for c in copies})
    for copy in copies:
        if not after.store.notes_in(copy.path):
            cause = after.store.problems()[copy.path][0].message
            raise KbError(f"kb could not read the copy of {copy.piece.original}: {cause}.")

    def counterpart(note: Note) -> Note:
        part = store.part(note)
        if note.path not in originals:
            return after.store[after.store.ids.at(note.path, part)]
        # A journal that was nothing but entries has no note of its own: its first entry stands in.
        return after.store.notes_in(homes.get((note.path, part)) or homes[note.path, 1])[0]

    relinker = Relinker(before, after, counterpart=counterpart)
    for copy in copies:
        original = store[store.ids.at(copy.piece.original, copy.piece.part)]
        copy.data = applied(
            copy.data, relinker.of_copy(original, after.store.notes_in(copy.path)[0])
        )


def _settings(settings: Settings, replaced: list[str], planned: Import) -> list[Rewrite]:
    """Read the copies, and no longer the notes that they replace."""
    paths = [copy.path for copy in planned.copies]
    lost = {folder_of(p) or "." for p in paths if not discovery.is_source(settings, p)}
    folders = sorted(lost - set(settings.sources)) if settings.sources else []
    # A bare name would exclude every file of that name, the copy included.
    exact = [settings_file.literal(path if "/" in path else "/" + path) for path in replaced]
    keeps_journal = settings.journal_file not in replaced
    after, rewrites = settings_file.updated(
        settings,
        sources=(*settings.sources, *map(settings_file.literal, folders)),
        exclude=(*settings.exclude, *exact),
        journal_file=settings.journal_file if keeps_journal else None,
    )
    for path, reason in destinations.unread(after, paths).items():
        raise KbError(f"the copy {path} would be {reason}. Set journal_dir or cards_dir elsewhere.")
    planned.remarks += [f"added {folder} to the sources in the settings" for folder in folders]
    planned.remarks += [
        f"excluded {path} in the settings, so that its notes do not count twice"
        for path in replaced
    ]
    if not keeps_journal:
        planned.remarks.append(f"unset journal_file, so new entries go to {settings.journal_dir}")
    return rewrites


def _name_copies(
    workspace: Workspace, found: list[Piece], others: list[Note], planned: Import
) -> Homes:
    """Plan a copy of each piece that is new. Returns the path of every piece's copy, old or new."""
    earlier: dict[str, list[Note]] = {}
    sources = {}
    for note in others:
        if saved := workspace.store.detail(note).meta.get("import_hash"):
            digest, _, sources[note.id] = str(saved).partition("-")
            earlier.setdefault(digest, []).append(note)
    homes = {}
    for piece in found:
        if earlier.get(piece.digest):
            homes[piece.original, piece.part] = earlier[piece.digest].pop(0).path
    # A copy that matched no piece was made from an older version of one, or from another file.
    unmatched: dict[tuple[str, str, str], list[Note]] = {}
    for note in (note for notes in earlier.values() for note in notes):
        origin = str(workspace.store.detail(note).meta.get("imported_from"))
        for name in {note.id, _COUNTER.sub("", note.id)}:
            unmatched.setdefault((origin, sources[note.id], name), []).append(note)
    ids = {note.id for note in others}
    stems = _Folded(
        fold(stem_of(path)) for path in workspace.store.files.keys() - {p.original for p in found}
    )
    for piece in found:
        if (piece.original, piece.part) in homes:
            continue
        if old := _older_copy(piece, unmatched):
            homes[piece.original, piece.part] = old.path
            planned.remarks.append(
                f"{piece.id} has changed in {piece.origin}. {old.path} was left as it is"
            )
            continue
        note_id, folder = unused(piece.id, ids), folder_for(workspace.settings, piece.type)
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


def _older_copy(piece: Piece, unmatched: dict[tuple[str, str, str], list[Note]]) -> Note | None:
    """In doubt there is none, because a second copy does less harm than a note left out."""
    candidates = unmatched.get((piece.origin, piece.source, piece.id), [])
    if piece.source and not candidates:
        # An earlier kb recorded only the file's name, so the title has to agree as well.
        unsure = unmatched.get((piece.origin, "", piece.id), [])
        candidates = [
            note for note in unsure if f" {note.title}\n" in decode(piece.data) or piece.part
        ]
    return min(candidates, key=lambda note: note.id != piece.id, default=None)
