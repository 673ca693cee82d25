"""The lint rule `stale-symbol`."""

import json
import re
from collections.abc import Iterator, Sequence

from kb import git
from kb.errors import GitError, warn
from kb.lint.rules import of_stale
from kb.model import Finding
from kb.resolve.evidence import Stale
from kb.resolve.workspace import Workspace
from kb.store.memos import Memos
from kb.text.names import MARKDOWN_SUFFIXES, is_markdown

_RULE = "stale-symbol"
_MANY_NOTES = 300
_MOST_COMMITS = 2000
_MOST_BYTES = 20_000_000  # of one commit's patch
_WORD = re.compile(r"\w{3,}", re.ASCII)


def gone_symbols(workspace: Workspace) -> list[Finding]:
    """The findings are cached for each commit, so after an edit only the edited notes are read."""
    top, store = workspace.settings.git_top, workspace.store
    try:
        head = top and git.commit_id(top, "HEAD")
        found = _by_file(workspace, head) if head else {}
    except GitError as error:
        if workspace.settings.lint.get(_RULE) in ("error", "warning"):
            raise  # a rule that can fail the build must not pass unchecked
        warn(f"{error} Lessons about code that is gone are not reported.")
        return []
    return [
        of_stale(p, Stale(*row)) for p, rows in found.items() if p in store.files for row in rows
    ]


def _by_file(workspace: Workspace, head: str) -> dict[str, list[Stale]]:
    store = workspace.store
    memos = Memos(store.catalogue, "lost_symbols", store.version)
    commit, digests, found = json.loads(memos.get("last") or '["", {}, {}]')
    if commit != head:
        # In a repository of notes alone, or in one commit, no lesson needs to be read.
        has_lost_code = git.has_rewritten(workspace.repository.top, head, MARKDOWN_SUFFIXES)
        digests, found = ({} if has_lost_code else None), {}
    changed = [
        path
        for path, file in (store.files.items() if digests is not None else ())
        if digests.get(path) != file.digest
    ]
    for path in changed:
        digests[path] = store.digest(path)
        found.pop(path, None)
    for path, row in _read(workspace, head, changed) if changed else ():
        found.setdefault(path, []).append(row)
    if changed or commit != head:
        memos.put({"last": json.dumps([head, digests, found]).encode()})
    return dict(found)


def _removed_words(workspace: Workspace, head: str) -> set[str]:
    """The names in the lines of code that the latest commits removed."""
    top = workspace.repository.top
    ids = [commit.id for commit in git.log(top, head, limit=_MOST_COMMITS)]
    words: set[str] = set()
    for patch in git.patches(top, ids, wanted=lambda p: not is_markdown(p), most_bytes=_MOST_BYTES):
        words.update(_WORD.findall("\n".join(line for h in patch.hunks for line in h.removed)))
    return words


def _read(workspace: Workspace, head: str, paths: Sequence[str]) -> Iterator[tuple[str, Stale]]:
    from kb.lessons.stale.symbols import lost_symbols, named_by
    from kb.lessons.standing import is_outdated, lessons_of

    workspace = workspace.whole()
    notes = [note for path in paths for note in workspace.store.notes_in(path)]
    tellings = [t for n in notes for t in lessons_of(workspace, n) if not is_outdated(workspace, t)]
    if len(notes) > _MANY_NOTES:  # one pass over the history is cheaper than a blame for each
        removed = _removed_words(workspace, head)
        tellings = [t for t in tellings if not removed.isdisjoint(named_by(workspace, t))]
    lost = lost_symbols(workspace, tellings)
    yield from sorted({(t.note.path, one) for t in tellings for one in lost.get(t.id, ())})
