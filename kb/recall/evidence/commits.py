"""What recall needs to know of a commit. A commit never changes, so the catalogue keeps it."""

import json
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kb import git
from kb.git import Hunk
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
            files = git.changed_in(self._top, missing, renames=True, timeout=self._timeout)
            commits = git.commits(self._top, missing, self._timeout)
            new = {commit.id: _facts(commit, files[commit.id]) for commit in commits}
            lasting = (commit for commit in new.values() if keep_roots or not commit.is_root)
            self._memos.put({commit.id: json.dumps(commit).encode() for commit in lasting})
            known |= new
        return [known[i] for i in ids if i in known]

    def latest(self, start: str, paths: Collection[str], count: int) -> list[str]:
        """The last commits up to `start` that changed any of these files."""
        commits = git.log(self._top, start, paths=paths, limit=count, timeout=self._timeout)
        return [commit.id for commit in commits]

    def hunks(self, ids: Collection[str], paths: Collection[str]) -> dict[str, list[Hunk]]:
        """What each commit did to these files."""
        if not paths:
            return {}
        found = git.patches(self._top, ids, paths, ignore_space=True, timeout=self._timeout)
        return {patch.commit: patch.hunks for patch in found}


def _facts(commit: git.Commit, files: Sequence[git.FileChange]) -> CommitFacts:
    markdown = [file for file in files if is_markdown(file.path)]
    markdown = markdown if commit.parent and len(markdown) <= _MOST_MARKDOWN else []
    created, edited = ([file.path for file in markdown if file.status == kind] for kind in "AM")
    merged = _PULL_REQUEST.match(commit.message)
    names = _EARLIER_COMMIT.findall(commit.message), merged[1] if merged else ""
    return CommitFacts(commit.id, not commit.parent, *names, len(files), created, edited)
