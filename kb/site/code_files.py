"""The files of the code that the notes speak of, each with its lessons."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from kb import checks
from kb.errors import KbError
from kb.graph.edges import Edge, link_edges
from kb.lessons.tellings import MergedLesson
from kb.model import Note
from kb.parse.records import StoredLesson, StoredTrigger
from kb.resolve.selection import newest_first
from kb.resolve.workspace import Workspace
from kb.site.privacy.published import Published
from kb.site.privacy.redaction import PRIVATE_FILE
from kb.text import literals

ELSEWHERE = "not in this repository"
# A pattern whose lessons would be shown more often than this is linked from its files instead.
_MOST_REPEATS = 5000


class CodeFile(NamedTuple):
    """`path` starts at the top of the repository. It may be a trigger's pattern or folder."""

    path: str
    notes: list[Note]  # that cite it
    lessons: list[MergedLesson]  # that cite it, or whose trigger covers it
    is_pattern: bool
    fate: str  # what became of it, if it is not there
    broad_patterns: list[str]  # that cover it, and whose lessons are not repeated here


class _Paths(NamedTuple):
    """The paths of one trigger."""

    bounds: checks.PathFilter
    wanted: tuple[str, ...]  # as written
    is_dismissal: bool


class Mention(NamedTuple):
    line: int
    path: str
    lesson_kind: str  # of the lesson that holds it, if one does


def gather(
    published: Published, lessons: Sequence[MergedLesson], incoming: dict[str, list[Edge]]
) -> dict[str, CodeFile]:
    """By path, in order. A lesson that cites a file's old path counts for the new one too."""
    workspace, repository = published.workspace, published.workspace.repository
    citers = {
        node.removeprefix("file:"): sorted({edge.source for edge in edges})
        for node, edges in incoming.items()
        if node.startswith("file:") and not node.startswith(("file:/", "file:../"))
    }
    moved = {path: fate.new for path in citers if (fate := workspace.history.fate(path))}
    told = [(one, t, list(_paths_of(published, t))) for one in lessons for t in one.tellings]
    named = Counter(path for _, _, own in told for paths in own for path in paths.wanted)
    patterns = {path for path in named if path not in citers and not repository.has_file(path)}
    files = sorted({*citers, *filter(None, moved.values()), *named.keys() - patterns})
    covered = {pattern: _covered(repository.top, pattern, files) for pattern in sorted(named)}
    broad = [p for p in covered if p in patterns and named[p] * len(covered[p]) > _MOST_REPEATS]
    linked = {pattern: set(covered.pop(pattern)) for pattern in broad}

    cited_in = cache(partial(_citations, workspace))
    found: dict[str, dict[MergedLesson, None]] = defaultdict(dict)
    for lesson, telling, own in told:
        cited = [path for path in _held(telling, cited_in(telling.note)) if path in citers]
        about = [*cited, *filter(None, map(moved.get, cited))]
        for bounds, wanted, _ in own:
            about += filter(bounds.covers, (file for p in wanted for file in covered.get(p, ())))
            about += (pattern for pattern in wanted if pattern in patterns)
        for path in about:
            if all(paths.bounds.covers(path) for paths in own if paths.is_dismissal):
                found[path][lesson] = None
    # Where the notes are kept apart from the code, no file is here, and none is missing.
    has_code = any(map(repository.has_file, files))
    return {
        path: CodeFile(
            path,
            newest_first(workspace.store[note_id] for note_id in citers.get(path, ())),
            list(found.get(path, ())),
            path in patterns,
            "" if path in patterns else _fate(workspace, path, has_code),
            [pattern for pattern in linked if path in linked[pattern] and pattern in found],
        )
        for path in sorted(found.keys() | citers.keys())
    }


def _fate(workspace: Workspace, path: str, has_code: bool) -> str:
    if fate := workspace.history.fate(path):
        return f"moved to {fate.new}" if fate.new else "deleted"
    return ELSEWHERE if has_code and not workspace.repository.on_disk(path) else ""


def _paths_of(published: Published, telling: StoredLesson) -> Iterator[_Paths]:
    top = published.workspace.repository.top
    for trigger in published.triggers_of(telling):
        with suppress(KbError):  # lint reports a pattern that cannot work
            bounds = checks.PathFilter.of(top, trigger.listed("paths"), trigger.listed("except"))
            yield _Paths(bounds, _wanted(trigger, top), trigger.is_dismissal)


def _wanted(trigger: StoredTrigger, top: Path) -> tuple[str, ...]:
    written = (path for path in trigger.wanted_paths if path != PRIVATE_FILE)
    paths = (checks.from_top(top, path).removeprefix("./").strip("/") for path in written)
    return tuple(path for path in paths if path.strip(".!") and not path.startswith(("!", "../")))


def _covered(top: Path, pattern: str, files: list[str]) -> list[str]:
    piece, bounds = literals.in_path_pattern(pattern), checks.PathFilter.of(top, [pattern])
    return [file for file in files if piece in file and bounds.covers(file)]


def _citations(workspace: Workspace, note: Note) -> list[Mention]:
    """The files that a note names or links to, in order."""
    cited = [(c.citation.line, c.name) for c in workspace.evidence.of(note) if c.kind == "file"]
    links = (edge for edge in link_edges(workspace, note) if edge.target.startswith("file:"))
    cited += [(edge.line, edge.target.removeprefix("file:")) for edge in links]
    lessons = workspace.store.detail(note).lessons
    kinds = {line: one.kind for one in lessons for line in range(one.line, one.last + 1)}
    return [Mention(line, path, kinds.get(line, "")) for line, path in sorted(cited)]


def _held(telling: StoredLesson, cited: list[Mention]) -> list[str]:
    """The files that a lesson is about. If it names any, its siblings' files do not count."""

    def between(first: int, last: int) -> list[Mention]:
        return cited[bisect_left(cited, (first,)) : bisect_left(cited, (last + 1,))]

    own = between(telling.line, telling.last)
    around = (one for stretch in telling.stretches for one in between(*stretch))
    shared = (one for one in around if not own or one.lesson_kind != telling.kind)
    return [one.path for one in (*own, *shared)]
