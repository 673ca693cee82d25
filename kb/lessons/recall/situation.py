"""What recall is asked about: files, changed lines, an error or a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kb.model import Lines


class Hunk(NamedTuple):
    """`removed` began at `old_line` of `old_path`, and `added` takes its place.

    Lines that are only asked about, and not changed, are both `removed` and `added`.
    """

    place: Lines  # in the file as the asker now sees it
    old_path: str  # empty for a new file
    old_line: int  # where nothing is removed, the line before the insertion
    removed: Sequence[str]
    added: Sequence[str]
    enclosing: Sequence[str] = ()  # names of the functions and classes around it, innermost first

    @property
    def is_change(self) -> bool:
        return self.removed != self.added


@dataclass(frozen=True)
class Situation:
    """Paths are relative to the top of the repository, and `paths` are whole files or folders.

    The hunks' old lines are those of `old_texts`, or else of the commit `base`.
    """

    paths: Sequence[str] = ()
    hunks: Sequence[Hunk] = ()
    error: str = ""
    words: str = ""
    strict: bool = False  # nobody asked, so `words` must match beyond doubt
    base: str = ""
    old_texts: Mapping[str, str] = field(default_factory=dict)
    remarks: Sequence[str] = ()  # what was left out of it, and why

    @property
    def is_only_paths(self) -> bool:
        return not (self.hunks or self.error or self.words)
