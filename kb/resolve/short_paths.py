"""Which file a note means when it writes only the end of a path. In doubt, there is no answer."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kb.resolve.file_fates import History
from kb.text.names import endings_of, fold, folder_of, name_of
from kb.text.words import FIXTURE_FOLDERS

Endings = dict[str, list[str]]


def endings(paths: Iterable[str]) -> Endings:
    """For each run of last segments, the longer paths that end in it."""
    ends = {path: endings_of(path) for path in set(paths)}
    # `lsp/client.py` is itself short for `src/lsp/client.py`.
    short = {end for found in ends.values() for end in found}
    table: Endings = {}
    for path in ends.keys() - short:
        for end in ends[path]:
            table.setdefault(end, []).append(path)
    return table


def _is_fixture(path: str) -> bool:
    """Such files take common names such as `main.go`, and are rarely what a note means."""
    return not FIXTURE_FOLDERS.isdisjoint(fold(path.replace("__", "")).split("/")[:-1])


class KnownFiles:
    """The repository's files, by the ends of their paths."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._present: dict[str, Endings] = {}

    def ending_in(self, path: str) -> list[str]:
        name = name_of(path)
        if name not in self._present:
            self._present[name] = {}
            for file in self._history.repository.ending_in(name):
                for end in endings_of(file):
                    self._present[name].setdefault(end, []).append(file)
        return self._present[name].get(path, [])

    def likely(self, path: str) -> list[str]:
        """The files that end so, less fixtures. Deleted ones count: an old note may mean one."""
        found = self.ending_in(path)
        if "/" in path or not found:
            return found
        return [file for file in found + self._history.deleted(path) if not _is_fixture(file)]


class NearbyPaths(NamedTuple):
    """The full paths that one note writes, and those in the notes that it links to or names."""

    own: Endings
    near: Endings
    folders: set[str]

    @classmethod
    def of(cls, own: list[str], near: Iterable[str]) -> "NearbyPaths":
        return cls(endings(own), endings(near), set(map(folder_of, own)))

    def candidates(self, path: str, existing: str | None, known: KnownFiles) -> Iterator[list[str]]:
        """Groups of files that `path` may be short for, the nearest group first."""
        yield self.own.get(path, [])
        yield self.near.get(path, [])
        yield [existing] if existing else []
        yield [file for file in known.ending_in(path) if folder_of(file) in self.folders]
        yield known.likely(path)
