"""In source files: a hint where a lesson applies, and what the cards' checks forbid."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from lsprotocol import types

from kb import git
from kb.checks import Checker
from kb.editor.buffers import Buffer
from kb.editor.diagnostics import diagnostic
from kb.editor.navigation import location
from kb.editor.project import Project
from kb.model import RecalledLesson
from kb.recall import headline_of
from kb.text.names import as_words


class Hint(NamedTuple):
    lesson_id: str
    headline: str
    reason: str
    is_triggered: bool
    source: tuple[str, int]  # the note's path and line
    line: int
    end_line: int


class SourceFiles:
    """Recall asks git, which is too slow for each key. So hints are found once and then moved.

    Only triggers are tried on what has been typed since.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._found: dict[str, tuple[list[str], list[Hint]]] = {}

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self._project.saved.workspace)

    def diagnostics(self, buffer: Buffer) -> list[types.Diagnostic]:
        path = self._project.source_path(buffer)
        if path is None:
            return []
        found = []
        for breach in self._checker.breaches(path, buffer.text):
            at, card = breach.span, breach.check.note
            span = buffer.span(at.line, at.column, at.end_column, at.end_line)
            found.append(
                self._linked(diagnostic(self._checker.finding(breach), span), card.path, card.line)
            )
        for hint in self._hints(buffer):
            indent = len(buffer.line(hint.line)) - len(buffer.line(hint.line).lstrip())
            span = buffer.span(hint.line, indent + 1, end_line=hint.end_line)
            why = f"\nWhy: {hint.reason} [[{hint.lesson_id}]]" if hint.is_triggered else ""
            shown = types.Diagnostic(
                span, hint.headline + why, types.DiagnosticSeverity.Hint, "lesson", source="kb"
            )
            found.append(self._linked(shown, *hint.source))
        return found

    def faults(self) -> list[str]:
        """The triggers and the checks that were found unable to run."""
        triggers = self._project.saved.recaller.triggers
        return [str(failure) for failure in (*triggers.failures, *self._checker.failures)]

    def hover(self, buffer: Buffer, position: types.Position) -> types.Hover | None:
        parts = []
        for hint in self._hints(buffer):
            if hint.line <= position.line + 1 <= hint.end_line:
                path, line = hint.source
                address = f"{location(self._project, path, 1).uri}#L{line}"
                parts.append(
                    f"**{as_words(hint.headline)}**\n\n{as_words(hint.reason)}"
                    f"\n\n[{as_words(path)}](<{address}>) · {as_words(hint.lesson_id)}"
                )
        text = "\n\n---\n\n".join(dict.fromkeys(parts))
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None

    def _linked(self, found: types.Diagnostic, path: str, line: int) -> types.Diagnostic:
        place = location(self._project, path, line)
        found.code_description = types.CodeDescription(place.uri)
        found.related_information = [types.DiagnosticRelatedInformation(place, "The note")]
        return found

    def _hints(self, buffer: Buffer) -> list[Hint]:
        path = self._project.source_path(buffer)
        if path is None:
            return []
        if path not in self._found:
            lessons = self._project.saved.recaller.on_lines(path, buffer.text)
            self._found[path] = buffer.lines.all, [h for one in lessons for h in _hints_of(one)]
        before, hints = self._found[path]
        moved = list(_moved(hints, before, buffer.lines.all)) if hints else []
        taken = {(hint.lesson_id, hint.line) for hint in moved if hint.is_triggered}
        typed = self._on_typed_lines(path, "\n".join(before), buffer.text)
        return moved + [hint for hint in typed if (hint.lesson_id, hint.line) not in taken]

    def _on_typed_lines(self, path: str, before: str, now: str) -> Iterator[Hint]:
        triggers = self._project.saved.recaller.triggers
        if before != now and triggers.may_cover(path):
            change = git.change_between(path, before, now)
            for firing in triggers.on(change.hunks, change.texts):
                lesson = firing.lesson
                about = lesson.id, lesson.headline, firing.reason, True
                lines = (match.place.line for match in firing.matches if match.how == "added")
                yield from (Hint(*about, (lesson.note.path, lesson.line), n, n) for n in lines)


def _hints_of(lesson: RecalledLesson) -> Iterator[Hint]:
    about = lesson.id, headline_of(lesson), "; ".join(lesson.reasons), lesson.triggered
    source = lesson.sources[0].path, lesson.sources[0].line
    return (Hint(*about, source, place.line, place.end_line) for place in lesson.places)


def _moved(hints: list[Hint], before: list[str], after: list[str]) -> Iterator[Hint]:
    """Each hint on those of its lines that are still there."""
    now = {
        old + step + 1: new + step + 1
        for old, new, size in SequenceMatcher(None, before, after).get_matching_blocks()
        for step in range(size)
    }
    for hint in hints:
        if kept := [now[line] for line in range(hint.line, hint.end_line + 1) if line in now]:
            yield hint._replace(line=kept[0], end_line=kept[-1])
