"""What git says has been done since the last journal entry."""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kb import git
from kb.errors import KbError
from kb.git import Commit
from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.text import secrets
from kb.text.names import clipped, first_few, name_of
from kb.write.create.last_entry import recent_entries
from kb.write.history import commits as history
from kb.write.history.commits import files_of, is_bot, issues_in, revision
from kb.write.history.people import People

UNKNOWN_REV = "unknown"  # the `rev` of an entry that was written while git failed

_RECENT_ENTRIES = 10
_MOST_COMMITS = 200
_BRANCH_ISSUE = re.compile(r"(?i)(?:^|/)(?:issue|gh|bug|fix)?[-_]?([1-9]\d{0,4})(?:[-_](?!\d)|$)")


class Work(NamedTuple):
    branch: str = ""
    head: str = ""
    commits: tuple[Commit, ...] = ()  # oldest first, with secrets masked
    files: tuple[str, ...] = ()  # from the top of the repository
    on_default_branch: bool = True

    def title(self) -> str:
        words = re.sub(r"[-_]+", " ", _BRANCH_ISSUE.sub("/", self.branch).split("/")[-1]).strip()
        named = "" if self.on_default_branch else words[:1].upper() + words[1:]
        if len(self.commits) == 1 or (self.commits and not named):
            return clipped(self.commits[-1].subject, 100)
        if named or not self.files:
            return named
        return f"Changes to {first_few([name_of(file) for file in self.files], 2)}"

    def issues(self) -> list[str]:
        named = [issue for commit in self.commits for issue in issues_in(commit)]
        return named + _BRANCH_ISSUE.findall(self.branch)


def since_last_entry(workspace: Workspace, since: str | None = None) -> Work:
    """Raises `GitError` if git fails. Outside git there is no work."""
    top = workspace.settings.git_top
    if top is None:
        if since:
            raise KbError(f"--since-rev needs git, and {workspace.settings.root} is not in it.")
        return Work()
    start = revision(top, since) if since else None
    branch, head, default = git.branch(top), git.commit_id(top, "HEAD"), git.default_branch(top)
    commits: list[Commit] = []
    if head and start:
        commits = _log(top, head, [start])
    elif head:
        entries = recent_entries(workspace, _RECENT_ENTRIES)
        entries = [note for note in entries if _stated(workspace, note, "rev") != UNKNOWN_REV]
        ends, time = _after(workspace, top, entries)
        ends += _branch_point(top, head, branch, default)
        commits = _log(top, head, ends, time or ("" if ends else "midnight"))
        commits = _not_listed(workspace, entries, commits)

    is_work = partial(history.is_work, workspace)
    commits = [commit for commit in commits if not is_bot(commit.author)]
    paths = files_of(top, commits)
    commits = [c for c in commits if not paths[c.id] or any(map(is_work, paths[c.id]))]
    changed = {path for commit in commits for path in paths[commit.id]} | set(git.uncommitted(top))
    return Work(
        secrets.masked(branch or ""),
        head or "",
        tuple(commit.masked() for commit in commits),
        tuple(sorted(filter(is_work, changed))),
        branch is None or branch == (default or branch),
    )


def without_people(workspace: Workspace, done: Work) -> Work:
    """The work with no names or addresses in its messages. Earlier commits tell more names."""
    earlier = git.log(workspace.repository.top, limit=_MOST_COMMITS) if done.commits else []
    people = People([*done.commits, *earlier])
    commits = (commit._replace(message=people.left_out(commit)) for commit in done.commits)
    return done._replace(commits=tuple(commits))


def _stated(workspace: Workspace, note: Note, key: str) -> str:
    return str(workspace.store.detail(note).meta.get(key, ""))


def _cited_commits(workspace: Workspace, note: Note) -> list[str]:
    return [cited.text for cited in workspace.store.citations(note) if cited.kind == "commit"]


def _after(workspace: Workspace, top: Path, entries: list[Note]) -> tuple[list[str], str]:
    """Where the last entry ends: the commits that it had seen, and its time if they may not do."""
    if not entries:
        return [], ""
    last = entries[0]
    revisions = [_stated(workspace, entry, "rev") for entry in entries]
    known = [rev for rev in revisions if re.fullmatch("[0-9a-f]{7,64}", rev)]
    if revisions[0] and git.commit_id(top, revisions[0]):
        return known, ""
    written = _stated(workspace, last, "created_at")
    if re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.+Z-]+", written):
        return known, written
    # Any other entry ends no earlier than its day. In `journal_file`, which has no front matter
    # for a `rev`, it ends with the commits that it lists, and elsewhere where it was committed.
    ends = _cited_commits(workspace, last) if last.path == workspace.settings.journal_file else []
    if not ends:
        path, until = workspace.repository.from_root(last.path), f"{last.date} 23:59:59"
        ends = [commit.id for commit in git.log(top, until=until, paths=[path], limit=1)]
    return [*known, *ends], f"{last.date} 00:00"


def _branch_point(top: Path, head: str, branch: str | None, default: str | None) -> list[str]:
    """The commit at which this branch left the default one, if it did."""
    if default and branch != default:
        names = (f"refs/heads/{default}", f"refs/remotes/origin/{default}")
        tips = [tip for name in names if (tip := git.commit_id(top, name))]
        point = git.common_ancestor(top, head, *tips) if tips else None
        if point and (branch or point != head):
            return [point]
    return []


def _log(top: Path, head: str, ends: list[str], since: str = "") -> list[Commit]:
    return git.log(top, head, without=ends, since=since, limit=_MOST_COMMITS)[::-1]


def _not_listed(workspace: Workspace, entries: list[Note], commits: list[Commit]) -> list[Commit]:
    """Less the commits that recent entries list, also under the new ids that a rebase gave them."""
    ids = [cited for entry in entries for cited in _cited_commits(workspace, entry)]
    listed = git.commits(workspace.repository.top, ids) if commits else []
    known = {commit.lasting_id for commit in listed}
    return [commit for commit in commits if commit.lasting_id not in known]
