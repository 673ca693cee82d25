"""The graph in other tools' formats. Whatever a title holds, it stays text."""

import json
import re

import networkx as nx

from kb.graph.network import Network

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


def as_json(network: Network) -> str:
    nodes = [{"id": node, **fields} for node, fields in network.nodes(data=True)]
    edges = [{"source": a, "target": b, "kind": kind} for a, b, kind in network.edges(keys=True)]
    return json.dumps({"nodes": nodes, "edges": edges}, indent=2)


def _dot_text(text: str) -> str:
    return '"' + _CONTROL.sub(" ", text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def as_dot(network: Network) -> str:
    lines = ["digraph kb {"]
    for node, fields in network.nodes(data=True):
        shape = "shape=box" if fields["kind"] == "note" else "style=dashed"
        label = _dot_text(fields["title"].replace("&", "&amp;"))
        lines.append(f"  {_dot_text(node)} [label={label}, {shape}];")
    for source, target, kind in network.edges(keys=True):
        lines.append(f"  {_dot_text(source)} -> {_dot_text(target)} [label={_dot_text(kind)}];")
    return "\n".join([*lines, "}"])


def _mermaid_text(text: str) -> str:
    return '"' + (re.sub(r"[^\w ./,'-]", lambda match: f"#{ord(match[0])};", text) or " ") + '"'


def as_mermaid(network: Network) -> str:
    names = {node: f"n{number}" for number, node in enumerate(network)}
    lines = ["graph LR"]
    for node, fields in network.nodes(data=True):
        label = _mermaid_text(fields["title"])
        lines.append(
            f"  {names[node]}" + (f"[{label}]" if fields["kind"] == "note" else f"({label})")
        )
    for source, target, kind in network.edges(keys=True):
        lines.append(f"  {names[source]} -->|{_mermaid_text(kind)}| {names[target]}")
    return "\n".join(lines)


def as_graphml(network: Network) -> str:
    plain: Network = nx.MultiDiGraph()  # GraphML has no null and no control characters
    for node, fields in network.nodes(data=True):
        texts = {name: _CONTROL.sub(" ", text) for name, text in fields.items() if text}
        plain.add_node(_CONTROL.sub(" ", node), **texts)
    for number, (source, target, kind) in enumerate(network.edges(keys=True)):
        plain.add_edge(
            _CONTROL.sub(" ", source), _CONTROL.sub(" ", target), f"e{number}", kind=kind
        )
    return "\n".join(nx.generate_graphml(plain))


FORMATS = {"json": as_json, "dot": as_dot, "mermaid": as_mermaid, "graphml": as_graphml}
