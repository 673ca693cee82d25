"""Every note of a knowledge base, with what is needed to follow its links."""

import copy
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from kb import storage
from kb.errors import KbError, UnreadableError
from kb.model import Note
from kb.names import nfc, stem_of
from kb.read import loading
from kb.read.loading import Loaded
from kb.read.records import DEFINITION, HTML, WIKI, Detail, Document, Head, Link, Place
from kb.read.text import decode, read_bytes
from kb.resolve.evidence import Evidence
from kb.resolve.history import History
from kb.resolve.identity import identify
from kb.resolve.repository import Repository
from kb.resolve.resolver import Resolver, Target
from kb.resolve.suggestions import Suggestions
from kb.settings import Settings


class Catalog:
    """A snapshot. `everything` is `notes` plus one stand-in for each journal file as a whole."""

    def __init__(self, settings: Settings, loaded: Loaded, *, wait: bool = True) -> None:
        self.settings = settings
        self.loaded = loaded
        self.wait = wait
        self.documents = {document.path: document for document in loaded.documents}
        self.repository = Repository(settings)
        self.history = History(self.repository, wait=wait)
        self._all = identify(loaded.documents)
        self._index = {note.id: index for index, (note, _, _) in enumerate(self._all)}
        self._hidden: set[str] = set()
        self.everything = [note for note, _, _ in self._all]
        self.notes = [note for note, d, part in self._all if part or len(d.heads) == 1]
        self._targets: dict[str, list[tuple[Link, Target]]] = {}
        self._read = lru_cache(maxsize=16)(self._read_file)

    @classmethod
    def load(cls, settings: Settings, *, wait: bool = True, whole: bool = True) -> "Catalog":
        return cls(settings, loading.load(settings, wait=wait, whole=whole), wait=wait)

    def whole(self) -> "Catalog":
        """This catalog with citations and details, if it was loaded for its links alone."""
        if all(document.is_whole for document in self.loaded.documents):
            return self
        catalog = Catalog.load(self.settings)
        catalog.history = self.history
        return catalog

    def changed(self, added: Iterable[Document], removed: Iterable[str] = ()) -> "Catalog":
        """The catalog as it would be after a change to the files."""
        documents = self.documents | {document.path: document for document in added}
        kept = [documents[path] for path in sorted(documents.keys() - set(removed))]
        return Catalog(self.settings, self.loaded._replace(documents=kept))

    def published(self) -> "Catalog":
        """Less drafts and whatever lies outside the root. Names keep their meaning."""
        view = copy.copy(self)
        view.resolver = self.resolver
        view._hidden = {n.id for n in self.everything if n.draft or n.path in self.loaded.outside}
        view.everything = [note for note in self.everything if view.shows(note)]
        view.notes = [note for note in self.notes if view.shows(note)]
        view._targets = {}
        for derived in ("evidence", "successors"):
            vars(view).pop(derived, None)
        return view

    def shows(self, note: Note) -> bool:
        return note.id not in self._hidden

    def require_notes(self) -> None:
        if not self.documents:
            raise KbError(
                f"no notes found in {self.settings.root}. Check --root and the sources setting, "
                "or write one with kb new-entry."
            )

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self._all, self.repository, self.loaded.aliases)

    @cached_property
    def suggestions(self) -> Suggestions:
        return Suggestions(self.resolver)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self)

    def __contains__(self, note_id: str) -> bool:
        return note_id in self._index

    def __getitem__(self, note_id: str) -> Note:
        return self._all[self._index[note_id]][0]

    def place_of(self, note: Note) -> tuple[Document, int]:
        _, document, part = self._all[self._index[note.id]]
        return document, part

    def placed(self) -> list[tuple[Note, Document, int]]:
        """Each of `everything` with its `place_of`."""
        return [placed for placed in self._all if self.shows(placed[0])]

    def notes_in(self, path: str) -> list[Note]:
        """A file's own note, then its entries."""
        if not self.documents[path].heads:
            return []
        first = self._index[self.resolver.files[nfc(path)].id]
        found = self._all[first : first + len(self.documents[path].heads)]
        return [note for note, _, _ in found if self.shows(note)]

    def head(self, note: Note) -> Head:
        document, part = self.place_of(note)
        return document.heads[part]

    def detail(self, note: Note) -> Detail:
        document, part = self.place_of(note)
        return document.details[part]

    def links(self, note: Note) -> list[Link]:
        document, part = self.place_of(note)
        return document.links[part]

    def targets(self, note: Note) -> list[tuple[Link, Target]]:
        """The links that a reader follows, each with where it leads."""
        if note.id not in self._targets:
            links = [link for link in self.links(note) if link.form not in (DEFINITION, HTML)]
            pairs = [(link, self.resolver.resolve(note, link)) for link in links]
            self._targets[note.id] = [p for p in pairs if not p[1].note or self.shows(p[1].note)]
        return self._targets[note.id]

    def find(self, reference: str) -> Target:
        """`reference` is anything that a wiki-link accepts, or a path from the current folder."""
        text = reference.strip().removeprefix("!").removeprefix("[[").removesuffix("]]")
        if (whole := self.resolver.named(text)).step:
            return whole  # a title may hold `#` or `|`
        name, _, anchor = text.partition("|")[0].partition("#")
        target = self.resolver.named(name.strip()) if name.strip() else Target()
        if not target.step and "\0" not in name:
            file = self.settings.root.cwd() / name
            if file.is_relative_to(self.settings.root):
                target = self.resolver.named("/" + file.relative_to(self.settings.root).as_posix())
        if target.note and anchor.strip():
            return self.resolver.with_anchor(target, anchor.strip())
        return target

    def get(self, reference: str) -> Target:
        """Like `find`, but anything short of one note and its anchor is an error."""
        target = self.find(reference)
        if target.candidates:
            raise KbError(
                f'"{reference}" is ambiguous. Use one of: {", ".join(target.candidates)}.'
            )
        if target.note is None:
            near = self.suggestions.notes_like(reference.strip("[] ").partition("#")[0])
            advice = f"Did you mean {', '.join(near)}?" if near else "kb list shows every note."
            raise KbError(f'no note is named "{reference}". {advice}')
        if target.broken_anchor:
            headings = [p.text for p in self.resolver.anchors(target.note).places if p.level]
            known = f" It has: {', '.join(headings[:12])}." if headings else ""
            raise KbError(f'"{reference}": {target.note.id} has no such heading or block.{known}')
        return target

    def note(self, reference: str) -> Note:
        note = self.get(reference).note
        assert note is not None
        return note

    def imported(self, path: str) -> Note | None:
        """The copy that `kb import` made of the file at `path`, which notes still cite."""
        copies = self.resolver.stems.exact.get(stem_of(path), ())
        return next((n for n in copies if self.detail(n).meta.get("imported_from") == path), None)

    @cached_property
    def successors(self) -> dict[str, Note]:
        """For the id of each superseded note, the newest note that stands in its place."""
        direct: dict[str, Note] = {}
        for note, document, _ in self.placed():
            if document.may_supersede():
                for link, target in self.targets(note):
                    if link.form != WIKI and target.note and target.note is not note:
                        if link.key == "supersedes":
                            direct[target.note.id] = note
                        elif link.key == "superseded_by":
                            direct[note.id] = target.note
        final = {}
        for old, new in direct.items():
            seen = {old}
            while new.id in direct and new.id not in seen:
                seen.add(new.id)
                new = direct[new.id]
            if new.id not in seen:  # notes that supersede each other all stand
                final[old] = new
        return final

    def _read_file(self, path: str) -> tuple[list[str], bool]:
        try:
            data = read_bytes(self.settings.root / path)
            return decode(data).split("\n"), storage.digest(data) == self.documents[path].digest
        except UnreadableError:
            return [], False

    def lines(self, path: str) -> list[str]:
        return self._read(path)[0]

    def is_unchanged(self, path: str) -> bool:
        """Whether `lines` is still the text that this snapshot was made from."""
        return self._read(path)[1]

    def numbered_body(self, note: Note) -> Iterator[tuple[int, str]]:
        lines = self.lines(note.path)
        for first, last in self.detail(note).spans:
            yield from enumerate(lines[first - 1 : last], first)

    def body(self, note: Note) -> str:
        """The note's Markdown without its front matter."""
        return "\n".join(line for _, line in self.numbered_body(note)).strip("\n")

    def section(self, note: Note, place: Place | None) -> list[tuple[int, str]]:
        """The numbered lines of the section or block at `place`; with none, of the whole body."""
        numbered = list(self.numbered_body(note))
        if place is None:
            return numbered
        from kb.read import outline

        numbered = [(number, text) for number, text in numbered if number >= place.line]
        if place.level:
            places = self.resolver.anchors(note).places
            ends = (p.line for p in places if p.line > place.line and 0 < p.level <= place.level)
            end = next(ends, None)
            return [(number, text) for number, text in numbered if end is None or number < end]
        body = list(self.numbered_body(note))
        index = len(body) - len(numbered) + 1
        blocks = [
            b for b in outline.read("\n".join(text for _, text in body), {}) if b.line <= index
        ]
        if not blocks:
            return numbered[:1]
        if blocks[-1].content == place.name and blocks[1:]:
            # An id on a line of its own names the list, quote or table above it.
            above = [block for block in blocks[:-1] if block.top_line == blocks[-2].top_line]
            return body[above[0].top_line - 1 : index - 1]
        return body[blocks[-1].line - 1 : blocks[-1].outer_last]

    def excerpt(self, reference: str) -> tuple[Note, str]:
        """The note that `reference` names, with its body or the section that an anchor picks."""
        target = self.get(reference)
        assert target.note is not None
        lines = self.section(target.note, target.place)
        return target.note, "\n".join(text for _, text in lines).strip("\n")
