"""Origin: the lines were written by the commit that added the lesson, or by one that it cites."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from kb import git
from kb.git import Hunk
from kb.model import LineRange
from kb.recall import blame
from kb.recall.blame import Blamed, has_words
from kb.recall.commits import CommitFacts, Commits
from kb.recall.reasons import Reason
from kb.recall.situation import Situation
from kb.recall.stories import Stories, Story
from kb.recall.ties import Tie, Ties
from kb.resolve.workspace import Workspace
from kb.text.names import counted

_WEIGHT = {"added": 0.7, "declares": 0.7, "cites": 0.6, "edited": 0.1}
_PHRASE = {
    "added": "the fix that this note describes",
    "declares": "the fix that this note describes",
    "cites": "which this note cites",
    "edited": "which also edited this note",
}
_UNDONE = 0.25  # of what a commit did to the changed files, taken back
_LARGE_COMMIT = 20  # files; in a larger commit, most have nothing to do with its note
_MOST_COMMITS = 200
_LATEST_COMMITS = 40  # of the changed files, in which lines that come back are looked for
_SECONDS = {True: 20.0, False: 3.0}  # for each question to git, by whether the caller may wait

Content = tuple[str, str]  # a file, and one of its lines without white space


class LessonCommit(NamedTuple):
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
        """Each weighs what the commit accounts for of the change, or the change undoes of it."""
        hunks = situation.hunks
        changes = [hunk for hunk in hunks if hunk.is_change]
        old_lines = sum(has_words(line) for hunk in hunks for line in hunk.removed)
        removed, added = _contents(changes, "removed"), _contents(changes, "added")
        restored = added.keys() - removed.keys()
        for source in self._sources(situation, with_latest=bool(restored)):
            wrote, took = _contents(source.hunks, "added"), _contents(source.hunks, "removed")
            took_for_good = took.keys() - wrote.keys()
            lost = (removed.keys() - added.keys()) & wrote.keys() if source.lines else set()
            back = restored & took_for_good
            if not (source.lines or back):
                continue
            extent = max(len(source.lines) / (old_lines + 1), len(lost) / (len(wrote) + 6))
            extent += len(back) / (math.sqrt(len(took_for_good) * len(restored)) + 1)
            places = _places(source.lines) or sorted({added[line] for line in back})
            name = source.commit.id[:7]
            if not source.lines:
                said = f"puts back lines removed by {name}"
            elif any(line.hunk.is_change for line in source.lines):
                said = f"{'removes' if lost else 'moves'} lines from {name}"
            else:
                said = f"these lines are from {name}"
            is_undone = len(lost) + len(back) >= _UNDONE * (len(wrote) + len(took_for_good))
            for reason in _reasons(source, extent, said, places):
                yield reason._replace(kind="undo") if is_undone and (lost or back) else reason

    def of_file(self, situation: Situation) -> Iterator[Reason]:
        """For a whole file, each weighs the share of the commit's files that this one is."""
        for source in self._sources(situation, with_latest=False):
            extent = min(3 / source.commit.files, 1)  # a fix comes with a test and a note
            said = f"{source.lines[0].hunk.old_path} has lines from {source.commit.id[:7]}"
            yield from _reasons(source, extent, said, _places(source.lines))

    def _sources(self, situation: Situation, *, with_latest: bool) -> Iterator[LessonCommit]:
        start = situation.base or git.commit_id(self._top, "HEAD")
        files = sorted({hunk.old_path for hunk in situation.hunks} - {""})
        if not (start and files):
            return
        lines = blame.writers(self._top, situation, self._timeout)
        ids = sorted(lines, key=lambda commit: (-len(lines[commit]), commit))[:_MOST_COMMITS]
        ids += self._commits.latest(start, files, _LATEST_COMMITS) if with_latest else []
        commits = self._commits.described(dict.fromkeys(ids), keep_roots=not self._is_shallow)
        # A shallow clone blames all that is older on its oldest commit.
        commits = [commit for commit in commits if not (commit.is_root and self._is_shallow)]
        cited = {commit.id: list(self._ties.by_citation(commit)) for commit in commits}
        notes = {commit.id: self._ties.note_files(commit) for commit in commits}
        tied = [commit for commit in commits if cited[commit.id] or notes[commit.id]]
        paths = set(files).union(*notes.values())
        patches = self._commits.hunks([commit.id for commit in tied], paths)
        for commit in tied:
            hunks = patches.get(commit.id, [])
            ties = cited[commit.id] + self._ties.by_writing(commit, hunks)
            own = [hunk for hunk in hunks if hunk.place.path not in notes[commit.id]]
            yield LessonCommit(commit, ties, lines.get(commit.id, []), own)


def _reasons(
    source: LessonCommit, extent: float, said: str, places: list[LineRange]
) -> Iterator[Reason]:
    strongest: dict[Story, Reason] = {}
    for tie in source.ties:
        weight = _WEIGHT[tie.kind] * extent / math.sqrt(tie.among)
        phrase = _PHRASE[tie.kind]
        if tie.kind in ("added", "edited"):
            weight *= min(_LARGE_COMMIT / source.commit.files, 1)
        if tie.kind == "added" and (tie.among > 3 or source.commit.files > _LARGE_COMMIT):
            phrase = "which added this lesson"
        if tie.story not in strongest or weight > strongest[tie.story].weight:
            text = f"{said}, {phrase}"
            strongest[tie.story] = Reason(tie.story, "origin", weight, text, places, tie.lessons)
    yield from strongest.values()


def _contents(hunks: Sequence[Hunk], side: str) -> dict[Content, LineRange]:
    return {
        (hunk.place.path, "".join(line.split())): hunk.place
        for hunk in hunks
        for line in getattr(hunk, side)
        if has_words(line)
    }


def _places(lines: Sequence[Blamed]) -> list[LineRange]:
    """The hunks that hold the lines. Of lines that are only looked at, their own runs."""
    places = {line.hunk.place for line in lines if line.hunk.is_change}
    numbers = defaultdict(list)
    for line in lines:
        if not line.hunk.is_change:
            numbers[line.hunk.place.path].append(line.line)
    for path, listed in numbers.items():
        runs: list[list[int]] = []
        for number in sorted(listed):
            if runs and number - runs[-1][1] <= 2:  # a blank line or a bracket ends no run
                runs[-1][1] = number
            else:
                runs.append([number, number])
        places.update(LineRange(path, first, last) for first, last in runs)
    return sorted(places)
