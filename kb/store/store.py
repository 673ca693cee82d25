"""The notes as rows. Each method reads only the rows that it needs."""

import copy
import datetime
import json
import time
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from typing import Any

from kb.model import Note
from kb.parse.records import AnchorPlace, Citation, Detail, Link, NoteHead, Problem, Silence
from kb.settings import Settings
from kb.store import discovery, loading, rows
from kb.store.catalogue import ONE_OF, Catalogue, Tables
from kb.store.ids import Ids
from kb.store.rows import FileRows
from kb.store.sieve import Sieve
from kb.text.lines import digest_of
from kb.text.names import fold

_LISTINGS = ("everything", "notes", "newest_date")  # cached, and different in a view
_new = tuple.__new__  # skips a named tuple's argument handling, which would slow lint


class Store:
    """A snapshot of the notes, in the order of their files and lines.

    `everything` is `notes` plus one stand-in for each journal file as a whole. `files` has every
    note file by its path, the unreadable ones too.
    """

    def __init__(self, settings: Settings, *, wait: bool = True, whole: bool = True) -> None:
        """Without `wait`, raises `NotReadyError` where there is much to parse.

        Without `whole`, new files are read only as far as checking their links takes.
        """
        started = time.time_ns()
        self.settings = settings
        self.found = discovery.discover(settings)
        self.version = loading.version(settings)
        fits = partial(rows.shares_files, self.found.files)
        self.catalogue = Catalogue(settings, fits, wait=wait)
        tables = loading.open_tables(self.catalogue, self.version)
        on_disk = loading.stamps(self.found.files, started)
        self.files = loading.update(tables, settings, on_disk, wait=wait, whole=whole)
        # Each layer of tables, with the files whose rows a later layer replaces.
        self._layers: list[tuple[Tables, frozenset[str]]] = [(tables, frozenset())]
        self.hidden: frozenset[str] = frozenset()
        self.removed: frozenset[str] = frozenset()  # by an overlay, though they are still on disk
        self._forget()
        if faults := self.found.faults:
            self._cover([loading.unreadable(path, "", faults[path]) for path in faults], ())

    def overlaid(
        self, texts: Mapping[str, str | None], settings: Settings | None = None
    ) -> "Store":
        """The store as it would be if these files had these texts. None removes a file."""
        after = copy.copy(self)
        written = [(path, text) for path, text in texts.items() if text is not None]
        new = loading.of_texts(written, settings or self.settings)
        after._cover(new, [path for path, text in texts.items() if text is None])
        return after

    def without(self, ids: Iterable[str]) -> "Store":
        """A view that does not list these notes. Names resolve as they did before."""
        view = copy.copy(self)
        view.hidden = self.hidden.union(ids)
        for listing in _LISTINGS:
            vars(view).pop(listing, None)
        return view

    def _cover(self, new: list[FileRows], gone: Collection[str]) -> None:
        before, added = self.files, {item.file.path: item.file for item in new}
        self.files, self.removed = before | added, self.removed.union(gone).difference(added)
        if gone or any(p not in before or before[p].ids != added[p].ids for p in added):
            self.files = {path: self.files[path] for path in sorted(self.files.keys() - gone)}
            vars(self).pop("ids", None)
        layer = Tables(None, "notes", self.version, rows.SCHEMA)
        layer.write(lambda connection: rows.replace(connection, new, ()))
        self._layers = [(tables, masked.union(added, gone)) for tables, masked in self._layers]
        self._layers.append((layer, frozenset()))
        self._forget()

    def _forget(self) -> None:
        self._notes: dict[str, Note] = {}
        self._details: dict[str, Detail] = {}
        self._fetched: dict[tuple[str, str], str] = {}
        self._links: dict[str, list[Link]] = {}
        for listing in _LISTINGS:
            vars(self).pop(listing, None)

    def _rows(self, query: str, *values: object) -> list[Any]:
        """The query's first column is `path`."""
        found = []
        for tables, masked in self._layers:
            listed = tables.rows(query, values)
            found += [row for row in listed if row[0] not in masked] if masked else listed
        return found

    def _decoded(self, table: str, column: str, note_id: str) -> Any:
        if fetched := self._fetched.get((column, note_id)):
            return json.loads(fetched)
        query = f"SELECT path, {column} FROM {table} WHERE path = ? AND part = ?"
        return json.loads(self._rows(query, *self.ids.where[note_id])[0][1])

    def _ids_of(self, found: Iterable[Any]) -> list[str]:
        """The visible notes that rows of `path, part` stand for."""
        ids = (self.ids.at(*place) for place in sorted({row[:2] for row in found}))
        return [note_id for note_id in ids if note_id not in self.hidden]

    @cached_property
    def ids(self) -> Ids:
        shared = filter(self.found.checkout_of, self.files) if self.found.checkouts else ()
        return Ids(self.files.values(), self.found.aliases, shared)

    def __len__(self) -> int:
        """How many `notes` there are, without reading them."""
        return len(self.notes) if self.hidden else len(self.ids) - len(self.ids.of_entries)

    def __contains__(self, note_id: str) -> bool:
        return note_id in self.ids.where

    def __getitem__(self, note_id: str) -> Note:
        return self._notes.get(note_id) or self._note(
            note_id, self._decoded("notes", "head", note_id)
        )

    def _note(self, note_id: str, fields: list[Any]) -> Note:
        head = _new(NoteHead, fields)
        note = Note(
            note_id,
            head.title,
            head.type,
            datetime.date.fromisoformat(head.date) if head.date else None,
            tuple(head.tags),
            head.branch or None,
            self.ids.where[note_id][0],
            head.line,
            tuple(head.aliases),
            head.status or None,
            head.draft,
        )
        return self._notes.setdefault(note_id, note)

    @cached_property
    def everything(self) -> list[Note]:
        found = sorted(self._rows("SELECT path, part, head FROM notes"))
        heads = json.loads(f"[{','.join([row[2] for row in found])}]")
        notes = map(self._note, [self.ids.at(path, part) for path, part, _ in found], heads)
        return [note for note in notes if self.shows(note)]

    @cached_property
    def notes(self) -> list[Note]:
        stand_ins = {self.ids.of_file[path] for path in self.ids.of_entries}
        return [note for note in self.everything if note.id not in stand_ins]

    def shows(self, note: Note) -> bool:
        return note.id not in self.hidden

    def notes_in(self, path: str) -> list[Note]:
        """A file's own note, then its entries."""
        return [self[note_id] for note_id in self.ids.in_file(path) if note_id not in self.hidden]

    def part(self, note: Note) -> int:
        """0 for a file's own note. Its entries count from 1."""
        return self.ids.where[note.id][1]

    def is_journal_file(self, path: str) -> bool:
        return path in self.ids.of_entries

    def digest(self, path: str) -> str:
        return self.files[path].digest

    def digests(self) -> dict[str, str]:
        """For each id in `everything`, a hash that changes when that note's own text does."""
        own = {
            self.ids.of_file[p]: file.digest
            for p, file in self.files.items()
            if file.ids is not None
        }
        if self.ids.of_entries:
            entries = self._rows("SELECT path, part, digest FROM notes WHERE part > 0")
            own |= {self.ids.at(path, part): digest for path, part, digest in entries}
        return {i: own[i] for i in own if i not in self.hidden} if self.hidden else own

    def dates(self, kind: str | None = None) -> dict[str, str]:
        """For the id of each note, or of each of one type: its ISO date, or an empty string."""
        found = self._rows(
            "SELECT path, part, date FROM notes WHERE type = coalesce(?, type)", kind
        )
        ids = self.ids
        dated = {
            ids.at(p, part): date for p, part, date in found if part or p not in ids.of_entries
        }
        return {i: dated[i] for i in dated if i not in self.hidden} if self.hidden else dated

    @cached_property
    def newest_date(self) -> datetime.date:
        if self.hidden or len(self._layers) > 1:
            newest = max(self.dates().values(), default="")
        else:
            newest = self._rows("SELECT path, max(date) FROM notes")[0][1]
        return datetime.date.fromisoformat(newest) if newest else datetime.date.min

    def head(self, note: Note) -> NoteHead:
        return _new(NoteHead, self._decoded("notes", "head", note.id))

    def detail(self, note: Note) -> Detail:
        if note.id not in self._details:
            fields = self._decoded("contents", "detail", note.id)
            if fields is None:  # its file was read for links alone, and a link names a lesson
                details = loading.details_of(self.settings, self.files[note.path])
                for one, fields in zip(self.ids.in_file(note.path), details, strict=True):
                    self._details[one] = Detail.of(fields, self[one])
            else:
                self._details[note.id] = Detail.of(fields, note)
        return self._details[note.id]

    def fetch(self, ids: Iterable[str]) -> None:
        """Read the rows of these notes now, for worker processes, which must not use SQLite."""
        paths = json.dumps(list({self.ids.where[note_id][0] for note_id in ids}))
        for table, column in (("notes", "head"), ("contents", "detail")):
            query = f"SELECT path, part, {column} FROM {table} WHERE path {ONE_OF}"
            for path, part, text in self._rows(query, paths):
                self._fetched[column, self.ids.at(path, part)] = text

    def links(self, note: Note) -> list[Link]:
        if note.id not in self._links:
            found = self._decoded("contents", "links", note.id)
            self._links[note.id] = [_new(Link, link) for link in found]
        return self._links[note.id]

    def citations(self, note: Note) -> list[Citation]:
        return [_new(Citation, item) for item in self._decoded("contents", "citations", note.id)]

    def places(self, note: Note) -> list[AnchorPlace]:
        """An entry's own headings and blocks. For a file, all of them."""
        ids = [note.id] if self.part(note) else self.ids.in_file(note.path)
        found = [_new(AnchorPlace, p) for i in ids for p in self._decoded("contents", "places", i)]
        return sorted(found, key=lambda place: place.line)

    def problems(self) -> dict[str, list[Problem]]:
        found = sorted(self._rows("SELECT path, problems FROM outlines WHERE problems != ''"))
        return {path: [Problem(*item) for item in json.loads(listed)] for path, listed in found}

    def silences(self, path: str) -> list[Silence]:
        found = self._rows("SELECT path, silences FROM outlines WHERE path = ?", path)
        return [Silence(*item) for _, listed in found for item in json.loads(listed)]

    def outlines(self) -> list[tuple[str, str, str]]:
        """Each file's path, the names that it links to, and its headings, one to a line."""
        return self._rows("SELECT path, wanted, headings FROM outlines")

    def named(self, kind: str, name: str) -> list[str]:
        """The ids of the notes with this `title` or `alias`. An exact match beats a folded one."""
        query = "SELECT path, part, written FROM names WHERE kind = ? AND name = ?"
        found = sorted(self._rows(query, kind, fold(name)))
        found = [row for row in found if row[2] == name] or found
        return list(dict.fromkeys(self.ids.at(path, part) for path, part, _ in found))

    def names(self, kind: str) -> list[str]:
        """Every folded `title` or `alias`."""
        return [row[1] for row in self._rows("SELECT path, name FROM names WHERE kind = ?", kind)]

    def names_digest(self) -> str:
        """A hash that changes when any note's path, id, title or alias does."""
        query = "SELECT path, path || part || name FROM names WHERE kind IN ('alias', 'title')"
        names = [row[1] for row in self._rows(query)]
        return digest_of("\n".join([*names, *self.ids.where]).encode())

    def having(self, kind: str, keys: Iterable[str]) -> list[str]:
        """The ids of the notes with a `link`, `citation` or `trait` that has one of these keys.

        The keys come from `link_key`, `citation_key` and `Detail.traits`.
        """
        query = f"SELECT path, part FROM names WHERE kind = ? AND name {ONE_OF}"
        found = self._rows(query, kind, json.dumps(list(keys)))
        return self._ids_of(self._own(found) if kind == "citation" else found)

    def _own(self, found: Collection[Any]) -> Collection[Any]:
        """Without the rows of shared notes, whose citations mean another repository."""
        if not self.found.checkouts:
            return found
        return [row for row in found if not self.found.checkout_of(row[0])]

    def with_trait(self, trait: str) -> list[Note]:
        return [self[note_id] for note_id in self.having("trait", [trait])]

    def sieves(self, kind: str) -> list[tuple[str, Sieve]]:
        """Each trigger of this kind, with the id of its note."""
        query = "SELECT path, part, written FROM names WHERE kind = 'trigger' AND name = ?"
        found = self._rows(query, kind)
        sieves = json.loads(f"[{','.join([row[2] for row in found])}]")
        ids = [self.ids.at(path, part) for path, part, _ in found]
        return [
            (i, _new(Sieve, s)) for i, s in zip(ids, sieves, strict=True) if i not in self.hidden
        ]

    def citing(self, keys: Iterable[str], holding: str = "") -> list[tuple[str, str]]:
        """The note id and text of each citation that has one of the keys or holds that text."""
        query = "SELECT path, part, written FROM names WHERE kind = 'citation' AND "
        found = set(self._rows(f"{query} name {ONE_OF}", json.dumps(list(keys))))
        found.update(self._rows(f"{query} instr(written, ?)", holding) if holding else ())
        cited = ((self.ids.at(path, part), text) for path, part, text in sorted(self._own(found)))
        return [pair for pair in cited if pair[0] not in self.hidden]
