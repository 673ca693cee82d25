"""The lessons behind the commits that wrote some lines, and whether a change undoes those fixes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from kb import git
from kb.git import Hunk
from kb.model import LineRange
from kb.recall.evidence import blame
from kb.recall.evidence.blame import Blamed
from kb.recall.evidence.commits import CommitFacts, Commits
from kb.recall.evidence.ties import Tie, Ties
from kb.recall.evidence.undoing import NetLines, reversal
from kb.recall.reasons import Reason
from kb.recall.situation import Situation
from kb.recall.stories import Stories
from kb.resolve.workspace import Workspace
from kb.text.names import counted

_MOST_SHARING = 3  # notes that one commit added, or commits that one note cites; more is a bulk
_MOST_OF_THE_CHANGE, _MOST_OF_THE_FIX = 0.5, 0.75
_FILES_A_FIX = 4  # for each file of code: itself, a test, the note and a page of the manual
_SMALL_COMMIT = 7  # files; each file of such a commit is part of its fix
_MOST_COMMITS = 200
_LATEST_COMMITS = 40  # of the changed files, in which lines that come back are looked for
_SECONDS = {True: 20.0, False: 3.0}  # for each question to git, by whether the caller may wait


class Fix(NamedTuple):
    """A commit with lessons, the old lines that it wrote, and what it did to the same files."""

    commit: CommitFacts
    ties: Sequence[Tie]
    lines: Sequence[Blamed]
    hunks: Sequence[Hunk]


class Origin:
    """Its methods raise `GitError`, or `NotReadyError` where git takes too long."""

    def __init__(self, workspace: Workspace, stories: Stories) -> None:
        self._top = workspace.repository.top
        self._timeout = _SECONDS[workspace.wait]
        self._commits = Commits(workspace, self._timeout)
        self._history = workspace.history
        self._ties = Ties(workspace, stories)

    @cached_property
    def _is_shallow(self) -> bool:
        return git.is_shallow(self._top)

    def remarks(self, situation: Situation) -> Iterator[str]:
        if self._is_shallow:
            yield (
                "this clone is shallow, so the history that ties lines to lessons is missing. "
                "Run git fetch --unshallow, or set fetch-depth: 0 in a workflow"
            )
        if (more := len(blame.by_file(situation.hunks)) - blame.MOST_FILES) > 0:
            yield f"skipped the history of {counted(more, 'file')} with the fewest changes"

    def reasons(self, situation: Situation) -> Iterator[Reason]:
        """The fixes that a change undoes, and those that wrote lines which are only asked about."""
        change = NetLines.of([hunk for hunk in situation.hunks if hunk.is_change])
        for fix in self._fixes(situation, with_latest=bool(change.added)):
            yield from _undone(fix, change)
            if fix.commit.files <= _SMALL_COMMIT:
                yield from _seen(fix)

    def _fixes(self, situation: Situation, *, with_latest: bool) -> Iterator[Fix]:
        start = situation.base or git.commit_id(self._top, "HEAD")
        if not (start and situation.hunks):
            return
        # A file that looks new may be one that a fix deleted.
        files = sorted({hunk.old_path or hunk.place.path for hunk in situation.hunks})
        lines = blame.writers(self._top, situation, self._timeout)
        ids = sorted(lines, key=lambda commit: (-len(lines[commit]), commit))[:_MOST_COMMITS]
        ids += self._commits.latest(start, files, _LATEST_COMMITS) if with_latest else []
        commits = self._commits.described(dict.fromkeys(ids), keep_roots=not self._is_shallow)
        # A shallow clone blames all that is older on its oldest commit.
        commits = [commit for commit in commits if not (commit.is_root and self._is_shallow)]
        cited = {commit.id: list(self._ties.by_citation(commit)) for commit in commits}
        notes = {commit.id: self._ties.note_files(commit) for commit in commits}
        tied = [commit for commit in commits if cited[commit.id] or notes[commit.id]]
        # The fix may have changed a file under an earlier name.
        now = {hunk.old_path or hunk.place.path: hunk.place.path for hunk in situation.hunks}
        now |= {
            old: now[file] for file in files if tied for old in self._history.former_names(file)
        }
        paths = set(now).union(*notes.values())
        patches = self._commits.hunks([commit.id for commit in tied], paths)
        for commit in tied:
            hunks = patches.get(commit.id, [])
            ties = cited[commit.id] + self._ties.by_writing(commit, hunks)
            own = [
                h._replace(place=replace(h.place, path=now[h.place.path]))
                for h in hunks
                if h.place.path in now
            ]
            firm = [tie for tie in ties if tie.among <= _MOST_SHARING]
            yield Fix(commit, firm, lines.get(commit.id, []), own)


def _undone(fix: Fix, change: NetLines) -> Iterator[Reason]:
    """A change undoes a fix if it does little else, or if little of the fix is left."""
    found = reversal(change, NetLines.of(fix.hunks), fix.lines)
    commit, touched = fix.commit, len({hunk.place.path for hunk in fix.hunks})
    is_whole = found.of_fix >= _MOST_OF_THE_FIX and _FILES_A_FIX * touched >= commit.files
    if is_whole or found.of_change >= _MOST_OF_THE_CHANGE:
        said = "removes lines from" if found.removes else "puts back lines removed by"
        for tie in fix.ties:
            # A note that only cites the commit may be about something else.
            sharing = tie.among + (tie.kind == "cites")
            strength = (found.of_fix + found.of_change) / math.sqrt(sharing)
            yield Reason(tie.lessons, "undo", strength, _said(said, fix, tie), found.places)


def _seen(fix: Fix) -> Iterator[Reason]:
    if places := _runs([line for line in fix.lines if not line.hunk.is_change]):
        for tie in fix.ties:
            said = _said(f"{places[0].path} has lines from", fix, tie)
            yield Reason(tie.lessons, "place", 0.5, said, places)


def _said(opening: str, fix: Fix, tie: Tie) -> str:
    which = "which this note cites" if tie.kind == "cites" else "the fix that this note describes"
    return f"{opening} {fix.commit.id[:7]}, {which}"


def _runs(lines: Sequence[Blamed]) -> list[LineRange]:
    runs: list[LineRange] = []
    for path, number in sorted((line.hunk.place.path, line.line) for line in lines):
        # A blank line or a bracket ends no run.
        joins = runs and runs[-1].path == path and number - runs[-1].end_line <= 2
        runs.append(LineRange(path, runs.pop().line if joins else number, number))
    return runs
