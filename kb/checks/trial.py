"""Trying triggers on the history, before anyone has to live with them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kb import git
from kb.checks.firing import CHANGE_KINDS, TriggerFailure, Triggers
from kb.checks.trigger import Firing
from kb.parse.records import StoredLesson
from kb.reports import FiredLine
from kb.resolve.workspace import Workspace
from kb.system import workers
from kb.text.names import clipped
from kb.text.secrets import MASK, masked
from kb.text.words import PROSE_ENDINGS

COMMITS = 200
NOISY_SHARE = 1 / 5  # of the commits; a trigger that fires on more is soon ignored
_MOST_EXAMPLES = 5
_LONGEST_EXAMPLE = 160
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{64,}")  # a line of a private key, seen without its header
_MOST_FIXES = 20
_FEW_NOTES = 3


class Tried(NamedTuple):
    """What one lesson's triggers did on the latest commits."""

    commits: int
    fired: int  # on how many of them any trigger fired
    examples: list[FiredLine]  # from the latest commits, one line of each
    failures: list[TriggerFailure]
    unread: Sequence[str] = ()  # files that were too large, or that the clone lacks


def try_on_history(workspace: Workspace, lessons: Sequence[StoredLesson]) -> dict[str, Tried]:
    """By the id of each lesson, in one pass over the commits. The lessons need not be saved."""
    top, triggers = workspace.settings.git_top, Triggers(workspace, lessons)
    history = git.log(top, limit=COMMITS) if top else []
    if top and history and not history[-1].parent and git.is_shallow(top):
        history.pop()  # where a shallow clone is cut off, every file looks new
    is_worth_it = any(one.kind in CHANGE_KINDS for lesson in lessons for one in lesson.triggers)
    ids = [commit.id for commit in history] if is_worth_it else []
    fired: dict[str, set[str]] = defaultdict(set)
    examples: dict[str, dict[str, FiredLine]] = defaultdict(dict)
    unread: set[str] = set()
    for patch, firings in workers.reported("Trying", _on(workspace, triggers, ids), len(ids)):
        commit = patch.commit
        if triggers.looks_at_lines():
            unread.update(filter(triggers.may_cover, patch.skipped.worth_reading))
        for lesson, _, matches in firings:
            shown = examples[lesson.id]
            if commit not in fired[lesson.id] and len(shown) < _MOST_EXAMPLES:
                _, place, text = matches[0]
                text = _KEY_LINE.sub(lambda run: MASK * len(run[0]), masked(text[:2000]))
                text = clipped(text.strip(), _LONGEST_EXAMPLE)
                shown[commit] = FiredLine(commit, place.path, max(place.line, 1), text)
            fired[lesson.id].add(commit)
    return {
        lesson.id: Tried(
            len(history),
            len(fired[lesson.id]),
            list(examples[lesson.id].values()),
            [failure for failure in triggers.failures if failure.lesson is lesson],
            sorted(unread),
        )
        for lesson in lessons
    }


def fires_on_own_fix(workspace: Workspace, lesson: StoredLesson) -> bool | None:
    """Whether the lesson's triggers fire on its own fix, or None if no fix is known.

    A lesson's fix is a commit that it cites, or the change that brought the lesson itself.
    """
    top = workspace.settings.git_top
    if not (top and any(trigger.kind in CHANGE_KINDS for trigger in lesson.triggers)):
        return None
    head, triggers = git.commit_id(top, "HEAD"), Triggers(workspace, [lesson])
    citations = workspace.store.citations(lesson.note)
    cited = [one.text for one in citations if one.kind == "commit" and lesson.holds(one.line)]
    writer = _writer(workspace, lesson, head) if head else None
    commits = git.commits(top, [*cited[:_MOST_FIXES], *filter(None, [writer])])
    changed = git.changed_in(top, [commit.id for commit in commits if commit.parent])
    fixes = [c for c in changed if not all(workspace.is_note(file.path) for file in changed[c])]
    if writer in fixes and _adds_many_notes(workspace, changed[writer]):
        fixes.remove(writer)
    # A commit of nothing but documents only brought the note, unless the trigger is about those.
    answers = [
        bool(firings)
        for patch, firings in _on(workspace, triggers, fixes)
        if firings or not all(file.path.endswith(PROSE_ENDINGS) for file in changed[patch.commit])
    ]
    if not (writer or any(answers)):
        change = git.change_since(top, head, lambda p: not workspace.is_note(p), triggers.asks_for)
        firings = triggers.on(change.hunks, change.texts, change.paths)
        answers += [bool(firings)] if change.hunks else []
    return any(answers) if answers else None


def _writer(workspace: Workspace, lesson: StoredLesson, head: str) -> str | None:
    """The commit that wrote the lesson's first line. None if that line is not committed."""
    top, path = workspace.repository.top, workspace.repository.from_root(lesson.note.path)
    if path.startswith("../") or not git.files_at(top, head, [path]):
        return None
    text = workspace.texts.text(lesson.note.path)
    return git.blame(top, path, [(lesson.line, lesson.line)], text=text).get(lesson.line)


def _adds_many_notes(workspace: Workspace, files: Sequence["git.FileChange"]) -> bool:
    """A commit that adds many notes, such as an import, is not the fix that they describe."""
    return sum(f.status == "A" and workspace.is_note(f.path) for f in files) > _FEW_NOTES


def _on(
    workspace: Workspace, triggers: Triggers, ids: Iterable[str]
) -> Iterator[tuple["git.Patch", list[Firing]]]:
    """What recall would have found for each commit."""
    patches = git.patches(
        workspace.repository.top,
        ids,
        wanted=lambda path: triggers.may_cover(path) and not workspace.is_note(path),
        even_generated=triggers.asks_for,
        ignore_space=True,
        with_texts=triggers.looks_at_lines(),
        holding=triggers.required_words(),
    )
    for patch in patches:
        paths = [file.path for file in patch.files]
        yield patch, triggers.on(patch.hunks, patch.texts, paths)
