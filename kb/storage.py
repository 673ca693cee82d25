"""Where caches live, and checksummed files in them. A cache that fails is simply absent."""

import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

from kb.settings import Settings


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()


def stamp(status: os.stat_result) -> str:
    """Changes when a file does. Unlike the time of modification, ctime cannot be set back."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def user_cache() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("kb", appauthor=False).resolve()


def cache_home() -> Path:
    chosen = os.environ.get("KB_CACHE_DIR")
    return Path(chosen).expanduser().resolve() if chosen else user_cache()


def cache_folder(settings: Settings, home: Path | None = None) -> Path:
    return (home or cache_home()) / digest(os.fsencode(settings.root))


def code_version(*packages: Path) -> str:
    """Changes with any edit to the code that fills a cache, so no number has to be bumped."""
    files = [file for at in packages for file in (sorted(at.rglob("*.py")) or [at])]
    return digest(b"".join(file.read_bytes() for file in files))


def read_checked(stream: BinaryIO, version: str) -> bytes | None:
    """The `data` that was saved under `version`, if it is still whole."""
    header = re.fullmatch(rb"(\S+) (\d{1,10}) (\d+)\n", stream.readline(200))
    if header is None or header[1] != version.encode():
        return None
    data = stream.read(min(int(header[2]), os.fstat(stream.fileno()).st_size))
    return data if int(header[3]) == zlib.crc32(data) else None


def read_at(stream: BinaryIO, start: int, size: int) -> bytes:
    if hasattr(os, "pread"):  # forked workers share the stream's position, so it is left alone
        return os.pread(stream.fileno(), size, start)
    stream.seek(start)
    return stream.read(size)


def load(file: Path, version: str) -> bytes | None:
    try:
        with file.open("rb") as stream:
            return read_checked(stream, version)
    except OSError:
        return None


def save(file: Path, version: str, data: bytes, appendix: Iterable[bytes] = ()) -> bool:
    """Replace `file` in one step, so that readers need no lock."""
    partial = file.with_name(f"{file.name}.{os.urandom(6).hex()}.tmp")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        ignore = file.parent / ".gitignore"  # KB_CACHE_DIR may be inside the repository
        if not ignore.exists():
            ignore.write_bytes(b"*\n")
        with partial.open("wb") as stream:
            stream.write(b"%s %d %d\n" % (version.encode(), len(data), zlib.crc32(data)))
            stream.writelines([data, *appendix])
        partial.replace(file)
    except OSError:
        return False
    finally:
        with suppress(OSError):
            partial.unlink()
    return True
