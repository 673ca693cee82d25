"""What an agent changed on disk by any means, found by comparing with an earlier look.

A look keeps the commit, and a masked copy of each of the newest uncommitted files.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from datetime import datetime
from itertools import filterfalse, islice
from pathlib import Path
from typing import NamedTuple

from kb import git
from kb.agent.session import Memory
from kb.store import caches
from kb.text import secrets

_MOST_COPIES = 30
_LARGEST_COPY = 200_000  # characters. A larger file is compared with its committed text.
_MOST_STAMPS = 5000
_MOST_EDITS = 10
_MOST_OPENED = 300  # files, since a command may leave many binary ones that git does not ignore
_MOST_COMMITS = 200
_JUST_NOW = 60  # seconds. Without an earlier look, a file this young counts as just edited.


class FileEdit(NamedTuple):
    """`path` starts at the top. `before` is None where it is unknown."""

    path: str
    before: str | None
    after: str


class WorkTree:
    def __init__(self, memory: Memory, top: Path) -> None:
        self._memory = memory
        self._top = top
        self._name = f"look {top}"
        kept = memory.load(self._name)
        self._is_first_look = not kept
        self._began: float = kept.get("began", time.time())
        self._head: str | None = kept.get("head")
        self._stamps: dict[str, str] = kept.get("stamps", {})
        self._copied: list[str] = kept.get("copied", [])
        self._commits: list[str] = kept.get("commits", [])

    def skip_changes(self) -> None:
        """Take a new look, without counting what has changed as the agent's work."""
        self._keep(git.commit_id(self._top, "HEAD"), git.uncommitted(self._top))

    def take_edits(self, edits: list[FileEdit]) -> None:
        """Edits that the agent's own tool reported, which the next look must not find again."""
        if not self._is_first_look:
            self._keep(self._head, [edit.path for edit in edits], among_others=True)

    def last_text(self, path: str, now: str) -> str | None:
        """A file's text at the last look, if a copy was kept."""
        copy = self._memory.load(self._copy_name(path)).get("text")
        if copy is None or path not in self._copied:
            return None
        # A line with a secret is masked in the copy, and must not count as changed for that.
        unmasked = dict(zip(secrets.masked(now).split("\n"), now.split("\n"), strict=True))
        return "\n".join(unmasked.get(line, line) for line in copy.split("\n"))

    def take_changes(self) -> list[FileEdit]:
        """The newest edits since the last look. Commits since then are noted as the agent's."""
        head, uncommitted = git.commit_id(self._top, "HEAD"), git.uncommitted(self._top)
        paths, base = {*uncommitted[:_MOST_STAMPS], *self._stamps}, head
        if made := self._commits_made(head):
            self._commits = [*self._commits, *(c.masked().lasting_id for c in made)][
                -_MOST_COMMITS:
            ]
            changed = git.changed_in(self._top, [commit.id for commit in made]).values()
            paths |= {file.path for files in changed for file in files}
            base = made[-1].parent
        if self._is_first_look:
            paths = {path for path in paths if self._age(path) < _JUST_NOW}
        edits = []
        for path in self._newest_changed(paths)[:_MOST_OPENED]:
            after = git.text_of(self._top / path) if os.path.lexists(self._top / path) else ""
            if after is not None and (before := self._before(path, base, after)) != after:
                edits.append(FileEdit(path, before, after))
            if len(edits) == _MOST_EDITS:
                break
        self._keep(head, uncommitted)
        return edits

    @property
    def has_commits(self) -> bool:
        return bool(self._commits)

    def has_made(self, commit: git.Commit) -> bool:
        return commit.masked().lasting_id in self._commits

    def _commits_made(self, head: str | None) -> list[git.Commit]:
        """The new commits written during the session. Those that a pull brings are older."""
        if self._is_first_look or head in (None, self._head):
            return []
        new = git.log(self._top, without=filter(None, [self._head]), limit=_MOST_COMMITS)
        return [c for c in new if datetime.fromisoformat(c.time).timestamp() >= int(self._began)]

    def _before(self, path: str, base: str | None, now: str) -> str | None:
        if (text := self.last_text(path, now)) is not None:
            return text
        return git.committed_text(self._top, path, base) if base else ""

    def _keep(self, head: str | None, paths: list[str], *, among_others: bool = False) -> None:
        paths = paths[:_MOST_STAMPS]
        stamps = (self._stamps if among_others else {}) | {p: self._stamp(p) for p in paths}
        changed = self._newest_changed(paths)
        fresh = list(islice(filter(self._copy, changed[:_MOST_OPENED]), _MOST_COPIES))
        still_true = [path for path in self._copied if path in stamps and path not in changed]
        copied = (fresh + still_true)[:_MOST_COPIES]
        for path in set(self._copied) - set(copied):
            self._memory.drop(self._copy_name(path))
        self._head, self._stamps, self._copied, self._is_first_look = head, stamps, copied, False
        look = {"head": head, "stamps": stamps, "copied": copied, "commits": self._commits}
        self._memory.save(self._name, look | {"began": self._began})

    def _copy(self, path: str) -> bool:
        text = git.text_of(self._top / path)
        if text is None or len(text) > _LARGEST_COPY:
            return False
        self._memory.save(self._copy_name(path), {"text": secrets.masked(text)})
        return True

    def _copy_name(self, path: str) -> str:
        return f"copy {self._top / path}"

    def _newest_changed(self, paths: Iterable[str]) -> list[str]:
        changed = (path for path in paths if self._stamp(path) != self._stamps.get(path))
        return sorted(filterfalse(git.is_generated, changed), key=self._age)

    def _stamp(self, path: str) -> str:
        try:
            return caches.stamp(os.stat(self._top / path))
        except OSError:
            return ""

    def _age(self, path: str) -> float:
        try:
            return time.time() - os.stat(self._top / path).st_mtime
        except OSError:
            return _JUST_NOW
