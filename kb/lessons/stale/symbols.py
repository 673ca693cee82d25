"""The lessons whose symbols were in the code when they were written, and are gone."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

from kb import git
from kb.parse.records import StoredLesson
from kb.resolve.evidence import Stale
from kb.resolve.workspace import Workspace
from kb.store.memos import Memos
from kb.text.words import PROSE_ENDINGS

_VERSION = "2"
_MOST_NAMES = 20  # of one lesson
_SECONDS = {True: None, False: 1.0}  # for each question to git, by whether the caller may wait


def lost_symbols(workspace: Workspace, lessons: Sequence[StoredLesson]) -> dict[str, list[Stale]]:
    """By the id of each lesson that has lost at least half of its symbols, those symbols."""
    named = {lesson: names for lesson in lessons if (names := named_by(workspace, lesson))}
    top = workspace.settings.git_top
    head = named and top and git.commit_id(top, "HEAD")
    return _Symbols(workspace, head).lost(named) if head else {}


def named_by(workspace: Workspace, lesson: StoredLesson) -> dict[str, int]:
    """The first symbols of a lesson, each with the line on which it first stands."""
    named: dict[str, int] = {}
    for name, line in workspace.store.detail(lesson.note).symbols_in(lesson.line, lesson.last):
        if len(named) < _MOST_NAMES:
            named.setdefault(name, line)
    return named


class _Symbols:
    def __init__(self, workspace: Workspace, head: str) -> None:
        self._workspace = workspace
        self._top = workspace.repository.top
        self._head = head
        self._timeout = _SECONDS[workspace.wait]
        self._memos = Memos(workspace.store.catalogue, "symbols", _VERSION)

    def lost(self, named: dict[StoredLesson, dict[str, int]]) -> dict[str, list[Stale]]:
        alive = self._held({self._head: set().union(*named.values())})[self._head]
        needed = {x: max(len(alive.intersection(names)), 1) for x, names in named.items()}
        suspects = [x for x, names in named.items() if len(names.keys() - alive) >= needed[x]]
        writers = self._writers({lesson.note.path for lesson in suspects})
        # For each absent name, the commit that wrote the note's line about it.
        written = {
            x: {n: writers[x.note.path].get(at, "") for n, at in named[x].items() if n not in alive}
            for x in suspects
        }
        wanted = defaultdict(set)
        for name, commit in (item for commits in written.values() for item in commits.items()):
            wanted[commit].add(name)
        held = self._held({commit: names for commit, names in wanted.items() if commit})
        found = {}
        for lesson, commits in written.items():
            lost = sorted(name for name, commit in commits.items() if name in held.get(commit, ()))
            is_stale = len(lost) >= needed[lesson]
            if is_stale and (lost := [n for n in lost if not lesson.is_settled("stale", n)]):
                found[lesson.id] = [self._located(lesson, n, named[lesson][n]) for n in lost]
        return found

    def _located(self, lesson: StoredLesson, name: str, line: int) -> Stale:
        text = "".join(self._workspace.masked_texts.lines(lesson.note.path)[line - 1 : line])
        return Stale("symbol", name, line, max(text.find(name), 0) + 1)

    def _writers(self, paths: Collection[str]) -> dict[str, dict[int, str]]:
        """For each note file, the commit that wrote each of its committed lines."""
        keys = {p: f"lines {self._head} {self._workspace.store.digest(p)} {p}" for p in paths}
        kept = self._memos.get_all(keys.values())
        known = {path: dict(json.loads(kept[key])) for path, key in keys.items() if key in kept}
        if missing := [path for path in paths if path not in known]:
            tracked = git.files_at(self._top, self._head)
            known |= zip(missing, git.at_once(partial(self._blamed, tracked), missing), strict=True)
            self._memos.put({keys[p]: json.dumps([*known[p].items()]).encode() for p in missing})
        return known

    def _blamed(self, tracked: set[str], path: str) -> dict[int, str]:
        file = self._workspace.repository.from_root(path)
        return git.blame(self._top, file, timeout=self._timeout) if file in tracked else {}

    def _held(self, wanted: dict[str, set[str]]) -> dict[str, set[str]]:
        """For each commit, those of the wanted names that its code has."""
        kept = self._memos.get_all(wanted)
        known: dict[str, dict[str, bool]] = {c: json.loads(kept.get(c, "{}")) for c in wanted}
        missing = {c: sorted(new) for c in wanted if (new := wanted[c] - known[c].keys())}
        if missing:
            # A changelog keeps names that the code has dropped.
            grep = partial(git.grep, self._top, but_endings=PROSE_ENDINGS, timeout=self._timeout)
            answers = git.at_once(lambda commit: grep(commit, missing[commit]), [*missing])
            for (commit, names), found in zip(missing.items(), answers, strict=True):
                known[commit] |= {name: name in found for name in names}
            self._memos.put({commit: json.dumps(known[commit]).encode() for commit in missing})
        return {c: {name for name in names if known[c][name]} for c, names in wanted.items()}
