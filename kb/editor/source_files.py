"""In source files: a hint where a lesson applies, and what the cards' checks forbid."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from lsprotocol import types

from kb.checks import Checker
from kb.editor.buffers import Buffer
from kb.editor.diagnostics import diagnostic
from kb.editor.navigation import location
from kb.editor.project import Project
from kb.model import RecalledLesson
from kb.recall import headline_of
from kb.text.names import as_words


class Hint(NamedTuple):
    lesson: RecalledLesson
    line: int
    end_line: int


class SourceFiles:
    """Recall asks git, which is too slow for each key. So hints are found once and then moved."""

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
        for lesson, line, end_line in self._hints(buffer):
            indent = len(buffer.line(line)) - len(buffer.line(line).lstrip())
            span = buffer.span(line, indent + 1, end_line=end_line)
            hint = types.Diagnostic(
                span, headline_of(lesson), types.DiagnosticSeverity.Hint, "lesson", source="kb"
            )
            found.append(self._linked(hint, lesson.sources[0].path, lesson.sources[0].line))
        return found

    def hover(self, buffer: Buffer, position: types.Position) -> types.Hover | None:
        parts = []
        for lesson, line, end_line in self._hints(buffer):
            if line <= position.line + 1 <= end_line:
                source = lesson.sources[0]
                address = f"{location(self._project, source.path, 1).uri}#L{source.line}"
                parts.append(
                    f"**{as_words(headline_of(lesson))}**\n\n{as_words('; '.join(lesson.reasons))}"
                    f"\n\n[{as_words(source.path)}](<{address}>)"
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
            hints = [Hint(one, at.line, at.end_line) for one in lessons for at in one.places]
            self._found[path] = buffer.lines.all, hints
        before, hints = self._found[path]
        return list(_moved(hints, before, buffer.lines.all)) if hints else []


def _moved(hints: list[Hint], before: list[str], after: list[str]) -> Iterator[Hint]:
    """Each hint on those of its lines that are still there."""
    now = {
        old + step + 1: new + step + 1
        for old, new, size in SequenceMatcher(None, before, after).get_matching_blocks()
        for step in range(size)
    }
    for hint in hints:
        if kept := [now[line] for line in range(hint.line, hint.end_line + 1) if line in now]:
            yield Hint(hint.lesson, kept[0], kept[-1])
