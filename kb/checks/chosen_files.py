"""The files that `kb check` is to read, and with `--base` their lines."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kb import git
from kb.errors import KbError
from kb.resolve.workspace import Workspace
from kb.store.discovery import OUTPUT_MARKER
from kb.text.names import name_of

Added = list[range] | None  # the lines to look at; None is all of them

_SUBMODULE = "a submodule. Name it to check it"


class ChosenFiles:
    """What git does not ignore and kb did not build, and any file that is named outright.

    A submodule is someone else's code, so it is read only if it is named, or a path inside it.
    """

    def __init__(self, workspace: Workspace, given: Iterable[str]) -> None:
        self._workspace = workspace
        self._top = workspace.settings.top
        self._given = {self._from_top(written) for written in given} or {""}
        self.skipped = git.Skipped()
        self.not_compared: list[str] = []  # too large for git to tell which lines are new

    def whole(self, is_checked: Callable[[str], bool]) -> dict[str, Added]:
        named = {path for path in self._given if not (self._top / path).is_dir()}
        folders = tuple(f"{path}/".lstrip("/") for path in self._given - named)
        listed = [*self._within(self._workspace.repository.files, folders)] if folders else []
        built = tuple(p.removesuffix(OUTPUT_MARKER) for p in listed if name_of(p) == OUTPUT_MARKER)
        if asked_for := [folder for folder in built if folder in folders]:
            self.skipped["a site that kb built"] += asked_for
        named |= {path for path in listed if not path.startswith(built)}
        return {path: None for path in sorted(named) if is_checked(path) and self._is_file(path)}

    def since(self, base: str, is_checked: Callable[[str], bool]) -> dict[str, Added]:
        """The lines added since the merge base, committed or not."""
        settings = self._workspace.settings
        if settings.git_top is None:
            raise KbError(f"--base needs a git repository, and {settings.root} is not in one.")
        files = self.whole(is_checked)
        unread = self.skipped.pop(_SUBMODULE, [])
        return dict(self._added("", git.merge_base(self._top, base), files, unread))

    def _added(
        self, prefix: str, commit: str | None, files: dict[str, Added], unread: list[str]
    ) -> Iterator[tuple[str, Added]]:
        """For the repository at `prefix`, which is empty or a submodule's folder."""
        top = self._top / prefix
        changed = git.all_changed(top, commit)
        wanted = [file for file in changed if prefix + file.path in files]
        added = git.added_lines(top, commit or "", wanted)
        for file in wanted:
            if file.old_path and file.path not in added:
                self.not_compared.append(prefix + file.path)
            yield prefix + file.path, added.get(file.path)
        for file in changed:
            if (path := prefix + file.path) in unread:
                self.skipped[_SUBMODULE].append(path)
            elif file.is_submodule and any(inner.startswith(path + "/") for inner in files):
                yield from self._added(path + "/", file.old_blob or None, files, unread)

    def _within(self, listed: Iterable[str], folders: tuple[str, ...]) -> Iterator[str]:
        """Those of the listed files that are in the folders, with the files of named submodules."""
        for path in listed:
            is_named = any(folder.startswith(path + "/") for folder in folders)
            if not (is_named or path.startswith(folders)):
                continue
            full = self._top / path
            if not os.path.isdir(full) or os.path.islink(full):
                yield path
            elif not is_named:
                self.skipped[_SUBMODULE].append(path)
            elif git.top_level(full) == full:
                yield from self._within((f"{path}/{inner}" for inner in git.files(full)), folders)
            else:
                raise KbError(f"the submodule {path} is empty. Run git submodule update --init.")

    def _is_file(self, path: str) -> bool:
        file = git.on_disk(self._top, path)
        return os.path.isfile(file) and not os.path.islink(file)

    def _from_top(self, written: str) -> str:
        full = Path(os.path.realpath(written))
        if not full.exists():
            raise KbError(f"{written} does not exist. Give files or folders, or nothing for all.")
        if not full.is_relative_to(self._top):
            raise KbError(f"{written} is outside {self._top}, so no card's check applies to it.")
        return "" if full == self._top else git.spelled(full.relative_to(self._top))
