"""Where caches live, and checksummed files in them. A cache that fails is simply absent."""

import os
import zlib
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from kb.settings import Settings


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()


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


def load(file: Path, version: str) -> bytes | None:
    """The bytes saved under `version`, if they are still whole."""
    try:
        with file.open("rb") as stream:
            saved_version, _, checksum = stream.readline(200).rstrip().rpartition(b" ")
            if saved_version != version.encode():
                return None
            data = stream.read()
    except OSError:
        return None
    return data if checksum == b"%d" % zlib.crc32(data) else None


def save(file: Path, version: str, data: bytes) -> bool:
    """Replace `file` in one step, so that readers need no lock."""
    partial = file.with_name(f"{file.name}.{os.urandom(6).hex()}.tmp")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        ignore = file.parent / ".gitignore"  # KB_CACHE_DIR may be inside the repository
        if not ignore.exists():
            ignore.write_bytes(b"*\n")
        with partial.open("wb") as stream:
            stream.write(b"%s %d\n" % (version.encode(), zlib.crc32(data)))
            stream.write(data)
        partial.replace(file)
    except OSError:
        return False
    finally:
        with suppress(OSError):
            partial.unlink()
    return True
