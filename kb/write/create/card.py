"""A card, from a template or out of an entry."""

import posixpath
from typing import Any, NamedTuple

from kb.api import KnowledgeBase
from kb.errors import KbError
from kb.extract import UNREVIEWED
from kb.model import Note
from kb.parse import outline
from kb.parse.definitions import Definitions
from kb.parse.records import AnchorPlace
from kb.reports import Trial
from kb.resolve.workspace import Workspace
from kb.text.names import folder_of, github_slug
from kb.write import private
from kb.write.create import new_note, recent_fix, when
from kb.write.create.last_entry import HARVESTED
from kb.write.create.new_note import Content, Editor
from kb.write.create.similar import similar_cards
from kb.write.drafts import saving
from kb.write.drafts.compose import Draft
from kb.write.edits import applied
from kb.write.history.message import HEADINGS
from kb.write.markup import closed, with_headings_from
from kb.write.refactor.relink import Relinker
from kb.write.refactor.spelling import UNLINKABLE


class CreatedCard(NamedTuple):
    id: str
    path: str
    remarks: list[str]
    trial: Trial | None
    similar: list[str]  # the ids of cards that say much the same


def new_card(
    base: KnowledgeBase,
    content: Content,
    kind: str = "qa",
    source: str | None = None,
    edit: Editor | None = None,
    fix: str | None = None,
) -> CreatedCard:
    """Write a card. Where `edit` opens no editor, the empty sections stay, to be filled later.

    `fix` is the commit that the card is about. It is empty for none, and None to let kb look.
    """
    workspace = base.workspace
    when.trigger_of(workspace, content.when)
    card = _draft(workspace, content, kind, source)
    # A plan comes before its work, and a card from another note is about that note's.
    if fix or not (source or card.type == "plan"):
        recent_fix.tie(workspace, card, fix)
    similar = similar_cards(base, card.title, "\n".join([content.text, *content.lessons]))
    card.remarks += [f"a similar card exists: {note.id} ({note.path})" for note in similar]
    if edit is None:
        card.drop_empty_sections()
    elif edit(card):
        card.drop_empty_sections()
        workspace = Workspace.open(workspace.settings)  # other notes may have changed meanwhile
    (created,) = saving.save(workspace, [card])
    created = when.with_trigger(workspace.settings, created, content)
    return CreatedCard(*created, [note.id for note in similar])


def _draft(workspace: Workspace, content: Content, kind: str, source: str | None) -> Draft:
    if kind.lower() == "journal":
        raise KbError("a journal entry is not a card. Use kb new-entry.")
    card, text = new_note.begin(workspace, kind.lower(), content)
    links: list[str] = []
    sections = [block.text for block, _ in card.sections() if block.level > 1]
    card.form = set(sections)
    if source:
        card.body = f"{text}\n\n{closed(_taken_from(workspace, card, source, links))}".strip("\n")
    elif sections and not any(block.level > 0 for block in outline.read(text, {})):
        card.add(sections[0], text)
    elif text:
        card.body = text if sections else f"{card.body}\n\n{text}".strip("\n")
    new_note.add_lessons(workspace, card, content.lessons)
    new_note.add_related(card, links + new_note.asked_links(workspace, card, content.links))
    return card


def _taken_from(workspace: Workspace, card: Draft, reference: str, links: list[str]) -> str:
    """The text of a note or of one section, ready for the card. Adds the link back to `links`."""
    target = workspace.references.get(reference)
    note, place = target.note, target.place
    assert note is not None
    if place and place.line == workspace.store.detail(note).title_line:
        place = None
    text = _excerpt(workspace, note, place)
    _, lesson = workspace.references.lesson(reference) or (note, None)
    if lesson and place:  # out of its note, the text no longer says that it is a lesson
        text = f"## {HEADINGS[lesson.kind]}\n\n{with_headings_from(3, text)}"
    own_title, anchor = "", ""
    if place:
        marker = workspace.settings.vocabulary.marker(place.text)
        own_title = marker.subtitle if marker else place.text
        plain = not UNLINKABLE.search(place.text)
        anchor = place.name or (place.text if plain else github_slug(place.text))
    card.title = card.title or own_title or note.title
    card.tags += [tag for tag in note.tags if tag != HARVESTED]
    if fix := _fix_of(workspace, note):
        card.fields["commit"] = fix
    card.fields["triggers"] = _triggers_beside(workspace, note, place)
    _keep_private(workspace, card, note)
    links.insert(0, f"From {new_note.wiki_link(workspace, card, note, anchor)}")

    path = posixpath.join(folder_of(new_note.path_for(workspace, card)), ".excerpt.md")
    stub = "---\ntitle: .\ntype: note\n---\n"  # so that the excerpt answers to no name of its own
    text = stub + text
    after = workspace.changed({path: text})
    copy = after.store.notes_in(path)[0]
    edits = Relinker(workspace, after).of_copy(note, copy)
    return applied(text.encode(), edits).decode().removeprefix(stub)


def _triggers_beside(
    workspace: Workspace, note: Note, place: AnchorPlace | None
) -> list[dict[str, Any]]:
    """The note's triggers that hold for the copied lessons, but stand outside the copied lines."""
    detail = workspace.store.detail(note)
    copied = {number for number, _ in workspace.references.section(note, place)}
    if place and detail.main.line not in copied:
        return []
    return [one.written for one in detail.triggers if not (one.line in copied or one.fault)]


def _fix_of(workspace: Workspace, entry: Note) -> str:
    """The commit that an entry is about, if it names just one."""
    cited = {
        one.text[:7]: one.text for one in workspace.store.citations(entry) if one.kind == "commit"
    }
    stated = workspace.store.detail(entry).meta.get("commit")
    if entry.type != "journal" or not (isinstance(stated, str) or len(cited) == 1):
        return ""
    return str(stated or cited.popitem()[1])


def _keep_private(workspace: Workspace, card: Draft, source: Note) -> None:
    """A card is as private as its source: a draft, and beside the source if git ignores that."""
    if not workspace.privacy.of_note(source):
        return
    card.fields["draft"] = True
    card.stated.pop("draft", None)
    card.remarks.append(f"{source.id} is not published, so the card is a draft")
    if private.is_ignored(workspace, source.path):
        if not private.ignored(workspace, [new_note.path_for(workspace, card)]):
            card.folder = folder_of(source.path) or "."
        homes = {source.path: new_note.path_for(workspace, card)}
        private.require_still_ignored(workspace, homes, "Give the card's text with -m instead.")


def _excerpt(workspace: Workspace, note: Note, place: AnchorPlace | None) -> str:
    """The lines meant, with their headings raised so that the highest is `##`."""
    text = workspace.references.untitled(note, place).replace(UNREVIEWED, "")
    text = outline.without_last_rule(with_headings_from(2, text).strip("\n"))
    return Definitions(workspace.texts.text(note.path)).completed(text)
