"""The parse cache: checksummed JSON, never anything executable.

A large `notes` file is rewritten rarely, and a small `recent` file takes the changes in between.
A row is used only while the file's stamp or its content hash matches, so an old row is never wrong.
"""

import json
import os
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from kb import storage
from kb.read.records import ROW_LENGTH
from kb.settings import Settings

_RECENT_ROWS = 200
# Some file systems count time in steps of two seconds. Within one step a second edit of the same
# size would leave the same stamp, so a file that young is compared by content instead.
SETTLING_NANOSECONDS = 2_100_000_000
_PARSERS = ("markdown_it", "mdit_py_plugins", "frontmatter", "yaml")


class Row(NamedTuple):
    stamp: str
    digest: str
    parts: list[str]


def stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def settled_before() -> int:
    return time.time_ns() - SETTLING_NANOSECONDS


def version(settings: Settings) -> str:
    """Everything besides a file's path and content that decides how it is read."""
    here = Path(__file__).parent
    own = [here, *(here.parent / f"{name}.py" for name in ("words", "names", "limits", "settings"))]
    # A package's `__init__.py` holds its version, and reading it is far quicker than importing it.
    parsers = [Path(spec.origin) for name in _PARSERS if (spec := find_spec(name)) and spec.origin]
    chosen = (settings.journals, settings.date_order, settings.words, settings.types_by_folder)
    return storage.digest((storage.code_version(*own, *parsers) + json.dumps(chosen)).encode())


class ParseCache:
    def __init__(self, settings: Settings) -> None:
        self.version = version(settings)
        self._folder = storage.cache_folder(settings)
        self._recent = self._read(self._folder / "recent")
        own = self._read(self._folder / "notes")
        self._has_base = bool(own)
        self.rows = (own or self._borrowed()) | self._recent

    def save(self, rows: dict[str, Row], changed: list[str]) -> None:
        """Keep `rows`, of which those at the `changed` paths are new."""
        recent = {path: rows[path] for path in (*self._recent, *changed) if path in rows}
        dead = len(self.rows) - len(rows)
        if self._has_base and max(len(recent), dead) <= _RECENT_ROWS:
            if changed:
                self._write("recent", recent)
        elif rows and self._write("notes", rows):
            with suppress(OSError):
                (self._folder / "recent").unlink()

    def _borrowed(self) -> dict[str, Row]:
        """Rows saved for a checkout in another folder, as when CI restores the cache."""
        with suppress(OSError):
            others = sorted(self._folder.parent.glob("*/notes"), key=os.path.getmtime)
            for other in reversed(others[-3:]):
                if rows := self._read(other) | self._read(other.with_name("recent")):
                    return {path: row._replace(stamp="") for path, row in rows.items()}
        return {}

    def _read(self, file: Path) -> dict[str, Row]:
        data = storage.load(file, self.version)
        if data is None:
            return {}
        lines = data.decode("ascii").split("\n")
        paths, stamps, digests = json.loads(lines[0])
        parts = [lines[at : at + ROW_LENGTH] for at in range(1, len(lines), ROW_LENGTH)]
        return dict(zip(paths, map(Row, stamps, digests, parts), strict=True))

    def _write(self, name: str, rows: dict[str, Row]) -> bool:
        index = [list(rows), [r.stamp for r in rows.values()], [r.digest for r in rows.values()]]
        lines = [json.dumps(index), *(part for row in rows.values() for part in row.parts)]
        return storage.save(self._folder / name, self.version, "\n".join(lines).encode("ascii"))
