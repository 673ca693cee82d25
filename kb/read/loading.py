"""Reading every note of a knowledge base, parsing only what the cache lacks."""

import os
from functools import partial
from typing import NamedTuple

from kb import parallel, storage
from kb.errors import NotReadyError, UnreadableError
from kb.read import cache, discovery
from kb.read.cache import Row
from kb.read.records import Document, Parsed, Problem, to_row
from kb.read.text import decode, read_bytes
from kb.settings import Settings

_BATCH = 100
_BYTES_WITHOUT_WAITING = 1_000_000  # about half a second of parsing


class Loaded(NamedTuple):
    documents: list[Document]  # in path order; an unreadable one has a problem and no heads
    aliases: dict[str, str]
    outside: set[str]
    version: str


def load(settings: Settings, *, wait: bool = True) -> Loaded:
    """Without `wait`, raises `NotReadyError` where there is much to parse."""
    settled = cache.settled_before()
    found = discovery.discover(settings)
    saved = cache.ParseCache(settings)
    rows: dict[str, Row] = {}
    changed, unparsed = [], []
    for path, status in found.files.items():
        stamp, row = cache.stamp(status), saved.rows.get(path)
        if row is not None and row.stamp == stamp:
            rows[path] = row
            continue
        stamp = stamp if max(status.st_mtime_ns, status.st_ctime_ns) < settled else ""
        if row is not None and row.digest == _current_digest(settings, path):
            rows[path] = row._replace(stamp=stamp)
            changed += [path] if stamp != row.stamp else []
        else:
            unparsed.append((path, stamp))
    if not wait and sum(found.files[path].st_size for path, _ in unparsed) > _BYTES_WITHOUT_WAITING:
        raise NotReadyError("the notes have not been read yet")
    fresh = parallel.spread("Reading notes", partial(_read, settings), unparsed, _BATCH)
    for (path, _), row in zip(unparsed, fresh, strict=True):
        rows[path] = row
        changed.append(path)
    saved.save(rows, changed)
    faults = {path: Row("", "", _unreadable(cause, 1)) for path, cause in found.faults.items()}
    everything = rows | faults
    documents = [Document(p, everything[p].digest, everything[p].parts) for p in sorted(everything)]
    return Loaded(documents, found.aliases, found.outside, saved.version)


def from_text(path: str, text: str, settings: Settings) -> Document:
    """The document that a file with this text would be."""
    from kb.read.parse import parse

    return Document(path, storage.digest(text.encode()), to_row(parse(path, text, settings)))


def _current_digest(settings: Settings, path: str) -> str | None:
    try:
        return storage.digest(read_bytes(os.path.join(settings.root, path)))
    except UnreadableError:
        return None


def _read(settings: Settings, file: tuple[str, str]) -> Row:
    from kb.read.parse import parse  # markdown-it and YAML are slow to import

    path, stamp = file
    try:
        data = read_bytes(os.path.join(settings.root, path))
    except UnreadableError as error:
        # Without a stamp it is tried again next time, when it may well open.
        return Row("", "", _unreadable(str(error), 1))
    try:
        parts = to_row(parse(path, decode(data), settings))
    except UnreadableError as error:
        parts = _unreadable(str(error), error.line)
    return Row(stamp, storage.digest(data), parts)


def _unreadable(cause: str, line: int) -> list[str]:
    return to_row(Parsed([], [], [], [], [], [], [Problem("unreadable-note", line, 1, cause)]))
