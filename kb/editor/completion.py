"""Completing a note's name after `[[`, and a heading after `#`."""

import re
from contextlib import suppress
from heapq import nsmallest

from lsprotocol import types

from kb.editor.buffers import Buffer
from kb.editor.headings import as_anchor
from kb.editor.project import Project
from kb.errors import KbError
from kb.parse.records import WIKI, Link
from kb.text.names import fold, folder_of
from kb.write.refactor.spelling import link_name

_MOST = 50
_OPEN_LINK = re.compile(r"\[\[(?:([^\[\]|]*)\|)?([^\[\]|#]*)(?:#([^\[\]|#]*))?$")

Choice = tuple[str, str]  # what to insert, and what to show beside it


def complete(project: Project, buffer: Buffer, position: types.Position) -> types.CompletionList:
    line, column = buffer.place(position)
    path, typed = (
        project.note_path(buffer),
        _OPEN_LINK.search(buffer.line(line)[: column - 1][-300:]),
    )
    # After a `|` comes the label, except in Dendron, where the label comes first.
    if not path or not typed or (typed[1] and project.settings.link_dialect != "dendron"):
        return types.CompletionList(False, [])
    _, name, anchor = typed.groups()
    choices = (
        _notes(project, path, name) if anchor is None else _anchors(project, path, name, anchor)
    )
    begun = name if anchor is None else anchor
    replaced = buffer.span(line, column - len(begun), column)
    items = [
        types.CompletionItem(
            text,
            kind=types.CompletionItemKind.Reference,
            detail=about,
            sort_text=f"{rank:03}",
            filter_text=f"{begun} {text}",  # else editors would drop what matched by its title
            text_edit=types.TextEdit(replaced, text),
        )
        for rank, (text, about) in enumerate(choices)
    ]
    return types.CompletionList(True, items)


def _notes(project: Project, path: str, begun: str) -> list[Choice]:
    wanted, found = fold(begun), project.notes_by_names
    for word in wanted.split("-"):
        found = [pair for pair in found if word in pair[0]]
    best = nsmallest(_MOST, found, key=lambda pair: (pair[0].find(wanted) % 1000, len(pair[0])))
    choices = []
    for _, note in best:
        with suppress(KbError):  # no link can name this note
            choices.append((link_name(project.saved.workspace, note, folder_of(path)), note.title))
    return choices


def _anchors(project: Project, path: str, name: str, begun: str) -> list[Choice]:
    workspace = project.workspace
    sources = workspace.store.notes_in(path)
    note = (
        workspace.resolver.resolve(sources[0], Link(WIKI, name.strip(), "")).note
        if sources
        else None
    )
    choices = [
        (
            as_anchor(place.text) if place.level else place.name,
            f"line {place.line}",
        )
        for place in (workspace.store.places(note) if note else ())
    ]
    lessons = workspace.store.detail(note).lessons if note else ()
    headings = {fold(anchor) for anchor, _ in choices}
    choices += [(one.slug, one.headline) for one in lessons if fold(one.slug) not in headings]
    return [choice for choice in choices if choice[0] and fold(begun) in fold(choice[0])][:_MOST]
