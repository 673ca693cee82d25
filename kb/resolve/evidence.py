"""What a note's citations mean: full paths, other notes, commits and issues."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from kb.model import Note
from kb.parse.records import Citation
from kb.resolve.history import History
from kb.resolve.resolver import Resolver, joined
from kb.store.store import Store
from kb.text.names import extension_of, folder_of, is_markdown, name_of, nfc, stem_of
from kb.text.words import SURE_EXTENSIONS

# Files in these folders take common names such as `main.go`, and are rarely what a note means.
_FIXTURE_FOLDERS = frozenset(
    """
    fixture fixtures test-fixtures testdata test-data test_data mocks snapshots golden example
    examples sample samples vendor third_party node_modules""".split()
)


class Cited(NamedTuple):
    """A `file` by its path from the top of the repository, a `note`, a `commit` or an `issue`."""

    kind: str
    name: str
    citation: Citation


class Stale(NamedTuple):
    cited: Cited
    now: str  # empty if the file is gone

    def __str__(self) -> str:
        return f"{self.cited.name} " + (f"is now {self.now}" if self.now else "no longer exists")


def _is_fixture(path: str) -> bool:
    return not _FIXTURE_FOLDERS.isdisjoint(path.lower().replace("__", "").split("/")[:-1])


class Evidence:
    def __init__(self, store: Store, resolver: Resolver, history: History) -> None:
        self._store = store
        self._resolver = resolver
        self._history = history
        self._repository = history.repository
        self._citations = cache(store.citations)
        self._resolved: dict[str, list[Cited]] = {}
        self._full: dict[str, dict[str, set[str]]] = {}
        self._everywhere: dict[str, set[str]] = {}

    def of(self, note: Note) -> list[Cited]:
        """Every citation of `note` that means something, repeats included."""
        if note.id not in self._resolved:
            found = (self._resolve(note, citation) for citation in self._citations(note))
            self._resolved[note.id] = [cited for cited in found if cited]
        return self._resolved[note.id]

    def files(self, note: Note) -> list[str]:
        return list(dict.fromkeys(cited.name for cited in self.of(note) if cited.kind == "file"))

    def that_may_cite(self, keys: Iterable[str]) -> list[Note]:
        """The notes with a citation whose `citation_key` is among `keys`, without resolving."""
        return [self._store[note_id] for note_id in self._store.having("citation", keys)]

    def imported(self, path: str) -> Note | None:
        """The copy that `kb import` made of the file at `path`, which notes still cite."""
        copies = self._with_stem(stem_of(path))
        return next(
            (n for n in copies if self._store.detail(n).meta.get("imported_from") == path), None
        )

    def _with_stem(self, stem: str) -> list[Note]:
        return [self._store[note_id] for note_id in self._store.ids.by_stem.exact.get(stem)]

    def stale(self, note: Note) -> list[Stale]:
        """Files that have moved or gone since, unless the note itself tells of that."""
        if not self._history.changes:
            return []
        cited = self.of(note)
        files = {item.name: item for item in reversed(cited) if item.kind == "file"}
        told = {item.name for item in cited if item.citation.gone}
        commits = tuple(item.name for item in cited if item.kind == "commit")
        found = []
        for path, item in reversed(files.items()):
            fate = None if path in told else self._history.fate(path)
            if fate and not fate.commit.startswith(commits):
                written = {c.text for c in self._citations(note)}
                if fate.new not in written:
                    found.append(Stale(item, fate.new))
        return found

    def _resolve(self, note: Note, citation: Citation) -> Cited | None:
        kind, text = citation.kind, citation.text
        if kind in ("commit", "issue"):
            return Cited(kind, text, citation)
        if other := self._mentioned(note, text):
            is_news = other.path != note.path and self._store.shows(other)
            return Cited("note", other.id, citation) if is_news else None
        if kind == "path":
            path = self._existing(posixpath.normpath(text))
        else:
            path = self._file(note, text, bool(citation.lines))
        return Cited("file", path, citation) if path else None

    def _mentioned(self, note: Note, text: str) -> Note | None:
        if not is_markdown(text):
            return None
        text = nfc(text)
        bare = joined("", text.lstrip("/"))
        for path in (self._repository.to_root(bare), bare, joined(folder_of(note.path), text)):
            if found := self._resolver.at(path):
                return found
        if (copy := self.imported(bare)) or self._repository.has_file(bare):
            return copy
        # `.claude/qa/x.md` still means the note `qa/x.md` when the root is `.claude`.
        matches = [
            other
            for other in self._with_stem(stem_of(text))
            if f"/{other.path}".endswith("/" + bare) or bare.endswith("/" + other.path)
            if "/" in other.path or "/" not in bare
        ]
        return matches[0] if len(matches) == 1 else None

    def _existing(self, path: str) -> str | None:
        options = (path, self._repository.from_root(path))
        inside = [option for option in options if not option.startswith(("../", "/"))]
        return next((option for option in inside if self._repository.has_file(option)), None)

    def _explicit(self, note: Note, text: str) -> str | None:
        """A path with its dots and any absolute start worked out."""
        if text.startswith("/"):
            top = self._repository.top.as_posix().rstrip("/") + "/"
            if text.startswith(top):
                return text[len(top) :]
            segments = text.strip("/").split("/")
            tails = ("/".join(segments[start:]) for start in range(max(len(segments) - 1, 1)))
            return next(filter(None, map(self._existing, tails)), text)
        if text.startswith(("./", "../")):
            path = self._repository.from_root(joined(folder_of(note.path), text))
            if text.startswith("../") or self._repository.has_file(path):
                return None if path.startswith("../") else path
        return text.removeprefix("./").removeprefix(".../")

    def _file(self, note: Note, text: str, has_lines: bool) -> str | None:
        path = self._explicit(note, text)
        if path is None or path.startswith("/"):
            return path
        existing = self._existing(path)
        if existing and "/" in path:
            return existing
        for candidates in self._candidates(note, path, existing):
            longer = {full for full in candidates if full.endswith("/" + path) or full == existing}
            # `lsp/client.py` is itself short for `src/lsp/client.py`.
            longer = {a for a in longer if not any(b.endswith("/" + a) for b in longer)}
            if len(longer) == 1:
                return longer.pop()
            if longer:
                return path if "/" in path else None
        if "/" in path:
            return path
        # Left bare, the name would stand for the fixture that was just passed over.
        is_file = has_lines or extension_of(path) in SURE_EXTENSIONS
        return path if is_file and not self._repository.ending_in(path) else None

    def _candidates(self, note: Note, path: str, existing: str | None) -> Iterator[Iterable[str]]:
        """Where a short path may be spelled out, nearest first."""
        name, own = name_of(path), self._full_paths(note)
        yield own.get(name, ())
        yield {p for other in self._near(note) for p in self._full_paths(other).get(name, ())}
        if existing:
            yield [existing]
        found = self._repository.ending_in(name)
        folders = {folder_of(full) for paths in own.values() for full in paths} if found else ()
        yield [file for file in found if folder_of(file) in folders]
        # The note may just as well mean a file of that name which has since been deleted.
        found += self._history.deleted(name) if found else []
        yield [file for file in found if "/" in path or not _is_fixture(file)]
        # One other note's spelling of a bare name may be any file. With a folder, it is this one.
        yield self._cited_anywhere(name) if "/" in path else ()

    def _near(self, note: Note) -> Iterator[Note]:
        mentioned = (self._mentioned(note, citation.text) for citation in self._citations(note))
        yield from (other for other in mentioned if other and self._store.shows(other))
        yield from (target.note for _, target in self._resolver.targets(note) if target.note)

    def _full_paths(self, note: Note) -> dict[str, set[str]]:
        if note.id not in self._full:
            table = self._full[note.id] = {}
            for citation in self._citations(note):
                if citation.kind == "file" and "/" in citation.text:
                    path = self._explicit(note, citation.text)
                    if path and not path.startswith("/"):
                        table.setdefault(name_of(path), set()).add(path)
        return self._full[note.id]

    def _cited_anywhere(self, name: str) -> set[str]:
        if name not in self._everywhere:
            cited = self._store.citing([name])
            spelled = (self._explicit(self._store[i], text) for i, text in cited if "/" in text)
            self._everywhere[name] = {path for path in spelled if path and path[0] != "/"}
        return self._everywhere[name]
