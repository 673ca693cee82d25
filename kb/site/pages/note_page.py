"""The page of one note: its text, and everything that connects to it."""

import json
import re
from collections import defaultdict
from typing import NamedTuple

from kb.graph.edges import Edge
from kb.model import Note
from kb.parse.front_matter import as_text, canonical_key
from kb.parse.records import LOOSE, RELATION
from kb.site.model import Site
from kb.site.pages import graph_data
from kb.site.pages.pages import Page, Writer
from kb.site.render.render import Heading
from kb.text.names import clipped, fold

_RELATED = 6
_SHOWN_KEYS = ("symptoms", "applies_when", "root_cause", "module", "component", "severity")
_SENTENCE = 240
_HERE = "\ue000"  # a private-use character that marks the link while its paragraph becomes plain
_STARTS_BLOCK = re.compile(r"\s*(?:[-*+] |\d+[.)] |#+ |\||```|~~~|$)")
_MARKS = re.compile(r"^[\s>]*(?:[-*+] (?:\[.\] )?|\d+[.)] |#+ )?")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+")


class Item(NamedTuple):
    """Something that a note points to. Without a `url` it is shown as text."""

    text: str
    url: str
    style: str = ""
    remark: str = ""


def sentences_from(site: Site, note: Note) -> dict[str, str]:
    """For each note that `note` links to or mentions, the sentence in which it first does."""
    writer, workspace = Writer(site, site.page_of(note)), site.workspace
    places = [
        (t.note.id, link.line, link.column)
        for link, t in workspace.resolver.targets(note)
        if t.note
    ]
    places += [
        (c.name, c.citation.line, c.citation.column)
        for c in workspace.evidence.of(note)
        if c.kind == "note"
    ]
    lines = dict(workspace.texts.numbered_body(note)) if places else {}
    found: dict[str, str] = {}
    for target, number, column in places:
        if target not in found and target != note.id and number in lines:
            found[target] = _sentence(writer, note, lines, number, column)
    return found


def _sentence(writer: Writer, note: Note, lines: dict[int, str], number: int, column: int) -> str:
    first = last = number
    while (
        first > number - 3
        and not _STARTS_BLOCK.match(lines[first])
        and lines.get(first - 1, "").strip()
    ):
        if lines[first - 1].lstrip().startswith(("#", "```", "~~~")):
            break
        first -= 1
    while last < number + 3 and not _STARTS_BLOCK.match(lines.get(last + 1, "")):
        last += 1
    marked = {number: lines[number][: column - 1] + _HERE + lines[number][column - 1 :]}
    text = " ".join(_MARKS.sub("", marked.get(n, lines[n])) for n in range(first, last + 1))
    if len(text) > 4000 or text.count("%%") % 2 or text.count("<!--") != text.count("-->"):
        return ""  # half a comment would show as text
    before, _, after = writer.renderer.plain(note, text).partition(_HERE)
    before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
    before = (
        before
        if len(before) < _SENTENCE // 2
        else "…" + before[-_SENTENCE // 2 :].partition(" ")[2]
    )
    return clipped((before + after).strip("| "), _SENTENCE)


def note_page(site: Site, sentences: dict[str, dict[str, str]], note: Note) -> Page:
    writer, workspace = Writer(site, site.page_of(note)), site.workspace
    body = writer.renderer.body(note)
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
        properties=_properties(writer, note),
        successor=workspace.successors.get(note.id),
        around=site.neighbours_in_time.get(note.id),
        **values,
    )


def _relation_names(edges: list[Edge]) -> list[str]:
    return sorted({edge.kind.replace("_", " ") for edge in edges} - {"link", "mention"})


def _properties(writer: Writer, note: Note) -> dict[str, list[str]]:
    """Front matter that describes the problem. Other keys may be anyone's, and stay unpublished."""
    meta = {
        canonical_key(key): value
        for key, value in writer.site.workspace.store.detail(note).meta.items()
    }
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
            style = (
                "kb-link"
                if target.note
                else "kb-tag"
                if topic
                else ""
                if target.found
                else "kb-broken"
            )
            words = target.note.title if target.note else link.name
            table[link.key.replace("_", " ").capitalize()].append(Item(words, url or topic, style))
    return table


def _evidence(writer: Writer, note: Note) -> dict[str, list[Item]]:
    evidence = writer.site.workspace.evidence
    stale = {
        item.cited.name: f"now {item.now}" if item.now else "deleted"
        for item in evidence.stale(note)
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
            table["Issues"].setdefault(name, Item(name if "#" in name else "#" + name, url))
    return {title: list(items.values()) for title, items in table.items() if items}
