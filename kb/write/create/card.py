"""A card, from a template or out of an entry."""

import re

from kb.errors import KbError
from kb.model import Note
from kb.parse import outline
from kb.parse.definitions import Definitions
from kb.parse.records import Place
from kb.resolve.workspace import Workspace
from kb.text.names import github_slug, slug
from kb.write.create import new_note
from kb.write.create.compose import Draft
from kb.write.create.new_note import Content
from kb.write.documents import Document, overlay
from kb.write.refactor.edits import applied
from kb.write.refactor.relink import UNLINKABLE, Relinker

_ALIKE = 0.6  # the share of the shorter title's words that both titles have
_MOST_SIMILAR = 3
_FILLER = frozenset(
    """
    the and for with from that not are was when why how should must""".split()
)


def draft(
    workspace: Workspace, content: Content, kind: str = "qa", source: str | None = None
) -> tuple[Draft, set[str]]:
    """The draft, and the headings of whatever is left of the template's form."""
    if kind.lower() == "journal":
        raise KbError("a journal entry is not a card. Use kb new-entry.")
    card, text = new_note.begin(workspace, kind.lower(), content)
    links = new_note.asked_links(workspace, card, content.links)
    sections = [block for block, _ in card.sections() if block.level > 1]
    if source:
        card.body = f"{text}\n\n{_taken_from(workspace, card, source, links)}".strip("\n")
    elif sections and not any(block.level > 0 for block in outline.read(text, {})):
        card.add(sections[0].text, text)
    elif text:
        card.body = text if sections else f"{card.body}\n\n{text}".strip("\n")
    new_note.add_lessons(workspace, card, content.lessons)
    new_note.add_related(card, links)
    return card, {block.text for block in sections}


def _taken_from(workspace: Workspace, card: Draft, reference: str, links: list[str]) -> str:
    """The text of a note or of one section, ready for the card. Adds the link back to `links`."""
    target = workspace.references.get(reference)
    note, place = target.note, target.place
    assert note is not None
    if place and place.line == workspace.store.detail(note).title_line:
        place = None
    text = _excerpt(workspace, note, place)
    own_title, anchor = "", ""
    if place:
        marker = workspace.settings.vocabulary.marker(place.text)
        own_title = marker.subtitle if marker else place.text
        plain = not UNLINKABLE.search(place.text)
        anchor = place.name or (place.text if plain else github_slug(place.text))
    card.title = card.title or own_title or note.title
    card.tags += note.tags
    if note.draft:
        card.fields["draft"] = "true"
    links.insert(0, f"From {new_note.wiki_link(workspace, card, note, anchor)}")

    path = f"{new_note.folder_for(workspace, card.type)}/.excerpt.md"
    stub = "---\ntitle: .\ntype: note\n---\n"  # so that the excerpt answers to no name of its own
    text = stub + text
    document = Document(path, text, workspace.settings)
    after = workspace.changed(overlay([document]))
    copy = after.store.notes_in(path)[0]
    edits = Relinker(workspace, after).of_copy(note, copy, document, text)
    return applied(text.encode(), edits).decode().removeprefix(stub)


def _excerpt(workspace: Workspace, note: Note, place: Place | None) -> str:
    """The lines meant, with their headings raised so that the highest is `##`."""
    title_line = workspace.store.detail(note).title_line
    lines = [
        line for number, line in workspace.references.section(note, place) if number != title_line
    ]
    blocks = outline.read("\n".join(lines), {})
    headings = [block for block in blocks if block.level > 0 and block.line == block.last]
    shift = min((block.level for block in headings), default=2) - 2
    for block in headings:
        lines[block.line - 1] = f"{'#' * min(block.level - shift, 6)} {block.content}"
    text = re.sub(r"\n\n-{3,}$", "", "\n".join(lines).strip("\n"))
    return Definitions("\n".join(workspace.texts.lines(note.path))).completed(text)


def _title_words(title: str) -> set[str]:
    words = (word for word in slug(title).split("-") if len(word) > 2 and word not in _FILLER)
    return {word.removesuffix("s")[:6] for word in words}


def similar(workspace: Workspace, title: str) -> list[Note]:
    """Existing cards whose titles say much the same."""
    wanted = _title_words(title)
    scored = []
    for note in workspace.store.notes:
        if note.type != "journal":
            words = _title_words(note.title)
            shared = len(wanted & words)
            alike = shared > 1 and shared >= _ALIKE * min(len(wanted), len(words))
            if alike or note.title.casefold() == title.casefold():
                scored.append((-shared / (len(wanted | words) or 1), note.id))
    return [workspace.store[note_id] for _, note_id in sorted(scored)[:_MOST_SIMILAR]]
