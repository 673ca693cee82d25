"""Recording in a note that an item of the audit needs no change."""

from collections.abc import Sequence

from kb.errors import KbError
from kb.lessons import stale
from kb.parse.records import StoredLesson
from kb.reports import AUDIT_KINDS
from kb.resolve.workspace import Workspace
from kb.settings import unknown
from kb.write import marks, subjects
from kb.write.edits import Rewrite
from kb.write.subjects import Subject

KINDS = tuple(kind for kind in AUDIT_KINDS if kind != "unreviewed")  # `kb accept` settles that one


def plan(
    workspace: Workspace, kind: str, reference: str, about: Sequence[str] = ()
) -> tuple[Subject, Rewrite | None]:
    """The edit is None if the note has the record already.

    `about` has the other lessons for `duplicate`, and for `stale` the files and symbols. Without
    it, a lesson differs from all others, or holds in spite of all that it has lost so far.
    """
    if kind not in KINDS:
        raise KbError(unknown("kind", kind, KINDS))
    subject = subjects.named(workspace, reference)
    names = _names(workspace, kind, subject, about)

    def is_settled(now: Workspace) -> bool:
        lessons = _lessons(now, subject)
        return all(one.is_settled(kind, name) for one in lessons for name in names or [""])

    if is_settled(workspace):
        return subject, None
    path, record = subject.note.path, {"kind": kind} | ({"about": names} if names else {})
    for edit in marks.beside(workspace, subject, "kb-settled", record):
        rewrite = Rewrite.of(workspace, path, [edit])
        after = rewrite.read_back(workspace)
        if marks.leaves_the_rest(workspace, after, path) and is_settled(after):
            return subject, rewrite
    comment = marks.comment("kb-settled", record)
    raise KbError(f"{path}: kb found no place beside {subject.id} for {comment}. Add it by hand.")


def _names(workspace: Workspace, kind: str, subject: Subject, about: Sequence[str]) -> list[str]:
    if kind == "duplicate":
        # A slug is enough, and unlike an id it outlasts `kb mv` and tells no private note's name.
        others = (subjects.named(workspace, reference) for reference in about)
        return sorted({one.slug for other in others for one in _lessons(workspace, other)})
    if kind == "stale" and not about:
        lessons = [one._replace(settled=()) for one in _lessons(workspace, subject)]
        about = [one.name for lost in stale.marks(workspace, lessons).values() for one in lost]
        if not about:
            raise KbError(f"{subject.id} is not stale, so there is nothing to settle.")
    elif about and kind != "stale":
        raise KbError(f"{kind} takes no names. Only duplicate and stale do.")
    return sorted(set(about))


def _lessons(workspace: Workspace, subject: Subject) -> list[StoredLesson]:
    every = workspace.store.detail(workspace.store[subject.note.id]).with_overview
    return [one for one in every if not subject.lesson or one.slug == subject.lesson.slug]
