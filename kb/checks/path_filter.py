"""The `paths` of a check or a trigger: patterns as in `.gitignore`, and `!` for files left out."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kb.errors import KbError
from kb.text.globs import matcher

# `[id]` and `[[...slug]]` are names in a web framework's routes, and not sets of characters.
_ROUTE = re.compile(r"(?<!\\)(?:\[\[[\w.=-]+\]\]|\[(?:\.{3})?[\w=]+\])")
_ABSOLUTE = re.compile(r"(?:~|[a-zA-Z]:)?/")


class PathFilter(NamedTuple):
    wanted: tuple[str, ...] = ()  # empty for every file
    unwanted: tuple[str, ...] = ()

    @classmethod
    def of(cls, top: Path, paths: Any, excepted: Sequence[str] = ()) -> "PathFilter":
        """From the values as a note writes them. Raises `KbError` for one that cannot work."""
        wanted: list[str] = []
        unwanted: list[str] = []
        listed = paths if isinstance(paths, list) else [paths]
        for written in (*listed, *(f"!{path}" for path in excepted)):
            if not (isinstance(written, str) and written.strip("!")):
                raise KbError("paths must be a list of path patterns in single quotes")
            if re.search(r"\{[^{}]*,", written):
                raise KbError(
                    f'paths know no braces, as in .gitignore. Write out each of "{written}"'
                )
            pattern = with_slashes(written.removeprefix("!"))
            (unwanted if written.startswith("!") else wanted).extend(_readings(top, pattern))
        return cls(tuple(wanted), tuple(unwanted))

    def covers(self, path: str) -> bool:
        if any(matcher((pattern,))(path) for pattern in self.unwanted):
            return False
        return not self.wanted or any(matcher((pattern,))(path) for pattern in self.wanted)


def with_slashes(pattern: str) -> str:
    """A backslash separates folders, unless it escapes a bracket or a space."""
    return re.sub(r"\\(?![\[\] ])", "/", pattern)


def _readings(top: Path, pattern: str) -> Iterator[str]:
    """The pattern with `[id]` as a route's name and, if it may be one, as a set of characters."""
    pattern = from_top(top, pattern)
    literal = _ROUTE.sub(lambda name: re.sub(r"[\[\]]", r"\\\g<0>", name[0]), pattern)
    for reading in {literal, literal if "[[" in pattern or "[..." in pattern else pattern}:
        matcher((reading,))  # raises if it is invalid
        yield reading


def from_top(top: Path, pattern: str) -> str:
    """An absolute path, of this machine or another, as the longest end of it that is here."""
    if not _ABSOLUTE.match(pattern):
        return pattern
    if pattern.startswith(own := f"{top.as_posix()}/"):
        return "/" + pattern.removeprefix(own)
    segments = pattern.strip("/").split("/")
    if os.path.lexists(top / segments[0]):
        return pattern  # it is anchored at the top, as in .gitignore
    for start in range(2, len(segments)):
        plain = re.split(r"[^/]*[*?]", "/".join(segments[start:]))[0]
        if plain and os.path.lexists(top / plain):
            return "/" + "/".join(segments[start:])
    return pattern
