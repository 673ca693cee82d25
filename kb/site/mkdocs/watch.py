"""Telling MkDocs' server when the notes change.

MkDocs would poll all that is under a folder, `.git` and `node_modules` too. So kb watches, and
signals a change through one file.
"""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock
from mkdocs.livereload import LiveReloadServer

from kb.settings import Settings
from kb.store import discovery, watching
from kb.text.names import extension_of
from kb.text.words import ATTACHMENT_EXTENSIONS

_SCRATCH = "kb-serve-"


def _snapshot(load: Callable[[], Settings]) -> watching.Snapshot:
    settings = load()
    walker = discovery.Walker(settings, asks_git=True)
    attached = [p for p, _ in walker.walk("") if extension_of(p) in ATTACHMENT_EXTENSIONS]
    return watching.snapshot(settings, map(settings.root.joinpath, attached), walker.folders)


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


@contextmanager
def rebuilding(
    server: LiveReloadServer, scratch: Path, load: Callable[[], Settings]
) -> Iterator[None]:
    """Have `server` build again whenever a note, an attachment or a setting changes."""
    signal = scratch / "signal" / "changed"
    signal.parent.mkdir()
    server.watch(str(signal.parent))
    look = partial(watching.attempt, partial(_snapshot, load), load().root)
    with watching.watching(look, lambda _: signal.write_text(str(time.time_ns()))):
        yield
