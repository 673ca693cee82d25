"""Place: the lesson cites the file or the lines. A file that many notes cite says little."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kb.lessons.recall.reasons import FLOOR, Reason
from kb.lessons.recall.scopes import Scope, Scopes
from kb.lessons.recall.situation import Hunk, Situation
from kb.model import Lines
from kb.resolve.evidence import Cited
from kb.resolve.workspace import Workspace
from kb.text.names import name_of

_FILE_WEIGHT = 0.15
_LINES_WEIGHT = 0.45
_DRIFT = 3  # lines by which the code may have moved since it was cited
_SHORT_FILE = 30  # lines; to cite a file this short is to cite its lines
_SHORT_FILE_WEIGHT = 0.2
_FEW_CITERS, _FEW_FILES = 2, 4
_MOST_CITERS = 30  # of a changed file, past which their notes are not even read
MOST_NOTES = 300  # of a file or folder that is asked about


class Citer(NamedTuple):
    """A scope with its citations of one file."""

    scope: Scope
    cited: Sequence[Cited]

    @property
    def ranges(self) -> list[tuple[int, int]]:
        numbers = (item.citation.lines.split("-") for item in self.cited if item.citation.lines)
        return [(int(ends[0]), max(map(int, ends))) for ends in numbers]

    def reason(self, weight: float, ending: str, places: Sequence[Lines] = ()) -> Reason:
        text = f"cites {self.cited[0].name}{ending}"
        return Reason(self.scope, "place", weight, text, places, self.scope.holding(self.cited))


class Place:
    def __init__(self, workspace: Workspace, scopes: Scopes) -> None:
        self._workspace = workspace
        self._scopes = scopes

    def notes_for(self, path: str) -> list[str]:
        """The ids of the notes that may cite a file, or a file in a folder. Newest first."""
        workspace = self._workspace
        names = {name_of(name) for name in (path, *workspace.history.former_names(path))}
        holding = ""
        if self._is_folder(path):
            inside = _inside(path)
            names |= {name_of(f) for f in workspace.repository.files if f.startswith(inside)}
            holding = f"{name_of(path)}/" if inside else "."
        ids = list(dict.fromkeys(i for i, _ in workspace.store.citing(names, holding)))
        if len(ids) > MOST_NOTES:
            dates = workspace.store.dates()
            ids.sort(key=lambda note_id: dates.get(note_id, ""), reverse=True)
        return ids

    def _is_folder(self, path: str) -> bool:
        file = self._workspace.repository.top / path
        return os.path.isdir(file) or not (file.suffix or os.path.exists(file))

    def citers(self, path: str, note_ids: Sequence[str]) -> Iterator[Citer]:
        former = set(self._workspace.history.former_names(path))
        for scope in (scope for note_id in note_ids for scope in self._scopes.of(note_id)):
            files = defaultdict(list)
            for cited in self._scopes.cited(scope):
                if cited.kind == "file":
                    files[cited.name].append(cited)
            for file, listed in files.items():
                if file in former or file.startswith(_inside(path)) or self._is_same(file, path):
                    yield Citer(scope, listed)

    def _is_same(self, cited: str, path: str) -> bool:
        """Whether two paths are one file, where one of them may be only its last segments."""
        shorter, longer = sorted((cited, path), key=len)
        is_tail = longer.endswith("/" + shorter)
        return cited == path or (is_tail and not self._workspace.repository.has_file(shorter))

    def of_path(self, citers: Sequence[Citer]) -> Iterator[Reason]:
        """Whoever names a file wants all that cites it, so each reason is above the floor."""
        for citer in citers:
            scope, cited = citer
            lines = next((f":{item.citation.lines}" for item in cited if item.citation.lines), "")
            # A note about this one file says more than one that lists it among twenty.
            focus = (1 + math.log(len(cited)) / 3) / math.sqrt(len(self._scopes.files(scope)))
            yield citer.reason(FLOOR + focus / 10, lines)._replace(kind="path")

    def of_cited_lines(self, path: str, citers: Iterable[Citer], length: int) -> Iterator[Reason]:
        for citer in citers:
            ranges = [(first, last) for first, last in citer.ranges if 0 < first <= length]
            if places := [Lines(path, first, min(last, length)) for first, last in ranges]:
                yield citer.reason(_LINES_WEIGHT, _spelled(*ranges[0]), places)

    def of_failure(self, path: str) -> Iterator[Reason]:
        """The file in which a traceback broke says something only if few lessons cite it."""
        citers = list(self.citers(path, self.notes_for(path)[:_MOST_CITERS]))
        for citer in citers if count(citers) <= _FEW_CITERS else ():
            if len(self._scopes.files(citer.scope)) <= _FEW_FILES:
                yield citer.reason(FLOOR, ", where it failed")

    def is_about(self, citer: Citer, citers: int) -> bool:
        """Whether the file is the subject, and not one of many that a story mentions."""
        files = len(self._scopes.files(citer.scope))
        lessons = citer.scope.lessons
        is_named = any(x.line <= c.citation.line <= x.last for x in lessons for c in citer.cited)
        is_stressed = is_named or len(citer.cited) > 1 or bool(citer.ranges)
        return files <= (3 if citers <= 10 else 1) or (is_stressed and files <= 8 and citers <= 5)

    def reasons(self, situation: Situation) -> Iterator[Reason]:
        files = defaultdict(list)
        for hunk in situation.hunks:
            files[hunk.place.path].append(hunk)
        total = sum(hunk.size for hunk in situation.hunks) or 1
        for path, hunks in files.items():
            citers = list(self.citers(path, self.notes_for(path)[:_MOST_CITERS]))
            citing = count(citers)
            share = sum(hunk.size for hunk in hunks) / total
            is_short = _is_short(situation.new_texts, path) and citing <= _FEW_CITERS
            for citer in citers:
                if met := _met(citer, hunks):
                    yield citer.reason(_LINES_WEIGHT, met[0][0], [place for _, place in met])
                elif path not in situation.paths:
                    weight = _FILE_WEIGHT * share / math.sqrt(citing)
                    if is_short and len(self._scopes.files(citer.scope)) <= _FEW_FILES:
                        weight += _SHORT_FILE_WEIGHT * share
                    yield citer.reason(weight, "")


def _spelled(first: int, last: int) -> str:
    return f":{first}-{last}" if last > first else f":{first}"


def count(citers: Sequence[Citer]) -> int:
    """The lessons that share one citation, such as that of a list's introduction, count once."""
    return len({(citer.scope.note.id, citer.cited[0].citation.line) for citer in citers})


def _inside(path: str) -> str:
    return "" if path == "." else path + "/"


def _is_short(texts: Mapping[str, str], path: str) -> bool:
    return path in texts and texts[path].count("\n") <= _SHORT_FILE


def _met(citer: Citer, hunks: Sequence[Hunk]) -> list[tuple[str, Lines]]:
    """The cited lines that a hunk touches, each with the place of that hunk."""
    return [
        (_spelled(first, last), hunk.place)
        for first, last in citer.ranges[:20]
        for hunk in hunks
        if first - _DRIFT <= hunk.old_end and hunk.old_line <= last + _DRIFT and hunk.old_path
    ]
