"""Mending findings: the certain ones by itself, near names only as they are confirmed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from kb.model import Finding
from kb.parse import front_matter, relations
from kb.resolve.workspace import Workspace
from kb.text.lines import Lines
from kb.text.names import folder_of
from kb.text.rule_files import is_rule_file
from kb.text.secrets import MASK
from kb.write.edits import Edit, Rewrite
from kb.write.refactor.spelling import link_name

# Asked with a finding and a near name. True applies it.
Confirm = Callable[[Finding, str], bool]


def plan(
    workspace: Workspace, findings: Sequence[Finding], confirm: Confirm | None = None
) -> list[Rewrite]:
    edits: dict[str, list[Edit]] = defaultdict(list)
    for finding in findings:
        if finding.rule == "invalid-front-matter" and not is_rule_file(finding.path):
            edits[finding.path] += _quotes(workspace, finding.path)
    for finding in findings:
        if finding.rule == "broken-link" and confirm:
            edits[finding.path] += _near_name(workspace, finding, confirm, edits[finding.path])
    return [Rewrite.of(workspace, path, own) for path, own in sorted(edits.items()) if own]


def _quotes(workspace: Workspace, path: str) -> Iterator[Edit]:
    """Quotes around invalid values, provided that the note then means just what it meant."""
    lines = Lines(workspace.texts.text(path))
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
        pairs = zip(front.lines, front.mended, strict=True)
        for index, (old, new) in enumerate(pairs, front.first):
            if old != new:
                yield Edit(lines.starts[index], lines.starts[index] + len(old), new)


def _near_name(
    workspace: Workspace, finding: Finding, confirm: Confirm, made: list[Edit]
) -> list[Edit]:
    store, place = workspace.store, (finding.line, finding.column)
    links = (link for note in store.notes_in(finding.path) for link in store.links(note))
    link = next(link for link in links if (link.line, link.column) == place)
    if MASK not in link.name and not any(edit.start <= link.start < edit.end for edit in made):
        for near in finding.suggestions:
            name = link_name(workspace, workspace.store[near], folder_of(finding.path))
            if confirm(finding, name):
                return [Edit(link.start, link.end, name)]
    return []
