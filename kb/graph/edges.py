"""The edges that leave a note. The id of any other node starts with its kind."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Note
from kb.parse.records import LOOSE, MARKDOWN, RELATION, WIKI
from kb.resolve import succession
from kb.resolve.workspace import Workspace
from kb.store.rows import link_key
from kb.text.names import fold, name_of, stem_of, without_date
from kb.text.words import STRICT_RELATIONS


class Edge(NamedTuple):
    """`kind` is `link`, `mention`, `cites` or a relation's key. `path` and `line` say where."""

    source: str
    target: str
    kind: str
    path: str
    line: int


def outgoing(workspace: Workspace, note: Note) -> list[Edge]:
    """Each link, then each mention or piece of evidence once."""
    edges = list(link_edges(workspace, note))
    reached = {edge.target for edge in edges}
    broken = {
        (edge.line, edge.target.rpartition("/")[2].removeprefix("missing:")) for edge in edges
    }
    for kind, name, citation in workspace.evidence.of(note):
        target = name if kind == "note" else f"{kind}:{name}"
        is_a_link = name.endswith(".md") and (citation.line, name.rpartition("/")[2]) in broken
        if target not in reached and not is_a_link:
            reached.add(target)
            edge_kind = "mention" if kind == "note" else "cites"
            edges.append(Edge(note.id, target, edge_kind, note.path, citation.line))
    return [*edges, *_to_successors(workspace, note, edges)]


def _to_successors(workspace: Workspace, note: Note, known: list[Edge]) -> Iterator[Edge]:
    """To what a `Status:` line or a remark names in place of the note, or of one of its lessons."""
    if note.id not in succession.naming_notes(workspace):
        return
    reached = {note.id, *(edge.target for edge in known if edge.kind == "superseded_by")}
    for lesson in workspace.store.detail(note).with_overview:
        later, _ = succession.named_by(workspace, lesson)
        if later and later.id not in reached:
            reached.add(later.id)
            yield Edge(note.id, later.id, "superseded_by", note.path, lesson.line)


def link_edges(workspace: Workspace, note: Note) -> Iterator[Edge]:
    for link, target in workspace.resolver.targets(note):
        if target.note:
            node = target.note.id
        elif target.file:
            node = "file:" + workspace.repository.from_root(target.file)
        elif link.form == LOOSE:
            continue
        elif link.form == MARKDOWN:
            node = "missing:" + workspace.resolver.exact_path(note.path, link.name)
        elif link.form == RELATION and link.key not in STRICT_RELATIONS:
            node = "topic:" + link.name
        else:
            node = "missing:" + link.name
        kind = "link" if link.form in (WIKI, MARKDOWN) else link.key
        yield Edge(note.id, node, kind, note.path, link.line)


def incoming(workspace: Workspace, note: Note) -> list[Edge]:
    """Only the notes in files that write one of this note's names are resolved."""
    store = workspace.store
    # An anchor in a link to a journal file leads to the entry that holds it.
    bearers = (note, store[store.ids.at(note.path, 0)])
    paths = [note.path, *(link for link, own in store.found.aliases.items() if own == note.path)]
    names = [*paths, *(name for n in bearers for name in (n.id, n.title, *n.aliases))]
    names += [without_date(note.id), *(without_date(link_key(name)) for name in names)]
    found = store.having("link", {key for name in names for key in (link_key(name), fold(name))})
    found += store.having("citation", map(name_of, [*paths, stem_of(note.path) + ".md"]))
    found += succession.naming_notes(workspace)  # they may name it by a number, as `ADR-7`
    files = sorted({note.path, *(store.ids.where[note_id][0] for note_id in found)})
    others = (other for path in files for other in store.notes_in(path) if other.id != note.id)
    return [e for other in others for e in outgoing(workspace, other) if e.target == note.id]
