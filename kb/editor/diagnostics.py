"""Lint's findings in a note's unsaved text, and the quick fixes for them."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from lsprotocol import types

from kb import findings
from kb.editor.buffers import Buffer
from kb.editor.navigation import end_column
from kb.editor.project import Project
from kb.errors import KbError
from kb.lint import baseline
from kb.lint.rules import described
from kb.model import Finding
from kb.parse.records import MARKDOWN, Link
from kb.resolve.workspace import Workspace
from kb.text.lines import decode
from kb.text.names import folder_of, github_slug
from kb.write.refactor import fix
from kb.write.refactor.spelling import link_name

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}
_LINK_RULES = (
    "broken-link",
    "broken-path",
    "broken-anchor",
    "ambiguous-link",
    "unresolved-relation",
)

Mend = tuple[str, list[types.TextEdit]]  # a title, and what it changes


def diagnostic(finding: Finding, span: types.Range) -> types.Diagnostic:
    severity = _SEVERITIES[finding.severity]
    return types.Diagnostic(span, described(finding), severity, finding.rule, source="kb")


def _found(
    project: Project, buffer: Buffer, path: str
) -> Iterator[tuple[Finding, Link | None, types.Range]]:
    workspace = project.workspace
    store = workspace.store
    links = {(at.line, at.column): at for note in store.notes_in(path) for at in store.links(note)}
    for finding in baseline.sift(findings.lint(workspace, path), project.accepted).new:
        link = links.get((finding.line, finding.column)) if finding.rule in _LINK_RULES else None
        end = end_column(buffer, link) if link else 0
        yield finding, link, buffer.span(finding.line, finding.column, end)


def of_note(project: Project, buffer: Buffer, path: str) -> list[types.Diagnostic]:
    return [diagnostic(finding, span) for finding, _, span in _found(project, buffer, path)]


def quick_fixes(project: Project, buffer: Buffer, asked: types.Range) -> list[types.CodeAction]:
    path = project.note_path(buffer)
    return [
        types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            [diagnostic(finding, span)],
            edit=types.WorkspaceEdit({buffer.uri: edits}),
        )
        for finding, link, span in (_found(project, buffer, path) if path else ())
        if asked.start.line <= span.start.line <= asked.end.line
        for title, edits in _mends(project.workspace, buffer, finding, link)
    ]


def _mends(
    workspace: Workspace, buffer: Buffer, finding: Finding, link: Link | None
) -> Iterator[Mend]:
    if finding.rule == "invalid-front-matter":
        for rewrite in fix.plan(workspace, [finding]):
            yield "Quote the invalid values", buffer.edits_to(decode(rewrite.after or b""))
    for near in finding.suggestions:
        if finding.rule == "stale-path":
            start = buffer.lines.starts[finding.line - 1] + finding.column - 1
            if finding.target and buffer.text.startswith(finding.target, start):
                yield f"Change to {near}", [buffer.edit(start, start + len(finding.target), near)]
        elif link and finding.rule == "broken-anchor":
            yield from _other_anchor(buffer, link, near.partition("#")[2])
        elif link and link.start:
            with suppress(KbError):  # no link can name that note
                name = _name_for(workspace, near, link, folder_of(finding.path))
                yield f"Change to {name}", [buffer.edit(link.start, link.end, name)]


def _name_for(workspace: Workspace, near: str, link: Link, folder: str) -> str:
    """`near` is a note's id, or the path of another file."""
    is_note = near in workspace.store
    if link.form == MARKDOWN:
        path = workspace.store[near].path if is_note else near
        return quote(posixpath.relpath(f"/{path}", f"/{folder}"))
    return link_name(workspace, workspace.store[near], folder) if is_note else near


def _other_anchor(buffer: Buffer, link: Link, heading: str) -> Iterator[Mend]:
    first = buffer.lines.starts[link.line - 1]
    start = buffer.text.find(
        "#" + link.anchor, first + link.column, first + end_column(buffer, link)
    )
    if start >= 0:
        new = github_slug(heading) if link.form == MARKDOWN else heading
        yield f"Change to #{new}", [buffer.edit(start + 1, start + 1 + len(link.anchor), new)]
