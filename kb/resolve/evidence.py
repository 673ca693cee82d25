"""What a note's citations mean: full paths, other notes, commits and issues."""

import posixpath
import re
from collections.abc import Container, Iterable
from functools import cache
from typing import NamedTuple

from kb.model import Note
from kb.parse.records import Citation
from kb.resolve.file_fates import History
from kb.resolve.resolver import Resolver, joined
from kb.resolve.short_paths import Endings, KnownFiles, NearbyPaths, endings
from kb.store.store import Store
from kb.text.names import extension_of, folder_of, is_markdown, name_of, nfc, stem_of
from kb.text.words import SURE_EXTENSIONS


class Cited(NamedTuple):
    """A `file` by its path from the top of the repository, a `note`, a `commit` or an `issue`."""

    kind: str
    name: str
    citation: Citation


class Stale(NamedTuple):
    """A `file` or a `symbol` that has moved or gone, and where a note names it."""

    kind: str
    name: str
    line: int
    column: int
    now: str = ""  # a moved file's new path
    commit: str = ""  # that moved or deleted a file, unless that is not committed yet

    def __str__(self) -> str:
        if self.kind == "symbol":
            return f"{self.name} is no longer in the code"
        return f"{self.name} " + (f"is now {self.now}" if self.now else "no longer exists")


class Evidence:
    def __init__(self, store: Store, resolver: Resolver, history: History) -> None:
        self._store = store
        self._resolver = resolver
        self._history = history
        self._repository = history.repository
        self._citations = cache(self._own_citations)
        self._resolved: dict[str, list[Cited]] = {}
        self._known = KnownFiles(history)
        self._surroundings: dict[str, NearbyPaths] = {}
        self._full: dict[str, list[str]] = {}
        self._everywhere: dict[str, Endings] = {}

    def _own_citations(self, note: Note) -> list[Citation]:
        """A shared note cites the files, commits and issues of some other repository."""
        return [] if self._store.found.checkout_of(note.path) else self._store.citations(note)

    def of(self, note: Note) -> list[Cited]:
        """Every citation of `note` that means something, repeats included."""
        if note.id not in self._resolved:
            found = (self._resolve(note, citation) for citation in self._citations(note))
            self._resolved[note.id] = _longest_readings([cited for cited in found if cited])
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

    def stale(self, note: Note, unheard: Container[int] = ()) -> list[Stale]:
        """Files that have moved or gone, unless the note tells of that outside `unheard` lines."""
        names = self._history.old_names
        if not (names and any(name_of(one.text) in names for one in self._citations(note))):
            return []  # it names no file that moved or went, so its citations need no resolving
        cited = self.of(note)
        files = {item.name: item for item in reversed(cited) if item.kind == "file"}
        told = {x.name for x in cited if x.citation.gone and x.citation.line not in unheard}
        commits = tuple(item.name for item in cited if item.kind == "commit")
        written = {citation.text for citation in self._citations(note)}
        found = []
        for path, item in reversed(files.items()):
            fate = None if path in told else self._history.fate(path)
            if fate and not fate.commit.startswith(commits) and fate.new not in written:
                at = item.citation.line, item.citation.column
                found.append(Stale("file", path, *at, fate.new, fate.commit))
        return found

    def _resolve(self, note: Note, citation: Citation) -> Cited | None:
        kind, text = citation.kind, citation.text
        if kind in ("commit", "issue"):
            return Cited(kind, text, citation)
        if other := self._mentioned(note, text):
            is_news = other.path != note.path and self._store.shows(other)
            return Cited("note", other.id, citation) if is_news else None
        if kind == "path":
            path = self._known_file(note, text)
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

    def _known_file(self, note: Note, text: str) -> str | None:
        """The existing file that `text` names, if any. The text may be no path at all."""
        # Drop a drive or a folder in the home, unless that is hidden, as `~/.config` is.
        text = re.sub(r"^(?:~/[^./][^/]*|[a-zA-Z]:)(?=/.*/)", "", text)
        path = self._explicit(note, text) if text.startswith("/") else posixpath.normpath(text)
        if not path or (existing := self._existing(path)):
            return path and existing
        found = self._known.ending_in(path) if re.search(r"[ $\[(+].*\.\w+$", path) else []
        return found[0] if len(found) == 1 else None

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
            # A bare name is too common, unless it follows the name of this very folder.
            is_ours = segments[-2:-1] == [self._repository.top.name]
            starts = range(max(len(segments) - (not is_ours), 1))
            tails = ("/".join(segments[start:]) for start in starts)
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
        groups = self._around(note).candidates(path, existing, self._known)
        # Unrelated notes may complete a path that has a folder, but not a bare file name.
        found = next(filter(None, groups), []) or (
            self._cited_anywhere(path) if "/" in path else []
        )
        if len(found) == 1:
            return found[0]
        if "/" in path:
            return path
        # Keep a bare name only if no known file has it, or it would match all of those.
        is_file = has_lines or extension_of(path) in SURE_EXTENSIONS
        return path if is_file and not found and not self._known.ending_in(path) else None

    def _around(self, note: Note) -> NearbyPaths:
        if note.id not in self._surroundings:
            near = [self._mentioned(note, citation.text) for citation in self._citations(note)]
            near += [target.note for _, target in self._resolver.targets(note)]
            others = {other for other in near if other and self._store.shows(other)}
            paths = (path for other in others for path in self._full_paths(other))
            self._surroundings[note.id] = NearbyPaths.of(self._full_paths(note), paths)
        return self._surroundings[note.id]

    def _full_paths(self, note: Note) -> list[str]:
        if note.id not in self._full:
            cited = [(note, item.text) for item in self._citations(note) if item.kind == "file"]
            self._full[note.id] = self._spelled_out(cited)
        return self._full[note.id]

    def _cited_anywhere(self, path: str) -> list[str]:
        name = name_of(path)
        if name not in self._everywhere:
            cited = [(self._store[note_id], text) for note_id, text in self._store.citing([name])]
            self._everywhere[name] = endings(self._spelled_out(cited))
        return self._everywhere[name].get(path, [])

    def _spelled_out(self, cited: list[tuple[Note, str]]) -> list[str]:
        paths = (self._explicit(note, text) for note, text in cited if "/" in text)
        return [path for path in paths if path and not path.startswith("/")]


def _longest_readings(found: list[Cited]) -> list[Cited]:
    """`Forms/a.py` is no citation of its own where it is the end of `Order Forms/a.py`."""

    def end(item: Cited) -> tuple[int, int]:
        return item.citation.line, item.citation.column + len(item.citation.text)

    whole = {end(item): item for item in found if item.citation.kind == "path"}
    return [item for item in found if whole.get(end(item), item) is item] if whole else found
