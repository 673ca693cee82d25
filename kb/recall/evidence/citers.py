"""The stories that cite a file or a folder, found without reading the other notes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from kb.parse.records import StoredLesson
from kb.recall.stories import Stories, Story
from kb.resolve.evidence import Cited
from kb.resolve.workspace import Workspace
from kb.text.names import endings_of, is_inside, name_of

MOST_NOTES = 80  # that are read for one file or folder, unless the caller has room for more
_LEADING_DOTS = re.compile(r"^(?:\.*/)+")

Item = TypeVar("Item")


class Citer(NamedTuple):
    """A story with its citations of one file."""

    story: Story
    cited: Sequence[Cited]

    @property
    def lessons(self) -> Sequence[StoredLesson]:
        return self.story.holding(self.cited)

    @property
    def file(self) -> str:
        return self.cited[0].name

    @property
    def ranges(self) -> list[tuple[int, int]]:
        numbers = (item.citation.lines.split("-") for item in self.cited if item.citation.lines)
        return [(int(ends[0]), max(map(int, ends))) for ends in numbers]


def count(citers: Sequence[Citer]) -> int:
    """The number of citers. Stories that share a citation, as in a list's opening, count once."""
    return len({(citer.story.note.id, citer.cited[0].citation.line) for citer in citers})


class _ByEnding(Generic[Item]):
    """Items by path, found by any path that is the end of theirs or that ends in theirs."""

    def __init__(self, items: Iterable[tuple[str, Item]]) -> None:
        self._whole: dict[str, list[Item]] = defaultdict(list)
        self._longer: dict[str, list[Item]] = defaultdict(list)
        for path, item in items:
            self._whole[path].append(item)
            for ending in endings_of(path):
                self._longer[ending].append(item)

    def like(self, path: str) -> list[Item]:
        shorter = [item for end in (path, *endings_of(path)) for item in self._whole.get(end, ())]
        return shorter + self._longer.get(path, [])


class Citers:
    def __init__(self, workspace: Workspace, stories: Stories) -> None:
        self._workspace = workspace
        self._stories = stories
        self._former = cache(workspace.history.former_names)
        self.notes_for = cache(self._notes_for)
        self._notes_by_path = cache(self._notes_with_name)
        self._in_note = cache(self._citers_in)
        self._in_note_by_path = cache(lambda i: _ByEnding((c.file, c) for c in self._in_note(i)))

    def _notes_for(self, path: str) -> list[str]:
        """The ids of the notes that may cite the path. Newest first, where there are too many."""
        store, names = self._workspace.store, [path, *self._former(path)]
        if self._is_folder(path):
            names += [file for file in self._workspace.repository.files if is_inside(file, path)]
            holding = "." if path == "." else f"{name_of(path)}/"
            found = [note_id for note_id, _ in store.citing(set(map(name_of, names)), holding)]
        else:
            found = [i for name in names for i in self._notes_by_path(name_of(name)).like(name)]
        ids = sorted(set(found))
        if len(ids) > MOST_NOTES:
            dates = store.dates()
            ids.sort(key=lambda note_id: dates.get(note_id, ""), reverse=True)
        return ids

    def of(
        self, path: str, most_notes: int = MOST_NOTES, *, with_lines: bool = False
    ) -> list[Citer]:
        """Those that cite the path, a file in it, or a name that git says it once had.

        `with_lines` reads only the notes that give line numbers for such a file.
        """
        if with_lines:
            traits = [f"lines:{name_of(name)}" for name in (path, *self._former(path))]
            notes = self._workspace.store.having("trait", traits)
        else:
            notes = self.notes_for(path)[:most_notes]
        if self._is_folder(path):
            former = set(self._former(path))
            citers = (citer for note_id in notes for citer in self._in_note(note_id))
            return [c for c in citers if is_inside(c.file, path) or c.file in former]
        has_file = self._workspace.repository.has_file
        return [
            citer
            for note_id in notes
            for name in (path, *self._former(path))
            for citer in self._in_note_by_path(note_id).like(name)
            # The shorter of two paths stands for the longer, unless it is a file of its own.
            if citer.file == name or (name == path and not has_file(min(citer.file, path, key=len)))
        ]

    def _is_folder(self, path: str) -> bool:
        file = self._workspace.repository.top / path
        return os.path.isdir(file) or not (file.suffix or os.path.exists(file))

    def _notes_with_name(self, name: str) -> _ByEnding[str]:
        citations = self._workspace.store.citing([name])
        return _ByEnding((_LEADING_DOTS.sub("", text), note_id) for note_id, text in citations)

    def _citers_in(self, note_id: str) -> list[Citer]:
        return [
            citer
            for story in self._stories.of(note_id)
            if story.has_lesson
            for citer in self._citers_of(story)
        ]

    def _citers_of(self, story: Story) -> Iterator[Citer]:
        files = defaultdict(list)
        for cited in self._stories.cited(story):
            if cited.kind == "file":
                files[cited.name].append(cited)
        return (Citer(story, cited) for cited in files.values())
