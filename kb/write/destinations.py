"""Where a new note goes, and whether kb would read it there."""

import posixpath
from collections.abc import Iterable
from pathlib import PurePosixPath

from kb import git
from kb.settings import Settings
from kb.store import discovery
from kb.text.globs import GLOB, matcher, normalised
from kb.text.names import is_inside


def folder_for(settings: Settings, kind: str) -> str:
    """The folder for new notes of this type."""
    return posixpath.normpath(settings.journal_dir if kind == "journal" else settings.cards_dir)


def unread(settings: Settings, paths: Iterable[str]) -> dict[str, str]:
    """The paths at which kb would not find a note, each with the reason, as in "PATH is ..."."""
    reasons, starts = {}, {}
    for path in paths:
        start = _start_of(settings, path)
        if start is None or not discovery.is_source(settings, path):
            reasons[path] = "not among the sources in the settings"
        elif folder := _skipped_folder(settings, start, path):
            reasons[path] = f"in {folder}, a folder that kb does not read"
        elif start != path:
            starts[path] = start + "/" if start else "./"
    # What git ignores still counts where the settings name an ignored folder.
    ignored = git.would_ignore(settings.root, {*starts, *starts.values()})
    hidden = [path for path, start in starts.items() if path in ignored and start not in ignored]
    return reasons | dict.fromkeys(hidden, "ignored by git")


def _start_of(settings: Settings, path: str) -> str | None:
    """The innermost folder or file among the sources from which the search reaches `path`."""
    starts = []
    for written in settings.sources or (".",):
        source = normalised(written).lstrip("/") or "."
        if source == ".":
            starts.append("")
        elif is_inside(path, source):
            starts.append(source)
        elif (glob := GLOB.search(source)) and matcher((source,), anchored=True)(path):
            starts.append(source[: glob.start()].rpartition("/")[0])
    return max(starts, key=len, default=None)


def _skipped_folder(settings: Settings, start: str, path: str) -> str | None:
    for folder in map(str, PurePosixPath(path).parents[:-1]):
        if len(folder) > len(start) and discovery.is_skipped(settings, folder):
            return folder
    return None
