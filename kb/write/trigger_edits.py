"""The smallest edit that gives a note or a lesson one more trigger."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from kb.errors import KbError
from kb.parse.front_matter import list_lines
from kb.parse.records import StoredTrigger
from kb.resolve.workspace import Workspace
from kb.text.lines import Lines
from kb.text.rule_files import is_rule_file
from kb.write import marks
from kb.write.edits import Edit, Rewrite
from kb.write.keys import Keys
from kb.write.subjects import Subject


def triggers_of(workspace: Workspace, subject: Subject) -> Sequence[StoredTrigger]:
    detail = workspace.store.detail(workspace.store[subject.note.id])
    lesson = subject.lesson and detail.lesson(subject.lesson.slug)
    return lesson.triggers if lesson else detail.triggers


def adding(
    workspace: Workspace, subject: Subject, mapping: Mapping[str, Any], *, replace: bool = False
) -> Rewrite | None:
    """None if the subject has it already. `replace` drops its other triggers, but no dismissal."""
    old = triggers_of(workspace, subject)
    dropped = [one for one in old if replace and not one.is_dismissal]
    kept = [one.written for one in old if one not in dropped]
    if mapping in kept or [one.written for one in dropped] == [mapping]:
        return None
    path = subject.note.path
    # Where a trigger counts depends on the note's shape, so each edit is tried by reading it back.
    for edits, owner in _ways(workspace, subject, mapping, dropped):
        rewrite = Rewrite.of(workspace, path, edits)
        after = rewrite.read_back(workspace)
        if marks.leaves_the_rest(workspace, after, path):
            now = [one.written for one in triggers_of(after, subject)]
            is_whole = len(now) == len(kept) + 1 and all(one in now for one in (*kept, mapping))
            if is_whole and _of_others(workspace, owner) == _of_others(after, owner):
                return rewrite
    raise KbError(
        f"{path}:{subject.line}: kb found no place for this that changes nothing else in "
        f"{subject.id}. Add it by hand: {marks.comment('kb-trigger', mapping)}"
    )


def _of_others(workspace: Workspace, owner: Subject) -> list[object]:
    """The triggers of the note's other lessons, which one lesson's comment must not reach."""
    if owner.lesson is None:
        return []
    lessons = workspace.store.detail(workspace.store[owner.note.id]).lessons
    return [[t.written for t in one.triggers] for one in lessons if one.id != owner.id]


def _ways(
    workspace: Workspace, subject: Subject, mapping: Mapping[str, Any], dropped: list[StoredTrigger]
) -> Iterator[tuple[list[Edit], Subject]]:
    """The edits that might do, the likeliest first, each with whom it gives the trigger."""
    note, lesson = subject
    store, whole = workspace.store, Subject(note, None)
    lines, detail = Lines(workspace.texts.text(note.path)), store.detail(note)
    keys = Keys(note.path, lines.text)
    numbers = {one.line for one in dropped}
    removals = list(_without_comments(workspace, note.path, lines, numbers))
    in_front = list(_without_items(keys, lines, numbers))
    # A dismissal in the front matter would hold for the card's causes and dead ends too.
    rivals = [x for x in detail.lessons if x.kind == "lesson" or set(mapping) == {"except"}]
    is_the_note = lesson is None or (lesson == detail.main and rivals in ([], [lesson]))
    # Agents read a rule file's front matter themselves, and some not as YAML.
    if is_the_note and not store.part(note) and not is_rule_file(note.path):
        with suppress(KbError):  # a comment will do where the front matter cannot take it
            yield [*keys.append("triggers", mapping), *removals, *in_front], whole
            if dropped:  # from a list whose items have no lines of their own
                own = (one for one in detail.triggers if one.line < keys.front.last)
                kept = [one.written for one in own if one not in dropped]
                yield [*keys.set({"triggers": [*kept, mapping]}), *removals], whole
    for owner in dict.fromkeys([subject, whole] if is_the_note else [subject]):
        for edit in marks.beside(workspace, owner, "kb-trigger", mapping):
            yield [edit, *removals, *in_front], owner


def _without_comments(
    workspace: Workspace, path: str, lines: Lines, numbers: set[int]
) -> Iterator[Edit]:
    for start, end in workspace.store.detail(workspace.store.notes_in(path)[0]).marks:
        (line, column), (last, _) = lines.position(start), lines.position(end)
        if line in numbers and lines.text.startswith(("<!--", "%%"), start):
            before, after = lines.all[line - 1][: column - 1], lines.text[end : lines.starts[last]]
            if before.strip(" \t>") or after.strip():
                yield Edit(start - before.endswith(" "), end, "")
            else:
                yield _without_lines(lines, line, last)


def _without_items(keys: Keys, lines: Lines, numbers: set[int]) -> Iterator[Edit]:
    if key := keys.front.key("triggers"):
        first, last, starts = list_lines(lines.all, "triggers", len(keys.front.values[key]))
        for start, after in zip(starts, [*starts[1:], last + 1], strict=True):
            if start in numbers and start != first:
                yield _without_lines(lines, start, after - 1)


def _without_lines(lines: Lines, first: int, last: int) -> Edit:
    """With the line end above them, so that a new line can still be added at their end."""
    return Edit(max(lines.starts[first - 1] - 1, 0), lines.starts[last] - (first > 1), "")
