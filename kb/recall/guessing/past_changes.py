"""Which terms the latest commits changed. A term that most changes have says little about one."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kb import git
from kb.recall import vocabulary
from kb.resolve.workspace import Workspace
from kb.store import caches
from kb.store.memos import Memos
from kb.text import terms

_COMMITS = 100
_COMMITS_WITHOUT_WAITING = 10  # that one hook reads; the next hook reads the next ones
_MOST_BYTES = 100_000  # of one commit's patch
_UNSEEN_COMMITS = 10  # so that no term looks common after two commits


class PastChanges(NamedTuple):
    commits: int
    holders: dict[str, int]

    def rarity(self, term: str) -> float:
        """From 0, for a term that every commit changed, to 1 for one that none did."""
        total = self.commits + _UNSEEN_COMMITS
        return terms.rarity(self.holders.get(term, 0), total) / terms.rarity(0, total)


NONE = PastChanges(0, {})


def before(workspace: Workspace, start: str, timeout: float | None = None) -> PastChanges:
    """Each commit is read once. Raises `GitError`, or `NotReadyError` where git is too slow."""
    top = workspace.repository.top
    version = caches.code_version(*map(Path, (__file__, vocabulary.__file__, terms.__file__)))
    memos = Memos(workspace.store.catalogue, "past_changes", version + terms.STEMMER_VERSION)
    # A commit without a parent starts a history or a shallow clone, and changed nothing.
    ids = [c.id for c in git.log(top, start or "HEAD", limit=_COMMITS, timeout=timeout) if c.parent]
    summed = json.loads(memos.get("sum") or "[null]")
    if summed[0] == ids:
        return PastChanges(*summed[1:])
    known = memos.get_all(ids)
    missing = [commit for commit in ids if commit not in known]
    new = dict(
        _read(top, missing if workspace.wait else missing[:_COMMITS_WITHOUT_WAITING], timeout)
    )
    known |= new
    listed = [text.decode().split() for text in known.values() if text]
    found = PastChanges(len(listed), Counter(term for own in listed for term in own))
    memos.put(new | {"sum": json.dumps([[c for c in ids if c in known], *found]).encode()})
    return found


def _read(top: Path, ids: Sequence[str], timeout: float | None) -> Iterator[tuple[str, bytes]]:
    for patch in git.patches(top, ids, ignore_space=True, most_bytes=_MOST_BYTES, timeout=timeout):
        found = set(vocabulary.terms_of("\n".join(hunk.text for hunk in patch.hunks)))
        yield patch.commit, " ".join(sorted(found)).encode()
