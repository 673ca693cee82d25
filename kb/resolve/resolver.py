"""The one resolver. Lint, graph, rename and site all ask it, so they cannot disagree."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from kb.model import Note
from kb.names import (
    extension_of,
    fold,
    fold_all,
    folder_of,
    name_of,
    nfc,
    without_date,
    without_suffix,
)
from kb.read.records import DEFINITION, PATH_FORMS, WIKI, Document, Link, Place
from kb.resolve.anchors import Anchors
from kb.resolve.repository import Repository
from kb.words import ATTACHMENT_EXTENSIONS

Match = Note | str  # a note, or the path of another file from the root


class Target(NamedTuple):
    """Where a link leads. With neither `note` nor `file` it is broken, or has `candidates`."""

    note: Note | None = None
    file: str | None = None  # relative to the root
    candidates: tuple[str, ...] = ()
    step: str = ""  # what the name matched: path, id, stem, alias, title, undated, definition, file
    place: Place | None = None
    broken_anchor: bool = False

    @property
    def found(self) -> bool:
        return self.note is not None or self.file is not None


NOWHERE = Target()


class Table:
    """Notes by one kind of name. An exact match beats a folded one."""

    def __init__(self, names: list[str], notes: Collection[Note]) -> None:
        self._names = names if "".join(names).isascii() else list(map(nfc, names))
        self._notes = notes

    def _grouped(self, names: list[str]) -> dict[str, list[Note]]:
        table = {name: [note] for name, note in zip(names, self._notes, strict=False)}
        if len(table) < len(self._notes):
            groups: dict[str, dict[str, Note]] = {}
            for name, note in zip(names, self._notes, strict=True):
                groups.setdefault(name, {})[note.id] = note
            table = {name: list(group.values()) for name, group in groups.items()}
        return table

    @cached_property
    def exact(self) -> dict[str, list[Note]]:
        return self._grouped(self._names)

    @cached_property
    def folded(self) -> dict[str, list[Note]]:
        names = fold_all(self._names)
        return self.exact if names == self._names else self._grouped(names)

    def get(self, name: str) -> list[Note]:
        return self.exact.get(name) or self.folded.get(fold(name)) or []


def _table(pairs: list[tuple[str, Note]]) -> Table:
    return Table([name for name, _ in pairs], [note for _, note in pairs])


def _target(matches: Sequence[Match], step: str) -> Target:
    if len(matches) > 1:
        names = sorted(match if isinstance(match, str) else match.id for match in matches)
        return Target(candidates=tuple(names), step=step)
    match = matches[0]
    return (
        Target(None, match, (), step) if isinstance(match, str) else Target(match, None, (), step)
    )


def joined(folder: str, path: str) -> str:
    both = f"{folder}/{path}" if folder else path
    return posixpath.normpath(both) if "/" in path or path.startswith(".") else both


class Resolver:
    def __init__(
        self,
        notes: Sequence[tuple[Note, Document, int]],
        repository: Repository,
        symlinks: dict[str, str],
    ) -> None:
        self._notes = notes
        self._repository = repository
        self._symlinks = symlinks
        self._where = {note.id: index for index, (note, _, _) in enumerate(notes)}
        self._known: dict[str, dict[str, Target]] = {}  # by folder, then by name
        self._anchors: dict[str, Anchors] = {}
        self._places: dict[str, dict[int, list[Place]]] = {}
        self._definitions: dict[str, dict[str, Link]] = {}

    def resolve(self, source: Note, link: Link) -> Target:
        if link.form in PATH_FORMS:
            target = self._by_exact_path(source, link.name)
        elif not link.name:
            target = Target(source, step="self")
        else:
            target = self.named(link.name, folder_of(source.path))
            if not target.step:
                target = self._by_definition(source, link) or self.source_file(link.name, source)
        if link.anchor and target.note:
            return self.with_anchor(target, link.anchor, link.form in PATH_FORMS)
        return target

    def faults(self, source: Note) -> Iterator[tuple[Link, Target]]:
        """The links of `source` that lead to no one place. Plainly sound ones pass quickly."""
        _, document, part = self._notes[self._where[source.id]]
        unrivalled = self._unrivalled
        for fields in document.link_fields(part):
            name = fields[1] if fields[0] == WIKI else ""
            if name and (
                note := unrivalled.get(name) or self.named(name, folder_of(source.path)).note
            ):
                anchor = fields[2]
                if not anchor or self._notes[self._where[note.id]][1].has_heading(anchor):
                    continue
            link = Link(*fields)
            target = self.resolve(source, link)
            if target.broken_anchor or not target.found:
                yield link, target

    def named(self, name: str, folder: str = "") -> Target:
        """The steps that need nothing but the name and the folder of the note that holds it."""
        known = self._known.setdefault(folder, {})
        target = known.get(name)
        if target is None:
            target = known[name] = self._first_match(nfc(name), nfc(folder))
        return target

    def _first_match(self, name: str, folder: str) -> Target:
        matches: Sequence[Match]
        if matches := self._by_path(name, folder):
            return _target(matches, "path")
        if matches := self.ids.get(name):
            return _target(matches, "id")
        if matches := self._by_suffix(name):
            return _target(matches, "stem")
        for step, table in (
            ("alias", self.aliases),
            ("title", self.titles),
            ("undated", self.undated),
        ):
            if matches := table.get(name):
                return _target(matches, step)
        return NOWHERE

    @cached_property
    def files(self) -> dict[str, Note]:
        table = {nfc(note.path): note for note, _, part in self._notes if not part}
        links = self._symlinks.items()
        return table | {nfc(link): table[nfc(own)] for link, own in links if nfc(own) in table}

    @cached_property
    def _unrivalled(self) -> dict[str, Note]:
        """Stems that no other note has as its stem or id, so that every step agrees on them."""
        ids = self.ids.folded
        return {
            name: notes[0]
            for name, notes in self.stems.folded.items()
            if len(notes) == 1 and "." not in name and ids.get(name, notes) == notes
        }

    @cached_property
    def _bare_paths(self) -> list[str]:
        return [path[:-3] if path.endswith(".md") else without_suffix(path) for path in self.files]

    @cached_property
    def _bare_names(self) -> list[str]:
        return [path.rpartition("/")[2] for path in self._bare_paths]

    @cached_property
    def _paths(self) -> Table:
        return Table(self._bare_paths, self.files.values())

    @cached_property
    def ids(self) -> Table:
        # Notes that declare one id all answer to it, which makes a link to it ambiguous.
        declared = [(d.heads[0].id, n) for n, d, part in self._notes if not part and d.heads[0].id]
        own = [(note.id, note) for note, _, _ in self._notes]
        return _table(own + [(name, note) for name, note in declared if name != note.id])

    @cached_property
    def stems(self) -> Table:
        return Table(self._bare_names, self.files.values())

    @cached_property
    def aliases(self) -> Table:
        return _table([(alias, note) for note, _, _ in self._notes for alias in note.aliases])

    @cached_property
    def titles(self) -> Table:
        return _table([(note.title, note) for note, _, _ in self._notes])

    @cached_property
    def undated(self) -> Table:
        stems = zip(self._bare_names, self.files.values(), strict=True)
        named = [(note.id, note) for note, _, _ in self._notes if note.id[:1].isdigit()]
        named += [(stem, note) for stem, note in stems if stem[:1].isdigit() and stem != note.id]
        return _table([(without_date(name), note) for name, note in named])

    def _paths_for(self, name: str, folder: str) -> tuple[str, ...]:
        if name.startswith("/"):
            path = joined("", name.lstrip("/") or ".")
            return path, self._repository.to_root(path)
        return joined(folder, name), joined("", name)

    def _by_path(self, name: str, folder: str) -> Sequence[Match]:
        # The commonest link of all is the name of a file in the same folder.
        if "." not in name and (note := self.files.get(f"{folder}/{name}.md")):
            return [note]
        paths = self._paths_for(name, folder)
        if "." in name and extension_of(name) in ATTACHMENT_EXTENSIONS:
            for path in paths:
                if found := self._on_disk(path):
                    return [found]
        for path in paths:
            if note := self.files.get(path):
                return [note]
            if notes := self._paths.exact.get(path):
                return notes
        for path in paths:
            if notes := self._paths.folded.get(fold(without_suffix(path))):
                return notes
        return ()

    def _by_suffix(self, name: str) -> Sequence[Match]:
        attachment = extension_of(name) in ATTACHMENT_EXTENSIONS
        for same, table in ((nfc, self.stems.exact), (fold, self.stems.folded)):
            wanted = "/" + same(without_suffix(name))
            matches: list[Match] = [
                note
                for note in table.get(name_of(wanted), ())
                if "/" not in name or ("/" + same(without_suffix(note.path))).endswith(wanted)
            ]
            if attachment and not matches:
                found = self._repository.ending_in(name, folded=same is fold)
                paths = map(self._repository.to_root, found)
                matches += [path for path in paths if not path.startswith("../")]
            if matches:
                return matches
        return ()

    def _by_definition(self, source: Note, link: Link) -> Target | None:
        if source.path not in self._definitions:
            parts = self._notes[self._where[source.id]][1].links
            found = [other for part in parts for other in part if other.form == DEFINITION]
            self._definitions[source.path] = {fold(d.key.split("|")[0]): d for d in found[::-1]}
        table = self._definitions[source.path]
        if definition := table.get(fold(link.name)) or table.get(fold(link.written)):
            for path in (definition.name + ".md", definition.name):  # Foam may leave `.md` out
                if (target := self._by_exact_path(source, path)).found:
                    return target._replace(step="definition")
        return None

    def source_file(self, name: str, source: Note) -> Target:
        repository = self._repository
        for spelled in (name, name + ".md"):
            paths = self._paths_for(spelled, folder_of(source.path))
            for path in (*paths, repository.to_root(joined("", spelled.lstrip("/") or "."))):
                inner = repository.from_root(path)
                if not inner.startswith("../") and repository.has_file(inner):
                    if found := self._on_disk(path):
                        return Target(file=found, step="file")
            if matches := repository.ending_in(spelled):
                return _target([repository.to_root(path) for path in matches], "file")
        return NOWHERE

    def exact_path(self, source_path: str, written: str) -> str:
        """The path from the root that a Markdown link names, whether or not anything is there."""
        if written.startswith("/"):
            return self._repository.to_root(joined("", written.lstrip("/") or "."))
        path = joined(folder_of(source_path), written) if written else source_path
        if path.startswith("../"):  # it may climb out of the root and come back in
            inner = self._repository.from_root(path)
            return path if inner.startswith("../") else self._repository.to_root(inner)
        return path

    def _by_exact_path(self, source: Note, written: str) -> Target:
        if not written:
            return Target(source, step="self")
        path = self.exact_path(source.path, written)
        if note := self.files.get(nfc(path)):
            return Target(note, step="path")
        found = self._on_disk(path)
        return Target(file=found, step="path") if found else NOWHERE

    def _on_disk(self, path: str) -> str | None:
        inner = self._repository.from_root(path)
        found = self._repository.on_disk(inner)
        return found and (path if found == inner else self._repository.to_root(found))

    def anchors(self, note: Note) -> Anchors:
        """An entry's own places; for a file, all of them."""
        anchors = self._anchors.get(note.id)
        if anchors is None:
            _, document, part = self._notes[self._where[note.id]]
            if part and note.path not in self._places:
                by_part = self._places[note.path] = {}
                for place in document.places():
                    by_part.setdefault(place.part, []).append(place)
            places = self._places[note.path][part] if part else document.places()
            anchors = self._anchors[note.id] = Anchors(places)
        return anchors

    def with_anchor(self, target: Target, anchor: str, is_fragment: bool = False) -> Target:
        """An anchor into a journal file leads to the entry that holds it."""
        note = target.note
        assert note is not None
        index = self._where[note.id]
        first = index - self._notes[index][2]
        place = self.anchors(note).find(anchor)
        if place is None and target.step == "self":
            place = self.anchors(self._notes[first][0]).find(anchor)
        if place is None:
            is_top = is_fragment and anchor.lower() == "top"  # every browser knows this one
            return Target(note, None, (), target.step, None, not is_top)
        return Target(self._notes[first + place.part][0], None, (), target.step, place)
