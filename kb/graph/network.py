"""The whole knowledge base as a networkx graph."""

from typing import TYPE_CHECKING

import networkx as nx

from kb.graph.edges import Edge, outgoing
from kb.resolve.workspace import Workspace
from kb.text.names import fold

if TYPE_CHECKING:
    Network = nx.MultiDiGraph[str]
else:
    Network = nx.MultiDiGraph


def all_edges(workspace: Workspace) -> list[Edge]:
    """With one id for each commit, topic or missing note, however the notes spell it."""
    listed = [edge for note in workspace.store.everything for edge in outgoing(workspace, note)]
    spelling: dict[str, str] = {}
    same: dict[str, str] = {}
    for target in sorted({edge.target for edge in listed}, key=lambda node: (len(node), node)):
        if target.startswith("commit:"):
            same[target] = spelling.setdefault(target[: len("commit:") + 7], target)
        elif target.startswith(("missing:", "topic:")):
            same[target] = spelling.setdefault(fold(target), target)
    return [e._replace(target=same[e.target]) if e.target in same else e for e in listed]


def build(workspace: Workspace) -> Network:
    """Nodes have `kind`, `title` and `path`. An edge's key is its kind."""
    network: Network = nx.MultiDiGraph()

    def add(node: str) -> None:
        if node in workspace.store:
            note = workspace.store[node]
            network.add_node(node, kind="note", title=note.title, path=note.path, type=note.type)
        else:
            kind, _, name = node.partition(":")
            path = workspace.repository.to_root(name) if kind == "file" and name[0] != "/" else None
            network.add_node(node, kind=kind, title=name, path=path)

    for note in workspace.store.notes:
        add(note.id)
    for edge in all_edges(workspace):
        for node in (edge.source, edge.target):
            if node not in network:
                add(node)
        network.add_edge(edge.source, edge.target, key=edge.kind, kind=edge.kind)
    return network
