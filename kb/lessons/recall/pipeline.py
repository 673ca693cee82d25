"""What should I know before I touch this?"""

import math
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kb.errors import KbError
from kb.lessons.merging import Telling, Told, gather, standing
from kb.lessons.ranking import merit
from kb.model import Note, Recall, RecalledLesson
from kb.resolve.workspace import Workspace
from kb.system import git
from kb.text.names import clipped, counted, name_of

if TYPE_CHECKING:
    from kb.search.results import Searcher

BUDGET = 4000
_LONGEST_FIX = 700
_SHORTEST_TEXT = 40
_ERROR_WEIGHT = 4.0  # the same error says more than the same file
_FRAME_PATH = re.compile(r'File "([^"\n]+)", line \d+|([^\s():"\']{1,300}\.\w{1,5}):\d+')


class Reason(NamedTuple):
    note: Note
    weight: float
    text: str


def located(workspace: Workspace, given: str | os.PathLike[str]) -> str:
    """A path from the top of the repository, given from the current folder, the root or the top."""
    text = re.sub(r":\d+(?:[-:]\d+)?$", "", os.fspath(given).replace("\\", "/"))
    top, here = workspace.repository.top, Path.cwd()
    starts = [here] if here.is_relative_to(top) else []
    options = [
        Path(os.path.normpath(start / text)) for start in (*starts, workspace.settings.root, top)
    ]
    file = next((option for option in options if os.path.exists(option)), options[-1])
    for spelled in (file, Path(os.path.realpath(file)), Path(os.path.realpath(here / text))):
        if spelled.is_relative_to(top):
            return spelled.relative_to(top).as_posix()
    return posixpath.normpath(text)


def changed_files(workspace: Workspace) -> list[str]:
    top = workspace.settings.git_top
    if top is None:
        raise KbError(f"{workspace.settings.root} is not in a git repository, so there is no diff.")
    return git.uncommitted(top)


def for_paths(workspace: Workspace, paths: Sequence[str]) -> Iterator[Reason]:
    now = {old: path for path in paths for old in workspace.history.former_names(path)}
    wanted = {*paths, *now}
    any_folder = any(_may_be_folder(workspace, path) for path in paths)
    notes = (
        workspace.store.everything
        if any_folder
        else workspace.evidence.that_may_cite(map(name_of, wanted))
    )
    by_name = defaultdict(list)
    for path in wanted:
        by_name[name_of(path)].append(path)
    folders = tuple("" if path == "." else path + "/" for path in paths)
    for note in notes:
        files = workspace.evidence.files(note)
        for file in files:
            same = [path for path in by_name.get(name_of(file), ()) if _same(workspace, file, path)]
            if not same and not file.startswith(folders):
                continue
            cited = [item.citation for item in workspace.evidence.of(note) if item.name == file]
            # A note about this one file says more than one that lists it among twenty.
            weight = (1 + math.log(len(cited)) / 3) / len(files) ** 0.25
            lines = next((f":{citation.lines}" for citation in cited if citation.lines), "")
            yield Reason(note, weight * (1 if file in wanted else 0.6), f"cites {file}{lines}")


def _may_be_folder(workspace: Workspace, path: str) -> bool:
    file = workspace.repository.top / path
    return os.path.isdir(file) or not (file.suffix or os.path.exists(file))


def _same(workspace: Workspace, cited: str, path: str) -> bool:
    """Whether two paths are one file, where one of them may be only its last segments."""
    shorter, longer = sorted((cited, path), key=len)
    return cited == path or (
        longer.endswith("/" + shorter) and not workspace.repository.has_file(shorter)
    )


def for_error(workspace: Workspace, searcher: "Searcher", error: str) -> Iterator[Reason]:
    from kb.lessons.recall import error_match

    found = error_match.matches(searcher.ranker, error)
    best = max((match.score for match in found), default=0) or 1
    for match in found:
        yield Reason(match.note, _ERROR_WEIGHT * (match.score / best) ** 2, match.reason)
    # Of a traceback's files, the one where it broke counts. Every traceback passes through main.
    frames = list(_FRAME_PATH.finditer(error[-20_000:]))
    innermost_first = frames[::-1] if frames and frames[0][1] else frames
    paths = (frame[1] or frame[2] for frame in innermost_first)
    own = next(
        (path for path in paths if not re.search(r"-packages/|node_modules/|/lib/python", path)),
        None,
    )
    if own and ("/" in own.replace("\\", "/") or workspace.repository.has_file(own)):
        for reason in for_paths(workspace, [located(workspace, own)]):
            yield reason._replace(weight=reason.weight / 2, text=f"{reason.text}, where it failed")


