"""Journal entries from the commits whose messages explain a cause, a trap or a reason."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kb import git
from kb.errors import KbError
from kb.git import Commit
from kb.resolve.workspace import Workspace
from kb.store.rows import citation_key
from kb.store.store import Store
from kb.system import workers
from kb.text.words import Vocabulary
from kb.write.create.last_entry import HARVESTED
from kb.write.drafts import saving
from kb.write.drafts.compose import Draft
from kb.write.harvest import record
from kb.write.harvest.living import WorkingTree
from kb.write.history import changed_files, commit_sections, commits
from kb.write.history.people import People
from kb.write.turns import turn

_LOCK = ".kb-harvest.lock"
_SECONDS_TO_WAIT = 600
_MOST_FILES = 30  # a larger commit is about many things, and its lines say little of any one
_BATCH = 500  # commits whose lists of files are in memory at once
_ENTRIES_SAMPLED = 20


class Harvested(NamedTuple):
    id: str
    path: str
    commit: str


class Harvest(NamedTuple):
    entries: list[Harvested]  # best first
    more: int  # how many were as eligible, but past the limit
    remarks: list[str]


class _Candidate(NamedTuple):
    commit: Commit
    files: Sequence[str]
    written: dict[str, set[str]]


def harvest(
    workspace: Workspace, since: str | None = None, limit: int = 50, *, dry_run: bool = False
) -> Harvest:
    """Write the best `limit` entries, or with 0 all of them."""
    settings = workspace.settings
    if settings.git_top is None:
        raise KbError(f"{settings.root} is not in a git repository, so it has no history.")
    if dry_run:
        return _harvest(workspace, since, limit, dry_run=True)
    with turn(settings.root / _LOCK, "harvesting", _SECONDS_TO_WAIT):
        # The notes are read again, because the harvest before this one may have added some.
        return _harvest(Workspace.open(settings), since, limit, dry_run=False)


def _harvest(workspace: Workspace, since: str | None, limit: int, *, dry_run: bool) -> Harvest:
    top = workspace.repository.top
    bounds = [commits.revision(top, since)] if since else []
    workers.report("Reading the history", 0, 1)
    history = git.log(top, without=bounds)
    tree = WorkingTree(workspace)
    reasons = _explaining(history, workspace.settings.vocabulary)
    earlier = record.harvested(workspace, reasons)
    found = list(_eligible(workspace, tree, reasons, earlier))
    chosen, people = found[: limit or None], People(history)
    drafts = [
        _draft(workspace, candidate, tree, people)
        for candidate in workers.reported("Writing entries", chosen, len(chosen))
    ]
    created = saving.save(workspace, drafts, dry_run=dry_run) if drafts else []
    if not dry_run:
        record.add(workspace.settings, [*earlier, *(candidate.commit for candidate in chosen)])
    remarks = [remark for note in created for remark in note.remarks]
    if git.is_shallow(top):
        remarks.append("the clone is shallow. For the older commits, run git fetch --unshallow")
    entries = [Harvested(n.id, n.path, c.commit.id) for n, c in zip(created, chosen, strict=True)]
    return Harvest(entries, len(found) - len(chosen), remarks)


def _explaining(history: list[Commit], vocabulary: Vocabulary) -> dict[Commit, str]:
    """The commits that explain something, with the explanation. Best first, then newest first."""
    told = [commit for commit in history if commit.body and not commits.is_bot(commit.author)]
    found = [
        (commit, commit_sections.explained(commit, vocabulary))
        for commit in workers.reported("Reading messages", told, len(told))
    ]
    found.sort(key=lambda pair: -pair[1].weight)
    return {commit: said.lesson[0].text for commit, said in found if said.lesson}


def _eligible(
    workspace: Workspace, tree: WorkingTree, reasons: dict[Commit, str], earlier: set[Commit]
) -> Iterator[_Candidate]:
    """The commits that no note covers and whose lines still live.

    A cherry-pick repeats an explanation, so each explanation is taken once.
    """
    top = workspace.repository.top
    prefixes = set(_cited(workspace.store, reasons))
    lengths = set(map(len, prefixes))
    taken = {
        reason
        for commit, reason in reasons.items()
        if any(commit.id[:n] in prefixes for n in lengths) or commit in earlier
    }
    left = [commit for commit, reason in reasons.items() if reason not in taken]
    for start in range(0, len(left), _BATCH):
        workers.report("Looking for their lines", start, len(left))
        batch = left[start : start + _BATCH]
        files = commits.files_of(top, batch)
        batch = [c for c in batch if 0 < len(files[c.id]) <= _MOST_FILES]
        batch = [c for c in batch if not _wrote_a_lesson(workspace, files[c.id])]
        for commit, patch in zip(batch, git.patches(top, [c.id for c in batch]), strict=True):
            written = tree.written(patch.hunks)
            # A revert that only takes lines away stays true with no lines of its own.
            lives = tree.keeps(written) if written else commit.is_revert
            if lives and reasons[commit] not in taken:
                taken.add(reasons[commit])
                yield _Candidate(commit, list(files[commit.id]), written)


def _cited(store: Store, wanted: Iterable[Commit]) -> Iterator[str]:
    """The ids of these commits, as far as notes cite them and as short as they write them."""
    for note_id, text in store.citing(citation_key("commit", commit.id) for commit in wanted):
        note = store[note_id]
        # A harvested entry names its own commit first. It only mentions the others.
        own = next((cited.text for cited in store.citations(note) if cited.kind == "commit"), "")
        if text == own or HARVESTED not in note.tags:
            yield text


def _wrote_a_lesson(workspace: Workspace, files: dict[str, str]) -> bool:
    """Whether the commit brought its own note: a new one with a lesson, or a journal's entry."""
    store = workspace.store
    for path, letter in files.items():
        notes = store.notes_in(workspace.repository.to_root(path))[:_ENTRIES_SAMPLED]
        with_lessons = sum(bool(store.detail(note).lessons) for note in notes)
        # A changelog has dated entries too, but few of them hold a lesson.
        is_journal = len(notes) > 1 and 2 * with_lessons >= len(notes) - 1
        if is_journal or (letter == "A" and with_lessons):
            return True
    return False


def _draft(workspace: Workspace, candidate: _Candidate, tree: WorkingTree, people: People) -> Draft:
    commit = candidate.commit.masked()
    issues = commits.issues_in(commit)
    commit = commit._replace(message=people.left_out(commit))
    fields = {"date": commit.time[:10], "created_at": commit.time, "commit": commit.id[:12]}
    entry = Draft(record.title_for(commit), "journal", {**fields, "reviewed": False}, [HARVESTED])
    commit_sections.add_one(entry, commit, workspace.settings.vocabulary)
    paths = [path for path in map(tree.path_today, candidate.files) if path]
    paths = [path for path in paths if not workspace.is_note(path)]
    files = [tree.file(path, candidate.written.get(path, set())) for path in dict.fromkeys(paths)]
    entry.add("Files Changed", changed_files.summary(files, len(candidate.files) - len(paths)))
    commit_sections.add_issues(entry, issues)
    return entry
