"""What a note's citations mean: full paths, other notes, commits and issues."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from kb.model import Note
from kb.names import extension_of, folder_of, is_markdown, name_of, nfc, stem_of
from kb.read.records import Citation, CitationScan
from kb.resolve.resolver import joined
from kb.words import SURE_EXTENSIONS

if TYPE_CHECKING:
    from kb.resolve.catalog import Catalog

_SCANS_BEFORE_INDEXING = 25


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


def key_of(kind: str, text: str) -> str:
    """What every spelling of a file, a commit or an issue has in common."""
    return text[:7] if kind == "commit" else name_of(text)


class Evidence:
    def __init__(self, catalog: "Catalog") -> None:
        self._catalog = catalog
        self._repository = catalog.repository
        self._scan = CitationScan(catalog.loaded.documents)
        self._raw: dict[str, list[list[Citation]]] = {}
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

    def that_may_cite(self, texts: Iterable[str]) -> Iterator[Note]:
        """The notes with a citation whose `key_of` is among `texts`, found without resolving."""
        wanted = set(texts)
        for document in self._scan.that_may_cite(list(wanted)):
            for note in self._catalog.notes_in(document.path):
                if any(key_of(c.kind, c.text) in wanted for c in self._citations(note)):
                    yield note

    def stale(self, note: Note) -> list[Stale]:
        """Files that have moved or gone since, unless the note itself tells of that."""
        if not self._catalog.history.changes:
            return []
        cited = self.of(note)
        files = {item.name: item for item in reversed(cited) if item.kind == "file"}
        told = {item.name for item in cited if item.citation.gone}
        commits = tuple(item.name for item in cited if item.kind == "commit")
        found = []
        for path, item in reversed(files.items()):
            fate = None if path in told else self._catalog.history.fate(path)
            if fate and not fate.commit.startswith(commits):
                written = {c.text for c in self._citations(note)}
                if fate.new not in written:
                    found.append(Stale(item, fate.new))
        return found

    def _citations(self, note: Note) -> list[Citation]:
        document, part = self._catalog.place_of(note)
        if note.path not in self._raw:
            self._raw[note.path] = document.citations()
        return self._raw[note.path][part]

    def _resolve(self, note: Note, citation: Citation) -> Cited | None:
        kind, text = citation.kind, citation.text
        if kind in ("commit", "issue"):
            return Cited(kind, text, citation)
        if other := self._mentioned(note, text):
            is_news = other.path != note.path and self._catalog.shows(other)
            return Cited("note", other.id, citation) if is_news else None
        if kind == "path":
            path = self._existing(posixpath.normpath(text))
        else:
            path = self._file(note, text, bool(citation.lines))
        return Cited("file", path, citation) if path else None

    def _mentioned(self, note: Note, text: str) -> Note | None:
        if not is_markdown(text):
            return None
        resolver, text = self._catalog.resolver, nfc(text)
        bare = joined("", text.lstrip("/"))
        for path in (self._repository.to_root(bare), bare, joined(folder_of(note.path), text)):
            if found := resolver.files.get(path):
                return found
        if (copy := self._catalog.imported(bare)) or self._repository.has_file(bare):
            return copy
        # `.claude/qa/x.md` still means the note `qa/x.md` when the root is `.claude`.
        matches = [
            other
            for other in resolver.stems.exact.get(stem_of(text), ())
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
        for candidates in self._candidates(note, name_of(path), existing):
            longer = {full for full in candidates if full.endswith("/" + path) or full == existing}
            # `lsp/client.py` is itself short for `src/lsp/client.py`.
            longer = {a for a in longer if not any(b.endswith("/" + a) for b in longer)}
            if len(longer) == 1:
                return longer.pop()
            if longer:
                return path if "/" in path else None
        return path if "/" in path or has_lines or extension_of(path) in SURE_EXTENSIONS else None

    def _candidates(self, note: Note, name: str, existing: str | None) -> Iterator[Iterable[str]]:
        """Where a short path may be spelled out, nearest first."""
        yield self._full_paths(note).get(name, ())
        yield {p for other in self._near(note) for p in self._full_paths(other).get(name, ())}
        yield [existing] if existing else self._repository.ending_in(name)
        yield self._cited_anywhere(name)

    def _near(self, note: Note) -> Iterator[Note]:
        mentioned = (self._mentioned(note, citation.text) for citation in self._citations(note))
        yield from (other for other in mentioned if other and self._catalog.shows(other))
        yield from (target.note for _, target in self._catalog.targets(note) if target.note)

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
            if len(self._everywhere) >= _SCANS_BEFORE_INDEXING:
                return self._index.get(name, set())
            notes = self.that_may_cite([name])
            self._everywhere[name] = {p for n in notes for p in self._full_paths(n).get(name, ())}
        return self._everywhere[name]

    @cached_property
    def _index(self) -> dict[str, set[str]]:
        table: dict[str, set[str]] = defaultdict(set)
        for note in self._catalog.everything:
            for name, paths in self._full_paths(note).items():
                table[name] |= paths
        return table
