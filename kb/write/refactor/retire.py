"""Marking a note or one lesson as no longer true, with the smallest edit that says so."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from kb.errors import KbError
from kb.lessons.merging import gather, is_outdated
from kb.model import Note
from kb.parse import front_matter, outline, status
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.text.lines import Lines
from kb.text.names import folder_of
from kb.write.edits import Edit, Rewrite
from kb.write.refactor import spelling

# The value of a `Status:` line, of a Status row in a table, or under a Status heading.
_STATUS_VALUE = re.compile(
    r"(?im)^(?:\W{0,6}status\W{0,2}:(?:\*\*|__)? *|\| *\W{0,2}status\W{0,3} *\| *|#+ status *\n+)"
    r"([^\s#][^\n]*?)(?= [|·]|$)"
)
# What has to stay at the end of a line: a block id, a break, a row's bar, a colon.
_LINE_ENDING = re.compile(r"(?: \^[\w-]+|<br ?/?>|[ \t]*\||:|\\)?[ \t]*$")


class Subject(NamedTuple):
    """A note, or one lesson of it."""

    note: Note
    lesson: StoredLesson | None

    @property
    def id(self) -> str:
        return f"{self.note.id}#{self.lesson.slug}" if self.lesson else self.note.id


def plan(
    workspace: Workspace, reference: str, why: str = "", by: str = ""
) -> tuple[Subject, Rewrite | None]:
    """What `reference` names, and the edit that retires it. None if it is retired already."""
    subject = _subject(workspace, reference)
    successor = _subject(workspace, by) if by else None
    if successor and successor.note == subject.note:
        if None in (subject.lesson, successor.lesson) or successor == subject:
            raise KbError(f"{subject.id} cannot be superseded by itself. Name another with --by.")
    if _is_retired(workspace, subject) and not (why or by):
        return subject, None
    lines = Lines("\n".join(workspace.texts.lines(subject.note.path)))
    verdict = _Verdict(_link(workspace, subject.note, successor), " ".join(why.split()))
    # Where a mark counts depends on the note's shape, so each edit is tried by reading it back.
    for edits in _ways(workspace, subject, lines, verdict):
        rewrite = Rewrite.of(workspace, subject.note.path, edits)
        if _retires_only(workspace, workspace.changed({rewrite.path: rewrite.text}), subject):
            return subject, rewrite
    line = subject.lesson.line if subject.lesson else subject.note.line
    raise KbError(
        f"{subject.note.path}:{line}: kb found no place to mark {subject.id} and nothing else. "
        "Give it a heading with a line `Status: retired` below."
    )


def also_told(workspace: Workspace, subject: Subject) -> list[str]:
    """The ids under which other notes still tell what is being retired."""
    store = workspace.store
    found = []
    for merged in gather(workspace, [store[i] for i in store.having("trait", ["lessons"])]):
        if any(subject.id in (telling.id, telling.note.id) for telling in merged.tellings):
            others = (telling for telling in merged.tellings if telling.note != subject.note)
            found += [telling.id for telling in others if not is_outdated(workspace, telling)]
    return found


def _subject(workspace: Workspace, reference: str) -> Subject:
    references = workspace.references
    if found := references.lesson(reference):
        note, lesson = found
        return Subject(note, None if lesson.is_overview else lesson)
    if (near := references.find(reference)).broken_anchor and near.note:
        ids = [Subject(near.note, one).id for one in workspace.store.detail(near.note).lessons]
        if close := get_close_matches(reference, ids, cutoff=0.5):
            raise KbError(f'no lesson is named "{reference}". Did you mean {", ".join(close)}?')
    target = references.get(reference)
    assert target.note is not None
    if target.place is None:
        return Subject(target.note, None)
    section = {number for number, _ in references.section(target.note, target.place)}
    lessons = workspace.store.detail(target.note).lessons
    within = [Subject(target.note, lesson) for lesson in lessons if lesson.line in section]
    if len(within) != 1:
        known = ", ".join(subject.id for subject in within[:8]) or "kb lessons shows their ids"
        raise KbError(f'"{reference}" holds {len(within)} lessons. Name one: {known}.')
    return within[0]


def _link(workspace: Workspace, source: Note, successor: Subject | None) -> str:
    """A lesson's slug is no anchor, so it follows the link to its note."""
    if successor is None:
        return ""
    name = spelling.link_name(workspace, successor.note, folder_of(source.path))
    return f"[[{name}]]#{successor.lesson.slug}" if successor.lesson else f"[[{name}]]"


class _Verdict(NamedTuple):
    successor: str
    why: str

    @property
    def status(self) -> str:
        word = f"superseded by {self.successor}" if self.successor else "retired"
        return f"{word}: {self.why}" if self.why else word

    @property
    def remark(self) -> str:
        return f" ({self.status[0].upper()}{self.status[1:]})"


