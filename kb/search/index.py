"""Keeping the search index in step with the notes.

Shards never change. A note whose text no shard holds goes into a new shard, and its old copy is
just not counted. So readers need no lock, and scores equal those of a fresh index.
"""

import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import whoosh

from kb.errors import NotReadyError
from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.search import shard, terms
from kb.search.shard import Indexed, Shard
from kb.store import caches
from kb.system import workers

_NOTES_WITHOUT_WAITING = 100
_SMALLEST_SPLIT = 300  # fewer notes than this are not worth a second process
_LARGEST_SHARD = 2500
_MOST_SMALL_SHARDS = 6
_UNSEARCHED_KEYS = frozenset(
    """
    title tags aliases id link slug uuid date created created_at updated_at last_updated type rev
    import_hash imported_from draft depth""".split()
)


def front_text(workspace: Workspace, note: Note) -> list[str]:
    """The front-matter values that are worth searching, such as symptoms."""

    def texts(value: object) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from texts(item)

    meta = workspace.store.detail(note).meta
    return [t for key in meta if key.lower() not in _UNSEARCHED_KEYS for t in texts(meta[key])]


class Index:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        code = caches.code_version(Path(__file__).parent)
        self._version = f"{workspace.store.version}-{code}-{whoosh.versionstring()}"
        digests = workspace.store.digests()
        self._wanted = {f"{digests[n.id]} {n.id} {n.title}": n for n in workspace.store.everything}
        self.shards: list[tuple[Shard, list[Note | None]]] = []
        self._open: dict[str, Shard | None] = {}
        weakref.finalize(self, _close, self._open)
        folder = self._folder()
        try:
            self._update(folder or self._scratch())
        except OSError:  # a cache that is read-only or full
            self._update(self._scratch())
        # By id: the shard that holds a note, its number there, and its length in terms.
        self.where = {
            note.id: (found, number, found.lengths[number])
            for found, notes in self.shards
            for number, note in enumerate(notes)
            if note
        }
        self.size = len(self.where)
        total = sum([length for _, _, length in self.where.values()])
        self.mean_length = max(total / max(self.size, 1), 1)

    def _folder(self) -> Path | None:
        """Whoosh's files are pickles, so they are never read from inside the repository."""
        settings = self.workspace.settings
        for home in (caches.cache_home, caches.user_cache):
            if not home().is_relative_to(settings.top):
                return caches.cache_folder(settings, home()) / "search"
        return None

    def _scratch(self) -> Path:
        folder = tempfile.mkdtemp(prefix="kb-index-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def _claim(self, folder: Path) -> dict[str, Note]:
        """Match the notes to the shards on disk, largest first. Returns the notes left over."""
        names = [at.name for at in folder.iterdir() if at.is_dir()] if folder.is_dir() else []
        for name in names:
            self._open[name] = self._open.get(name) or Shard.open(folder / name, self._version)
        found = [opened for name in sorted(names) if (opened := self._open[name])]
        missing = dict(self._wanted)
        self.shards = []
        for opened in sorted(found, key=lambda opened: -len(opened.keys)):
            notes = [missing.pop(key, None) for key in opened.keys]
            if any(notes):
                self.shards.append((opened, notes))
        return missing

    def _update(self, folder: Path) -> None:
        missing = self._claim(folder)
        if not missing:
            return
        if not self.workspace.wait and len(missing) > _NOTES_WITHOUT_WAITING:
            raise NotReadyError("the search index is not built yet")
        from filelock import FileLock, Timeout

        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        try:
            # The lock only keeps two processes from doing the same work.
            with FileLock(folder / "lock", timeout=-1 if self.workspace.wait else 1):
                if missing := self._claim(folder):
                    self._add(folder, missing | self._retire(folder))
                    self._claim(folder)
        except Timeout:
            raise NotReadyError("the search index is being built") from None

    def _retire(self, folder: Path) -> dict[str, Note]:
        """Remove shards that are damaged, mostly outdated or too many. Returns their live notes."""
        live = {
            found: {key: note for key, note in zip(found.keys, notes, strict=True) if note}
            for found, notes in self.shards
        }
        retired = []
        if self.workspace.wait:
            retired = [found for found, notes in live.items() if 2 * len(notes) < len(found.keys)]
            small = [found for found in live if len(found.keys) < _SMALLEST_SPLIT]
            retired += small if len(small) >= _MOST_SMALL_SHARDS else []
        kept = {found.folder.name for found in live if found not in retired}
        for at in folder.iterdir():
            if at.is_dir() and at.name not in kept:
                if opened := self._open.pop(at.name, None):
                    opened.close()
                shutil.rmtree(at, ignore_errors=True)
        return {key: note for found in retired for key, note in live[found].items()}

    def _add(self, folder: Path, missing: dict[str, Note]) -> None:
        keys = sorted(missing, key=lambda key: (missing[key].path, missing[key].line))
        count = 1 if len(keys) < _SMALLEST_SPLIT else max(4, -(-len(keys) // _LARGEST_SHARD))
        size = -(-len(keys) // count)
        groups = [keys[start : start + size] for start in range(0, len(keys), size)]
        workers.spread("Indexing notes", partial(self._write, folder), groups, 1)

    def _write(self, folder: Path, keys: list[str]) -> None:
        counted = workers.reported("Indexing notes", keys, len(keys))
        shard.write(folder, self._version, map(self._indexed, counted))

    def _indexed(self, key: str) -> Indexed:
        note = self._wanted[key]
        names = terms.analyse("\n".join([note.title, *note.aliases, *note.tags]))
        text = terms.analyse(
            "\n".join([*front_text(self.workspace, note), self.workspace.masked_texts.body(note)])
        )
        sequence = names.sequence + text.sequence
        # A file that was saved again a moment ago must not be indexed under its old key.
        key = key if self.workspace.masked_texts.is_unchanged(note.path) else ""
        return Indexed(key, sequence + names.wholes + text.wholes + names.sequence, sequence)


def _close(shards: dict[str, Shard | None]) -> None:
    for opened in filter(None, shards.values()):
        with suppress(OSError, BufferError):
            opened.close()
