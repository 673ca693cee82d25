"""Turning each link to something withheld into plain words, wherever in a note it stands."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

from kb.errors import UnreadableError
from kb.model import Note
from kb.parse import markdown
from kb.parse.body import Body
from kb.parse.links import Scanner, Typed
from kb.parse.outline import Block
from kb.parse.records import DEFINITION, LOOSE, RELATION, Link
from kb.resolve.resolver import Target
from kb.resolve.workspace import Workspace
from kb.store import loading
from kb.store.privacy import Privacy
from kb.text.lines import Lines, decode, read_bytes
from kb.text.names import extension_of, is_markdown, slug, stem_of
from kb.text.words import ATTACHMENT_EXTENSIONS

PRIVATE_NOTE = "private note"
PRIVATE_FILE = "private file"

_MAY_LINK = re.compile(r"\[\[|\]\(|\]\[|<")
_CITED_PATH = re.compile(r"(?i).{0,300}?\.(?:md|markdown)")


class Private(NamedTuple):
    """What must not be named: the notes at `note_paths`, and the files that `privacy` withholds."""

    note_paths: Collection[str]
    privacy: Privacy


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
        text = workspace.texts.text(path)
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


class _TypedLinks:
    """A file's links as they are typed, brackets and label included."""

    def __init__(self, workspace: Workspace, path: str) -> None:
        self.text = workspace.texts.text(path)
        self._dialect = workspace.settings.link_dialect

    @cached_property
    def _body(self) -> Body:
        return Body(self.text, self._dialect)

    @cached_property
    def in_front_matter(self) -> dict[Link, Typed]:
        """A title or a summary may hold a link that is no relation, and so has no row."""
        front, lines = self._body.front, self._body.lines
        keys = [n for n in range(front.first + 1, front.last) if lines.all[n - 1][:1].strip()]
        spans = pairwise([*keys, front.last + 1]) if keys else ()
        values = [(first, after - 1, lines.between(first, after - 1)) for first, after in spans]
        blocks = [Block("paragraph", *value, 0, 0, False, 0, 0, "") for value in values]
        return self._scan(blocks, self._body.env | {"tags": None})  # each value has its own HTML

    @cached_property
    def _by_place(self) -> dict[tuple[int, int], Typed]:
        found = self.in_front_matter | self._scan(self._body.blocks, self._body.env)
        return {(link.line, link.column): typed for link, typed in found.items()}

    def of(self, link: Link) -> Typed | None:
        """None for a relation in front matter, which is only a name."""
        is_relation = link.form in (RELATION, LOOSE)
        return None if is_relation else self._by_place.get((link.line, link.column))

    def _scan(self, blocks: list[Block], env: dict[str, Any]) -> dict[Link, Typed]:
        scanner = Scanner(self._body.lines, env, measures=True)
        scanner.scan(blocks, 0)
        return scanner.typed


def _gives_away(label: str, names: list[str]) -> bool:
    """Whether a link's label holds one of these names, or is a part of one."""
    words = slug(markdown.plain_text(label))
    edge = "-" if words.isascii() else ""  # Chinese and Japanese have no spaces between words
    shown = f"{edge}{words}{edge}"
    hidden = [f"{edge}{name}{edge}" for name in map(slug, names) if name]
    return bool(words) and any(name in shown or shown in name for name in hidden)