def lessons_for(
    workspace: Workspace, reasons: Sequence[Reason], with_fix: bool
) -> Iterator[RecalledLesson]:
    """The lessons of the notes that `reasons` point to, best first."""
    by_note: dict[str, list[Reason]] = defaultdict(list)
    for reason in reasons:
        note = standing(workspace, reason.note)
        if note is not reason.note:
            reason = reason._replace(text=f"supersedes {reason.note.id}, which {reason.text}")
        by_note[note.id].append(reason)
    notes = [workspace.store[note_id] for note_id in sorted(by_note)]
    found = gather(workspace, notes)
    if with_fix:  # for an error, how it was mended is worth having even without a lesson
        taught = {note.id for told in found for note in told.notes}
        for note in notes:
            fixes = [p for p in workspace.store.detail(note).passages if p.kind == "fix"]
            if fixes and note.id not in taught:
                found.append(Told((Telling(note, fixes[0]._replace(kind="lesson")),)))
    newest = workspace.store.newest_date()

    def score(told: Told) -> float:
        weights = [sum(r.weight for r in by_note[note.id]) for note in told.notes]
        names = {name_of(r.text.split()[1]) for note in told.notes for r in by_note[note.id]}
        speaks_of_it = any(
            name in t.passage.text for t in told.tellings for name in names if "." in name
        )
        return (
            max(weights) * math.sqrt(merit(workspace, told, newest)) * (1.3 if speaks_of_it else 1)
        )

    fixed: set[str] = set()
    for told in sorted(found, key=lambda told: -score(told)):
        why = [
            r.text for note in told.notes for r in sorted(by_note[note.id], key=lambda r: -r.weight)
        ]
        stale = [f"stale: {item}" for note in told.notes for item in workspace.evidence.stale(note)]
        lesson = told.lesson
        fix = None
        if with_fix and fixed.isdisjoint(note.id for note in told.notes):
            fixed.update(note.id for note in told.notes)
            texts = (
                p.text
                for n in told.notes
                for p in workspace.store.detail(n).passages
                if p.kind == "fix"
            )
            fix = next((clipped(text, _LONGEST_FIX) for text in texts if text != lesson.text), None)
        shown = (*list(dict.fromkeys(why))[:3], *list(dict.fromkeys(stale))[:2])
        yield RecalledLesson(
            lesson.title, lesson.text, lesson.kind, lesson.sources, shown, bool(stale), fix
        )


def within(lessons: Sequence[RecalledLesson], budget: int) -> Recall:
    """The best lessons whose `as_text` fits. The first is shortened if that is the only way."""
    kept: list[RecalledLesson] = []
    room = budget - (len(_left_out(len(lessons))) if len(lessons) > 1 else 0)
    for lesson in lessons:
        if not kept and len(lesson_text(lesson)) > room:
            lesson = replace(lesson, fix=None, reasons=lesson.reasons[:1])
            spare = room - len(lesson_text(replace(lesson, text="")))
            if spare < min(_SHORTEST_TEXT, len(lesson.text)):
                break
            lesson = replace(lesson, text=clipped(lesson.text, spare))
        cost = len(lesson_text(lesson)) + (2 if kept else 0)
        if cost > room:
            break
        kept.append(lesson)
        room -= cost
    return Recall(kept, len(lessons) - len(kept))


def lesson_text(lesson: RecalledLesson) -> str:
    marks = [lesson.kind] * (lesson.kind != "lesson") + ["stale"] * lesson.stale
    heading = f"## {lesson.title}" + (f" ({', '.join(marks)})" if marks else "")
    fix = [f"Fix: {lesson.fix}"] if lesson.fix else []
    sources = ", ".join(f"{source.path}:{source.line}" for source in lesson.sources[:3])
    return "\n".join(
        [heading, lesson.text, *fix, f"Why: {'; '.join(lesson.reasons)}", f"Source: {sources}"]
    )


def _left_out(count: int) -> str:
    return f"\n\n({counted(count, 'more lesson')} left out)"


def as_text(recall: Recall) -> str:
    text = "\n\n".join(map(lesson_text, recall.lessons))
    return (text + (_left_out(recall.omitted) if recall.omitted else "")).strip()
