"""Path patterns, written as in `.gitignore`."""

import posixpath
import re
from collections.abc import Callable
from functools import cache

from kb.errors import KbError

GLOB = re.compile(r"[*?\[]")


def check(pattern: str) -> None:
    """Raises `KbError` for a pattern that cannot work. Plain ones pass without loading pathspec."""
    if "[" in pattern or "!" in pattern:
        matcher((pattern,))


def normalised(pattern: str) -> str:
    return posixpath.normpath(pattern).removeprefix("./")


@cache
def matcher(patterns: tuple[str, ...], anchored: bool = False) -> Callable[[str], bool]:
    """A test for paths. A path also matches itself, whatever characters it is made of."""
    cleaned = [normalised(pattern) for pattern in patterns]
    exact = {pattern.lstrip("/") for pattern in cleaned}
    if "." in exact:
        return lambda path: True
    import pathspec

    spec = pathspec.GitIgnoreSpec([])
    for written, line in zip(patterns, cleaned, strict=True):
        try:
            spec += pathspec.GitIgnoreSpec.from_lines(
                ["/" + line.lstrip("/") if anchored else line]
            )
        except (ValueError, re.error):
            raise KbError(
                f'"{written}" is not a valid path pattern. Write it as in .gitignore.'
            ) from None
    return lambda path: path in exact or spec.match_file(path)