class _Redaction:
    """The edits of one file."""

    def __init__(self, workspace: Workspace, private: Private, path: str) -> None:
        self._workspace = workspace
        self._private = private
        self._notes = workspace.store.notes_in(path)
        self._lines = Lines(workspace.texts.text(path))
        self._typed = _TypedLinks(workspace, path)

    def edits(self) -> Iterator[Redaction]:
        workspace, first = self._workspace, self._notes[0]
        links = [(note, link) for note in self._notes for link in workspace.store.links(note)]
        if any(map(_MAY_LINK.search, self._lines.all[front_matter_span(workspace, first.path)])):
            links += [(first, link) for link in self._typed.in_front_matter if link.name]
        for note, link in links:
            if names := self._private_names(note, link):
                yield from self._of_link(link, names)
        for note in self._notes:
            yield from self._mentions(note)

    def _private_names(self, source: Note, link: Link) -> list[str]:
        """Every name of what `link` leads to, if that is withheld. The first is its stand-in."""
        store, privacy = self._workspace.store, self._private.privacy
        target = self._workspace.resolver.resolve(source, link)
        candidates = [store[one] for one in target.candidates if one in store]
        notes = [target.note] if target.note else candidates
        written = [PRIVATE_NOTE, stem_of(link.name), link.anchor]
        if notes and all(note.path in self._private.note_paths for note in notes):
            own = [(n.id, n.title, stem_of(n.path), *n.aliases) for n in notes]
            return [*written, *chain(*own), target.place.text if target.place else ""]
        if target.file and extension_of(target.file) in ATTACHMENT_EXTENSIONS:
            stem = stem_of(target.file).rpartition(".")[0]
            return [PRIVATE_FILE, stem] if privacy.of_file(target.file) else []
        if target.file:
            is_private_note = is_markdown(target.file) and privacy.of_file(target.file)
            unread = [target.file] if is_private_note else []
        else:
            unread = [] if notes else privacy.ignored_notes_named(link.name)
        return [*written, *chain(*map(self._names_in, unread))] if unread else []

    def _names_in(self, path: str) -> list[str]:
        """The names of a private note that kb has not read."""
        settings = self._workspace.settings
        try:
            text = decode(read_bytes(settings.root / path))
            heads = loading.parsed(path, text, settings, whole=False).heads
        except UnreadableError:
            heads = []
        return [stem_of(path), *(name for h in heads for name in (h.id, h.title, *h.aliases))]

    def _of_link(self, link: Link, names: list[str]) -> Iterator[Redaction]:
        typed, stand_in = self._typed.of(link), names[0]
        if typed is None:
            if link.end:
                end = link.end + len(link.written) - len(link.name)  # past the anchor
                yield Redaction(link.start, end, self._in_place_of_name(link, stand_in))
        elif link.form == DEFINITION:
            yield Redaction(typed.start, typed.end, "")
        elif not typed.label or _gives_away(typed.label, names[1:]):
            yield Redaction(typed.start, typed.end, stand_in)
        elif typed.label_start:  # the label stays, and may hold a picture with an edit of its own
            yield Redaction(typed.start, typed.label_start, "")
            yield Redaction(typed.label_end, typed.end, "")
        else:
            yield Redaction(typed.start, typed.end, typed.label)

    def _in_place_of_name(self, link: Link, stand_in: str) -> str:
        """In a list such as `[[a, b]]`, words would become a broken link, so none are left."""
        before = self._lines.text[self._lines.starts[link.line - 1] : link.start]
        if "[[" not in before:
            return stand_in
        return "" if before.endswith(("'", '"')) else '""'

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
        is_unread = path in private.privacy.ignored_notes_named(path)
        return is_unread or path in private.note_paths


def _relinks(
    before: Workspace, after: Workspace, private: Private
) -> Iterator[tuple[str, Redaction]]:
    for note in before.store.everything:
        links = None
        for link, old in before.resolver.targets(note):
            if not old.note or old.note.path not in after.texts.overlay or old.broken_anchor:
                continue
            new = after.resolver.resolve(note, link)
            if (new.note and not new.broken_anchor) or note.path in private.note_paths:
                continue
            links = links or _TypedLinks(before, note.path)
            name = _name_after(before, after, old)
            if typed := links.of(link):
                label = typed.label
                parts = [name, label] if slug(label) not in slug(link.written) else [name]
                is_label_first = before.settings.link_dialect == "dendron"
                inside = "\\|".join(reversed(parts) if is_label_first else parts)
                embed = "!" if links.text[typed.start] == "!" else ""
                yield note.path, Redaction(typed.start, typed.end, f"{embed}[[{inside}]]")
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
