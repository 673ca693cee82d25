"""What the browser draws: nodes as `[title, type, url]`, and edges as pairs of their indexes."""

from collections.abc import Iterable, Iterator
from typing import Any

from kb.model import Note
from kb.site.model import Site
from kb.site.pages.pages import Writer

_NEIGHBOURS = 12


def _drawn(site: Site, node: str) -> bool:
    """Notes, and the files that several notes cite, which connect a journal that has no links."""
    return node in site.workspace.store or node.removeprefix("file:") in site.files


def _ends(site: Site, node: str) -> Iterator[str]:
    return (edge.target for edge in site.outgoing.get(node, ()) if _drawn(site, edge.target))


def _data(writer: Writer, nodes: list[str], more: Iterable[tuple[str, str]] = ()) -> dict[str, Any]:
    site, index = writer.site, {node: number for number, node in enumerate(nodes)}

    def described(node: str) -> tuple[str, str, str]:
        if node in site.workspace.store:
            note = site.workspace.store[node]
            return note.title, note.type, writer.to.note(note)
        path = node.removeprefix("file:")
        return path.rpartition("/")[2], "file", writer.to.group("files", path)

    pairs = [(node, end) for node in nodes for end in _ends(site, node) if end in index]
    edges = {tuple(sorted((index[a], index[b]))) for a, b in (*pairs, *more)}
    return {"nodes": [described(node) for node in nodes], "edges": sorted(edges)}


def whole(writer: Writer) -> dict[str, Any]:
    site = writer.site
    return _data(
        writer,
        [
            *(note.id for note in site.workspace.store.notes),
            *(f"file:{path}" for path in site.files),
        ],
    )


def around(writer: Writer, note: Note, related: list[str]) -> dict[str, Any] | None:
    """The note first, then its nearest neighbours."""
    site = writer.site
    linking = (edge.source for edge in site.incoming.get(note.id, ()))
    near = list(dict.fromkeys([*related, *_ends(site, note.id), *linking]))[:_NEIGHBOURS]
    return (
        _data(writer, [note.id, *near], [(note.id, other) for other in related]) if near else None
    )
