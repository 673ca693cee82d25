"""Whether the lines that a commit wrote are still in the code.

Comparing text costs one patch for each commit. `git blame` would walk the history for each file.
"""

from collections.abc import Iterable
from functools import lru_cache

from kb import git
from kb.resolve.workspace import Workspace
from kb.write.history.changed_files import ChangedFile, rank

_LIVING_SHARE = 1 / 3
_SHORTEST_LINE = 8  # characters; shorter lines, such as `}` and `else:`, stand in any file


class WorkingTree:
    """The files as they are today, less the notes."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lines = lru_cache(maxsize=500)(self._read)

    def written(self, hunks: Iterable[git.Hunk]) -> dict[str, set[str]]:
        """The lines that a commit adds, less the short ones, by their file's present path.

        Tests and documents count only where it adds nothing else.
        """
        added: dict[str, set[str]] = {}
        removed: set[str] = set()
        for hunk in hunks:
            removed.update(map(str.strip, hunk.removed))
            added.setdefault(hunk.place.path, set()).update(map(str.strip, hunk.added))
        found = {}
        for path, lines in added.items():
            telling = {line for line in lines - removed if len(line) >= _SHORTEST_LINE}
            if telling and not self._workspace.is_note(now := self.path_today(path) or path):
                found[now] = telling
        best = min(map(rank, found), default=0)
        return {path: lines for path, lines in found.items() if rank(path) == best}

    def keeps(self, written: dict[str, set[str]]) -> bool:
        kept = sum(len(self._lines(path).keys() & lines) for path, lines in written.items())
        return kept > 0 and kept >= _LIVING_SHARE * sum(map(len, written.values()))

    def file(self, path: str, written: set[str]) -> ChangedFile:
        """The file with the definitions that hold these lines today."""
        if not written:
            return ChangedFile(path)
        numbers = sorted(n for line in written if (n := self._lines(path).get(line)))
        definitions = git.Enclosers(self._text(path).split("\n"))
        names = [name for number in numbers for name in definitions.names(number)[:1]]
        return ChangedFile(path, len(written), names)

    def path_today(self, path: str) -> str:
        """Empty for a file that is gone."""
        if self._workspace.repository.has_file(path):
            return path
        fate = self._workspace.history.fate(path)
        return fate.new if fate else ""

    def _read(self, path: str) -> dict[str, int]:
        """Each line of a file with its number, or with 0 if it stands there more than once."""
        numbers: dict[str, int] = {}
        for number, line in enumerate(map(str.strip, self._text(path).split("\n")), 1):
            numbers[line] = 0 if line in numbers else number
        return numbers

    def _text(self, path: str) -> str:
        return git.text_of(self._workspace.repository.top / path) or ""
