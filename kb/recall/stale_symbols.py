"""The lint rule `stale-symbol`."""

import json
import re
from collections.abc import Iterator, Sequence

from kb import git
from kb.errors import GitError
from kb.lint.rules import RULES
from kb.model import Finding
from kb.resolve.workspace import Workspace
from kb.store.memos import Memos

_RULE = "stale-symbol"
_NOTE_ENDINGS = (".md", ".markdown")
_MANY_NOTES = 300
_MOST_COMMITS = 2000
_MOST_BYTES = 20_000_000  # of one commit's patch
_WORD = re.compile(r"\w{3,}", re.ASCII)

Row = tuple[int, int, str]  # line, column and name


def gone_symbols(workspace: Workspace) -> list[Finding]:
    """They are kept for each commit, so that after an edit only the edited notes are read."""
    top, store = workspace.settings.git_top, workspace.store
    try:
        head = top and git.commit_id(top, "HEAD")
        found = _by_file(workspace, head) if head else {}
    except GitError as error:
        if workspace.settings.lint.get(_RULE) in ("error", "warning"):
            raise  # a rule that can fail the build must not pass unchecked
        git.warn(error, "Lessons about code that is gone are not reported.")
        return []
    severity, message = RULES[_RULE].severity, "{} is no longer in the code"
    return [
        Finding(_RULE, severity, path, line, column, message.format(name), name)
        for path, rows in found.items()
        if path in store.files
        for line, column, name in rows
    ]


def _by_file(workspace: Workspace, head: str) -> dict[str, list[Row]]:
    store = workspace.store
    memos = Memos(store.catalogue, "stale_symbols", store.version)
    commit, digests, found = json.loads(memos.get("last") or '["", {}, {}]')
    if commit != head:
        digests, found = ({} if _has_lost_code(workspace, head) else None), {}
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


def _has_lost_code(workspace: Workspace, head: str) -> bool:
    """In a repository of notes alone, or in one commit, no lesson needs to be read."""
    return git.has_rewritten(workspace.repository.top, head, _NOTE_ENDINGS)


def _removed_words(workspace: Workspace, head: str) -> set[str]:
    """The names in the lines of code that the latest commits removed."""
    top = workspace.repository.top
    ids = [commit.id for commit in git.log(top, head, limit=_MOST_COMMITS)]
    words: set[str] = set()
    for patch in git.patches(top, ids, wanted=_is_code, most_bytes=_MOST_BYTES):
        words.update(_WORD.findall("\n".join(line for h in patch.hunks for line in h.removed)))
    return words


def _is_code(path: str) -> bool:
    return not path.lower().endswith(_NOTE_ENDINGS)


def _read(workspace: Workspace, head: str, paths: Sequence[str]) -> Iterator[tuple[str, Row]]:
    from kb.lessons.merging import is_outdated, lessons_of
    from kb.recall.symbols import Symbols

    workspace = workspace.whole()
    notes = [note for path in paths for note in workspace.store.notes_in(path)]
    tellings = [t for n in notes for t in lessons_of(workspace, n) if not is_outdated(workspace, t)]
    if len(notes) > _MANY_NOTES:  # one pass over the history is cheaper than a blame for each
        removed = _removed_words(workspace, head)
        named = {t: workspace.store.detail(t.note).symbols_in(t.line, t.last) for t in tellings}
        tellings = [t for t in tellings if any(name in removed for name, _ in named[t])]
    gone = Symbols(workspace, head).gone(tellings)
    rows = {(t.note.path, (g.line, g.column, g.name)) for t in tellings for g in gone.get(t.id, ())}
    yield from sorted(rows)
