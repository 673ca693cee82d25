"""Changed lines, and reading them from the patches that git prints."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kb.errors import GitError
from kb.git import names
from kb.git.sources import Skipped
from kb.model import LineRange

# With these options a patch has no context, no program of the user's is run to make it, and no
# attribute hides a file. Git then prints binary files too, so the reader must mind sizes and NULs.
PATCH_OPTIONS = ("-p", "-U0", "-M", "--text", "--no-ext-diff", "--no-textconv")
FILE_START = b"\ndiff --git "
_HEADER = re.compile(r"-(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
_LONGEST_LINE = 2000  # characters that are read; a longer line is data


class Hunk(NamedTuple):
    """`removed` began at `old_line` of `old_path`, and `added` takes its place.

    Lines that are only asked about, and not changed, are one list in both fields.
    """

    place: LineRange  # in the file after the change
    old_path: str  # empty for a new file
    old_line: int  # where nothing is removed, the line before the insertion
    removed: Sequence[str]
    added: Sequence[str]
    enclosing: Sequence[str] = ()  # names of the functions and classes around it, innermost first
    openers: Sequence[str] = ()  # the lines above it that open those, innermost first

    @property
    def is_change(self) -> bool:
        return self.removed is not self.added

    @property
    def size(self) -> int:
        return len(self.removed) + len(self.added) * self.is_change

    @property
    def old_end(self) -> int:
        return (
            self.old_line + max(len(self.removed) - 1, 0) if self.is_change else self.place.end_line
        )

    @property
    def added_lines(self) -> range:
        return range(self.place.line, self.place.line + len(self.added))

    @property
    def text(self) -> str:
        lines = (*self.removed, *self.added) if self.is_change else self.added
        return "\n".join(line[:_LONGEST_LINE] for line in lines)


class Change(NamedTuple):
    """A change that is not committed as such: the working tree since a commit, or an edit."""

    paths: Sequence[str]  # every changed file, read or not
    hunks: Sequence[Hunk]
    texts: Mapping[str, str]  # what the files that were read now hold; "" for a deleted one
    skipped: Skipped
    failure: GitError | None = None  # why git gave no hunks, as in a partial clone


def lines_at(path: str, line: int, count: int) -> LineRange:
    """A deletion has no lines of its own, so it is placed on the line before it."""
    first = max(line, 1)
    return LineRange(path, first, first + max(count - 1, 0))


def paths_in(patch: bytes) -> tuple[str, str]:
    """The old and the new path in one file's patch. Both are empty if no line changed."""
    header = patch[: max(patch.find(b"\n@@ "), 0)]

    def path_after(mark: bytes) -> str:
        name = header.partition(mark)[2].partition(b"\n")[0].removesuffix(b"\t")
        return "" if name == b"/dev/null" else names.unquoted(name)[2:]

    return path_after(b"\n--- "), path_after(b"\n+++ ")


def hunks_in(patch: bytes) -> Iterator[Hunk]:
    """The hunks of one file's patch."""
    old, new = paths_in(patch)
    for body in patch.decode(errors="replace").split("\n@@ ")[1:]:
        first, *lines = body.split("\n")
        if numbers := _HEADER.match(first):
            removed = [line[1:].rstrip("\r") for line in lines if line[:1] == "-"]
            added = [line[1:].rstrip("\r") for line in lines if line[:1] == "+"]
            place = lines_at(new or old, int(numbers[2]), len(added))
            yield Hunk(place, old, int(numbers[1]), removed, added)
