"""What git knows of files that were moved or deleted."""

import json
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from kb import git
from kb.errors import GitError, warn
from kb.resolve.repository import Repository
from kb.store.catalogue import Catalogue
from kb.store.memos import Memos
from kb.text.names import name_of

_VERSION = "2"
_SECONDS_WITHOUT_WAITING = 1.0


class PathChange(NamedTuple):
    commit: str
    old: str
    new: str  # empty for a deletion


class History:
    def __init__(self, repository: Repository, catalogue: Catalogue) -> None:
        self.repository = repository
        self._catalogue = catalogue
        self.failure: GitError | None = None  # set where `changes` is incomplete
        self._timeout = None if catalogue.wait else _SECONDS_WITHOUT_WAITING

    def fate(self, path: str) -> PathChange | None:
        """For a path that git once tracked and that is gone: where the file is now, if anywhere."""
        if not self.repository.settings.git_top or self.repository.has_file(path):
            return None
        first = self.changes.get(path)
        if first is None:
            return None
        now, seen = first.new, {path}
        while now and not self.repository.has_file(now):
            later = None if now in seen else self.changes.get(now)
            seen.add(now)
            now = later.new if later else ""
        return first._replace(new=now)

    @cached_property
    def old_names(self) -> set[str]:
        """The names, without folders, of the files that were moved or deleted."""
        return set(map(name_of, self.changes))

    def deleted(self, name: str) -> list[str]:
        """The last paths of the deleted files that had this name."""
        return [old for old in self._deletions.get(name, ()) if not self.repository.has_file(old)]

    @cached_property
    def _deletions(self) -> dict[str, list[str]]:
        table = defaultdict(list)
        for change in self.changes.values():
            if not change.new:
                table[name_of(change.old)].append(change.old)
        return table

    def former_names(self, path: str) -> list[str]:
        """The old paths of a file, or of the files in a folder, that nothing has reused."""
        inside = "" if path == "." else path + "/"
        pending = [new for new in self._sources if new == path or new.startswith(inside)]
        found: list[str] = []
        while pending:
            for old in self._sources.get(pending.pop(), ()):
                if old not in found and not self.repository.has_file(old):
                    found.append(old)
                    pending.append(old)
        return found

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        table = defaultdict(list)
        for change in self.changes.values():
            if change.new:
                table[change.new].append(change.old)
        return table

    @cached_property
    def changes(self) -> dict[str, PathChange]:
        """The last thing that happened to each old path."""
        top = self.repository.settings.git_top
        try:
            head = top and git.commit_id(top, "HEAD")
            changes = self._up_to(head) if head else []
        except GitError as error:
            self.failure, changes = error, []
            warn(f"{error} Moved and deleted files are not known.")
        return {change.old: change for change in changes}

    def _up_to(self, head: str) -> list[PathChange]:
        try:
            return self._committed(head) + self._uncommitted(head)
        except GitError as error:
            # A partial clone lacks the old contents, but deletions and plain moves need none.
            found = self._logged(head, exact=True) + self._uncommitted(head, exact=True)
            self.failure = error
            warn(f"{error} A file that was moved and edited at once counts as deleted.")
            return found

    def _committed(self, head: str) -> list[PathChange]:
        """Finding renames is slow in a long history, so only new commits are searched."""
        top = self.repository.top
        if git.is_shallow(top):
            return self._logged(head)  # a later fetch may add older commits
        memos = Memos(self._catalogue, "renames", _VERSION)
        since, saved = json.loads(memos.get("committed") or "[null, []]")
        known = [PathChange(*change) for change in saved]
        if since == head:
            return known
        if since and git.commit_id(top, since) and git.common_ancestor(top, since, head) == since:
            known += self._logged(head, since)
        else:
            known = self._logged(head)
        memos.put({"committed": json.dumps([head, known]).encode()})
        return known

    def _logged(self, head: str, since: str = "", *, exact: bool = False) -> list[PathChange]:
        """Oldest first."""
        top = self.repository.top
        found = git.moved_or_deleted(top, head, since, exact=exact, timeout=self._timeout)
        return [_change(commit, file) for commit, files in found.items() for file in files][::-1]

    def _uncommitted(self, head: str, *, exact: bool = False) -> list[PathChange]:
        files = git.changed_since(self.repository.top, head, exact=exact, timeout=self._timeout)
        return [_change("", file) for file in files if file.status in "RD"]


def _change(commit: str, file: "git.FileChange") -> PathChange:
    return PathChange(commit, file.old_path, file.path if file.status == "R" else "")
