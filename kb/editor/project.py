"""The knowledge base as the editor sees it: the files on disk, under the unsaved buffers."""

import os
from pathlib import Path

from pygls.workspace import PositionCodec

from kb.api import KnowledgeBase
from kb.editor.buffers import Buffer
from kb.errors import UnreadableError
from kb.lint import baseline
from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store import discovery, watching
from kb.text.lines import decode, read_bytes
from kb.text.names import fold_all, is_markdown


def snapshot(settings: Settings) -> watching.Snapshot:
    """Differs after a change to a note, to the settings or the baseline, or to what git has."""
    git = settings.top / ".git"
    return watching.snapshot(
        settings, [settings.root / settings.baseline, git / "HEAD", git / "index"]
    )


class Project:
    """One reading of the disk. `buffers` holds the open files by their address."""

    def __init__(
        self, settings: Settings, buffers: dict[str, Buffer], codec: PositionCodec
    ) -> None:
        self.settings = settings
        self.buffers = buffers
        self._codec = codec
        self.saved = KnowledgeBase(Workspace.open(settings))
        self.accepted = baseline.load(settings)
        notes = self.saved.notes
        names = fold_all(" ".join((note.id, note.title, *note.aliases)) for note in notes)
        self.notes_by_names: list[tuple[str, Note]] = list(zip(names, notes, strict=False))
        self._unsaved: dict[str, str | None] = {}
        self._workspace = self.saved.workspace

    @property
    def workspace(self) -> Workspace:
        """With the text of each open note in place of its file."""
        saved = self.saved.workspace
        unsaved: dict[str, str | None] = {
            path: buffer.text
            for buffer in self.buffers.values()
            if (path := self.note_path(buffer))
            if path not in saved.store.files
            or buffer.lines.all != saved.texts.lines(path)
            or not saved.texts.is_unchanged(path)
        }
        if unsaved != self._unsaved:
            self._unsaved, self._workspace = unsaved, saved.changed(unsaved) if unsaved else saved
        return self._workspace

    def note_path(self, buffer: Buffer) -> str | None:
        """The path from the root, if this buffer is a note or will be one once it is saved."""
        store = self.saved.workspace.store
        for file in (Path(os.path.realpath(buffer.file)), buffer.file):
            if path := _inside(self.settings.root, file):
                is_new = is_markdown(path) and not file.exists()
                if path in store.files or (is_new and discovery.is_source(self.settings, path)):
                    return path
        return None

    def source_path(self, buffer: Buffer) -> str | None:
        """The path from the top of the repository."""
        return _inside(self.settings.top, Path(os.path.realpath(buffer.file)))

    def buffer_at(self, path: str) -> Buffer:
        """The file at this path from the root, whether it is open or not."""
        file = Path(os.path.normpath(self.settings.root / path))
        for buffer in self.buffers.values():
            if os.path.realpath(buffer.file) == os.path.realpath(file):
                return buffer
        try:
            return Buffer(file, decode(read_bytes(file)), self._codec)
        except UnreadableError:
            return Buffer(file, "", self._codec)


def _inside(folder: Path, file: Path) -> str | None:
    return file.relative_to(folder).as_posix() if file.is_relative_to(folder) else None
