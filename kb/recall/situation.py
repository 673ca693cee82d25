"""What recall is asked about: files, changed lines, an error or a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kb.model import LineRange
from kb.text.names import name_of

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
    def text(self) -> str:
        lines = (*self.removed, *self.added) if self.is_change else self.added
        return "\n".join(line[:_LONGEST_LINE] for line in lines)


@dataclass(frozen=True)
class Situation:
    """Paths are relative to the top of the repository, and `paths` are whole files or folders.

    The hunks' old lines are those of `old_texts`, or else of the commit `base`.
    """

    paths: Sequence[str] = ()
    hunks: Sequence[Hunk] = ()
    error: str = ""
    words: str = ""
    strict: bool = False  # nobody asked, so shared words must match beyond doubt
    base: str = ""
    old_texts: Mapping[str, str] = field(default_factory=dict)
    new_texts: Mapping[str, str] = field(default_factory=dict)  # of the changed files
    remarks: Sequence[str] = ()  # what was left out of it, and why

    @property
    def text(self) -> str:
        names = map(name_of, self.paths)
        return "\n".join([self.words, self.error[-20_000:], *names, *(h.text for h in self.hunks)])

    @property
    def is_only_paths(self) -> bool:
        return not (self.hunks or self.error or self.words)
