"""What triggers are tried on: a change, files, an error, a command, or several of these."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from kb.model import LineRange

if TYPE_CHECKING:
    from kb.git import Hunk

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PATH_LIKE = re.compile(r"[\w$@.~\[\]/-]*[./][\w$@.~\[\]/-]*[\w\]]")
_MOST_MENTIONS = 200
_GAP = "\0"  # a line between stretches that are not neighbours in the file


class Line(NamedTuple):
    """A line that a trigger may match. One that is gone, or only opens the function around the
    change, is placed at that change."""

    how: Literal["added", "removed", "opener", "seen", "file"]
    place: LineRange
    text: str


class Occasion:
    """`texts` has what the files of the hunks now hold. `paths` are other files in play.

    `located` turns a path in the error or the command into one from the top of the repository.
    """

    def __init__(
        self,
        hunks: Iterable["Hunk"] = (),
        texts: Mapping[str, str] | None = None,
        paths: Iterable[str] = (),
        error: str = "",
        command: str = "",
        located: Callable[[str], str] = str,
    ) -> None:
        self.hunks: dict[str, list[Hunk]] = defaultdict(list)
        for hunk in hunks:
            self.hunks[hunk.place.path].append(hunk)
        self.texts = texts or {}
        self.paths = list(dict.fromkeys([*self.hunks, *paths]))
        self.said = {
            "error": _COLOUR.sub("", error).replace("\r\n", "\n"),
            "command": re.sub(r"[ \t]*\\\r?\n[ \t]*", " ", command),
        }
        self._located = located
        self._lines: dict[str, tuple[str, list[Line | None]]] = {}

    @cached_property
    def mentioned(self) -> list[str]:
        """The files that the error or the command names."""
        text = "\n".join(self.said.values()).replace("\\", "/")
        words = (word for chunk in set(text.split()) for word in _PATH_LIKE.findall(chunk[:300]))
        return sorted(set(map(self._located, sorted(set(words))[:_MOST_MENTIONS])))

    def lines(self, path: str) -> tuple[str, Sequence[Line | None]]:
        """The lines of a file's hunks as one text, and what each line of that text is."""
        if path not in self._lines:
            lines = [line for hunk in self.hunks[path] for line in _lines_of(hunk)]
            self._lines[path] = "\n".join(line.text if line else _GAP for line in lines), lines
        return self._lines[path]

    def folded_text(self, kind: str) -> str:
        """All in which a trigger of this kind looks, for ruling triggers out."""
        if kind == "regex":
            hunks = (hunk for listed in self.hunks.values() for hunk in listed)
            parts = (part for hunk in hunks for part in (hunk.added, hunk.removed, hunk.openers))
            return "\n".join("\n".join(part) for part in parts if part).casefold()
        return ("\n".join(self.texts.values()) if kind == "pattern" else self.said[kind]).casefold()


def _lines_of(hunk: "Hunk") -> Iterator[Line | None]:
    path = hunk.place.path
    for number, text in enumerate(hunk.added, hunk.place.line):
        yield Line("added" if hunk.is_change else "seen", LineRange(path, number, number), text)
    yield None
    if hunk.is_change and hunk.removed:
        yield from (Line("removed", hunk.place, text) for text in hunk.removed)
        yield None
    for text in hunk.openers:
        yield from (Line("opener", hunk.place, text), None)
