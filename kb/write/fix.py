"""Mending findings: the certain ones by itself, near names only as they are confirmed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from kb.model import Finding
from kb.names import folder_of
from kb.read import front_matter, relations
from kb.read.text import Lines
from kb.resolve.catalog import Catalog
from kb.write.edits import Change, Edit
from kb.write.relink import link_name

# Asked with a finding and a near name. True applies it.
Confirm = Callable[[Finding, str], bool]


def plan(
    catalog: Catalog, findings: Sequence[Finding], confirm: Confirm | None = None
) -> list[Change]:
    edits: dict[str, list[Edit]] = defaultdict(list)
    for finding in findings:
        if finding.rule == "invalid-front-matter":
            edits[finding.path] += _quotes(catalog, finding.path)
    for finding in findings:
        if finding.rule == "broken-link" and confirm:
            edits[finding.path] += _near_name(catalog, finding, confirm, edits[finding.path])
    return [Change.of(catalog, path, own) for path, own in sorted(edits.items()) if own]


def _quotes(catalog: Catalog, path: str) -> Iterator[Edit]:
    """Quotes around invalid values, provided that the note then means just what it meant."""
    lines = Lines("\n".join(catalog.lines(path)))
    front = front_matter.read(lines.all)
    if front.mended is None:
        return
    mended = Lines("\n".join(lines.all[: front.first] + front.mended + lines.all[front.last - 1 :]))
    again = front_matter.read(mended.all)
    was, now = (
        [(link.key, link.written) for link in relations.read(block, text)]
        for block, text in ((front, lines), (again, mended))
    )
    if again.problem is None and again.values == front.values and was == now:
        for index, (old, new) in enumerate(
            zip(front.lines, front.mended, strict=True), front.first
        ):
            if old != new:
                yield Edit(lines.starts[index], lines.starts[index] + len(old), new)


def _near_name(
    catalog: Catalog, finding: Finding, confirm: Confirm, made: list[Edit]
) -> list[Edit]:
    links = (link for part in catalog.documents[finding.path].links for link in part)
    link = next(
        link for link in links if (link.line, link.column) == (finding.line, finding.column)
    )
    if not any(edit.start <= link.start < edit.end for edit in made):
        for near in finding.suggestions:
            name = link_name(catalog, catalog[near], folder_of(finding.path))
            if confirm(finding, name):
                return [Edit(link.start, link.end, name)]
    return []
