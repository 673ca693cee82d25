"""What one agent session has been told already. Hooks run side by side, so each fact is a file."""

import shutil
import time
from contextlib import suppress

from kb.settings import Settings
from kb.store import caches
from kb.text.lines import digest_of

_KEPT_SECONDS = 14 * 24 * 3600


class Session:
    def __init__(self, settings: Settings, session_id: str) -> None:
        name = digest_of(session_id.encode(errors="replace"))
        self._folder = caches.cache_folder(settings) / "sessions" / name

    def _name(self, fact: str) -> str:
        return digest_of(fact.encode(errors="replace"))

    def knows(self, fact: str) -> bool:
        return (self._folder / self._name(fact)).exists()

    def tell(self, fact: str) -> bool:
        """True the first time only. Without a writable cache it stays silent instead of nagging."""
        try:
            self._folder.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / self._name(fact)).touch(exist_ok=False)
        except OSError:
            return False
        return True

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def tidy(self) -> None:
        """Drop the sessions that ended long ago."""
        with suppress(OSError):
            for other in self._folder.parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(other, ignore_errors=True)
