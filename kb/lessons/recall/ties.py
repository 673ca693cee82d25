"""The lessons that a commit stands behind: those that it added, and those that cite it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from kb.lessons.recall.commits import CommitFacts
from kb.lessons.recall.scopes import Scope, Scopes
from kb.lessons.recall.situation import Hunk
from kb.parse.records import WrittenLesson
from kb.resolve.evidence import Cited
from kb.resolve.workspace import Workspace
from kb.store.rows import citation_key
from kb.text.names import name_of

_LEAST_WORDING = 0.5  # of a lesson's wording must be new in a commit that counts as adding it
_WORD = re.compile(r"[^\W_]+")

Phrase = tuple[str, ...]


class Tie(NamedTuple):
    """The commit `added` or `edited` the lessons, or their note `declares` or `cites` it.

    To declare a commit is to name it in the front matter. `among` counts what shares the tie: the
    scopes that the commit wrote at once, or the commits that the scope names.
    """

    kind: Literal["added", "edited", "declares", "cites"]
    scope: Scope
    lessons: Sequence[WrittenLesson]
    among: int


class Ties:
    def __init__(self, workspace: Workspace, scopes: Scopes) -> None:
        self._workspace = workspace
        self._scopes = scopes
        self._scopes_from = cache(self._scopes_once_in)
        self._phrases = cache(self._phrases_in)
        self._references = cache(self._references_in)

    def by_citation(self, commit: CommitFacts) -> Iterator[Tie]:
        names = [("commit", name) for name in (commit.id, *commit.made_from)]
        names += [("issue", commit.pull_request)] if commit.pull_request else []
        for kind, name in names:
            key = citation_key(kind, name)
            for note_id in self._workspace.store.having("citation", [key]):
                for scope, cited in self._references(note_id).get(key, ()):
                    if cited.kind == kind and cited.name[: len(name)] == name[: len(cited.name)]:
                        yield self._tie(scope, cited)

    def _references_in(self, note_id: str) -> dict[str, list[tuple[Scope, Cited]]]:
        table = defaultdict(list)
        for scope in self._scopes.of(note_id):
            for cited in self._scopes.cited(scope):
                if cited.kind in ("commit", "issue"):
                    table[citation_key(cited.kind, cited.name)].append((scope, cited))
        return table

    def _tie(self, scope: Scope, cited: Cited) -> Tie:
        body = self._scopes.body_line(scope)
        is_declared = cited.citation.line < body
        alike = {
            other.name[:7]
            for other in self._scopes.cited(scope)
            if other.kind == cited.kind and (other.citation.line < body or not is_declared)
        }
        return Tie(
            "declares" if is_declared else "cites", scope, scope.holding([cited]), len(alike)
        )

    def note_files(self, commit: CommitFacts) -> list[str]:
        """The files of a commit whose lessons are still in the notes, by their paths then."""
        return [path for path in (*commit.created, *commit.edited) if self._scopes_from(path)]

    def by_writing(self, commit: CommitFacts, hunks: Sequence[Hunk]) -> list[Tie]:
        """`hunks` holds what the commit did to its Markdown files."""
        found: list[Tie] = []
        for path in self.note_files(commit):
            scopes = self._scopes_from(path)
            own = [hunk for hunk in hunks if hunk.place.path == path]
            written = self._written(path, own)
            if len(scopes) == 1 and path in commit.created:
                # A card that was reworded since is still the card of this commit.
                found.append(Tie("added", scopes[0], written.get(scopes[0], scopes[0].lessons), 0))
            elif written:
                found += [Tie("added", scope, lessons, 0) for scope, lessons in written.items()]
            elif len(scopes) == 1 and own:
                found.append(Tie("edited", scopes[0], scopes[0].lessons, 0))
        added = sum(tie.kind == "added" for tie in found)
        return [tie._replace(among=added if tie.kind == "added" else len(found)) for tie in found]

    def _scopes_once_in(self, path: str) -> list[Scope]:
        """The file at `path` may since have been moved or imported."""
        workspace = self._workspace
        inner = workspace.repository.to_root(path)
        if inner not in workspace.store.files:
            fate = workspace.history.fate(path)
            moved = workspace.repository.to_root(fate.new) if fate and fate.new else inner
            if moved not in workspace.store.files:
                return self._imported_from({inner, moved})
            inner = moved
        return self._scopes.in_file(inner)

    def _imported_from(self, paths: set[str]) -> list[Scope]:
        """`kb import` records only the name of a file that is outside the root."""
        traits = [f"imported:{name_of(p) if p.startswith('../') else p}" for p in paths]
        copies = self._workspace.store.having("trait", traits)
        return [scope for note_id in copies for scope in self._scopes.of(note_id)]

    def _written(self, path: str, hunks: Sequence[Hunk]) -> dict[Scope, list[WrittenLesson]]:
        """Wording, unlike a line number, survives rewrapping, reordering and import."""
        new = _phrases(line for hunk in hunks for line in hunk.added)
        new -= _phrases(line for hunk in hunks for line in hunk.removed)
        if not new:
            return {}
        lessons, holders = self._phrases(path)
        shared = Counter(number for phrase in new for number in holders.get(phrase, ()))
        found = defaultdict(list)
        for number in sorted(shared):
            scope, lesson, size = lessons[number]
            if shared[number] >= _LEAST_WORDING * size:
                found[scope].append(lesson)
        return found

    def _phrases_in(
        self, path: str
    ) -> tuple[list[tuple[Scope, WrittenLesson, int]], dict[Phrase, list[int]]]:
        """The file's lessons, each with its number of phrases, and the lessons with each phrase."""
        lessons: list[tuple[Scope, WrittenLesson, int]] = []
        holders = defaultdict(list)
        for scope in self._scopes_from(path):
            for lesson in scope.lessons:
                phrases = _phrases([lesson.text])
                for phrase in phrases:
                    holders[phrase].append(len(lessons))
                lessons.append((scope, lesson, len(phrases)))
        return lessons, holders


def _phrases(lines: Iterable[str]) -> set[Phrase]:
    words = _WORD.findall(" ".join(lines).lower())
    return set(pairwise(words))
