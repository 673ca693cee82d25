"""Making several changes to files so that either all of them happen or none does."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kb.errors import KbError
from kb.settings import Settings
from kb.system import files
from kb.text.names import is_inside
from kb.write.edits import Rewrite


class NotRestoredError(KbError):
    """A step failed, and so did taking back an earlier one."""


class Rename(NamedTuple):
    """A file or folder that moves. Both paths start at the root."""

    old: str
    path: str

    def write(self, settings: Settings) -> None:
        files.rename(settings.root / self.old, settings.root / self.path)

    def undo(self, settings: Settings) -> None:
        source, target = settings.root / self.old, settings.root / self.path
        if files.is_listed(target) and not files.is_listed(source):
            files.rename(target, source)
        elif files.is_listed(target) and source.is_file() and source.samefile(target):
            target.unlink()  # the run stopped while the file had both names

    def applied_to(self, path: str) -> str:
        """Where the file or folder at `path` is afterwards."""
        is_moved = is_inside(path, self.old)
        return self.path + path[len(self.old) :] if is_moved else path


Step = Rewrite | Rename


def carry_out(settings: Settings, steps: Sequence[Step]) -> None:
    """Take the steps in order. After an error or Ctrl-C, undo those that were taken."""
    new_folders = {
        str(folder)
        for step in steps
        for folder in PurePosixPath(step.path).parents
        if not os.path.isdir(settings.root / folder)
    }
    begun: list[Step] = []
    try:
        for step in steps:
            begun.append(step)
            step.write(settings)
    except BaseException as error:
        if isinstance(error, KbError) and isinstance(begun[-1], Rewrite):
            begun.pop()  # it wrote nothing, so whatever is in that file is someone else's
        undo(settings, begun)
        remove_empty(settings.root, new_folders)
        raise


def undo(settings: Settings, steps: Sequence[Step]) -> None:
    """Take back those steps whose result is on disk. A file that was edited since is left alone."""
    failures = []
    for step in reversed(steps):
        try:
            step.undo(settings)
        except (KbError, OSError) as error:
            failures.append(f"{step.path} ({error})")
    if failures:
        raise NotRestoredError(f"kb had to stop, and could not restore {', '.join(failures)}.")


def remove_empty(root: Path, folders: Iterable[str]) -> None:
    for folder in sorted(folders, key=len, reverse=True):
        with suppress(OSError):
            (root / folder).rmdir()
