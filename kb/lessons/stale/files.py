"""The lessons whose files have moved or gone."""

from collections.abc import Collection, Sequence
from functools import cache

from kb import git
from kb.model import Note
from kb.parse.records import StoredLesson
from kb.resolve.evidence import Stale
from kb.resolve.workspace import Workspace
from kb.text.names import name_of


def lost_files(workspace: Workspace, lessons: Sequence[StoredLesson]) -> dict[str, list[Stale]]:
    """By a lesson's id, the lost files in its text, and those around it if half or more are."""

    @cache
    def stale_in(note: Note) -> list[Stale]:
        """That one lesson was retired for a lost file says nothing of the others."""
        retired = (one for one in workspace.store.detail(note).lessons if one.retired)
        lines = {line for one in retired for line in range(one.line, one.last + 1)}
        return workspace.evidence.stale(note, lines)

    found = {}
    for lesson in lessons:
        # A deletion that is not committed may be the very change that undoes the lesson's fix.
        lost = {one.name: one for one in stale_in(lesson.note) if one.now or one.commit}
        cited = [
            (item.name, lesson.line <= item.citation.line <= lesson.last)
            for item in (workspace.evidence.of(lesson.note) if lost else ())
            if item.kind == "file" and lesson.holds(item.citation.line)
        ]
        own, around = {name for name, is_own in cited if is_own}, {name for name, _ in cited}
        counted = around if 2 * len(around & lost.keys()) >= len(around) else own
        if names := sorted(n for n in counted & lost.keys() if not lesson.is_settled("stale", n)):
            found[lesson] = [lost[name] for name in names]
    deleted = {(x.note, one) for x, lost in found.items() for one in lost if not one.now}
    known = _cited_afterwards(workspace, deleted) if deleted else set()
    kept = {x.id: [one for one in lost if (x.note, one) not in known] for x, lost in found.items()}
    return {key: lost for key, lost in kept.items() if lost}


def _cited_afterwards(
    workspace: Workspace, deleted: Collection[tuple[Note, Stale]]
) -> set[tuple[Note, Stale]]:
    """A note that first names a file when it is already deleted tells of the past on purpose."""
    top, from_root = workspace.repository.top, workspace.repository.from_root
    days = {c.id: c.time[:10] for c in git.commits(top, {one.commit for _, one in deleted})}
    versions = {}  # of the note's file: one that may be from after the deletion, then earlier ones
    for note, one in deleted:
        path = from_root(note.path)
        names = (path, *workspace.history.former_names(path))
        # A note with an earlier date may have been imported, unless the deletion itself brought it.
        is_older = note.date and note.date.isoformat() < days.get(one.commit, "")
        after = f"{one.commit if is_older else 'HEAD'}:{path}"
        if not path.startswith("../") and "\n" not in "".join(names):
            versions[note, one] = [after, *(f"{one.commit}^:{name}" for name in names)]
    asked = sorted({version for listed in versions.values() for version in listed})
    texts = dict(zip(asked, git.blob_texts(top, asked), strict=True))
    return {
        (note, one)
        for (note, one), (after, *before) in versions.items()
        if (name := name_of(one.name)) in texts[after] and not any(name in texts[v] for v in before)
    }
