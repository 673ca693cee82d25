"""The parse cache.

A large `notes` file is rewritten rarely, and a small `recent` file takes the changes in between.
A row is used only while the file's stamp or its content hash matches, so an old row is never wrong.
"""

import json
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from kb import storage
from kb.read import cache_file
from kb.read.cache_file import CacheFile
from kb.read.records import Document
from kb.settings import Settings

_RECENT_ROWS = 200
_PARSERS = ("markdown_it", "mdit_py_plugins", "frontmatter", "yaml")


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
        self._base, self._recent = self._open(self._folder)
        files = (self._base, self._recent) if self._base else self._borrowed()
        self.rows: dict[str, tuple[CacheFile, int]] = {}
        for file in filter(None, files):
            self.rows |= {path: (file, row) for row, path in enumerate(file.paths)}

    def save(
        self, documents: dict[str, Document], stamps: dict[str, str], changed: list[str]
    ) -> None:
        """Keep `documents`, of which those at the `changed` paths are new."""
        paths = {*(self._recent.paths if self._recent else ()), *changed} & documents.keys()
        if self._base and max(len(paths), len(self.rows) - len(documents)) <= _RECENT_ROWS:
            if changed:
                recent = [documents[path] for path in sorted(paths)]
                cache_file.write(self._folder / "recent", self.version, recent, stamps)
        elif documents:
            everything = [documents[path] for path in sorted(documents)]
            if cache_file.write(self._folder / "notes", self.version, everything, stamps):
                with suppress(OSError):
                    (self._folder / "recent").unlink()

    def _open(self, folder: Path) -> tuple[CacheFile | None, CacheFile | None]:
        return CacheFile.open(folder / "notes", self.version), CacheFile.open(
            folder / "recent", self.version
        )

    def _borrowed(self) -> tuple[CacheFile | None, CacheFile | None]:
        """What was saved for a checkout in another folder, as when CI restores the cache."""
        with suppress(OSError):
            others = sorted(self._folder.parent.glob("*/notes"), key=os.path.getmtime)
            for other in reversed(others[-3:]):
                if (files := self._open(other.parent))[0]:
                    return files
        return None, None
