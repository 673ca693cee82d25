"""The files around the notes. Paths here are relative to the top of the repository."""

import os
import posixpath
from collections import defaultdict
from functools import cached_property

from kb import git
from kb.errors import or_warn
from kb.settings import Settings
from kb.store.discovery import Walker
from kb.text.names import fold, fold_all, name_of, nfc


class Repository:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.top = settings.top
        inner = settings.root.relative_to(self.top).as_posix()
        self._prefix = "" if inner == "." else inner + "/"
        self._listings: dict[str, dict[str, str]] = {}
        self._is_file: dict[str, bool] = {}

    def from_root(self, path: str) -> str:
        """A path that was relative to the root, now relative to the top."""
        return posixpath.normpath(self._prefix + path) if self._prefix else path

    def to_root(self, path: str) -> str:
        return posixpath.relpath("/" + path, "/" + self._prefix) if self._prefix else path

    @cached_property
    def files(self) -> list[str]:
        """What git tracks or would track; outside git, what is under the root."""
        listed = []
        if self.settings.git_top:
            with or_warn("Source files were looked for under the root alone."):
                listed = git.files(self.top)
        if not any(path.startswith(self._prefix) for path in listed):
            walker = Walker(self.settings, asks_git=False)
            listed += [self._prefix + path for path, _ in walker.walk("")]
        return listed

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        table = defaultdict(list)
        names = fold_all(path.rpartition("/")[2] for path in self.files)
        for name, path in zip(names, self.files, strict=False):
            table[name].append(path)
        return table

    def ending_in(self, suffix: str, *, folded: bool = False) -> list[str]:
        """The files whose last whole segments are `suffix`."""
        same = fold if folded else nfc
        wanted = "/" + same(suffix)
        paths = self._by_name.get(fold(name_of(suffix)), ())
        return sorted({p for p in paths if ("/" + same(p)).endswith(wanted) and self.has_file(p)})

    def has_file(self, path: str) -> bool:
        if path not in self._is_file:
            self._is_file[path] = os.path.isfile(os.path.join(self.top, path))
        return self._is_file[path]

    def on_disk(self, path: str) -> str | None:
        """The file or folder at `path`, spelled as on disk.

        Letter case must match even where the file system does not care, so that a link which
        works on a laptop also works in CI.
        """
        found = ""
        for segment in path.split("/"):
            name = segment if segment in (".", "..") else self._listing(found).get(nfc(segment))
            if name is None:
                return None
            found = posixpath.join(found, name)
        return found if os.path.exists(os.path.join(self.top, found)) else None

    def _listing(self, folder: str) -> dict[str, str]:
        if folder not in self._listings:
            try:
                names = os.listdir(os.path.join(self.top, folder))
            except OSError:
                names = []
            self._listings[folder] = {nfc(name): name for name in names}
        return self._listings[folder]
