"""Finding the files that are notes."""

import os
import posixpath
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from kb import git
from kb.errors import GitError, warn
from kb.settings import Settings
from kb.store import checkouts
from kb.text.globs import GLOB, matcher, normalised
from kb.text.names import folder_of, is_inside, is_markdown, printable

OUTPUT_MARKER = ".kb-output"
_SKIPPED = frozenset(
    (".git", ".hg", "node_modules", "__pycache__", ".obsidian", ".trash", ".foam", ".kb")
)
# A folder that holds one of these was made by a tool.
_MADE_BY_TOOLS = frozenset(("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", OUTPUT_MARKER))


class Found(NamedTuple):
    files: dict[str, os.stat_result]
    faults: dict[str, str]  # what looked like a note but cannot be read, with the cause
    aliases: dict[str, str]  # symlinks to notes that are found under their own path
    outside: set[str]  # notes whose real place is not under the root
    folders: set[str]  # the full paths of those in which a note is, or would be found
    checkouts: set[str]  # the tops of other checkouts among the sources, from the root
    git_failure: str = ""  # why git could not tell what it ignores

    def checkout_of(self, path: str) -> str:
        """The other checkout that holds `path`, or "" for what is the project's own."""
        holders = [top for top in self.checkouts if is_inside(path, top)]
        return max(holders, key=len) if holders else ""


def is_source(settings: Settings, path: str) -> bool:
    """Whether the settings would count a note at `path`."""
    if settings.sources:
        listed = matcher(settings.sources, anchored=True)(path)
    else:
        listed = _SKIPPED.isdisjoint(path.split("/"))
    return listed and not (settings.exclude and matcher(settings.exclude)(path))


def is_skipped(settings: Settings, folder: str) -> bool:
    """Whether the search for notes passes over this folder, which need not exist."""
    if posixpath.basename(folder) in _SKIPPED or folder == settings.templates_dir:
        return True
    try:
        with os.scandir(settings.root / folder) as listing:
            return _is_made_by_tool({entry.name: entry for entry in listing})
    except OSError:
        return False


