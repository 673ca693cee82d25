r"""File names on their way from git and back to it.

A byte that is not UTF-8 is spelled as in `caf\xe9.py`, so every path can be printed and stored.
"""

import codecs
import os
import re
from collections.abc import Iterable
from pathlib import Path

_SPELLED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


def decoded(name: bytes) -> str:
    return name.decode(errors="backslashreplace")


def spelled(path: Path) -> str:
    """A relative path from the disk, as git would list it."""
    return decoded(os.fsencode(path.as_posix()))


def unquoted(name: bytes) -> str:
    """A name in a patch, where git quotes as C does."""
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return decoded(name)


def on_disk(top: Path, path: str) -> Path:
    """The file that git lists as `path`."""
    return top / (path if "\\x" not in path or os.path.lexists(top / path) else _real(path))


def only(paths: Iterable[str]) -> list[str]:
    """Arguments that name just these files or folders, whatever characters their names hold."""
    return [f":(literal){name}" for path in paths for name in {path, _real(path)}]


def all_but(paths: Iterable[str]) -> list[str]:
    return [name.replace(":(", ":(exclude,", 1) for name in only(paths)]


def _real(path: str) -> str:
    if "\\x" not in path:
        return path
    return os.fsdecode(_SPELLED_BYTE.sub(lambda m: bytes([int(m[1], 16)]), os.fsencode(path)))
