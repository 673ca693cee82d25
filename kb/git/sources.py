"""Which files are worth reading, and what to say of the others."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from kb.text.names import counted

LARGEST_FILE = 1_000_000  # bytes; a larger file is data, and its lines are not read
HUGE_FILE = 8_000_000  # git is never asked to load a larger one, as it takes many times the size
TOO_LARGE = "larger than 1 MB"
TOO_MUCH = "the change is too large"
GENERATED = "generated, or a changelog"
BINARY = "binary or unreadable"
MISSING = "missing from this clone"
SUBMODULE = "a submodule"

_SNIFFED = 8000  # bytes in which a NUL makes a file binary, as for git
_MACHINE_MADE = re.compile(
    r"(?:^|/)(?:node_modules|vendor|dist|__snapshots__|(?:__)?generated(?:__)?)/|(?:^|/)go\.sum$"
    r"|\.lock(?:b|file)?$|[.-]lock\.(?:json|ya?ml|hcl)$"
    r"|\.(?:min\.\w+|map|snap|svg|pb\.\w+|gen\.\w+)$|_pb2\.py$"
    r"|[._]generated\.\w+$|(?i:(?:^|/)(?:changelog|release[_-]?notes)(?:\.(?:md|rst|txt))?$)"
)
_GENERATED_MARK = re.compile(r"@generated\b|(?i:generated\b.{0,100}\bdo not edit)")


class Skipped(defaultdict[str, list[str]]):
    """The files that were not read, by the reason."""

    def __init__(self) -> None:
        super().__init__(list)

    @property
    def worth_reading(self) -> list[str]:
        """Those that are left out for their size or their absence, and not for their kind."""
        return [path for why in (TOO_LARGE, TOO_MUCH, MISSING) for path in self.get(why, ())]

    def remarks(self) -> Iterator[str]:
        for why, paths in self.items():
            more = f" and {counted(len(paths) - 2, 'more file')}" if paths[2:] else ""
            yield f"skipped {', '.join(paths[:2])}{more}: {why}"


def is_generated(path: str, text: str = "") -> bool:
    """Whether it is a lock file, a bundle, a changelog or the like, which no lesson is about."""
    return bool(_MACHINE_MADE.search(path) or _GENERATED_MARK.search(text, 0, 500))


def is_binary_file(file: Path) -> bool:
    """The content alone decides. Attributes such as `-diff` and `binary` hide no text."""
    with file.open("rb") as stream:
        return b"\0" in stream.read(_SNIFFED)


def as_text(data: bytes) -> str | None:
    """With LF line ends, or None if it is binary. Code need not be UTF-8 to be read."""
    if b"\0" in data[:_SNIFFED]:
        return None
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def text_of(file: Path) -> str | None:
    """A source file's text. None if it is binary, too large or unreadable."""
    try:
        is_small = file.is_file() and file.stat().st_size <= LARGEST_FILE
        return as_text(file.read_bytes()) if is_small else None
    except (OSError, ValueError):
        return None
