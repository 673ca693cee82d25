"""Stale advice: a lesson's symbols were in the code when it was written, and are gone."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from kb import git
from kb.parse.records import StoredLesson
from kb.resolve.workspace import Workspace
from kb.store.memos import Memos
from kb.text.names import extension_of

_VERSION = "2"
_MOST_NAMES = 20  # of one lesson
_SECONDS = {True: None, False: 1.0}  # for each question to git, by whether the caller may wait
_PROSE = ("md", "markdown", "mdx", "rst")  # a changelog keeps a name that the code has dropped


class Gone(NamedTuple):
    name: str
    line: int  # of the note's file
    column: int


class Symbols:
    """Its methods raise `GitError`, or `NotReadyError` where git takes too long.

    The code of `head` counts as the present, since a lesson is not stale to the very change that
    removes its function.
    """

    def __init__(self, workspace: Workspace, head: str) -> None:
        self._workspace = workspace
        self._top = workspace.repository.top
        self._head = head
        self._timeout = _SECONDS[workspace.wait]
        self._memos = Memos(workspace.store.catalogue, "symbols", _VERSION)

    def gone(self, tellings: Sequence[StoredLesson]) -> dict[str, list[Gone]]:
        """By the id of each lesson that has lost at least half of its symbols, those symbols."""
        named = {telling: names for telling in tellings if (names := self._named_by(telling))}
        alive = self._held({self._head: set().union(*named.values())})[self._head]
        absent = {
            telling: [self._located(telling, n, names[n]) for n in sorted(names.keys() - alive)]
            for telling, names in named.items()
        }
        suspects = [t for t in named if len(absent[t]) >= max(len(alive.intersection(named[t])), 1)]
        writers = self._writers({telling.note.path for telling in suspects})
        wanted = defaultdict(set)
        for telling in suspects:
            for name, line, _ in absent[telling]:
                if commit := writers[telling.note.path].get(line):
                    wanted[commit].add(name)
        held, stale = self._held(wanted), {}
        for telling in suspects:
            commits = writers[telling.note.path]
            lost = [g for g in absent[telling] if g.name in held.get(commits.get(g.line, ""), ())]
            if len(lost) >= max(len(alive.intersection(named[telling])), 1):
                stale[telling.id] = lost
        return stale

    def _named_by(self, telling: StoredLesson) -> dict[str, int]:
        """The first symbols of a lesson, each with the line on which it first stands."""
        named: dict[str, int] = {}
        detail = self._workspace.store.detail(telling.note)
        for name, line in detail.symbols_in(telling.line, telling.last):
            if len(named) < _MOST_NAMES:
                named.setdefault(name, line)
        return named

    def _located(self, telling: StoredLesson, name: str, line: int) -> Gone:
        text = self._workspace.masked_texts.lines(telling.note.path)[line - 1]
        return Gone(name, line, max(text.find(name), 0) + 1)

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
            answers = git.at_once(lambda commit: self._grep(commit, missing[commit]), [*missing])
            for (commit, names), found in zip(missing.items(), answers, strict=True):
                known[commit] |= {name: name in found for name in names}
            self._memos.put({commit: json.dumps(known[commit]).encode() for commit in missing})
        return {c: {name for name in names if known[c][name]} for c, names in wanted.items()}

    def _grep(self, commit: str, names: list[str]) -> set[str]:
        found = git.grep(self._top, commit, names, self._timeout)
        return {name for path, name in found if extension_of(path) not in _PROSE}
