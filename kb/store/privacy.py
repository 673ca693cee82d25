"""What is private. The site, the export and every writer ask here."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from kb import git
from kb.model import Note
from kb.store import discovery
from kb.store.store import Store
from kb.text.names import fold, is_markdown, nfc, stem_of


class Privacy:
    """Gives the reason why a note or a file is private, or "" for a public one.

    Paths start at the root. `is_excluded` tells which paths a team's own MkDocs site hides.
    Raises `GitError` where git cannot tell what it ignores.
    """

    def __init__(self, store: Store, is_excluded: Callable[[str], bool] | None = None) -> None:
        self._settings = store.settings
        self._outside = store.found.outside
        self._is_excluded = is_excluded
        self._by_folder: dict[str, set[str]] = {}

    def of_note(self, note: Note) -> str:
        return "private" if note.draft else self.of_file(note.path)

    def of_file(self, path: str) -> str:
        """This goes by the file's place alone. The file has to exist for git to ignore it."""
        if path in self._outside:
            return "outside the root"
        if self._is_excluded and self._is_excluded(path):
            return "hidden in mkdocs.yml"
        return "ignored by git" if self._is_ignored(path) else ""

    def _is_ignored(self, path: str) -> bool:
        """Whether git ignores `path`, or the file that it leads to if it is a symlink."""
        root = self._settings.root
        real = Path(os.path.realpath(root / path))
        own = real.relative_to(root).as_posix() if real.is_relative_to(root) else path
        return not path.startswith("../") and any(map(self._is_listed, {path, own}))

    def ignored_notes_named(self, name: str) -> list[str]:
        """kb does not read ignored notes, so a link to one looks like a broken link."""
        return list(filter(self._is_listed, self._markdown_files.get(fold(stem_of(name)), ())))

    @cached_property
    def _markdown_files(self) -> dict[str, list[str]]:
        table: dict[str, list[str]] = {}
        for path, _ in discovery.Walker(self._settings, asks_git=False).walk(""):
            if is_markdown(path) and discovery.is_source(self._settings, path):
                table.setdefault(fold(stem_of(path)), []).append(path)
        return table

    def _is_listed(self, path: str) -> bool:
        parts = path.split("/")
        return any(
            nfc("/".join(parts[start:end])) in listed
            for start in range(len(parts))
            if (listed := self._listed_in("/".join(parts[:start])))
            for end in range(start + 1, len(parts) + 1)
        )

    def _listed_in(self, folder: str) -> set[str]:
        """Each repository knows only its own rules, so the root and each submodule are asked."""
        if folder not in self._by_folder:
            full = self._settings.root / folder
            has_rules = git.is_top(full) if folder else self._settings.git_top
            listed = git.ignored_in(full) if has_rules else ()
            self._by_folder[folder] = set(map(nfc, listed))
        return self._by_folder[folder]
