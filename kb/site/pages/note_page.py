"""The page of one note: its text, and everything that connects to it."""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from kb.graph.edges import Edge
from kb.model import Note
from kb.parse.front_matter import as_text, canonical_key
from kb.parse.records import LOOSE, RELATION
from kb.site.contents import Site
from kb.site.pages import graph_data, lesson_cards
from kb.site.pages.pages import Page, Writer
from kb.site.render import diagrams
from kb.site.render.render import Heading
from kb.text.names import fold, issue_label

_RELATED = 6
_FEWEST_IN_CONTENTS = 4
_SHOWN_KEYS = ("symptoms", "applies_when", "root_cause", "module", "component", "severity")


class Item(NamedTuple):
    """Something that a note points to. Without a `url` it is shown as text."""

    text: str
    url: str
    style: str = ""
    remark: str = ""


def note_page(site: Site, sentences: dict[str, dict[str, str]], note: Note) -> Page:
    writer, workspace = Writer(site, site.page_of(note)), site.workspace
    standing, of_lessons = _marks(writer, note)
    body = writer.renderer.body(note, of_lessons)
    related = site.relatedness.to(note.id, _RELATED)
    by_source: dict[str, list[Edge]] = defaultdict(list)
    for edge in site.incoming.get(note.id, ()):
        by_source[edge.source].append(edge)
    backlinks = [
        (workspace.store[source], _relation_names(edges), sentences[source].get(note.id, ""))
        for source, edges in by_source.items()
    ]
    graph = graph_data.around(writer, note, [other.id for other in related])
    values = {
        "entries": workspace.store.notes_in(note.path)[1:]
        if workspace.store.head(note).role == "journal"
        else [],
        "relations": _relations(writer, note),
        "evidence": _evidence(writer, note),
        "backlinks": backlinks,
        "related": [(workspace.store[other.id], other.reasons[:3]) for other in related],
        "graph": graph and json.dumps(graph, separators=(",", ":"), ensure_ascii=False),
    }
    titles = ("Entries", "Relations", "Evidence", "Backlinks", "Related notes", "Graph")
    own = [
        Heading(2, f"kb-{key}", title)
        for key, title in zip(values, titles, strict=True)
        if values[key]
    ]
    return writer.page(
        "note.html",
        note.title,
        body.headings + own,
        note=note,
        body=body,
        summary=_summary(writer, note),
        mermaid=diagrams.script_for(body.html, writer.to),
        properties=_properties(writer, note),
        standing=standing,
        contents=_contents(body.headings),
        around=site.neighbours_in_time.get(note.id),
        **values,
    )


def _marks(writer: Writer, note: Note) -> tuple[lesson_cards.Marks, dict[int, str]]:
    """The marks of the note as a whole, and by its line the HTML of those that a lesson adds."""
    detail = writer.site.workspace.store.detail(note)
    whole = lesson_cards.marks(writer.to, writer.renderer, detail.overview)._replace(stale="")
    own = [(one, lesson_cards.marks(writer.to, writer.renderer, one)) for one in detail.lessons]
    if len({lesson.successor for lesson in detail.lessons}) > 1 and not note.status:
        whole = whole._replace(retirement=None)  # each lesson was retired by itself
    if all(trigger.is_dismissal for trigger in writer.site.published.triggers_of(detail.overview)):
        whole = whole._replace(triggers=[]) if detail.lessons else whole
    found = {}
    for lesson, marks in reversed(own):
        marks = marks._replace(
            retirement=None if marks.retirement == whole.retirement else marks.retirement,
            is_unreviewed=marks.is_unreviewed and not whole.is_unreviewed,
        )
        found[lesson.line] = writer.part("marks", marks).strip() if any(marks) else ""
    return whole, found


def _contents(headings: list[Heading]) -> list[Heading]:
    """For a narrow screen, where the theme shows none. Only a long note has them."""
    listed = [heading for heading in headings if heading.level <= 3]
    return listed if len(listed) >= _FEWEST_IN_CONTENTS else []


def _relation_names(edges: list[Edge]) -> list[str]:
    return sorted({edge.kind.replace("_", " ") for edge in edges} - {"link", "mention"})


def _front_matter(writer: Writer, note: Note) -> dict[str, Any]:
    meta = writer.site.workspace.store.detail(note).meta
    return {canonical_key(key): value for key, value in meta.items()}


def _summary(writer: Writer, note: Note) -> str:
    meta = _front_matter(writer, note)
    return writer.renderer.plain(note, as_text(meta.get("summary") or meta.get("description", "")))


def _properties(writer: Writer, note: Note) -> dict[str, list[str]]:
    """Front matter that describes the problem. Other keys may be anyone's, and stay unpublished."""
    meta = _front_matter(writer, note)
    return {
        key.replace("_", " ").capitalize(): [
            writer.renderer.plain(note, as_text(item), 500)
            for item in (meta[key] if isinstance(meta[key], list) else [meta[key]])
        ]
        for key in _SHOWN_KEYS
        if meta.get(key)
    }


def _relations(writer: Writer, note: Note) -> dict[str, list[Item]]:
    table = defaultdict(list)
    for link, target in writer.site.workspace.resolver.targets(note):
        if link.form == RELATION or (link.form == LOOSE and target.found):
            url = writer.to.of_link(note, link).url
            topic = "" if target.found else writer.to.group("topics", fold(link.name))
            if target.found:
                style = "kb-link" if target.note else ""
            else:
                style = "kb-tag" if topic else "kb-broken"
            words = target.note.title if target.note else link.name
            table[link.key.replace("_", " ").capitalize()].append(Item(words, url or topic, style))
    return table


def _evidence(writer: Writer, note: Note) -> dict[str, list[Item]]:
    evidence = writer.site.workspace.evidence
    stale = {
        item.name: f"now {item.now}" if item.now else "deleted" for item in evidence.stale(note)
    }
    table: dict[str, dict[str, Item]] = {"Files": {}, "Commits": {}, "Issues": {}}
    for cited in evidence.of(note):
        name, url = cited.name, writer.to.of_evidence(cited)
        if cited.kind == "file" and not name.startswith("/"):
            url = writer.to.group("files", name) or url
            table["Files"].setdefault(name, Item(name, url, remark=stale.get(name, "")))
        elif cited.kind == "commit":
            table["Commits"].setdefault(name[:7], Item(name[:12], url))
        elif cited.kind == "issue":
            table["Issues"].setdefault(name, Item(issue_label(name), url))
    return {title: list(items.values()) for title, items in table.items() if items}
