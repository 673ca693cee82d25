"""Accepting text that kb copied from a commit, and giving a note a lesson in someone's words."""

import re
import textwrap
from collections.abc import Iterator

from kb.api import KnowledgeBase
from kb.errors import KbError
from kb.extract import COPIED, UNREVIEWED
from kb.model import Note
from kb.parse import outline
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.text.lines import LINE_END, Lines
from kb.write import subjects
from kb.write.edits import Edit, Rewrite
from kb.write.keys import Keys
from kb.write.markup import closed

_MARK = re.compile(rf"(?m)^[ \t]*{UNREVIEWED}[ \t]*(?:\n[ \t]*\n|\n|\Z)|{UNREVIEWED}")
_ITEM_MARGIN = re.compile(r" *(?:[-*+]|\d+[.)]) +")
_OWN_HEADING = re.compile(r"(?<=#) (?:Lesson|Key Insight)$")  # kb wrote it, not the author


def accept(
    base: KnowledgeBase, reference: str, lesson: str | None = None, *, dry_run: bool = False
) -> Note:
    """Mark a note as read, and with `lesson` give it that lesson. Returns the note."""
    note, rewrite = plan(base.workspace, reference, lesson)
    if rewrite and not dry_run:
        rewrite.write(base.workspace.settings)
    return note


def plan(
    workspace: Workspace, reference: str, lesson: str | None = None
) -> tuple[Note, Rewrite | None]:
    """The note that `reference` names or is part of, and the edit. None if there is no need."""
    note = subjects.named(workspace, reference).note
    detail = workspace.store.detail(note)
    if workspace.store.is_journal_file(note.path) and not workspace.store.part(note):
        raise KbError(f"{note.path} holds many entries. Name one; kb list shows their ids.")
    lines = Lines(workspace.texts.text(note.path))
    edits = [] if detail.overview.reviewed else list(_unmarked(workspace, note, lines))
    if lesson is not None and not lesson.strip(" .\n"):
        raise KbError("the lesson is empty. Say what you learned, or leave out --lesson.")
    lesson = closed(LINE_END.sub("\n", lesson or "").strip())
    if not lesson or any(_squeezed(one.text) == _squeezed(lesson) for one in detail.lessons):
        return note, Rewrite.of(workspace, note.path, edits) if edits else None
    copied = [one for one in detail.lessons if not one.reviewed]
    edits += [_as_record(lines, one) for one in copied]
    # Where a lesson counts depends on the note's shape, so each way is tried by reading it back.
    for added in _ways(workspace, note, lines, lesson, copied):
        rewrite = Rewrite.of(workspace, note.path, [*edits, added])
        if _only_adds(workspace, rewrite.read_back(workspace), note):
            return note, rewrite
    raise KbError(
        f"{note.path}:{note.line}: kb would not read that text as a new lesson of {note.id}. "
        "Write it as a whole sentence, and close any code block that the note leaves open. "
        "If it would replace the lessons that kb reads there today, add it by hand."
    )


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _unmarked(workspace: Workspace, note: Note, lines: Lines) -> Iterator[Edit]:
    keys = Keys(note.path, "" if workspace.store.part(note) else lines.text)
    if keys.front.key("reviewed"):
        yield from keys.set({"reviewed": True})
    for first, last in workspace.store.detail(note).spans:
        marks = _MARK.finditer(lines.text, lines.starts[first - 1], lines.starts[last])
        yield from (Edit(*mark.span(), "") for mark in marks)


def _as_record(lines: Lines, lesson: StoredLesson) -> Edit:
    """The copied text stays in the note, but no longer competes with the written lesson."""
    opening = lines.all[lesson.line - 1]
    mark = opening[: len(opening) - len(opening.lstrip())] + COPIED
    if opening.startswith("#"):
        heading = _OWN_HEADING.sub(" From the Commit", opening)
        start = lines.starts[lesson.line - 1]
        return Edit(start, start + len(opening), f"{heading}\n\n{mark}")
    return Edit(lines.starts[lesson.line - 1], lines.starts[lesson.line - 1], f"{mark}\n\n")


def _ways(
    workspace: Workspace, note: Note, lines: Lines, text: str, copied: list[StoredLesson]
) -> Iterator[Edit]:
    """Into the template's empty section for it, under a new heading, or after a label."""
    detail, vocabulary = workspace.store.detail(note), workspace.settings.vocabulary
    headings = [place for place in workspace.store.places(note) if place.level]
    for first, last in detail.unfilled:
        marker = next((vocabulary.marker(p.text) for p in headings if p.line == first), None)
        if marker and marker.kind == "lesson":
            yield _below(lines, first, last, text)
    first, last = detail.spans[-1] if detail.spans else (len(lines.all),) * 2
    if copied:
        last = copied[0].line - 1
    item = workspace.store.part(note) and _ITEM_MARGIN.match(lines.all[note.line - 1])
    if not item:
        title = next((p.level for p in headings if p.line == detail.title_line), 1)
        level = min((p.level for p in headings if p.line != detail.title_line), default=title + 1)
        yield _below(lines, first - 1, last, f"{'#' * min(level, 6)} Lesson\n\n{text}")
    margin = " " * len(item[0] if item else "")
    yield _below(lines, first - 1, last, textwrap.indent(f"**Lesson:** {text}", margin))


def _below(lines: Lines, first: int, last: int, text: str) -> Edit:
    """`text` as new blocks after the last of these lines that is neither empty nor a rule."""
    first = max(first, 1)
    last = first + outline.without_last_rule(lines.between(first, last)).count("\n")
    end = lines.starts[last] - 1
    return Edit(end, end, f"\n\n{text}" + "\n" * bool(lines.between(last + 1, last + 1).strip()))


def _only_adds(before: Workspace, after: Workspace, note: Note) -> bool:
    """Whether the note gained a lesson, and every lesson that someone wrote is still there.

    In a note with no marked lesson kb infers one, or takes the causes. Those may give way.
    """
    old, new = (subjects.lessons_in(side, note.path) for side in (before, after))
    own = [name for name, one in old.items() if one.note == note]
    lost = [name for name, one in old.items() if one.reviewed and name not in new]
    texts = {one.text for one in old.values()}
    gained = [one for one in new.values() if one.note.id == note.id and one.text not in texts]
    is_same_file = [*after.store.ids.in_file(note.path)] == [*before.store.ids.in_file(note.path)]
    are_causes = all(old[name].kind == "root-cause" and not old[name].triggers for name in lost)
    may_go = (are_causes and set(lost) <= set(own)) or (lost == own and not own[1:])
    return is_same_file and bool(gained) and may_go
