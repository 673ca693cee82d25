"""Noticing changes on disk, for `kb serve` and the editor.

Only the folders that the search for notes enters are watched, each without its subfolders, so
`node_modules` and whatever git ignores cost nothing.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kb.errors import KbError
from kb.settings import Settings
from kb.store import caches, discovery

_MILLISECONDS_TO_START = 300


class Snapshot(NamedTuple):
    """Two are equal unless something has changed. A change shows in one of `folders`."""

    state: object
    folders: frozenset[str]


def snapshot(settings: Settings, files: Iterable[Path], folders: Iterable[str] = ()) -> Snapshot:
    """The settings, the notes, and other `files`. New ones may appear in `folders` too."""
    found, root = discovery.discover(settings), settings.root
    stamps = {path: caches.stamp(status) for path, status in found.files.items()}
    for file in files:
        with suppress(OSError):
            stamps[str(file)] = caches.stamp(file.stat())
        found.folders.add(os.path.dirname(file))
    # A source may be made later, and so may the folders above it.
    above = {str(root / up) for source in settings.sources for up in Path(source).parents}
    watched = {str(root), *above, *found.folders, *folders}
    return Snapshot((settings, stamps), frozenset(filter(os.path.isdir, watched)))


def attempt(look: Callable[[], Snapshot], start: Path) -> Snapshot:
    """If `look` fails, the settings in `start` or above it are what has to change."""
    try:
        return look()
    except (KbError, OSError) as error:
        return Snapshot(str(error), frozenset(map(str, (start, *start.parents))))


@contextmanager
def watching(look: Callable[[], Snapshot], tell: Callable[[Snapshot], object]) -> Iterator[None]:
    """Call `tell` from another thread whenever what `look` sees has changed."""
    stop = threading.Event()
    thread = threading.Thread(target=_follow, args=(look(), look, tell, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _follow(
    seen: Snapshot,
    look: Callable[[], Snapshot],
    tell: Callable[[Snapshot], object],
    stop: threading.Event,
) -> None:
    import watchfiles

    watch = partial(
        watchfiles.watch,
        watch_filter=None,
        recursive=False,
        stop_event=stop,
        rust_timeout=_MILLISECONDS_TO_START,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    while not stop.is_set():
        folders = frozenset(filter(os.path.isdir, seen.folders))
        try:
            for turn, events in enumerate(watch(*folders)):
                # The first look finds what changed before the watch began.
                if (events or not turn) and (now := look()) != seen:
                    before, seen = seen, now
                    if now.state != before.state:
                        tell(now)
                # A folder that was removed and made again has lost its watch.
                if seen.folders != folders or any(path in folders for _, path in events):
                    break
        except FileNotFoundError:
            continue  # a folder went just now
        except OSError:  # the system has no watches left
            watch = partial(watch, force_polling=True)
            stop.wait(1)
