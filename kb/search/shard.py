"""One immutable Whoosh index of some notes, in a folder of its own."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from whoosh import fields, index

from kb.store import caches


class Indexed(NamedTuple):
    key: str  # changes whenever the note's text does
    terms: list[str]
    sequence: list[str]


def _stamps(folder: Path) -> dict[str, str]:
    return {file.name: caches.stamp(file.stat()) for file in folder.glob("*MAIN_*.*")}


def _checksums(folder: Path) -> dict[str, int]:
    return {name: zlib.crc32((folder / name).read_bytes()) for name in _stamps(folder)}


def write(parent: Path, version: str, notes: Iterable[Indexed]) -> None:
    """The manifest is written last, so a shard that was cut short does not count."""
    folder = parent / os.urandom(8).hex()
    folder.mkdir(mode=0o700)
    schema = fields.Schema(terms=fields.KEYWORD(scorable=True), sequence=fields.STORED())
    # Whoosh copies a compound file into memory when it opens one. Separate files are only sought.
    writer = index.create_in(str(folder), schema).writer(limitmb=256, compound=False)
    keys, lengths = [], []
    for note in notes:
        keys.append(note.key)
        lengths.append(len(note.terms))
        writer.add_document(terms=note.terms, sequence=f" {' '.join(note.sequence)} ")
    writer.commit()
    manifest = json.dumps([_stamps(folder), _checksums(folder), keys, lengths]).encode()
    (folder / "manifest").write_bytes(f"{version} {zlib.crc32(manifest)}\n".encode() + manifest)


class Shard:
    def __init__(self, folder: Path, keys: list[str], lengths: list[int]) -> None:
        self.folder = folder
        self.keys = keys
        self.lengths = lengths
        self._reader: Any = index.open_dir(str(folder), readonly=True).reader()
        self.sequence(0)  # opens the last file now, so that the shard may be retired meanwhile

    @classmethod
    def open(cls, folder: Path, version: str) -> "Shard | None":
        """Whoosh unpickles what it reads, so no file reaches it that has changed since."""
        try:
            header, _, manifest = (folder / "manifest").read_bytes().partition(b"\n")
        except OSError:
            return None
        if header != f"{version} {zlib.crc32(manifest)}".encode():
            return None
        stamps, checksums, keys, lengths = json.loads(manifest)
        try:
            is_intact = _stamps(folder) == stamps or _checksums(folder) == checksums
            return cls(folder, keys, lengths) if is_intact else None
        except (OSError, index.IndexError, TypeError):  # Whoosh takes a missing column as None
            return None  # another process has just retired it

    def postings(self, term: str) -> Iterator[tuple[int, float]]:
        """The number of each document that holds `term`, and how often."""
        if ("terms", term) in self._reader:
            matcher = self._reader.postings("terms", term)
            while matcher.is_active():
                yield matcher.id(), matcher.weight()
                matcher.next()

    def sequence(self, number: int) -> str:
        """A document's terms in reading order, each between spaces."""
        return str(self._reader.stored_fields(number)["sequence"])

    def terms_from(self, prefix: str) -> list[str]:
        return [term.decode() for term in self._reader.expand_prefix("terms", prefix)]

    def close(self) -> None:
        self._reader.close()
