"""Turning each link to something withheld into plain words, wherever in a note it stands."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from kb.model import Note
from kb.parse.records import DEFINITION, HTML, MARKDOWN, PATH_FORMS, WIKI, Link
from kb.parse.syntax.located_link import split_destination
from kb.parse.syntax.wiki_link import split_target
from kb.resolve.resolver import Target
from kb.resolve.workspace import Workspace
from kb.text.lines import Lines
from kb.text.names import extension_of, is_markdown, slug, stem_of
from kb.text.words import ATTACHMENT_EXTENSIONS

PRIVATE_NOTE = "private note"
PRIVATE_FILE = "private file"

_LABEL = r"(?P<label>(?:\\.|[^\[\]\\]|\[[^\[\]]*+\])*+)"
_TITLE = r"""(?:\s+(?:"[^"]*"|'[^']*'|\([^()]*\)))?"""
_DESTINATION = r"(?P<target><[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))*+)"
_WHOLE = {
    WIKI: re.compile(r"!?\[\[(?P<target>(?:[^\[\]]|\[[^\[\]]*+\])++)\]\]"),
    MARKDOWN: re.compile(rf"!?\[{_LABEL}\](?:\(\s*{_DESTINATION}{_TITLE}\s*\)|\[[^\[\]]*\])?"),
    DEFINITION: re.compile(rf"\[[^\[\]]*\]:[\s>]*(?:<[^<>\n]*>|\S*){_TITLE}"),
}
_ATTRIBUTE_START = re.compile(r"""[\w-]+=["']?$""")
_ATTRIBUTE = re.compile(r"""[\w-]+=(?:"[^"]*"|'[^']*'|[^\s>]*)""")
_CITED_PATH = re.compile(r"(?i).{0,300}?\.(?:md|markdown)")


class Private(NamedTuple):
    """What must not be named."""

    note_paths: Collection[str]
    holds_file: Callable[[str], object]
    holds_unread_note: Callable[[str], bool]  # by the name that a link gives


class Redaction(NamedTuple):
    start: int
    end: int
    text: str


def without_private_names(workspace: Workspace, private: Private) -> Workspace:
    paths = (path for path in workspace.store.ids.of_file if path not in private.note_paths)
    edits = {path: list(_Redaction(workspace, private, path).edits()) for path in paths}
    redacted = _edited(workspace, edits)
    # A link may name a title or a heading that held a private name. It follows the new words.
    relinks = list(_relinks(workspace, redacted, private)) if redacted is not workspace else []
    for path, edit in relinks:
        edits[path].append(edit)
    return _edited(workspace, edits) if relinks else redacted


def _edited(workspace: Workspace, edits: dict[str, list[Redaction]]) -> Workspace:
    texts = {}
    for path in filter(edits.get, edits):
        text = "\n".join(workspace.texts.lines(path))
        parts, done = [], 0
        for start, end, new in sorted(edits[path], key=lambda edit: (edit.start, -edit.end)):
            if start >= done:  # else it lies inside an edit already made
                lost_lines = text.count("\n", start, end) - new.count("\n")
                parts += [text[done:start], new, "\n" * lost_lines]
                done = end
        texts[path] = "".join([*parts, text[done:]])
    return workspace.changed(texts) if texts else workspace


def front_matter_span(workspace: Workspace, path: str) -> slice:
    """The indexes of a file's lines that belong to no note's body."""
    store, expected = workspace.store, 1
    spans = (tuple(span) for note in store.notes_in(path) for span in store.detail(note).spans)
    for first, last in sorted(spans):
        if first > expected:
            return slice(expected - 1, first - 1)
        expected = last + 1
    count = len(workspace.texts.lines(path))
    return slice(min(expected - 1, count), count)


def _whole(lines: Lines, link: Link) -> re.Match[str] | None:
    """The link as typed, brackets and label included."""
    pattern = _WHOLE.get(link.form)
    return pattern and pattern.match(lines.text, lines.starts[link.line - 1] + link.column - 1)


def _label(workspace: Workspace, link: Link, whole: re.Match[str]) -> str:
    if link.form == WIKI:
        return split_target(whole["target"], workspace.settings.link_dialect)[2]
    return whole["label"]


class _Redaction:
    """The edits of one file."""

    def __init__(self, workspace: Workspace, private: Private, path: str) -> None:
        self._workspace = workspace
        self._private = private
        self._notes = workspace.store.notes_in(path)
        self._lines = Lines("\n".join(workspace.texts.lines(path)))

    def edits(self) -> Iterator[Redaction]:
        yield from self._in_front_matter()
        for note in self._notes:
            for link in self._workspace.store.links(note):
                if names := self._private_names(note, link):
                    yield from self._of_link(link, _whole(self._lines, link), names)
            yield from self._mentions(note)

    def _private_names(self, source: Note, link: Link) -> list[str]:
        """Every name of what `link` leads to, if that is withheld. The first is its stand-in."""
        store, private = self._workspace.store, self._private
        target = self._workspace.resolver.resolve(source, link)
        notes = (
            [target.note] if target.note else [store[i] for i in target.candidates if i in store]
        )
        if notes and all(note.path in private.note_paths for note in notes):
            own = [(n.id, n.title, stem_of(n.path), *n.aliases) for n in notes]
            return [PRIVATE_NOTE, link.name, *(name for names in own for name in names)]
        if target.file and extension_of(target.file) in ATTACHMENT_EXTENSIONS:
            stem = stem_of(target.file).rpartition(".")[0]
            return [PRIVATE_FILE, stem] if private.holds_file(target.file) else []
        if target.file:
            is_private = is_markdown(target.file) and private.holds_file(target.file)
        else:
            is_private = not notes and private.holds_unread_note(link.name)
        return [PRIVATE_NOTE, stem_of(target.file or link.name)] if is_private else []

    def _of_link(
        self, link: Link, whole: re.Match[str] | None, names: list[str]
    ) -> Iterator[Redaction]:
        text, stand_in = self._lines.text, names[0]
        if whole and link.form == DEFINITION:
            yield Redaction(*whole.span(), "")
        elif whole:
            label = _label(self._workspace, link, whole)
            is_a_name = any(f"-{slug(name)}-" in f"-{slug(label)}-" for name in names)
            if whole[0].startswith("!") or not label or is_a_name:
                yield Redaction(*whole.span(), stand_in)
            elif link.form == WIKI:
                yield Redaction(*whole.span(), label)
            else:  # the label stays, and may hold a picture with an edit of its own
                yield Redaction(whole.start(), whole.start("label"), "")
                yield Redaction(whole.end("label"), whole.end(), "")
        elif link.form == HTML:
            opening = _ATTRIBUTE_START.search(text, max(link.start - 20, 0), link.start)
            attribute = opening and _ATTRIBUTE.match(text, opening.start())
            yield Redaction(*(attribute.span() if attribute else (link.start, link.end)), "")
        elif link.end:
            yield Redaction(link.start, link.end, self._in_place_of_name(link, stand_in))

    def _in_place_of_name(self, link: Link, stand_in: str) -> str:
        """In a list such as `[[a, b]]`, words would become a broken link, so none are left."""
        if link.form in PATH_FORMS:
            return slug(stand_in)
        before = self._lines.text[self._lines.starts[link.line - 1] : link.start]
        if "[[" not in before:
            return stand_in
        return "" if before.endswith(("'", '"')) else '""'

    def _in_front_matter(self) -> Iterator[Redaction]:
        """A title or a summary may hold a link that is no relation, and so has no row."""
        source, dialect = self._notes[0], self._workspace.settings.link_dialect
        span = front_matter_span(self._workspace, source.path)
        start, end = self._lines.starts[span.start], self._lines.starts[span.stop]
        for form in (WIKI, MARKDOWN):
            for whole in _WHOLE[form].finditer(self._lines.text, start, end):
                written = whole["target"] or ""
                if form == WIKI:
                    link = Link(WIKI, *split_target(written, dialect)[:2])
                else:
                    link = Link(MARKDOWN, *split_destination(written.strip("<>")))
                if link.name and (names := self._private_names(source, link)):
                    yield from self._of_link(link, whole, names)

    def _mentions(self, note: Note) -> Iterator[Redaction]:
        """The path of a withheld note, written as text or as code."""
        workspace = self._workspace
        if not any(is_markdown(citation.text) for citation in workspace.store.citations(note)):
            return
        for kind, name, citation in workspace.evidence.of(note):
            start = self._lines.starts[citation.line - 1] + citation.column - 1
            typed = self._is_private(kind, name) and _CITED_PATH.match(self._lines.text, start)
            if typed:
                lead = self._lines.text.find(citation.text, start, typed.end())
                yield Redaction(max(start, lead), typed.end(), PRIVATE_NOTE)

    def _is_private(self, kind: str, name: str) -> bool:
        workspace, private = self._workspace, self._private
        if kind == "note":
            return workspace.store[name].path in private.note_paths
        if not is_markdown(name):
            return False
        # A page says where a cited file has moved to, so an old path gives the new one away.
        fate = workspace.history.fate(name)
        path = workspace.repository.to_root(fate.new if fate and fate.new else name)
        is_unread = private.holds_unread_note(path) and bool(private.holds_file(path))
        return is_unread or path in private.note_paths


def _relinks(
    before: Workspace, after: Workspace, private: Private
) -> Iterator[tuple[str, Redaction]]:
    for note in before.store.everything:
        lines = None
        for link, old in before.resolver.targets(note):
            if not old.note or old.note.path not in after.texts.overlay or old.broken_anchor:
                continue
            new = after.resolver.resolve(note, link)
            if (new.note and not new.broken_anchor) or note.path in private.note_paths:
                continue
            lines = lines or Lines("\n".join(before.texts.lines(note.path)))
            name = _name_after(before, after, old)
            if whole := _whole(lines, link):
                label = _label(before, link, whole)
                parts = [name, label] if slug(label) not in slug(link.written) else [name]
                is_label_first = before.settings.link_dialect == "dendron"
                inside = "\\|".join(reversed(parts) if is_label_first else parts)
                embed = "!" if whole[0].startswith("!") else ""
                yield note.path, Redaction(*whole.span(), f"{embed}[[{inside}]]")
            elif link.end:
                end = link.end + len(link.written) - len(link.name)  # past the anchor
                yield note.path, Redaction(link.start, end, name)


def _name_after(before: Workspace, after: Workspace, target: Target) -> str:
    assert target.note is not None
    ids = list(after.store.ids.in_file(target.note.path))
    note = after.store[ids[min(before.store.part(target.note), len(ids) - 1)]]
    line = target.place.line if target.place else 0
    heading = next((p.text for p in after.store.places(note) if p.line == line and p.level), "")
    anchor = re.sub(r"[#|\[\]]", " ", heading)
    return f"{note.id}#{anchor}" if anchor else note.id
