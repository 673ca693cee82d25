"""One file of the parse cache: checksummed JSON, never anything executable.

An index of every note file comes first. The rest is in pages that are read, and checked, only when
a command needs them, so the cost of opening the cache hardly grows with the text of the notes.
"""

import json
import weakref
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from kb import storage
from kb.read.records import PARTS, Document

_PAGE_ROWS = 128


class CacheFile:
    """`stamps`, `digests`, `whole` and `summaries` hold an item for each of `paths`."""

    def __init__(self, file: Path, stream: BinaryIO, index: list[Any]) -> None:
        self.file = file
        self.paths, self.stamps, self.digests, self.whole, self.summaries, self._pages = index
        self._stream = stream  # kept open, so the file may be replaced meanwhile
        self._start = stream.tell()
        weakref.finalize(self, stream.close)

    @classmethod
    def open(cls, file: Path, version: str) -> "CacheFile | None":
        with suppress(OSError):
            stream = file.open("rb")
            if index := storage.read_checked(stream, version):
                return cls(file, stream, json.loads(index))
            stream.close()
        return None

    def parts(self, again: Callable[[int], Sequence[str]]) -> Callable[[int, int], str]:
        """Gives a part by row and number. `again` gives the parts of a row whose page is damaged.

        A damaged file is removed, to be written afresh.
        """
        read: dict[int, Sequence[str]] = {}

        def part(row: int, part: int) -> str:
            number = row // _PAGE_ROWS * PARTS + part
            page = read.get(number)
            if page is None:
                page = read[number] = self._page(*self._pages[number])
            return page[row % _PAGE_ROWS] if page else again(row)[part]

        return part

    def _page(self, start: int, size: int, checksum: int) -> Sequence[str]:
        with suppress(OSError):
            data = storage.read_at(self._stream, self._start + start, size)
            if zlib.crc32(data) == checksum:
                return data.decode("ascii").split("\n")
            self.file.unlink()
        return ()


def write(file: Path, version: str, documents: Sequence[Document], stamps: dict[str, str]) -> bool:
    pages, table, start = [], [], 0
    for first in range(0, len(documents), _PAGE_ROWS):
        for part in range(PARTS):
            page = "\n".join([d.part(part) for d in documents[first : first + _PAGE_ROWS]]).encode()
            pages.append(page)
            table.append((start, len(page), zlib.crc32(page)))
            start += len(page)
    index = [
        [document.path for document in documents],
        [stamps[document.path] for document in documents],
        [document.digest for document in documents],
        [document.is_whole for document in documents],
        [(document.heads, document.problems) for document in documents],
        table,
    ]
    return storage.save(file, version, json.dumps(index, separators=(",", ":")).encode(), pages)
