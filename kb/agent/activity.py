"""When each agent last ran a hook in a project."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from kb.settings import Settings
from kb.store import caches


def note(settings: Settings, agent: str) -> None:
    with suppress(OSError):
        caches.prepare(caches.cache_folder(settings))
        _stamp(settings, agent).touch()


def last_run(settings: Settings, agent: str) -> datetime | None:
    try:
        return datetime.fromtimestamp(int(_stamp(settings, agent).stat().st_mtime)).astimezone()
    except OSError:
        return None


def _stamp(settings: Settings, agent: str) -> Path:
    return caches.cache_folder(settings) / f"hook-of-{agent}"
