"""How often the latest commits changed the files and the symbols that the lessons name."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from kb import checks, git
from kb.errors import or_warn
from kb.lessons.stale.symbols import named_by
from kb.model import Note
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.store.memos import Memos
from kb.system import workers
from kb.text.names import is_identifier, is_markdown, name_of
from kb.text.words import PROSE_ENDINGS, SURE_EXTENSIONS

_WORD = re.compile(r"\w{3,}", re.ASCII)
_MEMBER = re.compile(r"(?<=\w\w\.)[A-Za-z_]\w{4,}\b(?!\.\w|[/-])", re.ASCII)
_GENERATED = re.compile(r"(?:^|/)(?:coverage|dist|node_modules|vendor)/|\.(?:\d+|bak|lock|map)$")
_PLAIN_WORD = re.compile(r"(?<![\w./-])[a-z]{3,}(?![\w(./-])")
_FEWEST_FOR_A_WORD = 3  # uses in the lessons' sentences
_FEWEST_FOR_NOISE = 3  # commits; in a very short history, one or two are a large share

Commits = dict[str, list[int]]  # for each file, the numbers of some of the latest commits


class Named(NamedTuple):
    """What a lesson is about. Its files exist, and its symbols are in reading order."""

    symbols: list[str]
    own_files: list[str]
    files: list[str]  # its own, and those that the text around it cites


def members_in(text: str) -> list[str]:
    """The last parts of dotted names, such as `bincount` in `np.bincount`."""
    return [name for name in _MEMBER.findall(text) if name.lower() not in SURE_EXTENSIONS]


def _only_in_file_names(text: str, paths: Iterable[str]) -> set[str]:
    """Such as `dev_keys`, if the text has it only in `dev_keys.go`. That is no symbol."""
    stems = {name: name.partition(".")[0] for name in map(name_of, paths)}
    return {stem for name, stem in stems.items() if 0 < text.count(name) == text.count(stem)}


class Activity:
    def __init__(self, workspace: Workspace, lessons: Sequence[StoredLesson]) -> None:
        self._workspace = workspace
        self._lessons = lessons
        top = workspace.settings.git_top
        history: list[git.Commit] = []
        self._by_file: Commits = defaultdict(list)
        self._by_commit: list[list[str]] = []
        with or_warn("The audit does not know which code changes often."):
            history = git.log(top, limit=checks.COMMITS) if top else []
            # To the first commit every file is new, which says nothing of how often it changes.
            changed = git.changed_in(top, [c.id for c in history if c.parent]) if top else {}
            self._by_commit = [[file.path for file in files] for files in changed.values()]
        for number, paths in enumerate(self._by_commit):
            for path in paths:
                self._by_file[path].append(number)
        self.commits = len(history)
        self._ids = [commit.id for commit in history if commit.parent]
        self.memos = Memos(workspace.store.catalogue, "audit", " ".join(c.id for c in history))
        self.subject = cache(self._subject)
        self._files_in = cache(self._cited_files)

    def is_often(self, commits: int, share: float = checks.NOISY_SHARE) -> bool:
        return commits >= _FEWEST_FOR_NOISE and commits > share * self.commits

    def heat(self, lesson: StoredLesson) -> float:
        """About how many of the commits bore on the lesson. A very common symbol does not count."""
        if not self._ids:
            return 0
        symbols, own_files, files = self.subject(lesson)
        counts = [len(self.of_symbol(name)) for name in symbols]
        changes = [len(self.of_files([path])) for path in own_files or files]
        by_files = sum(changes) / max(math.sqrt(len(changes)) if own_files else len(changes), 1)
        return max((n for n in counts if not self.is_often(n)), default=0) + by_files / 2

    def of_files(self, paths: Iterable[str]) -> set[int]:
        return {number for path in paths for number in self._by_file.get(path, ())}

    def of_symbol(self, name: str) -> set[int]:
        """The commits that changed a line with this name."""
        return {number for numbers in self.places(name).values() for number in numbers}

    def places(self, name: str) -> Commits:
        return self._by_symbol.get(name, {})

    def changed_with(self, note: Note) -> list[str]:
        """The code that changed together with a note, if just one of the commits wrote that."""
        repository = self._workspace.repository
        commits = self._by_file.get(repository.from_root(note.path), [])
        paths = self._by_commit[commits[0]] if len(commits) == 1 else []
        return [path for path in paths if self._is_code(path) and repository.has_file(path)]

    def is_plain_word(self, name: str) -> bool:
        """Whether the lessons use a name such as `method` or `Register` as an ordinary word."""
        return not is_identifier(name) and self._words[name.lower()] >= _FEWEST_FOR_A_WORD

    @cached_property
    def _words(self) -> Counter[str]:
        said = "\n".join(f"{lesson.headline}\n{lesson.advice}" for lesson in self._lessons)
        return Counter(_PLAIN_WORD.findall(said.lower()))

    def _subject(self, lesson: StoredLesson) -> Named:
        cited = self._files_in(lesson.note.id)
        near = [(line, path) for line, path in cited if lesson.holds(line) and self._is_code(path)]
        own = (path for line, path in near if lesson.line <= line <= lesson.last)
        symbols = [*members_in(lesson.headline), *named_by(self._workspace, lesson)]
        stems = _only_in_file_names(lesson.text, (path for _, path in near))
        return Named(
            list(dict.fromkeys(name for name in symbols if name not in stems)),
            list(dict.fromkeys(own)),
            list(dict.fromkeys(path for _, path in near)),
        )

    def _cited_files(self, note_id: str) -> list[tuple[int, str]]:
        workspace, found = self._workspace, []
        note = workspace.store[note_id]
        is_worth_it = any(
            name_of(one.text) in self._names for one in workspace.store.citations(note)
        )
        for kind, path, citation in workspace.evidence.of(note) if is_worth_it else ():
            if kind == "file" and not path.startswith("/"):
                now = moved.new if (moved := workspace.history.fate(path)) else path
                found += [(citation.line, now)] * workspace.repository.has_file(now)
        return found

    @cached_property
    def _names(self) -> set[str]:
        """The names that files have or had. A citation of any other name need not be resolved."""
        files = self._workspace.repository.files
        return self._workspace.history.old_names.union(map(name_of, files))

    @cached_property
    def _by_symbol(self) -> dict[str, Commits]:
        """The commits that changed each symbol. Cached, so patches are read only for new names."""
        names = {name for lesson in self._lessons for name in self.subject(lesson).symbols}
        known: dict[str, Commits] = json.loads(self.memos.get("symbols") or "{}")
        if self._ids and (new := names - known.keys()):
            known |= {name: {} for name in new}
            with or_warn("Suggested triggers were tried on only some commits."):
                for number, name, path in self._changes(new):
                    known[name].setdefault(path, []).append(number)
                self.memos.put({"symbols": json.dumps(known).encode()})
        return known

    def _changes(self, names: set[str]) -> Iterator[tuple[int, str, str]]:
        """Each commit's number, with each name and file in which it changed a line."""
        patches = git.patches(self._workspace.repository.top, self._ids, wanted=self._is_code)
        for number, patch in enumerate(workers.reported("Reading commits", patches, self.commits)):
            yield from sorted(
                {
                    (number, name, hunk.place.path)
                    for hunk in patch.hunks
                    for name in names.intersection(_WORD.findall(hunk.text))
                }
            )

    def _is_code(self, path: str) -> bool:
        if self._workspace.is_note(path) or _GENERATED.search(path):
            return False
        return self._is_mostly_markdown or not (is_markdown(path) or path.endswith(PROSE_ENDINGS))

    @cached_property
    def _is_mostly_markdown(self) -> bool:
        """Manuals mention any symbol, so Markdown counts as code only where it is the product."""
        files = self._workspace.repository.files
        return 2 * sum(map(is_markdown, files)) > len(files) + len(self._workspace.store.files)