class Walker:
    """Lists files under the root, less what git ignores and what tools made."""

    def __init__(self, settings: Settings, *, asks_git: bool) -> None:
        self.root = str(settings.root)
        self.faults: dict[str, str] = {}
        self.linked: list[tuple[str, os.DirEntry[str]]] = []
        self.folders: set[str] = set()  # the full paths of those that were listed
        self.git_failure: GitError | None = None
        self._asks_git = asks_git
        self._top = settings.git_top
        self._ignored = {settings.templates_dir}
        if self._top:
            self._ask_git("")

    def _ask_git(self, folder: str) -> None:
        """Each repository knows only its own rules, so a submodule is asked separately."""
        try:
            found = git.ignored_in(Path(self.root, folder)) if self._asks_git else ()
            self._ignored |= {posixpath.join(folder, path) for path in found}
        except GitError as error:
            self.git_failure = self.git_failure or error

    def walk(self, start: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Plain files only. Symlinks are left in `linked`."""
        if git.top_level(Path(self.root, start).resolve()) not in (self._top, None):
            self._ask_git(start)
        # A folder that the settings name counts even if git ignores it.
        ignored = set() if start in self._ignored else self._ignored
        pending = [start]
        while pending:
            folder = pending.pop()
            try:
                with os.scandir(os.path.join(self.root, folder)) as listing:
                    found = {entry.name: entry for entry in listing}
            except OSError as error:
                self.faults[folder or "."] = f"the folder cannot be opened: {error.strerror}"
                continue
            if folder != start and _is_made_by_tool(found):
                continue
            self.folders.add(os.path.join(self.root, folder) if folder else self.root)
            if ".git" in found and folder != start and git.is_top(Path(self.root, folder)):
                self._ask_git(folder)
            prefix = folder + "/" if folder else ""
            for name, entry in found.items():
                path = prefix + name
                if path in ignored or name in _SKIPPED:
                    if name not in _SKIPPED and entry.is_dir():
                        # Git also lists a folder that so far holds only ignored files.
                        self.folders.add(entry.path)
                    continue
                if entry.is_symlink():
                    self.linked.append((path, entry))
                elif entry.is_dir():
                    pending.append(path)
                else:
                    yield path, entry


def _is_made_by_tool(found: dict[str, os.DirEntry[str]]) -> bool:
    if ".git" in found and found[".git"].is_file():  # a worktree repeats every note
        with open(found[".git"], "rb") as pointer:
            return b"/worktrees/" in pointer.read(4096)
    return any(name in found for name in _MADE_BY_TOOLS)


class _Search:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.root = str(settings.root)
        self.walker = Walker(settings, asks_git=True)
        self.found = Found({}, self.walker.faults, {}, set(), self.walker.folders, set())
        self.real: dict[str, str] = {}  # where notes that are reached by a symlink really are
        self.entered: set[str] = set()

    def source(self, source: str) -> None:
        full = os.path.join(self.root, source)
        glob = None if os.path.lexists(full) else GLOB.search(source)
        base = source[: glob.start()].rpartition("/")[0] if glob else source
        if checkout := checkouts.holding(
            self.settings, folder_of(base) if os.path.isfile(full) else base
        ):
            self.found.checkouts.add(checkout)
        if missing := checkouts.why_missing(self.settings, base):
            self.found.faults[source] = missing
        elif os.path.isdir(full):
            self.folder("" if source == "." else source, is_markdown)
        elif os.path.lexists(full):
            self.file(source, full)
            self.real[source] = os.path.realpath(full)
        elif glob:
            matches = matcher((source,), anchored=True)
            if os.path.isdir(os.path.join(self.root, base)):
                self.folder(base, lambda path: is_markdown(path) and matches(path))
        elif source not in (self.settings.journal_dir, self.settings.cards_dir):
            # Git does not keep empty folders, so those two may be missing from a clone.
            self.found.faults[source] = "is listed under sources in the settings but does not exist"

    def folder(self, start: str, wanted: Callable[[str], bool]) -> None:
        written = os.path.join(self.root, start).rstrip(os.sep)
        real = os.path.realpath(written)
        self.entered.add(real)
        for path, entry in self.walker.walk(start):
            if wanted(path):
                self.file(path, entry.path)
                if real != written:
                    self.real[path] = real + path[len(start) :].replace("/", os.sep)
        linked, self.walker.linked = sorted(self.walker.linked, key=lambda item: item[0]), []
        for path, entry in linked:
            target = os.path.realpath(entry)
            if not os.path.isdir(target):
                if wanted(path):
                    self.file(path, entry.path)
                    self.real[path] = target
            elif _holds(target, os.path.realpath(os.path.dirname(entry))) or (
                target in self.entered and not _holds(self.root, target)
            ):
                self.found.faults[path] = "is a symlink loop: it leads back to a folder being read"
            elif not any(_holds(seen, target) for seen in self.entered):
                self.folder(path, wanted)

    def file(self, path: str, full: str) -> None:
        try:
            status = os.stat(full)
        except OSError as error:
            if os.path.lexists(full):  # else it was removed a moment ago
                self.found.faults[path] = f"cannot be opened: {error.strerror}"
            return
        if (shown := printable(path)) != path:
            self.found.faults[shown] = "its name is not UTF-8. Rename it"
        elif stat.S_ISREG(status.st_mode):
            self.found.files[path] = status
        else:
            self.found.faults[path] = "is not a regular file"

    def finish(self) -> Found:
        files, faults = self.found.files, self.found.faults
        if self.settings.exclude:
            excluded = matcher(self.settings.exclude)
            for table in (files, faults):
                for path in [path for path in table if excluded(path)]:
                    del table[path]
        for path, target in self.real.items():
            self.found.folders.add(os.path.dirname(target))
            if not _holds(self.root, target):
                self.found.outside.add(path)
            elif (own := os.path.relpath(target, self.root).replace(os.sep, "/")) != path:
                if own in files and path in files:
                    del files[path]
                    self.found.aliases[path] = own
        if failure := self.walker.git_failure:
            warn(f"{failure} Notes that git ignores may be included.")
        return self.found._replace(git_failure=str(failure or ""))


def _holds(folder: str, path: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def discover(settings: Settings) -> Found:
    search = _Search(settings)
    for source in settings.sources or (".",):
        search.source(normalised(source).lstrip("/") or ".")
    return search.finish()
