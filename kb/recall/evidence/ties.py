"""The lessons that are tied to a commit: those that it added, and those that cite it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from kb.git import Hunk
from kb.parse.records import StoredLesson
from kb.recall.evidence.commits import CommitFacts
from kb.recall.stories import Stories, Story
from kb.resolve.evidence import Cited
from kb.resolve.workspace import Workspace
from kb.store.rows import citation_key
from kb.text import terms
from kb.text.names import name_of

_LEAST_WORDING = 0.5  # of a lesson's wording must be new in a commit that counts as adding it

Phrase = tuple[str, ...]


class Tie(NamedTuple):
    """The commit `added` the lessons, or their note `declares` or `cites` it.

    To declare a commit is to name it in the front matter. `among` counts what shares the tie: the
    notes and items that the commit added at once, or the commits that the story names.
    """

    kind: Literal["added", "declares", "cites"]
    lessons: Sequence[StoredLesson]
    among: int


class Ties:
    def __init__(self, workspace: Workspace, stories: Stories) -> None:
        self._workspace = workspace
        self._stories = stories
        self._stories_from = cache(self._stories_once_in)
        self._phrases = cache(self._phrases_in)
        self._references = cache(self._references_in)

    def by_citation(self, commit: CommitFacts) -> Iterator[Tie]:
        names = [("commit", name) for name in (commit.id, *commit.made_from)]
        names += [("issue", commit.pull_request)] if commit.pull_request else []
        for kind, name in names:
            key = citation_key(kind, name)
            for note_id in self._workspace.store.having("citation", [key]):
                for story, cited in self._references(note_id).get(key, ()):
                    if cited.kind == kind and cited.name[: len(name)] == name[: len(cited.name)]:
                        yield self._tie(story, cited)

    def _references_in(self, note_id: str) -> dict[str, list[tuple[Story, Cited]]]:
        table = defaultdict(list)
        for story in self._stories.of(note_id):
            for cited in self._stories.cited(story):
                if cited.kind in ("commit", "issue"):
                    table[citation_key(cited.kind, cited.name)].append((story, cited))
        return table

    def _tie(self, story: Story, cited: Cited) -> Tie:
        body = self._stories.body_line(story)
        is_declared = cited.citation.line < body
        alike = {
            other.name[:7]
            for other in self._stories.cited(story)
            if other.kind == cited.kind and (other.citation.line < body or not is_declared)
        }
        return Tie("declares" if is_declared else "cites", story.holding([cited]), len(alike))

    def note_files(self, commit: CommitFacts) -> list[str]:
        """The files of a commit whose lessons are still in the notes, by their paths then."""
        return [path for path in (*commit.created, *commit.edited) if self._stories_from(path)]

    def by_writing(self, commit: CommitFacts, hunks: Sequence[Hunk]) -> list[Tie]:
        """`hunks` holds what the commit did to its Markdown files."""
        found: list[Sequence[StoredLesson]] = []
        for path in self.note_files(commit):
            stories = self._stories_from(path)
            written = self._written(path, [hunk for hunk in hunks if hunk.place.path == path])
            if path in commit.created and len({story.note.id for story in stories}) == 1:
                # A card that was reworded since is still the card of this commit.
                every = [lesson for story in stories for lesson in story.lessons]
                found.append([*chain(*written.values())] or every)
            else:
                found += written.values()
        return [Tie("added", lessons, len(found)) for lessons in found]

    def _stories_once_in(self, path: str) -> list[Story]:
        """The file at `path` may since have been moved or imported."""
        workspace = self._workspace
        inner = workspace.repository.to_root(path)
        if inner not in workspace.store.files:
            fate = workspace.history.fate(path)
            moved = workspace.repository.to_root(fate.new) if fate and fate.new else inner
            if moved not in workspace.store.files:
                return self._imported_from({inner, moved})
            inner = moved
        return self._stories.in_file(inner)

    def _imported_from(self, paths: set[str]) -> list[Story]:
        """`kb import` records only the name of a file that is outside the root."""
        traits = [f"imported:{name_of(p) if p.startswith('../') else p}" for p in paths]
        copies = self._workspace.store.having("trait", traits)
        return [story for note_id in copies for story in self._stories.of(note_id)]

    def _written(self, path: str, hunks: Sequence[Hunk]) -> dict[Story, list[StoredLesson]]:
        """The lessons that the hunks wrote. They are matched by wording, since lines move."""
        new = _phrases(line for hunk in hunks for line in hunk.added)
        new -= _phrases(line for hunk in hunks for line in hunk.removed)
        if not new:
            return {}
        lessons, holders = self._phrases(path)
        shared = Counter(number for phrase in new for number in holders.get(phrase, ()))
        found = defaultdict(list)
        for number in sorted(shared):
            story, lesson, size = lessons[number]
            if shared[number] >= _LEAST_WORDING * size:
                found[story].append(lesson)
        return found

    def _phrases_in(
        self, path: str
    ) -> tuple[list[tuple[Story, StoredLesson, int]], dict[Phrase, list[int]]]:
        """The file's lessons, each with its number of phrases, and the lessons with each phrase."""
        lessons: list[tuple[Story, StoredLesson, int]] = []
        holders = defaultdict(list)
        for story in self._stories_from(path):
            for lesson in story.lessons:
                phrases = _phrases([lesson.headline if lesson.is_overview else lesson.text])
                for phrase in phrases:
                    holders[phrase].append(len(lessons))
                lessons.append((story, lesson, len(phrases)))
        return lessons, holders


def _phrases(lines: Iterable[str]) -> set[Phrase]:
    return set(pairwise(terms.analyse(" ".join(lines)).sequence))
