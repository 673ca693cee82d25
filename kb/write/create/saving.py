"""Saving drafts: each under a name that nothing else has, or into the team's journal file."""

import os
import posixpath
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from kb.errors import KbError, UnreadableError
from kb.model import Note
from kb.parse.records import MARKDOWN, WIKI
from kb.resolve.workspace import Workspace
from kb.store import discovery
from kb.system import files
from kb.text.names import file_stem, fold
from kb.write.create.compose import Draft
from kb.write.create.new_note import folder_for
from kb.write.documents import Document, overlay
from kb.write.refactor.relink import pins


class Created(NamedTuple):
    id: str
    path: str
    remarks: list[str]


def save(workspace: Workspace, drafts: Sequence[Draft], *, dry_run: bool = False) -> list[Created]:
    """Write drafts of one type. Remarks that concern them all come with the first."""
    settings, taken = workspace.settings, set[str]()
    journal = settings.journal_file if drafts[0].type == "journal" else None
    # An entry of a journal file answers to the same names as it would in a file of its own.
    documents = [_as_file(workspace, draft, taken) for draft in drafts]
    if journal and any(document.heads[0].draft for document in documents):
        raise KbError(f"an entry in {journal} cannot be kept off the site. Use kb new-card.")
    changes, remarks = pins(workspace, documents)
    for change in () if dry_run else changes:
        change.write(settings)
    if journal:
        from kb.write.create import journal_file

        after, notes = journal_file.add(workspace, journal, drafts, dry_run=dry_run)
        created = [Created(note.id, journal, _broken_links(after, note)) for note in notes]
    else:
        created = []
        for draft, document in zip(drafts, documents, strict=True):
            written = document
            while not (
                dry_run or files.create(settings.root / written.path, written.text.encode())
            ):
                written = _as_file(workspace, draft, taken)  # another process took the name
            created.append(Created(written.heads[0].id, written.path, _check(workspace, written)))
    if not discovery.is_source(settings, created[0].path):
        place = journal or posixpath.dirname(created[0].path)
        remarks.append(f"{place} is not among the sources in the settings, so kb will not read it")
    created[0].remarks.extend(remarks)
    return [c._replace(remarks=d.remarks + c.remarks) for c, d in zip(created, drafts, strict=True)]


def _as_file(workspace: Workspace, draft: Draft, taken: set[str]) -> Document:
    """The draft under a free name, which is added to `taken`."""
    settings, ids = workspace.settings, workspace.store.ids
    if not draft.title:
        raise KbError("there is nothing to make a title from. Give a title, or text with -m.")
    if draft.id and ids.by_id.get(draft.id):
        raise KbError(f'another note has the id "{draft.id}". Change it in the front matter.')
    is_entry = draft.type == "journal"
    stem = file_stem(f"{draft.fields['date']} {draft.title}" if is_entry else draft.title, "card")
    for number in count(1):
        name = stem if number == 1 else f"{stem}-{number}"
        path = posixpath.normpath(f"{folder_for(workspace, draft.type)}/{name}.md")
        is_used = fold(name) in taken or ids.by_id.get(name) or ids.by_stem.get(name)
        if not (is_used or os.path.lexists(settings.root / path)):
            break
    taken.add(fold(name))
    text = draft.text(draft.id or name)
    if "\0" in text:
        raise KbError("the text holds NUL bytes, so it is not UTF-8 text.")
    try:
        text.encode()
        return Document(path, text, settings)
    except UnreadableError as error:
        raise KbError(f"kb could not read this note back: {error}.") from None
    except UnicodeEncodeError:
        raise KbError("the title or text is not UTF-8. Check the terminal's encoding.") from None


def _check(workspace: Workspace, document: Document) -> list[str]:
    """`_broken_links` for a new file, without the cost of an overlay where all links are ids."""
    links = [link for link in document.links[0] if link.form in (WIKI, MARKDOWN)]
    if all(
        link.form == WIKI and link.name in workspace.store and not link.anchor for link in links
    ):
        return []
    after = workspace.changed(overlay([document]))
    return _broken_links(after, after.store.notes_in(document.path)[0])


def _broken_links(workspace: Workspace, note: Note) -> list[str]:
    """Links in the author's own text that lint will report."""
    from kb.lint import rules

    found = rules.links(workspace, [note])
    return [f"{f.path}:{f.line}: {rules.described(f)}" for f in found if f.severity == "error"]
