"""What recall is asked about: files, changed lines, an error, a command or a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kb.text.names import name_of

if TYPE_CHECKING:
    from kb.git import Hunk


@dataclass(frozen=True)
class Situation:
    """Paths are relative to the top of the repository, and `paths` are whole files or folders.

    The hunks' old lines are those of `old_texts`, or else of the commit `base`.
    """

    paths: Sequence[str] = ()
    hunks: Sequence["Hunk"] = ()
    error: str = ""
    command: str = ""  # a shell command that is about to run
    about: str = ""  # what the change is for, or without a change the question
    is_overheard: bool = False  # `about` is a prompt that was not addressed to kb
    base: str = ""
    old_texts: Mapping[str, str] = field(default_factory=dict)
    new_texts: Mapping[str, str] = field(default_factory=dict)  # of the changed files
    changed: Sequence[str] = ()  # every changed file, also those whose lines were not read
    remarks: Sequence[str] = ()  # what was left out of it, and why

    @property
    def text(self) -> str:
        names = map(name_of, self.paths)
        return "\n".join([self.about, self.error[-20_000:], *names, *(h.text for h in self.hunks)])

    @property
    def size(self) -> int:
        return sum(hunk.size for hunk in self.hunks)

    @property
    def is_only_paths(self) -> bool:
        return not (self.hunks or self.error or self.about or self.command)
