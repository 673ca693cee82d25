"""What is kept between an agent's events. Hooks run side by side, so each fact is a file."""

import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from kb.errors import KbError
from kb.store import caches
from kb.text.lines import digest_of

_KEPT_SECONDS = 14 * 24 * 3600
# The characters that a session may be told: this many at first, and a few more for each event.
_FIRST_ALLOWANCE, _ALLOWANCE_PER_EVENT = 4000, 40


def _file_name(text: str) -> str:
    return digest_of(text.encode(errors="replace"))


class Session:
    """What one context window has been told, in any folder. Without a name, nothing is kept."""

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


class Memory:
    """What an agent and its subagents have done. It outlasts a compaction, unlike `Session`.

    It holds pieces of output and of code, so it is never kept inside the repository at `top`.
    Hooks work without it, and a value that is lost or damaged reads as empty.
    """

    def __init__(self, name: str, top: Path) -> None:
        self._folder: Path | None = None
        with suppress(OSError):
            home = caches.cache_home()
            home = caches.user_cache() if home.is_relative_to(top) else home
            if name and not home.is_relative_to(top):
                self._folder = home / "sessions" / _file_name(f"work of {name}")

    def load(self, key: str) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            if self._folder:
                value = json.loads((self._folder / _file_name(key)).read_bytes())
                return value if isinstance(value, dict) else {}
        return {}

    def save(self, key: str, value: dict[str, Any]) -> None:
        with suppress(OSError):
            if self._folder:
                caches.prepare(self._folder.parent)
                self._folder.mkdir(exist_ok=True)
                staged = self._folder / f"staged-{os.getpid()}"
                staged.write_text(json.dumps(value), encoding="ascii")
                staged.replace(self._folder / _file_name(key))

    def drop(self, key: str) -> None:
        with suppress(OSError):
            if self._folder:
                (self._folder / _file_name(key)).unlink()


def tidy() -> None:
    """Drop the sessions that ended long ago."""
    for home in (caches.cache_home, caches.user_cache):
        with suppress(OSError):
            for folder in (home() / "sessions").iterdir():
                if folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)
