"""One Whoosh index in the cache folder, kept in step with the notes."""

import json
import shutil
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import whoosh
from whoosh import columns, fields, index

from kb.errors import NotReadyError
from kb.resolve.workspace import Workspace
from kb.search import content
from kb.store import caches
from kb.system import workers
from kb.text import terms

_NOTES_WITHOUT_WAITING = 100
_NOTES_IN_A_COMMIT = 2500  # an interrupted run keeps what it has committed
_LABEL = "Indexing notes"


class Index:
    """Everything here is about today's notes alone, so a warm index answers as a new one does.

    Whoosh's own statistics would count deleted documents too.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        code = caches.code_version(Path(__file__), Path(content.__file__), Path(terms.__file__))
        libraries = f"{whoosh.versionstring()}-{terms.STEMMER_VERSION}"
        self._version = f"{workspace.store.version}-{code}-{libraries}"
        self._wanted = {key: note_id for note_id, key in content.keys(workspace).items()}
        self._close: Callable[[], object] = lambda: None
        try:
            self._update(self._folder())
        except OSError:  # there is no cache, or it is read-only or full
            scratch = tempfile.mkdtemp(prefix="kb-index-")
            weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
            self._update(Path(scratch))
        self.size = len(self.numbers)
        self.mean_length = max(sum(self.lengths.values()) / max(self.size, 1), 1)

    def holders(self, term: str) -> dict[str, float]:
        """The id of each note that holds `term`, and how often."""
        found = {}
        for reader, offset in self._segments:
            if ("terms", term) in reader:
                matcher = reader.postings("terms", term)
                while matcher.is_active():
                    if note_id := self._ids.get(offset + matcher.id()):
                        found[note_id] = matcher.weight()
                    matcher.next()
        return found

    def sequence(self, note_id: str) -> str:
        """A note's terms in reading order, each between spaces."""
        return str(self._reader.stored_fields(self.numbers[note_id])["sequence"])

    def terms_from(self, prefix: str) -> list[str]:
        found = (reader.expand_prefix("terms", prefix) for reader, _ in self._segments)
        return [term.decode() for listed in found for term in listed]

    def _folder(self) -> Path:
        """Whoosh's files are pickles, so they are never read from inside the repository."""
        settings = self.workspace.settings
        for home in (caches.cache_home, caches.user_cache):
            if not home().is_relative_to(settings.top):
                return caches.cache_folder(settings, home()) / "search"
        raise OSError("every cache folder is inside the repository")

    def _open(self, folder: Path) -> list[str]:
        """Match the documents to the notes. Returns the keys of the notes that are left over."""
        self._close()
        self._segments: list[tuple[Any, int]] = []
        labels: dict[int, str] = {}
        # Another process may replace files meanwhile. Whoosh takes a missing column as None.
        with suppress(OSError, index.IndexError, KeyError, TypeError):
            if _is_sealed(folder, self._version):
                self._reader: Any = index.open_dir(str(folder), readonly=True).reader()
                self._close = weakref.finalize(self, self._reader.close)
                labels, self._segments = _labels(self._reader), self._reader.leaf_readers()
        missing = dict(self._wanted)
        self._ids: dict[int, str] = {}
        self.lengths: dict[str, int] = {}
        for number, label in labels.items():
            length, _, key = label.partition(" ")
            if note_id := missing.pop(key, None):
                self._ids[number], self.lengths[note_id] = note_id, int(length)
        self.numbers = {note_id: number for number, note_id in self._ids.items()}
        return list(missing)

    def _update(self, folder: Path) -> None:
        if not (missing := self._open(folder)):
            return
        wait = self.workspace.wait
        if not wait and len(missing) > _NOTES_WITHOUT_WAITING:
            raise NotReadyError("the search index is not built yet")
        from filelock import FileLock, Timeout

        caches.prepare(folder.parent)
        folder.mkdir(exist_ok=True)
        try:
            with FileLock(folder / "lock", timeout=-1 if wait else 0.1):
                if missing := self._open(folder):
                    self._write(folder, missing)
                    self._open(folder)
        except Timeout:
            raise NotReadyError("the search index is being built") from None

    def _write(self, folder: Path, missing: list[str]) -> None:
        wait = self.workspace.wait
        # Deleted documents take up room, so start again once they are the most.
        if self._segments and (not wait or self._reader.doc_count_all() <= 2 * len(self._ids)):
            target = index.open_dir(str(folder))
            outdated = set(self._reader.all_doc_ids()) - self._ids.keys()
        else:
            schema = fields.Schema(
                terms=fields.KEYWORD(),
                sequence=fields.STORED(),
                label=fields.COLUMN(columns.VarBytesColumn()),
            )
            (folder / "seal").unlink(missing_ok=True)
            target = index.create_in(str(folder), schema)
            outdated, missing = set(), list(self._wanted)
        self._close()  # Windows cannot remove a file that is open
        for start in range(0, len(missing), _NOTES_IN_A_COMMIT):
            # Whoosh copies a compound file into memory to open it. Separate files are only sought.
            with target.writer(limitmb=256, compound=False) as writer:
                writer.merge = wait
                while outdated:
                    writer.delete_document(outdated.pop())
                for done, key in enumerate(missing[start : start + _NOTES_IN_A_COMMIT], start):
                    workers.report(_LABEL, done, len(missing))
                    writer.add_document(**self._document(key))
            _seal(folder, self._version)
        workers.report(_LABEL, len(missing), len(missing))

    def _document(self, key: str) -> dict[str, object]:
        note = self.workspace.store[self._wanted[key]]
        sequence, counted = terms.of_note(content.names(note), content.text(self.workspace, note))
        # A file that was saved again a moment ago must not be indexed under its old key.
        key = key if self.workspace.masked_texts.is_unchanged(note.path) else ""
        label = f"{len(counted)} {key}".encode(errors="surrogatepass")
        return {"terms": counted, "sequence": f" {' '.join(sequence)} ", "label": label}


def _labels(reader: Any) -> dict[int, str]:
    """For the number of each document: its length in terms, and its note's key."""
    found = {}
    for segment, offset in reader.leaf_readers():
        segment.stored_fields(0)  # opens the last file now, before a merge can remove it
        for number, label in enumerate(segment.column_reader("label", translate=False)):
            if not segment.is_deleted(number):
                found[offset + number] = label.decode(errors="surrogatepass")
    return found


def _seal(folder: Path, version: str) -> None:
    """Record the files as kb wrote them, because Whoosh unpickles whatever it finds."""
    files = {
        file.name: [caches.stamp(file.stat()), caches.checksum(file.read_bytes())]
        for file in folder.glob("*MAIN_*.*")
    }
    (folder / "seal").write_text(json.dumps([version, files]), encoding="utf-8")


def _is_sealed(folder: Path, version: str) -> bool:
    """A cache that was copied has new stamps, and is then compared by content."""
    try:
        written, files = json.loads((folder / "seal").read_bytes())
    except ValueError:
        return False
    return (
        written == version
        and files.keys() >= {file.name for file in folder.glob("*.toc")}
        and all(
            caches.stamp((folder / name).stat()) == stamp
            or caches.checksum((folder / name).read_bytes()) == checksum
            for name, (stamp, checksum) in files.items()
        )
    )
