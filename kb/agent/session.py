"""What one agent has been told already. Hooks run side by side, so each fact is a file."""

import shutil
import time
from contextlib import suppress

from kb.errors import KbError
from kb.store import caches
from kb.text.lines import digest_of

_KEPT_SECONDS = 14 * 24 * 3600
# The characters that a session may be told: this many at first, and a few more for each event.
_FIRST_ALLOWANCE, _ALLOWANCE_PER_EVENT = 4000, 40


def _file_name(text: str) -> str:
    return digest_of(text.encode(errors="replace"))


class Session:
    """Kept by the agent's session id, whatever its folder. Without an id, nothing is kept."""

    def __init__(self, name: str) -> None:
        self._is_named = bool(name)
        self._folder = caches.cache_home() / "sessions" / _file_name(name)
        self._lengths = self._folder / "lengths"  # of each event's answer, one to a line

    def knows(self, fact: str) -> bool:
        return (self._folder / _file_name(fact)).exists()

    def tell(self, fact: str) -> bool:
        """True the first time only, even where two hooks ask at the same moment."""
        if not self._is_named:
            return True
        try:
            self._prepare()
            (self._folder / _file_name(fact)).touch(exist_ok=False)
        except FileExistsError:
            return False
        except OSError as error:  # without a memory, the lesson would follow every tool call
            raise KbError(
                f"cannot write to {self._folder.parent}: {error.strerror}. Set KB_CACHE_DIR."
            ) from None
        return True

    def record(self, answer: str) -> None:
        if self._is_named:
            with suppress(OSError):
                self._prepare()
                with self._lengths.open("ab") as stream:
                    stream.write(b"%d\n" % len(answer))

    def allowance(self) -> int:
        """How many more characters the session may be told of what is not urgent."""
        recorded = self._lengths.read_bytes() if self._lengths.exists() else b""
        lengths = [int(n) for n in recorded.split() if n.isdigit()]
        return _FIRST_ALLOWANCE + _ALLOWANCE_PER_EVENT * len(lengths) - sum(lengths)

    def _prepare(self) -> None:
        caches.prepare(self._folder.parent)
        self._folder.mkdir(exist_ok=True)

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def tidy(self) -> None:
        """Drop the sessions that ended long ago."""
        with suppress(OSError):
            for other in self._folder.parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(other, ignore_errors=True)
