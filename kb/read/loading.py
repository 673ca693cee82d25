"""Reading every note of a knowledge base, parsing only what the cache lacks."""

import os
import time
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from kb import parallel, storage
from kb.errors import KbError, NotReadyError, UnreadableError
from kb.read import discovery
from kb.read.cache import ParseCache
from kb.read.cache_file import CacheFile
from kb.read.records import Document, Head, Parsed, Problem, encoded_parts
from kb.read.text import decode, read_bytes
from kb.settings import Settings

_BATCH = 100
_BYTES_WITHOUT_WAITING = 1_000_000  # about half a second of parsing
# Some file systems count time in steps of two seconds. Within one step a second edit of the same
# size would leave the same stamp, so a file that young is compared by content instead.
SETTLING_NANOSECONDS = 2_100_000_000


class Loaded(NamedTuple):
    documents: list[Document]  # in path order; an unreadable one has a problem and no heads
    aliases: dict[str, str]
    outside: set[str]
    version: str


class _Read(NamedTuple):
    digest: str
    summary: tuple[list[Head], list[Problem]]
    parts: list[str]

    def document(self, path: str, is_whole: bool = True) -> Document:
        return Document(path, self.digest, self.summary, lambda _, n: self.parts[n], 0, is_whole)


def load(settings: Settings, *, wait: bool = True, whole: bool = True) -> Loaded:
    """Without `wait`, raises `NotReadyError` where there is much to parse.

    Without `whole`, new files are read only as far as checking their links takes.
    """
    settled = time.time_ns() - SETTLING_NANOSECONDS
    found = discovery.discover(settings)
    saved = ParseCache(settings)
    parts_of = cache(partial(_saved_parts, settings))
    documents: dict[str, Document] = {}
    stamps: dict[str, str] = {}
    changed, unparsed = [], []
    for path, status in found.files.items():
        is_settled = status.st_mtime_ns < settled and status.st_ctime_ns < settled
        stamp = stamps[path] = storage.stamp(status) if is_settled else ""
        file, row = saved.rows.get(path) or (None, 0)
        if file is None or (whole and not file.whole[row]):
            unparsed.append(path)
        elif (stamp and stamp == file.stamps[row]) or file.digests[row] == _digest(settings, path):
            documents[path] = Document(
                path, file.digests[row], file.summaries[row], parts_of(file), row, file.whole[row]
            )
            if stamp != file.stamps[row]:
                changed.append(path)
        else:
            unparsed.append(path)
    if not wait and sum(found.files[path].st_size for path in unparsed) > _BYTES_WITHOUT_WAITING:
        raise NotReadyError("the notes have not been read yet")
    fresh = parallel.spread("Reading notes", partial(_read, settings, whole), unparsed, _BATCH)
    for path, read in zip(unparsed, fresh, strict=True):
        documents[path] = read.document(path, whole)
        if not read.digest:
            stamps[path] = ""  # so it is tried again next time, when it may well open
    saved.save(documents, stamps, changed + unparsed)
    documents |= {
        path: _unreadable("", cause).document(path) for path, cause in found.faults.items()
    }
    return Loaded(
        [documents[path] for path in sorted(documents)], found.aliases, found.outside, saved.version
    )


def from_text(path: str, text: str, settings: Settings) -> Document:
    """The document that a file with this text would be."""
    from kb.read.parse import parse

    return _of(storage.digest(text.encode()), parse(path, text, settings)).document(path)


def _saved_parts(settings: Settings, file: CacheFile) -> Callable[[int, int], str]:
    @cache
    def again(row: int) -> list[str]:
        read = _read(settings, True, file.paths[row])
        if read.digest != file.digests[row]:
            raise KbError(f"{file.paths[row]} changed while kb was working. Run the command again.")
        return read.parts

    return file.parts(again)


def _digest(settings: Settings, path: str) -> str | None:
    try:
        return storage.digest(read_bytes(os.path.join(settings.root, path)))
    except UnreadableError:
        return None


def _read(settings: Settings, whole: bool, path: str) -> _Read:
    from kb.read.parse import parse  # markdown-it and YAML are slow to import

    digest = ""
    try:
        data = read_bytes(os.path.join(settings.root, path))
        digest = storage.digest(data)
        return _of(digest, parse(path, decode(data), settings, whole=whole))
    except UnreadableError as error:
        return _unreadable(digest, str(error), error.line)


def _of(digest: str, parsed: Parsed) -> _Read:
    return _Read(digest, (parsed.heads, parsed.problems), encoded_parts(parsed))


def _unreadable(digest: str, cause: str, line: int = 1) -> _Read:
    return _of(digest, Parsed([], [], [], [], [], [], [Problem("unreadable-note", line, 1, cause)]))
