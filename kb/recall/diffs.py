"""Reading the patches that git prints."""

import codecs
import re
from collections.abc import Iterator

from kb.model import LineRange
from kb.recall.situation import Hunk

# With these options a patch has no context, and no program of the user's is run to make it.
PATCH_OPTIONS = ("-p", "-U0", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


def hunks_of(patch: str) -> Iterator[Hunk]:
    for file in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, *bodies = re.split(r"\n(?=@@ )", file)
        old, new = (_path(header, mark) for mark in ("---", "+++"))
        for body in bodies:
            first, *lines = body.split("\n")
            numbers = _HEADER.match(first)
            if numbers:
                removed = [line[1:].rstrip("\r") for line in lines if line[:1] == "-"]
                added = [line[1:].rstrip("\r") for line in lines if line[:1] == "+"]
                place = lines_at(new or old, int(numbers[2]), len(added))
                yield Hunk(place, old, int(numbers[1]), removed, added)


def lines_at(path: str, line: int, count: int) -> LineRange:
    """A deletion has no lines of its own, so it is placed on the line before it."""
    first = max(line, 1)
    return LineRange(path, first, first + max(count - 1, 0))


def _path(header: str, mark: str) -> str:
    name = header.partition(f"\n{mark} ")[2].partition("\n")[0].removesuffix("\t")
    if name.startswith('"'):  # git quotes a name as C does
        escaped = codecs.decode(name[1:-1].encode(), "unicode_escape")
        name = escaped.encode("latin-1").decode(errors="replace")
    return "" if name == "/dev/null" else name[2:]
