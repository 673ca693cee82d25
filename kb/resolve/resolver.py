"""The one resolver. Lint, graph, rename and site all ask it, so they cannot disagree."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from kb.model import Note
from kb.parse.records import DEFINITION, HTML, PATH_FORMS, AnchorPlace, Link, StoredLesson
from kb.resolve.anchors import Anchors
from kb.resolve.repository import Repository
from kb.store.rows import NEEDS_RESOLVING
from kb.store.store import Store
from kb.text.names import (
    extension_of,
    fold,
    folder_of,
    name_of,
    nfc,
    without_suffix,
)
from kb.text.words import ATTACHMENT_EXTENSIONS

# Every browser knows `#top`, and GitHub adds `#readme` and line numbers.
_BUILT_IN_FRAGMENT = re.compile(r"(?i:top|readme)|L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?")
DENDRON_VAULT = re.compile(r"^dendron://[^/]+/")


class Target(NamedTuple):
    """Where a link leads. With neither `note` nor `file` it is broken, or has `candidates`."""

    note: Note | None = None
    file: str | None = None  # relative to the root
    candidates: tuple[str, ...] = ()
    step: str = ""  # what the name matched: path, id, stem, alias, title, undated, definition, file
    place: AnchorPlace | None = None
    broken_anchor: bool = False

    @property
    def found(self) -> bool:
        return self.note is not None or self.file is not None


NOWHERE = Target()


def joined(folder: str, path: str) -> str:
    both = f"{folder}/{path}" if folder else path
    return posixpath.normpath(both) if "/" in path or path.startswith(".") else both


def _files(paths: Sequence[str], step: str) -> Target:
    if len(paths) > 1:
        return Target(candidates=tuple(sorted(paths)), step=step)
    return Target(file=paths[0], step=step)


class Resolver:
    def __init__(self, store: Store, repository: Repository) -> None:
        self._store = store
        self._repository = repository
        self._dialect = store.settings.link_dialect
        self._known: dict[str, dict[str, Target]] = {}  # by folder, then by name
        self._targets: dict[str, list[tuple[Link, Target]]] = {}
        self._anchors: dict[str, Anchors] = {}
        self._lessons: dict[str, dict[str, StoredLesson]] = {}  # by note, then by slug
        self._definitions: dict[str, dict[str, Link]] = {}

    def targets(self, note: Note) -> list[tuple[Link, Target]]:
        """The links that a reader follows, each with where it leads."""
        if note.id not in self._targets:
            links = [
                link for link in self._store.links(note) if link.form not in (DEFINITION, HTML)
            ]
            pairs = [(link, self.resolve(note, link)) for link in links]
            self._targets[note.id] = [
                pair for pair in pairs if not pair[1].note or self._store.shows(pair[1].note)
            ]
        return self._targets[note.id]

    def resolve(self, source: Note, link: Link) -> Target:
        if link.form in PATH_FORMS:
            target = self._by_exact_path(source, link.name)
            if not target.found and link.form != HTML and self._dialect == "obsidian":
                target = self._as_in_obsidian(source, link.name)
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
        """The links of `source` that are broken or ambiguous."""
        for link in self._store.links(source):
            target = self.resolve(source, link)
            if target.broken_anchor or not target.found:
                yield link, target

    def doubtful_files(self) -> Iterator[str]:
        """The files that may have `faults`. Every link of the others is known to work."""
        ids, outlines = self._store.ids, self._store.outlines()
        claimed = ids.by_id.folded
        # A file name that no other note has, as its name or id, can only lead to that file.
        unrivalled = {
            name: found
            for name, found in ids.by_stem.folded.sole.items()
            if "." not in name and (claimed.sole.get(name) == found or not claimed.get(name))
        }
        headings = {ids.of_file.get(path): listed for path, _, listed in outlines}
        for path, wanted, _ in outlines:
            for written in filterfalse(unrivalled.__contains__, filter(None, wanted.split("\n"))):
                name, _, anchor = written.partition("#")
                found = unrivalled.get(name)
                if not found and name != NEEDS_RESOLVING:
                    note = self.named(name, folder_of(path)).note
                    found = note.id if note else None
                if not found or (anchor and f"\n{anchor}\n" not in headings.get(found, "")):
                    yield path
                    break

    def named(self, name: str, folder: str = "") -> Target:
        """The steps that need nothing but the name and the folder of the note that holds it."""
        known = self._known.setdefault(folder, {})
        target = known.get(name)
        if target is None:
            target = known[name] = self._first_match(nfc(name), nfc(folder))
        return target

    def _first_match(self, name: str, folder: str) -> Target:
        """With shared notes, a note of the link's own checkout beats any other."""
        name = DENDRON_VAULT.sub("", name) if self._dialect == "dendron" else name
        matches = filter(None, self._matches(name, folder))
        if not self._store.found.checkouts:
            return next(matches, NOWHERE)
        store, listed = self._store, list(matches)
        home = store.found.checkout_of(folder)
        for target in listed:
            ids = [target.note.id] if target.note else target.candidates
            near = [i for i in ids if i in store and store.found.checkout_of(store[i].path) == home]
            if target.file or near:
                return self._notes(near, target.step) or target
        return listed[0] if listed else NOWHERE

    def _matches(self, name: str, folder: str) -> Iterator[Target | None]:
        store = self._store
        yield self._by_path(name, folder)
        yield self._notes(store.ids.by_id.get(name), "id")
        yield self._by_suffix(name)
        yield self._notes(store.named("alias", name), "alias")
        yield self._notes(store.named("title", name), "title")
        yield self._notes(store.ids.by_undated.get(name), "undated")
        yield self._logseq_day(name) if self._dialect == "logseq" else None

    def _as_in_obsidian(self, source: Note, written: str) -> Target:
        """Obsidian finds a Markdown link's file as it does a wiki-link's: by the path's end."""
        name = nfc(written)
        return self._by_path(name, nfc(folder_of(source.path))) or self._by_suffix(name) or NOWHERE

    def _logseq_day(self, name: str) -> Target | None:
        """Logseq links to `journals/2026_03_04.md` as `[[Mar 4th, 2026]]`."""
        from kb.parse import dates

        spelled = dates.find(name) if len(name.split()) <= 4 else None
        day = spelled and spelled.read(self._store.settings.date_order)
        return self._by_suffix(f"{day:%Y_%m_%d}") if day else None

    def _notes(self, ids: Sequence[str], step: str) -> Target | None:
        if len(ids) > 1:
            return Target(candidates=tuple(sorted(ids)), step=step)
        return Target(self._store[ids[0]], step=step) if ids else None

    def at(self, path: str) -> Note | None:
        """The note whose file, or a symlink to it, has this path from the root."""
        found = self._store.ids.by_path.get(nfc(path))
        return self._store[found] if found else None

    def _paths_for(self, name: str, folder: str) -> tuple[str, ...]:
        top = self._store.found.checkout_of(folder)
        if name.startswith("/"):
            path = joined(top, name.lstrip("/") or ".")
            return path, self._repository.to_root(path)
        return joined(folder, name), joined(top, name)

    def _by_path(self, name: str, folder: str) -> Target | None:
        # The commonest link of all is the name of a file in the same folder.
        if "." not in name and (note := self.at(f"{folder}/{name}.md")):
            return Target(note, step="path")
        paths, bare = self._paths_for(name, folder), self._store.ids.by_bare_path
        if "." in name and extension_of(name) in ATTACHMENT_EXTENSIONS:
            for path in paths:
                if found := self._on_disk(path):
                    return Target(file=found, step="path")
        for path in paths:
            if note := self.at(path):
                return Target(note, step="path")
            if ids := bare.exact.get(path):
                return self._notes(ids, "path")
        for path in paths:
            if ids := bare.folded.get(fold(without_suffix(path))):
                return self._notes(ids, "path")
        return None

    def _by_suffix(self, name: str) -> Target | None:
        ids = self._store.ids
        for same, table in ((nfc, ids.by_stem.exact), (fold, ids.by_stem.folded)):
            wanted = "/" + same(without_suffix(name))
            if matches := [
                found
                for found in table.get(name_of(wanted))
                if "/" not in name
                or f"/{same(without_suffix(ids.where[found][0]))}".endswith(wanted)
            ]:
                return self._notes(matches, "stem")
            if extension_of(name) in ATTACHMENT_EXTENSIONS:
                paths = map(
                    self._repository.to_root, self._repository.ending_in(name, folded=same is fold)
                )
                if inside := [path for path in paths if not path.startswith("../")]:
                    return _files(inside, "stem")
        return None

    def _by_definition(self, source: Note, link: Link) -> Target | None:
        if source.path not in self._definitions:
            parts = (
                self._store.links(self._store[i]) for i in self._store.ids.in_file(source.path)
            )
            found = [other for part in parts for other in part if other.form == DEFINITION]
            self._definitions[source.path] = {fold(d.key.split("|")[0]): d for d in found[::-1]}
        table = self._definitions[source.path]
        if definition := table.get(fold(link.name)) or table.get(fold(link.written)):
            for path in (definition.name + ".md", definition.name):  # Foam may leave `.md` out
                if (target := self._by_exact_path(source, path)).found:
                    return target._replace(step="definition")
        return None

    def source_file(self, name: str, source: Note) -> Target:
        if self._store.found.checkout_of(source.path):
            return NOWHERE  # it means a file of some other repository
        repository = self._repository
        for spelled in (name, name + ".md"):
            paths = self._paths_for(spelled, folder_of(source.path))
            for path in (*paths, repository.to_root(joined("", spelled.lstrip("/") or "."))):
                inner = repository.from_root(path)
                if not inner.startswith("../") and repository.has_file(inner):
                    if found := self._on_disk(path):
                        return Target(file=found, step="file")
            matches = {repository.to_root(path) for path in repository.ending_in(spelled)}
            if matches := matches - self._store.removed:
                return _files(list(matches), "file")
        return NOWHERE

    def exact_path(self, source_path: str, written: str) -> str:
        """The path from the root that a Markdown link names, whether or not anything is there."""
        if written.startswith("/"):
            top, path = self._store.found.checkout_of(source_path), written.lstrip("/") or "."
            return joined(top, path) if top else self._repository.to_root(joined("", path))
        path = joined(folder_of(source_path), written) if written else source_path
        if path.startswith("../"):  # it may climb out of the root and come back in
            inner = self._repository.from_root(path)
            return path if inner.startswith("../") else self._repository.to_root(inner)
        return path

    def _by_exact_path(self, source: Note, written: str) -> Target:
        if not written:
            return Target(source, step="self")
        path = self.exact_path(source.path, written)
        if note := self.at(path):
            return Target(note, step="path")
        found = self._on_disk(path)
        return Target(file=found, step="path") if found else NOWHERE

    def _on_disk(self, path: str) -> str | None:
        inner = self._repository.from_root(path)
        found = None if path in self._store.removed else self._repository.on_disk(inner)
        return found and (path if found == inner else self._repository.to_root(found))

    def anchors(self, note: Note) -> Anchors:
        """An entry's own places; for a file, all of them."""
        if note.id not in self._anchors:
            self._anchors[note.id] = Anchors(self._store.places(note))
        return self._anchors[note.id]

    def with_anchor(self, target: Target, anchor: str, is_fragment: bool = False) -> Target:
        """An anchor into a journal file leads to the entry that holds it."""
        note = target.note
        assert note is not None
        store = self._store
        place = self.anchors(note).find(anchor)
        if place is None and target.step == "self":
            place = self.anchors(store[store.ids.at(note.path, 0)]).find(anchor)
        if place is None and not is_fragment:  # GitHub would not follow a Markdown link there
            place = self._lesson_place(note, anchor)
        if place is None:
            is_built_in = is_fragment and _BUILT_IN_FRAGMENT.fullmatch(anchor)
            return Target(note, None, (), target.step, None, not is_built_in)
        return Target(store[store.ids.at(note.path, place.part)], None, (), target.step, place)

    def _lesson_place(self, note: Note, slug: str) -> AnchorPlace | None:
        if note.id not in self._lessons:
            detail = self._store.detail(note)
            self._lessons[note.id] = {one.slug: one for one in (detail.overview, *detail.lessons)}
        lesson = self._lessons[note.id].get(nfc(slug))
        if lesson is None:
            return None
        words, part = lesson.title or lesson.headline, self._store.part(note)
        return AnchorPlace(words, 0, lesson.line, part, lesson.slug, lesson.last)
