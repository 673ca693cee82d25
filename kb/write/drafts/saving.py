"""Saving drafts: each under a name that nothing else has, or into the team's journal file."""

import posixpath
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from kb.errors import KbError, UnreadableError, or_warn
from kb.model import Note
from kb.parse.records import MARKDOWN, WIKI, Parsed
from kb.reports import Trial
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store.loading import parsed
from kb.system import files
from kb.text.lines import decode
from kb.text.names import fold
from kb.write.destinations import folder_for, unread
from kb.write.drafts.compose import Draft
from kb.write.edits import readable
from kb.write.refactor.relink import pins
from kb.write.transaction import carry_out


class Created(NamedTuple):
    id: str
    path: str
    remarks: list[str]
    trial: Trial | None = None  # of the trigger that came with it


class _File(NamedTuple):
    """A draft as a file of its own."""

    id: str
    path: str
    text: str
    parsed: Parsed


def save(workspace: Workspace, drafts: Sequence[Draft], *, dry_run: bool = False) -> list[Created]:
    """Write drafts of one type. Remarks that concern them all come with the first."""
    settings, taken = workspace.settings, set[str]()
    journal = settings.journal_file if drafts[0].type == "journal" else None
    # An entry of a journal file answers to the same names as it would in a file of its own.
    planned = [_as_file(workspace, draft, taken) for draft in drafts]
    if journal and any(file.parsed.heads[0].draft for file in planned):
        raise KbError(f"an entry in {journal} cannot be kept off the site. Use kb new-card.")
    rewrites, remarks = pins(workspace, {file.path: file.text for file in planned})
    if not dry_run:
        carry_out(settings, rewrites)
    if journal:
        from kb.write.drafts import journal_file

        after, notes = journal_file.add(workspace, journal, drafts, dry_run=dry_run)
        created = [Created(note.id, journal, _broken_links(after, note)) for note in notes]
    else:
        created = []
        for draft, first in zip(drafts, planned, strict=True):
            file = first
            while not (dry_run or files.create(settings.root / file.path, file.text.encode())):
                file = _as_file(workspace, draft, taken)  # another process took the name
            created.append(Created(file.id, file.path, _broken_links_in(workspace, file)))
    created[0].remarks.extend([*remarks, *_unread(settings, created[0].path)])
    return [c._replace(remarks=d.remarks + c.remarks) for c, d in zip(created, drafts, strict=True)]


def _as_file(workspace: Workspace, draft: Draft, taken: set[str]) -> _File:
    """The draft under a free name, which is added to `taken`."""
    settings, ids = workspace.settings, workspace.store.ids
    if not draft.title:
        raise KbError("there is nothing to make a title from. Give a title, or text with -m.")
    if draft.id and ids.by_id.get(draft.id):
        raise KbError(f'another note has the id "{draft.id}". Change it in the front matter.')
    stem = draft.stem()
    for number in count(1):
        name = stem if number == 1 else f"{stem}-{number}"
        if not (fold(name) in taken or ids.by_id.get(name) or ids.by_stem.get(name)):
            break
    taken.add(fold(name))
    path = posixpath.normpath(f"{draft.folder or folder_for(settings, draft.type)}/{name}.md")
    text = draft.text(draft.id or name)
    try:
        data = readable(path, text.encode())
        return _File(draft.id or name, path, text, parsed(path, decode(data), settings))
    except UnreadableError as error:
        raise KbError(f"kb could not read this note back: {error}.") from None
    except UnicodeEncodeError:
        raise KbError("the title or text is not UTF-8. Check the terminal's encoding.") from None


def _unread(settings: Settings, path: str) -> list[str]:
    reasons = {}
    with or_warn(f"kb cannot tell whether git ignores {path}."):
        reasons = unread(settings, [path])
    return [f"{path} is {reason}, so kb will not read it" for reason in reasons.values()]


def _broken_links_in(workspace: Workspace, file: _File) -> list[str]:
    """`_broken_links` for a new file, without the cost of an overlay where all links are ids."""
    links = [link for link in file.parsed.links[0] if link.form in (WIKI, MARKDOWN)]
    if all(
        link.form == WIKI and link.name in workspace.store and not link.anchor for link in links
    ):
        return []
    after = workspace.changed({file.path: file.text})
    return _broken_links(after, after.store.notes_in(file.path)[0])


def _broken_links(workspace: Workspace, note: Note) -> list[str]:
    """Links in the author's own text that lint will report."""
    from kb.lint import rules

    found = rules.links(workspace, [note])
    return [f"{f.path}:{f.line}: {rules.described(f)}" for f in found if f.severity == "error"]
