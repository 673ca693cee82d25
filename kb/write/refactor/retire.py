"""Marking a note or one lesson as no longer true, with the smallest edit that says so."""

from collections.abc import Iterator

from kb.errors import KbError
from kb.lessons.merging import gather
from kb.lessons.standing import is_outdated
from kb.parse import status
from kb.resolve.workspace import Workspace
from kb.text.lines import Lines
from kb.text.names import folder_of
from kb.write import private, subjects
from kb.write.edits import Edit, Rewrite
from kb.write.keys import Keys
from kb.write.refactor import spelling
from kb.write.refactor.verdict import Stretch, Verdict, in_front_matter
from kb.write.subjects import Subject

_OPENING_LINES = 200  # enough for a title and the paragraph below it


def plan(
    workspace: Workspace, reference: str, why: str = "", by: str = ""
) -> tuple[Subject, Rewrite | None]:
    """What `reference` names, and the edit that retires it. None if it is retired already."""
    subject = subjects.named(workspace, reference)
    link = _link(workspace, subject, subjects.named(workspace, by)) if by else ""
    if _is_retired(workspace, subject) and not (why or by):
        return subject, None
    path = subject.note.path
    # Where a mark counts depends on the note's shape, so each edit is tried by reading it back.
    for edits in _ways(workspace, subject, Verdict(link, " ".join(why.split()))):
        rewrite = Rewrite.of(workspace, path, edits)
        if _retires_only(workspace, rewrite.read_back(workspace), subject):
            return subject, rewrite
    raise KbError(
        f"{path}:{subject.line}: kb found no place to mark {subject.id} and nothing else. "
        "Give it a heading with a line `Status: retired` below."
    )


def also_told(workspace: Workspace, subject: Subject, by: str = "") -> list[str]:
    """The ids under which other notes still tell the same, less the successor that `by` names."""
    kept = subjects.named(workspace, by).id if by else ""
    notes = workspace.store.with_trait("lessons")
    found = []
    for merged in gather(workspace, notes if notes[1:] else []):
        if any(subject.id in (telling.id, telling.note.id) for telling in merged.tellings):
            others = (telling for telling in merged.tellings if telling.note != subject.note)
            live = (telling for telling in others if not is_outdated(workspace, telling))
            found += [one.id for one in live if kept not in (one.id, one.note.id)]
    return found


def _link(workspace: Workspace, subject: Subject, successor: Subject) -> str:
    if successor.note == subject.note:
        if None in (subject.lesson, successor.lesson) or successor == subject:
            raise KbError(f"{subject.id} cannot be superseded by itself. Name another with --by.")
    private.require_linkable(workspace, successor.note, subject.note.path)
    name = spelling.link_name(workspace, successor.note, folder_of(subject.note.path))
    return f"[[{name}#{successor.lesson.slug}]]" if successor.lesson else f"[[{name}]]"


def _ways(workspace: Workspace, subject: Subject, verdict: Verdict) -> Iterator[list[Edit]]:
    """The edits that might do, the likeliest first. Each costs one reading of the file."""
    note, lesson = subject
    detail, is_entry = workspace.store.detail(note), workspace.store.part(note)
    lines = Lines(workspace.texts.text(note.path))
    if lesson:
        yield from _in(Stretch(lines, lesson.line, lesson.last), verdict)
        if len(detail.lessons) > 1:
            return
    keys = Keys(note.path, "" if is_entry else lines.text)
    if note.status and not keys.front.key("status"):
        for span in detail.spans:
            yield from ([edit] for edit in Stretch(lines, *span).in_status(verdict))
    if keys.front.last:
        yield in_front_matter(keys, verdict)
    elif is_entry or detail.title_line:
        first = detail.title_line or note.line
        opening = Stretch(lines, first, min(detail.spans[0][1], first + _OPENING_LINES))
        ways = opening.below_heading, opening.as_remark, opening.in_item
        yield from ([edit] for way in ways for edit in way(verdict))
    else:
        yield [Edit(0, 0, f"Status: {verdict.status}\n\n")]


def _in(lesson: Stretch, verdict: Verdict) -> Iterator[list[Edit]]:
    """A `Status:` line that is the lesson's own prose is touched only if nothing else works."""
    if lesson.states_a_status:
        ways = [lesson.in_status, lesson.below_heading, lesson.as_remark]
    elif lesson.has_status:
        ways = [lesson.as_remark, lesson.below_heading, lesson.in_status]
    else:
        ways = [lesson.below_heading, lesson.as_remark]
    return ([edit] for way in ways for edit in way(verdict))


def _is_retired(workspace: Workspace, subject: Subject) -> bool:
    if subject.lesson:
        return subject.lesson.retired
    lessons = workspace.store.detail(subject.note).lessons
    says_so = status.of_status(subject.note.status or "").retired
    return (says_so or bool(lessons)) and all(lesson.retired for lesson in lessons)


def _retires_only(before: Workspace, after: Workspace, subject: Subject) -> bool:
    """Whether the subject is retired afterwards, while every other lesson is as it was."""
    old, new = (subjects.lessons_in(side, subject.note.path) for side in (before, after))
    if old.keys() != new.keys() or subject.note.id not in after.store:
        return False
    if subject.lesson:
        meant = {subject.id}
    elif _is_retired(after, Subject(after.store[subject.note.id], None)):
        is_file = not before.store.part(subject.note)
        meant = {name for name, one in old.items() if is_file or one.note == subject.note}
    else:
        return False
    return all(new[name].retired == (name in meant or old[name].retired) for name in old)
