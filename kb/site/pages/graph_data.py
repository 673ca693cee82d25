"""What the browser draws.

`nodes` are `[title, type, url]`. `edges` are the links, and `related` the pairs that are only
alike, both as indexes of nodes. The whole graph also has `aliases`, by the index of a node.
"""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from kb.model import Note
from kb.site.contents import Site
from kb.site.pages.pages import Writer

_NEIGHBOURS = 12


def _is_drawn(site: Site, node: str) -> bool:
    """Notes, and the files that several notes cite, which connect a journal that has no links."""
    cited = node.startswith("file:") and site.files.get(node.removeprefix("file:"))
    return len(cited.notes) > 1 if cited else node in site.workspace.store


def _ends(site: Site, node: str) -> Iterator[str]:
    return (end for end in site.outgoing.get(node, ()) if _is_drawn(site, end))


def _data(writer: Writer, nodes: list[str]) -> dict[str, Any]:
    site, index = writer.site, {node: number for number, node in enumerate(nodes)}

    def described(node: str) -> tuple[str, str, str]:
        if node in site.workspace.store:
            note = site.workspace.store[node]
            return note.title, note.type, writer.to.note(note)
        path = node.removeprefix("file:")
        return path.rpartition("/")[2], "file", writer.to.group("files", path)

    edges = [
        (index[node], index[end])
        for node in nodes
        for end in index.keys() & site.outgoing.get(node, {}).keys()
    ]
    drawn = [described(node) for node in nodes]
    # A type's rank gives it the same colour on every page.
    ranks = {kind: site.type_ranks.get(kind, 0) for _, kind, _ in drawn}
    return {"nodes": drawn, "edges": sorted(edges), "ranks": ranks}


def whole(writer: Writer) -> dict[str, Any]:
    site, store = writer.site, writer.site.workspace.store
    listed = {note.id for note in store.notes}
    # A journal file as a whole is drawn only where something links to it or from it.
    linked = (n.id for n in store.everything if site.incoming.get(n.id) or any(_ends(site, n.id)))
    files = (f"file:{path}" for path in site.files)
    nodes = [*sorted(listed.union(linked)), *(node for node in files if _is_drawn(site, node))]
    aliases = [store[node].aliases if node in store else () for node in nodes]
    return _data(writer, nodes) | {"aliases": {at: own for at, own in enumerate(aliases) if own}}


def around(writer: Writer, note: Note, related: list[str]) -> dict[str, Any] | None:
    """The note, then what it is linked with, then as many related notes as there is room for."""
    site = writer.site
    linking = (edge.source for edge in site.incoming.get(note.id, ()))
    linked = dict.fromkeys([*_ends(site, note.id), *linking])
    alike = [other for other in related if other not in linked]
    notes_first = sorted(linked, key=lambda node: node not in site.workspace.store)
    near = [*notes_first, *alike][:_NEIGHBOURS]
    if not near:
        return None
    return _data(writer, [note.id, *near]) | {
        "related": [(0, number) for number in range(len(linked) + 1, len(near) + 1)],
        "leftOut": max(len(linked) - _NEIGHBOURS, 0),
        "whole": f"{writer.url('graph')}?{urlencode({'centre': site.page_of(note)})}",
    }
