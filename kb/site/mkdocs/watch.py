"""Telling MkDocs' server when the notes change.

Watching the root would poll `.git` and `node_modules`, and watching today's folders would miss a
note in a new one. So kb's own discovery is polled, and a change is signalled through one file.
"""

import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from kb.errors import KbError
from kb.settings import Settings
from kb.store import caches, discovery
from kb.text.names import extension_of
from kb.text.words import ATTACHMENT_EXTENSIONS

_SHORTEST_PAUSE = 0.4
_SCRATCH = "kb-serve-"


def _state(load: Callable[[], Settings]) -> object:
    try:
        settings = load()
        notes = {
            path: caches.stamp(status)
            for path, status in discovery.discover(settings).files.items()
        }
        walker = discovery.Walker(settings, asks_git=True)
        attached = {
            path: caches.stamp(entry.stat())
            for path, entry in walker.walk("")
            if extension_of(path) in ATTACHMENT_EXTENSIONS
        }
    except (KbError, OSError) as error:
        return str(error)
    return settings, notes, attached


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. Those of servers that were killed are removed."""
    for lock in Path(tempfile.gettempdir()).glob(f"{_SCRATCH}*/lock"):
        with suppress(OSError):  # a timeout is one too, and means that the server still runs
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
    with (
        tempfile.TemporaryDirectory(prefix=_SCRATCH, ignore_cleanup_errors=True) as folder,
        FileLock(Path(folder, "lock")),
    ):
        yield Path(folder)


def signal_folder(scratch: Path, load: Callable[[], Settings]) -> str:
    """A folder whose one file is rewritten whenever a note, an attachment or a setting changes."""
    signal = scratch / "signal" / "changed"
    signal.parent.mkdir()

    def poll(known: object) -> None:
        while signal.parent.exists():
            started = time.monotonic()
            if (state := _state(load)) != known:
                known = state
                signal.write_text(str(time.time_ns()))
            time.sleep(max(_SHORTEST_PAUSE, 5 * (time.monotonic() - started)))

    threading.Thread(target=poll, args=[_state(load)], daemon=True).start()
    return str(signal.parent)
