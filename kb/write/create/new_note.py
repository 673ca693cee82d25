"""Drafting a new entry or card, and saving it under a name that nothing else has."""

import datetime
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from kb.errors import KbError, UnreadableError
from kb.lint import rules
from kb.model import Note
from kb.parse import outline
from kb.parse.markdown import plain_text
from kb.parse.records import MARKDOWN, WIKI
from kb.resolve.workspace import Workspace
from kb.store import discovery
from kb.system import files
from kb.text.lines import LINE_END
from kb.text.names import clipped, file_stem, fold, stem_of
from kb.write.create.compose import Draft, closed
from kb.write.documents import Document, overlay
from kb.write.refactor.relink import link_name, pins


@dataclass(frozen=True)
class Content:
    """What the author supplies, whether by flags or through the MCP server."""

    title: str = ""
    text: str = ""
    lessons: Sequence[str] = ()
    links: Sequence[str] = ()
    tags: Sequence[str] = ()


class Created(NamedTuple):
    id: str
    path: str
    remarks: list[str]


def folder_for(workspace: Workspace, kind: str) -> str:
    settings = workspace.settings
    return posixpath.normpath(settings.journal_dir if kind == "journal" else settings.cards_dir)


def begin(workspace: Workspace, kind: str, content: Content, **fields: str) -> tuple[Draft, str]:
    """A draft from its template, and the author's text less any front matter and title."""
    today = datetime.date.today().isoformat()
    draft = Draft(" ".join(content.title.split()), kind, {"date": today, **fields})
    text = draft.take_front_matter(LINE_END.sub("\n", content.text).strip("\n"))
    text = take_title(draft, text.strip("\n"), replace=False)
    given, draft.kept = draft.kept, {}
    draft.start_from_template(workspace.settings)
    draft.kept |= given
    draft.tags += [tag for listed in content.tags for tag in listed.split(",")]
    return draft, closed(text)


def take_title(draft: Draft, text: str, *, replace: bool) -> str:
    """`text` without an opening `# Title` line that becomes, or already is, the draft's title."""
    first, _, rest = text.partition("\n")
    title = " ".join(first[1:].split())
    if first.split()[:1] == ["#"] and (replace or draft.title in ("", title)):
        draft.title = title or draft.title
        return rest.strip("\n")
    return text


def first_words(text: str) -> str:
    paragraphs = (block.content for block in outline.read(text, {}) if block.kind == "paragraph")
    return clipped(plain_text(next(paragraphs, "").split("\n")[0][:400]), 80).rstrip(".")


def add_lessons(workspace: Workspace, draft: Draft, lessons: Sequence[str]) -> None:
    texts = [closed(text.strip()) for text in lessons if text.strip()]
    if len(texts) > 1:
        texts = ["- " + text.replace("\n", "\n  ") for text in texts]
    markers = ((b.text, workspace.settings.vocabulary.marker(b.text)) for b, _ in draft.sections())
    heading = next((text for text, marker in markers if marker and marker.kind == "lesson"), None)
    draft.add(heading or ("Key Insight" if draft.type == "journal" else "Lesson"), "\n".join(texts))


def wiki_link(workspace: Workspace, draft: Draft, note: Note, anchor: str = "") -> str:
    name = link_name(workspace, note, folder_for(workspace, draft.type))
    return f"[[{name}#{anchor}]]" if anchor else f"[[{name}]]"


def asked_links(workspace: Workspace, draft: Draft, references: Sequence[str]) -> list[str]:
    """Raises `KbError`, with suggestions, for a reference that names nothing."""
    links = []
    for reference in references:
        target = workspace.references.get(reference)
        assert target.note is not None
        anchor = reference.strip("[] ").partition("|")[0].partition("#")[2] if target.place else ""
        links.append(wiki_link(workspace, draft, target.note, anchor))
    return list(dict.fromkeys(links))


def add_related(draft: Draft, items: Sequence[str]) -> None:
    headings = (block.text for block, _ in draft.sections())
    heading = next((text for text in headings if text.lower().startswith("related")), "Related")
    draft.add(heading, "\n".join(f"- {item}" for item in items))


def save(workspace: Workspace, draft: Draft) -> Created:
    settings, folder = workspace.settings, folder_for(workspace, draft.type)
    if not draft.title:
        raise KbError("there is nothing to make a title from. Give a title, or text with -m.")
    is_entry = draft.type == "journal"
    stem = file_stem(f"{draft.fields['date']} {draft.title}" if is_entry else draft.title, "card")
    names = (name for note in workspace.store.everything for name in (note.id, stem_of(note.path)))
    taken = set(map(fold, names))
    for number in count(1):
        name = stem if number == 1 else f"{stem}-{number}"
        if fold(name) in taken:
            continue
        path, text = posixpath.normpath(f"{folder}/{name}.md"), draft.text(name)
        try:
            document = Document(path, text, settings)
        except UnreadableError as error:
            raise KbError(f"kb could not read this note back: {error}.") from None
        except UnicodeEncodeError:
            raise KbError(
                "the title or text is not UTF-8. Check the terminal's encoding."
            ) from None
        if "\0" in text:
            raise KbError("the text holds NUL bytes, so it is not UTF-8 text.")
        changes, remarks = pins(workspace, [document])
        for change in changes:
            change.write(settings)
        if files.create(settings.root / path, text.encode()):
            break
        if changes:  # another process took the name, and the pinned files are no longer as read
            workspace = Workspace.open(settings)
    if not discovery.is_source(settings, path):
        remarks.append(f"{folder} is not among the sources in the settings, so kb will not read it")
    return Created(name, path, remarks + _broken_links(workspace, document))


def _broken_links(workspace: Workspace, document: Document) -> list[str]:
    """Links in the author's own text that lint will report."""
    links = [link for link in document.links[0] if link.form in (WIKI, MARKDOWN)]
    if all(
        link.form == WIKI and link.name in workspace.store and not link.anchor for link in links
    ):
        return []
    after = workspace.changed(overlay([document]))
    found = rules.links(after, after.store.notes_in(document.path))
    return [f"{f.path}:{f.line}: {rules.described(f)}" for f in found if f.severity == "error"]
