"""The questions that commands ask of the graph. networkx is loaded only for those that need it."""

from typing import TYPE_CHECKING

from kb.graph import edges
from kb.graph.edges import Edge
from kb.model import Note
from kb.resolve.workspace import Workspace

if TYPE_CHECKING:
    from kb.graph.related import Related


class Graph:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def links(self, note: Note) -> dict[str, list[Edge]]:
        return {
            "outgoing": edges.outgoing(self._workspace, note),
            "incoming": edges.incoming(self._workspace, note),
        }

    def related(self, note: Note, limit: int) -> list["Related"]:
        from kb.graph.related import Relatedness

        return Relatedness.of_all(self._workspace).to(note.id, limit)

    def export(self, form: str) -> str:
        from kb.graph import formats, network

        return formats.FORMATS[form](network.build(self._workspace))
