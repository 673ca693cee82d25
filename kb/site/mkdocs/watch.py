"""Telling MkDocs' server when the notes change.

Watching the root would poll `.git` and `node_modules`, and watching today's folders would miss a
note in a new one. So kb's own discovery is polled, and a change is signalled through one file.
"""

import atexit
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from kb.errors import KbError
from kb.settings import Settings
from kb.store import caches, discovery
from kb.text.names import extension_of
from kb.text.words import ATTACHMENT_EXTENSIONS

_SHORTEST_PAUSE = 0.4


def _state(load: Callable[[], Settings]) -> object:
    try:
        settings = load()
        notes = {
            path: caches.stamp(status)
            for path, status in discovery.discover(settings).files.items()
        }
        walker = discovery.Walker(str(settings.root), discovery.ignored_by_git(settings))
        attached = {
            path: caches.stamp(entry.stat())
            for path, entry in walker.walk("")
            if extension_of(path) in ATTACHMENT_EXTENSIONS
        }
    except (KbError, OSError) as error:
        return str(error)
    return settings, notes, attached


def signal_file(load: Callable[[], Settings]) -> str:
    """A folder whose one file is rewritten whenever a note, an attachment or a setting changes."""
    folder = tempfile.mkdtemp(prefix="kb-watch-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    signal = Path(folder, "changed")

    def poll(known: object) -> None:
        while signal.parent.exists():
            started = time.monotonic()
            if (state := _state(load)) != known:
                known = state
                signal.write_text(str(time.time_ns()))
            time.sleep(max(_SHORTEST_PAUSE, 5 * (time.monotonic() - started)))

    threading.Thread(target=poll, args=[_state(load)], daemon=True).start()
    return folder
