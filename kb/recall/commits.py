"""What recall needs to know of a commit. A commit never changes, so the catalogue keeps it."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from kb import git
from kb.recall.diffs import PATCH_OPTIONS, hunks_of
from kb.recall.situation import Hunk
from kb.resolve.workspace import Workspace
from kb.store.memos import Memos
from kb.text.names import is_markdown

_VERSION = "1"
_MOST_MARKDOWN = 60  # a commit with more is an import or a sweep, and wrote no lesson of its own
# How a squash, a cherry-pick and a merged pull request name what they were made from.
_EARLIER_COMMIT = re.compile(r"(?m)(?:^commit |^\* |cherry picked from commit )([0-9a-f]{7,64})\b")
_PULL_REQUEST = re.compile(r".*\(#(\d+)\)")


class CommitFacts(NamedTuple):
    id: str
    is_root: bool  # the first of a history, or the oldest that a shallow clone has
    made_from: Sequence[str]  # the commits that it squashes or copies
    pull_request: str  # its number, or empty
    files: int  # how many it changed
    created: Sequence[str]  # the Markdown files that it added
    edited: Sequence[str]


class Commits:
    def __init__(self, workspace: Workspace, timeout: float) -> None:
        self._top = workspace.repository.top
        self._timeout = timeout
        self._memos = Memos(workspace.store.catalogue, "commits", _VERSION)

    def described(self, ids: Collection[str], *, keep_roots: bool) -> list[CommitFacts]:
        """`keep_roots` is False in a shallow clone, whose roots get parents when it is deepened."""
        known = {i: CommitFacts(*json.loads(kept)) for i, kept in self._memos.get_all(ids).items()}
        if missing := [i for i in ids if i not in known]:
            answer = self._log(missing, "--format=%x01%H%x00%P%x00%B", "-z", "-M", "--name-status")
            new = {commit.id: commit for commit in _read(answer)}
            lasting = (commit for commit in new.values() if keep_roots or not commit.is_root)
            self._memos.put({commit.id: json.dumps(commit).encode() for commit in lasting})
            known |= new
        return [known[i] for i in ids if i in known]

    def latest(self, start: str, paths: Collection[str], count: int) -> list[str]:
        """The last commits up to `start` that changed any of these files."""
        arguments = [f"--max-count={count}", "--no-merges", start, "--", *paths]
        return git.ask(self._top, "rev-list", *arguments, timeout=self._timeout).split()

    def hunks(self, ids: Collection[str], paths: Collection[str]) -> dict[str, list[Hunk]]:
        """What each commit did to these files."""
        if not ids or not paths:
            return {}
        answer = self._log(ids, "--format=%x00%H", *PATCH_OPTIONS, "-w", "--", *paths)
        parts = (part.partition("\n") for part in f"\n{answer}".split("\n\0")[1:])
        return {commit: list(hunks_of(patch)) for commit, _, patch in parts}

    def _log(self, ids: Collection[str], *options: str) -> str:
        arguments = ["--no-walk=unsorted", "--stdin", "--no-notes", *options]
        return git.ask(self._top, "log", *arguments, stdin="\n".join(ids), timeout=self._timeout)


def _read(answer: str) -> Iterator[CommitFacts]:
    for record in f"\0{answer}".split("\0\x01")[1:]:
        commit, parents, message, *rest = record.split("\0")
        changes = []
        fields = iter(rest)
        for status in filter(None, map(str.strip, fields)):
            paths = [next(fields, "") for _ in range(2 if status[0] == "R" else 1)]
            changes.append((status[0], paths[-1]))
        markdown = [(status, path) for status, path in changes if is_markdown(path)]
        markdown = markdown if parents and len(markdown) <= _MOST_MARKDOWN else []
        created, edited = ([p for status, p in markdown if status == kind] for kind in "AM")
        merged = _PULL_REQUEST.match(message)
        names = _EARLIER_COMMIT.findall(message), merged[1] if merged else ""
        yield CommitFacts(commit, not parents, *names, len(changes), created, edited)
