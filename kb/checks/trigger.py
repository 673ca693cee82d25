"""One trigger, ready to be tried."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from kb.checks import searches
from kb.checks.occasion import Occasion, TriedLine
from kb.checks.path_filter import PathFilter
from kb.errors import KbError
from kb.model import LineRange
from kb.parse.records import StoredLesson, StoredTrigger
from kb.text.names import clipped, counted

_LONGEST_QUOTE = 60
_MATCHED = {
    "added": "{}",
    "seen": "{}",
    "removed": "a line removed at {}",
    "opener": "the function around {}",
}


class Firing(NamedTuple):
    """A trigger that fires. `matches` has its lines, or for `paths` alone its files."""

    lesson: StoredLesson
    trigger: StoredTrigger
    matches: list[TriedLine]

    @property
    def places(self) -> list[LineRange]:
        """Where to show the lesson, the best place first. Empty for a file that is only named."""
        return [*dict.fromkeys(line.place for line in self.matches if line.place.line)]

    @property
    def lines(self) -> int:
        """How many lines its regex or pattern matches."""
        return sum(line.how != "file" for line in self.matches)

    @property
    def reason(self) -> str:
        kind, first = self.trigger.kind, next(iter(self.matches), None)
        written = ", ".join(self.trigger.listed(kind))
        said = f"its trigger `{clipped(' '.join(written.split()), _LONGEST_QUOTE)}` matches"
        if kind in ("error", "command") or first is None:
            return f"{said} the {kind}"
        path, line = first.place.path, first.place.line
        more = len(self.matches) - 1
        where = path if first.how == "file" else _MATCHED[first.how].format(f"{path}:{line}")
        others = counted(more, "more file" if first.how == "file" else "more line")
        return f"{said} {where}" + (f" and {others}" if more else "")


class Trigger:
    """Raises `KbError` if the trigger is faulty."""

    def __init__(self, top: Path, written: StoredTrigger) -> None:
        if written.fault:
            raise KbError(written.fault)
        fields = written.fields
        self.paths = PathFilter.of(top, written.listed("paths"), written.listed("except"))
        self._expressions = {
            key: searches.expression(fields[key])
            for key in ("regex", "error", "command")
            if key in fields
        }
        self._pattern = None
        if "pattern" in fields:
            self._pattern = searches.pattern(fields, by_ending=not self.paths.wanted)

    def matches(
        self, occasion: Occasion, allows: Callable[[str], bool], patience: float
    ) -> list[TriedLine] | None:
        """The matching lines, or None unless all keys hold. `patience` scales the time limit.

        Raises `KbError` if it is stopped.
        """
        said = [key for key in occasion.said if key in self._expressions]
        for key in said:
            if not (
                occasion.said[key] and self._expressions[key].find(occasion.said[key], patience)
            ):
                return None

        def covered(*paths: str) -> list[str]:
            return [path for path in paths if self.paths.covers(path) and allows(path)]

        if "regex" in self._expressions or self._pattern:
            lines = [x for p in covered(*occasion.hunks) for x in self._in(occasion, p, patience)]
            return sorted(lines, key=lambda line: list(_MATCHED).index(line.how)) or None
        if not self.paths.wanted:
            return [] if said else self._whole(occasion, covered(*occasion.paths))
        return self._whole(
            occasion, covered(*occasion.paths, *(occasion.mentioned if said else ()))
        )

    def _whole(self, occasion: Occasion, paths: list[str]) -> list[TriedLine] | None:
        """A match for each file: at its first hunk, or at line 0 if it has none."""
        found = []
        for path in dict.fromkeys(paths):
            hunk = next(iter(occasion.hunks.get(path, ())), None)
            lines = (*hunk.added[:20], *hunk.removed[:20]) if hunk else ()
            text = next((line for line in lines if line.strip()), "")
            number = hunk.place.line if hunk else 0
            found.append(TriedLine("file", LineRange(path, number, number), text))
        return found or None

    def _in(self, occasion: Occasion, path: str, patience: float) -> list[TriedLine]:
        """With both a regex and a pattern, the file must match both."""
        found: list[list[TriedLine]] = []
        if regex := self._expressions.get("regex"):
            lines = occasion.lines(path)
            numbers = dict.fromkeys(span.line for span in regex.find(lines.text, patience))
            found.append([line for line in map(lines.at, numbers) if line])
        if self._pattern and all(found):
            found.append(list(self._by_syntax(occasion, path)))
        return list(dict.fromkeys(found[-1])) if all(found) else []

    def _by_syntax(self, occasion: Occasion, path: str) -> Iterator[TriedLine]:
        if self._pattern and self._pattern.reads(path) and path in occasion.texts:
            hunks = occasion.hunks[path]
            added = {n: text for h in hunks for n, text in enumerate(h.added, h.place.line)}
            for span in self._pattern.find(occasion.texts[path]):
                touched = (n for n in range(span.line, span.end_line + 1) if n in added)
                if number := next(touched, 0):
                    yield TriedLine("added", LineRange(path, number, number), added[number])
