"""The files of the code that the notes speak of, each with its lessons."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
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
from kb.site.privacy.names import PRIVATE_FILE
from kb.site.privacy.published import Published
from kb.text import literals


class CodeFile(NamedTuple):
    """`path` starts at the top of the repository. It may be a trigger's pattern or folder."""

    path: str
    notes: list[Note]  # that cite it
    lessons: list[MergedLesson]  # that cite it, or whose trigger covers it
    is_pattern: bool


class Mention(NamedTuple):
    line: int
    path: str
    lesson_kind: str  # of the lesson that holds it, if one does


def gather(
    published: Published, lessons: Sequence[MergedLesson], incoming: dict[str, list[Edge]]
) -> dict[str, CodeFile]:
    """By path, in order. A lesson that cites a file's old path counts for the new one too."""
    workspace = published.workspace
    citers = {
        node.removeprefix("file:"): sorted({edge.source for edge in edges})
        for node, edges in incoming.items()
        if node.startswith("file:") and not node.startswith(("file:/", "file:../"))
    }
    fates = {path: fate for path in citers if (fate := workspace.history.fate(path))}
    moved = {path: fate.new for path, fate in fates.items() if fate.new}
    told = [(lesson, telling) for lesson in lessons for telling in lesson.tellings]
    filters = {telling: list(_filters(published, telling)) for _, telling in told}
    named = {path for own in filters.values() for _, paths, _ in own for path in paths}
    files = sorted({*citers, *moved.values(), *(p for p in named if not _is_pattern(workspace, p))})

    cited_in = cache(lambda note: _citations(workspace, note))
    covered = cache(lambda bounds, wanted: _covered(bounds, wanted, files))
    found: dict[str, dict[MergedLesson, None]] = defaultdict(dict)
    for lesson, telling in told:
        cited = [path for path in _held(telling, cited_in(telling.note)) if path in citers]
        paths = [*cited, *filter(None, map(moved.get, cited))]
        for bounds, wanted, _ in filters[telling]:
            paths += [*covered(bounds, wanted), *(p for p in wanted if _is_pattern(workspace, p))]
        dismissals = [bounds for bounds, _, is_dismissal in filters[telling] if is_dismissal]
        for path in paths:
            if all(bounds.covers(path) for bounds in dismissals):
                found[path][lesson] = None
    patterns = found.keys() - set(files)
    return {
        path: CodeFile(
            path,
            newest_first(workspace.store[note_id] for note_id in citers.get(path, ())),
            list(found.get(path, ())),
            path in patterns,
        )
        for path in sorted(found.keys() | citers.keys())
    }


def _is_pattern(workspace: Workspace, path: str) -> bool:
    return "*" in path or "?" in path or not workspace.repository.has_file(path)


def _filters(
    published: Published, telling: StoredLesson
) -> Iterator[tuple[checks.PathFilter, tuple[str, ...], bool]]:
    """For each trigger: its paths as a filter and as written, and whether it is a dismissal."""
    top = published.workspace.repository.top
    for trigger in published.triggers_of(telling):
        with suppress(KbError):  # lint reports a pattern that cannot work
            bounds = checks.PathFilter.of(top, trigger.listed("paths"), trigger.listed("except"))
            yield bounds, _wanted(trigger, top), trigger.is_dismissal


def _wanted(trigger: StoredTrigger, top: Path) -> tuple[str, ...]:
    written = (p for p in trigger.listed("paths") if p != PRIVATE_FILE and not p.startswith("!"))
    paths = (checks.from_top(top, path).removeprefix("./").strip("/") for path in written)
    return tuple(path for path in paths if path)


def _covered(bounds: checks.PathFilter, wanted: tuple[str, ...], files: list[str]) -> list[str]:
    pieces = [literals.in_path_pattern(pattern) for pattern in wanted]
    likely = (file for piece in pieces for file in files if piece in file)
    return list(filter(bounds.covers, likely))


def _citations(workspace: Workspace, note: Note) -> list[Mention]:
    """The files that a note names or links to, in order."""
    cited = [(c.citation.line, c.name) for c in workspace.evidence.of(note) if c.kind == "file"]
    links = (edge for edge in link_edges(workspace, note) if edge.target.startswith("file:"))
    cited += [(edge.line, edge.target.removeprefix("file:")) for edge in links]
    lessons = workspace.store.detail(note).lessons
    kinds = {line: one.kind for one in lessons for line in range(one.line, one.last + 1)}
    return [Mention(line, path, kinds.get(line, "")) for line, path in sorted(cited)]


def _held(telling: StoredLesson, cited: list[Mention]) -> list[str]:
    """A lesson that names files of its own is not about those of the lessons listed beside it."""

    def between(first: int, last: int) -> list[Mention]:
        return cited[bisect_left(cited, (first,)) : bisect_left(cited, (last + 1,))]

    own = between(telling.line, telling.last)
    around = (one for stretch in telling.stretches for one in between(*stretch))
    shared = (one for one in around if not own or one.lesson_kind != telling.kind)
    return [one.path for one in (*own, *shared)]