def _ways(
    workspace: Workspace, subject: Subject, lines: Lines, verdict: _Verdict
) -> Iterator[list[Edit]]:
    """The edits that might do, the smallest first."""
    note, lesson = subject
    detail = workspace.store.detail(note)
    if lesson:
        yield from _in_status(lines, lesson.line, lesson.last, verdict)
        yield from _at(lines, lesson.line, lesson.last, verdict)
    front = (
        front_matter.FrontMatter() if workspace.store.part(note) else front_matter.read(lines.all)
    )
    if not front.key("status"):
        for first, last in detail.spans:
            yield from _in_status(lines, first, last, verdict)
    if front.last:
        yield _in_front_matter(lines, front, verdict)
    elif detail.title_line or workspace.store.part(note):
        yield from _at(lines, detail.title_line or note.line, detail.spans[0][1], verdict)
    else:
        yield [Edit(0, 0, f"Status: {verdict.status}\n\n")]


def _in_status(lines: Lines, first: int, last: int, verdict: _Verdict) -> Iterator[list[Edit]]:
    if found := _STATUS_VALUE.search(lines.text, lines.starts[first - 1], lines.starts[last]):
        yield [Edit(*found.span(1), verdict.status)]


def _at(lines: Lines, first: int, last: int, verdict: _Verdict) -> Iterator[list[Edit]]:
    """A `Status:` line below a heading, and then a remark in brackets."""
    blocks = [block for block in outline.read(lines.text, {}) if first <= block.last]
    if blocks and blocks[0].level > 0:
        end = lines.starts[blocks[0].last] - 1
        is_spaced = not lines.between(blocks[0].last + 1, blocks[0].last + 1).strip()
        said = f"Status: {verdict.status}"
        yield [Edit(end, end, f"\n\n{said}" if is_spaced else f"\n{said}\n")]
        blocks = blocks[1:]
        first = min(blocks[0].line, last) if blocks else first
    is_row = bool(blocks) and blocks[0].kind == "cell"
    remark = verdict.remark.replace("|", "\\|") if is_row else verdict.remark
    for number in (min(blocks[0].last, last) if blocks else first, first):
        text, start = lines.all[number - 1], lines.starts[number - 1]
        if earlier := status.REMARK_AS_WRITTEN.search(text):
            yield [Edit(start + earlier.start(), start + earlier.end(), remark)]
        ending = _LINE_ENDING.search(text, max(len(text) - 80, 0))
        end = start + (ending.start() if ending else len(text))
        yield [Edit(end, end, remark)]


def _in_front_matter(
    lines: Lines, front: front_matter.FrontMatter, verdict: _Verdict
) -> list[Edit]:
    # A note as successor goes under `superseded_by`, where the graph and the site look for it.
    is_relation = verdict.successor.endswith("]]")
    fields = {"status": verdict.status}
    if is_relation:
        why = f": {verdict.why}" if verdict.why else ""
        fields = {"status": f"superseded{why}", "superseded_by": verdict.successor}
    written = {front_matter.canonical_key(key): key for key in front.key_lines}
    edits, added = [], ""
    for name, value in fields.items():
        scalar = (
            value
            if value.isalpha() and not front.is_toml
            else json.dumps(value, ensure_ascii=False)
        )
        line = f"{written.get(name, name)}{' =' if front.is_toml else ':'} {scalar}\n"
        if name not in written:
            added += line
            continue
        first = last = front.first + front.key_lines[written[name]]
        while lines.all[last + 1].startswith((" ", "\t", "- ")) and not front.is_toml:
            last += 1
        edits.append(Edit(lines.starts[first], lines.starts[last + 1], line))
    # In TOML, a key at the end would belong to the last table.
    end = lines.starts[front.first + (0 if front.is_toml else len(front.lines))]
    return [*edits, Edit(end, end, added)] if added else edits


def _is_retired(workspace: Workspace, subject: Subject) -> bool:
    if subject.lesson:
        return subject.lesson.retired
    lessons = workspace.store.detail(subject.note).lessons
    says_so = status.of_status(subject.note.status or "").retired
    return (says_so or bool(lessons)) and all(lesson.retired for lesson in lessons)


def _retires_only(before: Workspace, after: Workspace, subject: Subject) -> bool:
    """Whether the subject is retired afterwards, while every other lesson is as it was."""

    def lessons(workspace: Workspace) -> dict[str, Subject]:
        notes = workspace.store.notes_in(subject.note.path)
        found = (Subject(n, lesson) for n in notes for lesson in workspace.store.detail(n).lessons)
        return {one.id: one for one in found}

    old, new = lessons(before), lessons(after)
    if old.keys() != new.keys() or subject.note.id not in after.store:
        return False
    if subject.lesson:
        meant = {subject.id}
    elif _is_retired(after, Subject(after.store[subject.note.id], None)):
        is_file = not before.store.part(subject.note)
        meant = {name for name, one in old.items() if is_file or one.note == subject.note}
    else:
        return False
    return all(
        _is_retired(after, new[name]) == (name in meant or _is_retired(before, old[name]))
        for name in old
    )
