"""Where caches live, and how they tell that what filled them has changed."""

import os
import zlib
from pathlib import Path

from kb.settings import Settings
from kb.text.lines import digest_of


def stamp(status: os.stat_result) -> str:
    """Changes when a file does. Unlike the time of modification, ctime cannot be set back."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def checksum(data: bytes) -> int:
    """Kept beside cached data, to notice damage. `digest_of` is for telling contents apart."""
    return zlib.crc32(data)


def user_cache() -> Path:
    """Raises `OSError` for a user without a home folder, as for any cache that cannot be had."""
    from platformdirs import user_cache_path

    try:
        folder = user_cache_path("kb", appauthor=False)
    except (RuntimeError, KeyError):
        folder = Path()
    if not folder.is_absolute():
        raise OSError("there is no home folder for kb's cache. Set KB_CACHE_DIR")
    return folder.resolve()


def cache_home() -> Path:
    chosen = os.environ.get("KB_CACHE_DIR")
    return Path(os.path.expanduser(chosen)).resolve() if chosen else user_cache()


def cache_folder(settings: Settings, home: Path | None = None) -> Path:
    return (home or cache_home()) / digest_of(os.fsencode(settings.root))


def prepare(folder: Path) -> None:
    """Make a cache folder that only its owner can read, and that git ignores."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (folder / ".gitignore").exists():  # KB_CACHE_DIR may be inside the repository
        (folder / ".gitignore").write_bytes(b"*\n")


def code_version(*packages: Path) -> str:
    """Changes with any edit to the code that fills a cache, so no number has to be bumped."""
    files = [file for at in packages for file in (sorted(at.rglob("*.py")) or [at])]
    return digest_of(b"".join(file.read_bytes() for file in files))
