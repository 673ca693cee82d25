"""What one agent has been told already. Hooks run side by side, so each fact is a file."""

import shutil
import time
from contextlib import suppress

from kb.errors import KbError
from kb.store import caches
from kb.text.lines import digest_of

_KEPT_SECONDS = 14 * 24 * 3600


def _file_name(text: str) -> str:
    return digest_of(text.encode(errors="replace"))


class Session:
    """A session outlasts a move to another worktree. One without a name remembers nothing."""

    def __init__(self, name: str) -> None:
        self._is_named = bool(name)
        self._folder = caches.cache_home() / "sessions" / _file_name(name)

    def knows(self, fact: str) -> bool:
        return (self._folder / _file_name(fact)).exists()

    def tell(self, fact: str) -> bool:
        """True the first time only, even where two hooks ask at the same moment."""
        if not self._is_named:
            return True
        try:
            caches.prepare(self._folder.parent)
            self._folder.mkdir(exist_ok=True)
            (self._folder / _file_name(fact)).touch(exist_ok=False)
        except FileExistsError:
            return False
        except OSError as error:  # silence is better than the same lesson after every tool
            raise KbError(
                f"cannot write to {self._folder.parent}: {error.strerror}. Set KB_CACHE_DIR."
            ) from None
        return True

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def tidy(self) -> None:
        """Drop the sessions that ended long ago."""
        with suppress(OSError):
            for other in self._folder.parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(other, ignore_errors=True)
