"""The edges that leave a note. Every node but a note carries its kind in its id."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Note
from kb.read.records import LOOSE, MARKDOWN, RELATION, WIKI
from kb.resolve.catalog import Catalog
from kb.words import STRICT_RELATIONS


class Edge(NamedTuple):
    """`kind` is `link`, `mention`, `cites` or a relation's key. `path` and `line` say where."""

    source: str
    target: str
    kind: str
    path: str
    line: int


def outgoing(catalog: Catalog, note: Note) -> list[Edge]:
    """Each link, then each mention or piece of evidence once."""
    edges = list(link_edges(catalog, note))
    reached = {edge.target for edge in edges}
    broken = {
        (edge.line, edge.target.rpartition("/")[2].removeprefix("missing:")) for edge in edges
    }
    for kind, name, citation in catalog.evidence.of(note):
        target = name if kind == "note" else f"{kind}:{name}"
        is_a_link = name.endswith(".md") and (citation.line, name.rpartition("/")[2]) in broken
        if target not in reached and not is_a_link:
            reached.add(target)
            edge_kind = "mention" if kind == "note" else "cites"
            edges.append(Edge(note.id, target, edge_kind, note.path, citation.line))
    return edges


def link_edges(catalog: Catalog, note: Note) -> Iterator[Edge]:
    for link, target in catalog.targets(note):
        if target.note:
            node = target.note.id
        elif target.file:
            node = "file:" + catalog.repository.from_root(target.file)
        elif link.form == LOOSE:
            continue
        elif link.form == MARKDOWN:
            node = "missing:" + catalog.resolver.exact_path(note.path, link.name)
        elif link.form == RELATION and link.key not in STRICT_RELATIONS:
            node = "topic:" + link.name
        else:
            node = "missing:" + link.name
        kind = "link" if link.form in (WIKI, MARKDOWN) else link.key
        yield Edge(note.id, node, kind, note.path, link.line)


def incoming(catalog: Catalog, note: Note) -> list[Edge]:
    others = (other for other in catalog.everything if other.id != note.id)
    return [e for other in others for e in outgoing(catalog, other) if e.target == note.id]
