"""What triggers are tried on: a change, files, an error, a command, or several of these."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from kb.model import LineRange
from kb.text.lines import without_colour

if TYPE_CHECKING:
    from kb.git import Hunk

_PATH_LIKE = re.compile(r"[\w$@.~\[\]/-]*[./][\w$@.~\[\]/-]*[\w\]]")
_MOST_MENTIONS = 200
_GAP = "\0"  # a line between stretches that are not neighbours in the file

How = Literal["added", "removed", "opener", "seen", "file"]


class TriedLine(NamedTuple):
    """A line that a trigger may match. One that is gone, or only opens the function around the
    change, is placed at that change."""

    how: How
    place: LineRange
    text: str


class ChangedLines:
    """The lines of one file's hunks as one `text`, so that an expression searches them at once."""

    def __init__(self, hunks: Iterable["Hunk"]) -> None:
        self._lines: list[str] = []
        self._stretches: list[tuple[int, How, LineRange]] = []  # each with its first line's index
        for hunk in hunks:
            self._add("added" if hunk.is_change else "seen", hunk.place, hunk.added)
            self._add("removed", hunk.place, hunk.removed if hunk.is_change else ())
            for opener in hunk.openers:
                self._add("opener", hunk.place, [opener])
        self.text = "\n".join(self._lines)

    def _add(self, how: How, place: LineRange, lines: Sequence[str]) -> None:
        if lines:
            self._stretches.append((len(self._lines), how, place))
            self._lines += [*lines, _GAP]

    def at(self, number: int) -> TriedLine | None:
        """What line `number` of the text is. None for a gap."""
        if number > len(self._lines) or (text := self._lines[number - 1]) == _GAP:
            return None
        start, how, place = self._stretches[bisect_right(self._stretches, (number,)) - 1]
        if how in ("added", "seen"):
            line = place.line + number - 1 - start
            place = LineRange(place.path, line, line)
        return TriedLine(how, place, text)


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
            "error": without_colour(error).replace("\r\n", "\n"),
            "command": re.sub(r"[ \t]*\\\r?\n[ \t]*", " ", command),
        }
        self._located = located
        self.lines = cache(lambda path: ChangedLines(self.hunks[path]))

    @cached_property
    def mentioned(self) -> list[str]:
        """The files that the error or the command names."""
        text = "\n".join(self.said.values()).replace("\\", "/")
        words = (word for chunk in set(text.split()) for word in _PATH_LIKE.findall(chunk[:300]))
        return sorted(set(map(self._located, sorted(set(words))[:_MOST_MENTIONS])))

    def folded_text(self, kind: str) -> str:
        """All the text that a trigger of this kind searches, in folded letter case."""
        if kind == "regex":
            hunks = (hunk for listed in self.hunks.values() for hunk in listed)
            parts = (part for hunk in hunks for part in (hunk.added, hunk.removed, hunk.openers))
            return "\n".join("\n".join(part) for part in parts if part).casefold()
        return ("\n".join(self.texts.values()) if kind == "pattern" else self.said[kind]).casefold()
