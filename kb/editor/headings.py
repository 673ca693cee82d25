"""Renaming a heading, with every link that would otherwise no longer lead where it did."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from lsprotocol import types

from kb.editor.buffers import Buffer
from kb.editor.project import Project
from kb.errors import KbError
from kb.graph import edges
from kb.model import Note
from kb.parse.records import PATH_FORMS, AnchorPlace, Link
from kb.resolve.anchors import heading_slugs
from kb.resolve.resolver import Target
from kb.resolve.workspace import Workspace
from kb.text.names import folder_of
from kb.write.refactor.spelling import link_name

# A heading's words, without its `#` marks and an id such as `{#name}` or `^name`.
_WORDS = re.compile(r"[\s>]*(?:#{1,6}\s+)?(.*?)(?:\s+#+|\s*\{#[^{}]*\}|\s+\^[\w-]+)*\s*")
_HTML_WORDS = re.compile(r"(?i).*?<h[1-6]\b[^>]*>(.*?)</h[1-6]>.*")
_FRAGMENT = re.compile(r"""(?:#[^\s)>"']*)?""")
_WIKI_ANCHOR = re.compile(r"(?:#(?:(?!\\?\||\]\]).)*)?")
_BREAKS_A_LINK = re.compile(r"[\s#|\[\]^]+")

Edits = dict[str, list[types.TextEdit]]  # by the file's address


def as_anchor(heading: str) -> str:
    """A heading's words as a wiki-link can hold them."""
    return _BREAKS_A_LINK.sub(" ", heading).strip()


def words_at(buffer: Buffer, line: int) -> tuple[int, int]:
    """The offsets of the words of the heading on this line."""
    text = buffer.line(line)
    found = _HTML_WORDS.fullmatch(text) or _WORDS.fullmatch(text)
    assert found  # every line matches
    start = buffer.lines.starts[line - 1]
    return start + found.start(1), start + found.end(1)


def rename(project: Project, path: str, line: int, name: str) -> Edits:
    buffer, name = project.buffer_at(path), name.strip()
    if len(name.splitlines()) != 1:
        raise KbError("a heading needs one line of text.")
    start, end = words_at(buffer, line)
    before = project.workspace
    after = before.changed({path: buffer.text[:start] + name + buffer.text[end:]})
    edits: Edits = defaultdict(list, {buffer.uri: [buffer.edit(start, end, name)]})
    for source, link, target in _links_into(before, path):
        # A link's start is 0 where a definition holds its address. That is a link of its own.
        if link.start and (source.path, link.line) != (path, line):
            if new := _respelled(after, source, link, target):
                other = project.buffer_at(source.path)
                edits[other.uri].append(_edit(other, link, new))
    return dict(edits)


def _links_into(workspace: Workspace, path: str) -> Iterator[tuple[Note, Link, Target]]:
    store = workspace.store
    notes = store.notes_in(path)
    linking = (
        store[edge.source].path for note in notes for edge in edges.incoming(workspace, note)
    )
    for source in (note for at in dict.fromkeys([path, *linking]) for note in store.notes_in(at)):
        for link in store.links(source):
            target = workspace.resolver.resolve(source, link)
            if target.note and target.note.path == path and not target.broken_anchor:
                yield source, link, target


def _respelled(after: Workspace, source: Note, link: Link, was: Target) -> Link | None:
    """The link as it must now be written, or None if it still leads to the same place."""
    assert was.note
    source, note = _successor(after, source), _successor(after, was.note)
    places = after.store.places(note)
    place = next((p for p in places if was.place and p.line == was.place.line), None)
    for new in _spellings(after, source, link, note, place):
        now = after.resolver.resolve(source, new)
        if now.note == note and not now.broken_anchor and _line(now) == _line(was):
            return None if new == link else new
    raise KbError(f"with that name, the link at {source.path}:{link.line} would break.")


def _spellings(
    after: Workspace, source: Note, link: Link, note: Note, place: AnchorPlace | None
) -> Iterator[Link]:
    """The link itself, and then with the new heading. A heading may also be a title or an id."""
    yield link
    anchors = [link.anchor]
    if place and place.level:
        slugs = [
            heading_slugs(after.store.places(one)).get(place, "")
            for one in (note, after.store.notes_in(note.path)[0])
        ]
        anchors += slugs if link.form in PATH_FORMS else [as_anchor(place.text), *slugs]
    yield from (link._replace(anchor=anchor) for anchor in anchors)
    if link.form not in PATH_FORMS:
        for name in (as_anchor(note.title), link_name(after, note, folder_of(source.path))):
            name, _, own_anchor = name.partition("#")
            for anchor in [own_anchor] if own_anchor else anchors:
                yield link._replace(name=name, anchor=anchor)


def _successor(after: Workspace, note: Note) -> Note:
    """The same note after the change. An entry's id may have changed with its heading."""
    notes = after.store.notes_in(note.path)
    return next((other for other in reversed(notes) if other.line <= note.line), notes[0])


def _line(target: Target) -> int:
    assert target.note
    return (target.place or target.note).line


def _edit(buffer: Buffer, old: Link, new: Link) -> types.TextEdit:
    is_path = old.form in PATH_FORMS
    typed = (_FRAGMENT if is_path else _WIKI_ANCHOR).match(buffer.text, old.end)
    assert typed  # it matches the empty text too
    name = buffer.text[old.start : old.end] if new.name == old.name else new.name
    anchor = quote(new.anchor) if is_path and "%" in typed[0] else new.anchor
    return buffer.edit(old.start, typed.end(), name + (f"#{anchor}" if anchor else ""))
