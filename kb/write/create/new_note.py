"""What drafting an entry and drafting a card have in common."""

import datetime
import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kb.model import Note
from kb.parse import outline
from kb.parse.markdown import plain_text
from kb.resolve.workspace import Workspace
from kb.text.lines import LINE_END
from kb.text.names import clipped, folder_of
from kb.write import private
from kb.write.destinations import folder_for
from kb.write.drafts.compose import Draft
from kb.write.markup import closed, listed
from kb.write.refactor.spelling import link_name

# Lets the author change a draft, and returns whether an editor was opened.
Editor = Callable[[Draft], bool]


@dataclass(frozen=True)
class Content:
    """What the author supplies, whether by flags or through the MCP server."""

    title: str = ""
    text: str = ""
    lessons: Sequence[str] = ()
    links: Sequence[str] = ()
    tags: Sequence[str] = ()
    when: Mapping[str, Any] = field(default_factory=dict)  # `paths`, `regex`, `error`, `command`


def begin(workspace: Workspace, kind: str, content: Content, **fields: str) -> tuple[Draft, str]:
    """A draft from its template, and the author's text less any front matter and title."""
    today = datetime.date.today().isoformat()
    draft = Draft(" ".join(content.title.split()), kind, {"date": today, **fields})
    text = draft.take_front_matter(LINE_END.sub("\n", content.text).strip("\n"))
    text = take_title(draft, text.strip("\n"), replace=False)
    draft.start_from_template(workspace.settings)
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
    heading = draft.heading_for("lesson", workspace.settings.vocabulary)
    heading = heading or ("Key Insight" if draft.type == "journal" else "Lesson")
    draft.add(heading, listed(texts) if texts[1:] else "".join(texts))


def path_for(workspace: Workspace, draft: Draft) -> str:
    """Where the draft will be saved, but for the counter that a taken name gains."""
    settings = workspace.settings
    if settings.journal_file and draft.type == "journal":
        return settings.journal_file
    folder = draft.folder or folder_for(settings, draft.type)
    return posixpath.normpath(f"{folder}/{draft.stem()}.md")


def wiki_link(workspace: Workspace, draft: Draft, note: Note, anchor: str = "") -> str:
    name = link_name(workspace, note, folder_of(path_for(workspace, draft)))
    return f"[[{name}#{anchor}]]" if anchor else f"[[{name}]]"


def asked_links(workspace: Workspace, draft: Draft, references: Sequence[str]) -> list[str]:
    """Raises `KbError`, with suggestions, for a reference that names nothing."""
    links = []
    for reference in references:
        target = workspace.references.get(reference)
        assert target.note is not None
        private.require_linkable(workspace, target.note, path_for(workspace, draft))
        anchor = reference.strip("[] ").partition("|")[0].partition("#")[2] if target.place else ""
        links.append(wiki_link(workspace, draft, target.note, anchor))
    return list(dict.fromkeys(links))


def add_related(draft: Draft, items: Sequence[str]) -> None:
    headings = (block.text for block, _ in draft.sections())
    heading = next((text for text in headings if text.lower().startswith("related")), "Related")
    draft.add(heading, listed(items))
