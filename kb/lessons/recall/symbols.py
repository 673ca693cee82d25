"""Stale advice: a lesson's symbols were in the code when it was written, and are gone."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from kb.lessons.merging import Telling
from kb.lessons.recall import vocabulary
from kb.resolve.workspace import Workspace
from kb.store.memos import Memos
from kb.system import git

_VERSION = "1"
_MOST_NAMES = 20  # of one lesson
_NAMES_A_PATTERN = 500
_SECONDS = {True: None, False: 1.0}  # for each question to git, by whether the caller may wait
# A changelog keeps a name long after the code has dropped it.
CODE = [".", *(f":(exclude,icase)*.{ending}" for ending in ("md", "markdown", "mdx", "rst"))]
_GROUP = re.compile(r"(?m)^([0-9a-f]{40,}) \d+ (\d+) (\d+)$")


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

    def gone(self, tellings: Sequence[Telling]) -> dict[str, list[Gone]]:
        """By the id of each lesson that has lost at least half of its symbols, those symbols."""
        named = {telling: names for telling in tellings if (names := _named_by(telling))}
        alive = self._held({self._head: set().union(*named.values())})[self._head]
        absent = {
            t: self._located(t, [n for n in names if n not in alive]) for t, names in named.items()
        }
        absent = {
            t: found for t, found in absent.items() if found and 2 * len(found) >= len(named[t])
        }
        writers = self._writers({telling.note.path for telling in absent})
        wanted = defaultdict(set)
        for telling, found in absent.items():
            for name, line, _ in found:
                if commit := writers[telling.note.path].get(line):
                    wanted[commit].add(name)
        held = self._held(wanted)
        stale = {}
        for telling, found in absent.items():
            lines = writers[telling.note.path]
            lost = [one for one in found if one.name in held.get(lines.get(one.line, ""), ())]
            if lost and len(lost) >= len(alive.intersection(named[telling])):
                stale[telling.id] = lost
        return stale

    def _located(self, telling: Telling, names: Iterable[str]) -> list[Gone]:
        written, found = telling.written, []
        for name in names:
            lines = self._workspace.masked_texts.lines(telling.note.path)
            stretches = [(written.line, written.last), *written.scope]
            numbers = (
                n for first, last in stretches for n in range(first, min(last, len(lines)) + 1)
            )
            if number := next((n for n in numbers if name in lines[n - 1]), 0):
                found.append(Gone(name, number, lines[number - 1].index(name) + 1))
        return found

    def _writers(self, paths: Collection[str]) -> dict[str, dict[int, str]]:
        """For each note file, the commit that wrote each of its committed lines."""
        keys = {p: f"lines {self._head} {self._workspace.store.digest(p)} {p}" for p in paths}
        known = self._memos.get_all(keys.values())
        if missing := [path for path in paths if keys[path] not in known]:
            listed = git.fields(self._top, "ls-tree", "-r", "-z", "--name-only", "HEAD")
            tracked = set(map(self._workspace.repository.to_root, listed))
            with ThreadPoolExecutor(8) as pool:
                answers = pool.map(lambda p: self._blamed(p) if p in tracked else [], missing)
                new = {
                    keys[p]: json.dumps(a).encode() for p, a in zip(missing, answers, strict=True)
                }
            self._memos.put(new)
            known |= new
        return {
            path: {
                number: commit
                for commit, first, count in json.loads(known[key])
                for number in range(int(first), int(first) + int(count))
            }
            for path, key in keys.items()
        }

    def _blamed(self, path: str) -> list[tuple[str, str, str]]:
        options = ["--incremental", "-w", "-M", "--no-textconv", "--no-ignore-revs-file", "--"]
        file = self._workspace.repository.from_root(path)
        answer = git.ask(self._top, "blame", *options, file, timeout=self._timeout)
        return [group for group in _GROUP.findall(answer) if group[0].strip("0")]

    def _held(self, wanted: dict[str, set[str]]) -> dict[str, set[str]]:
        """For each commit, those of the wanted names that its code has."""
        kept = self._memos.get_all(wanted)
        known: dict[str, dict[str, bool]] = {c: json.loads(kept.get(c, "{}")) for c in wanted}
        missing = {c: sorted(names - known[c].keys()) for c, names in wanted.items()}
        if missing := {commit: names for commit, names in missing.items() if names}:
            with ThreadPoolExecutor(4) as pool:
                for commit, found in zip(
                    missing, pool.map(self._grep, missing.items()), strict=True
                ):
                    known[commit] |= {name: name in found for name in missing[commit]}
            self._memos.put({commit: json.dumps(known[commit]).encode() for commit in missing})
        return {c: {name for name in names if known[c][name]} for c, names in wanted.items()}

    def _grep(self, question: tuple[str, list[str]]) -> set[str]:
        commit, names = question
        starts = range(0, len(names), _NAMES_A_PATTERN)
        patterns = "".join(f"{'|'.join(names[at : at + _NAMES_A_PATTERN])}\n" for at in starts)
        options = ["-I", "-h", "-o", "-w", "-E", "--no-color", "--no-line-number", "--no-column"]
        arguments = ["--no-literal-pathspecs", "grep", *options, "-f", "-", commit, "--", *CODE]
        found = git.ask(self._top, *arguments, stdin=patterns, timeout=self._timeout, allowed=(1,))
        return set(found.split())


def _named_by(telling: Telling) -> list[str]:
    """Names of one word, such as `run`, are in any code."""
    written = telling.written
    names = vocabulary.symbols_in(f"{written.headline}\n{written.text}")
    return list(dict.fromkeys(filter(vocabulary.is_identifier, names)))[:_MOST_NAMES]
