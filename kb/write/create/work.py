"""What git says has been done since the last journal entry."""

import datetime
import re
from pathlib import Path
from typing import NamedTuple

from kb.errors import KbError
from kb.model import Note
from kb.parse import evidence
from kb.resolve.selection import latest_entries
from kb.resolve.workspace import Workspace
from kb.system import git
from kb.text.lines import Lines
from kb.text.names import clipped, name_of

_RECENT_ENTRIES = 10
_MOST_COMMITS = 200
_BRANCH_ISSUE = re.compile(r"(?i)(?:^|/)(?:issue|gh|bug|fix)?[-_]?([1-9]\d{0,4})(?:[-_](?!\d)|$)")


class Commit(NamedTuple):
    id: str
    subject: str
    message: str
    files: list[str]


class Work(NamedTuple):
    branch: str = ""
    head: str = ""
    commits: tuple[Commit, ...] = ()  # oldest first
    files: tuple[str, ...] = ()  # from the top of the repository
    issues: tuple[str, ...] = ()
    on_default_branch: bool = True

    def title(self) -> str:
        words = re.sub(r"[-_]+", " ", _BRANCH_ISSUE.sub("/", self.branch).split("/")[-1]).strip()
        named = "" if self.on_default_branch else words[:1].upper() + words[1:]
        if len(self.commits) == 1 or (self.commits and not named):
            return clipped(self.commits[-1].subject, 100)
        if named or not self.files:
            return named
        more = f" and {len(self.files) - 2} more" if len(self.files) > 2 else ""
        return f"Changes to {', '.join(map(name_of, self.files[:2]))}{more}"


def since_last_entry(workspace: Workspace, since: str | None = None) -> Work:
    top = workspace.settings.git_top
    start = git.commit_id(top, since) if top and since else None
    if since and not start:
        raise KbError(f'--since-rev "{since}" is not a commit that git knows here.')
    if top is None:
        return Work()
    branch, head, default = git.branch(top), git.commit_id(top, "HEAD"), git.default_branch(top)
    commits: list[Commit] = []
    if head:
        entries = [] if start else _recent_entries(workspace)
        bounds = [f"^{start}"] if start else _after(workspace, top, entries)
        commits = _log(top, head, bounds or _first_bounds(top, head, branch, default))
        commits = _untold(workspace, entries, commits)

    def is_work(path: str) -> bool:
        return workspace.repository.to_root(path) not in workspace.store.files

    commits = [c for c in commits if not c.files or any(map(is_work, c.files))]
    changed = {path for commit in commits for path in commit.files} | set(git.uncommitted(top))
    said = Lines("\n".join(commit.message for commit in commits))
    issues = [c.text for c in evidence.read(said, 1, len(said.all)) if c.kind == "issue"]
    issues += _BRANCH_ISSUE.findall(branch or "")
    files = tuple(sorted(filter(is_work, changed)))
    on_default = branch is None or branch == (default or branch)
    return Work(
        branch or "", head or "", tuple(commits), files, tuple(dict.fromkeys(issues)), on_default
    )


def _stated(workspace: Workspace, note: Note, key: str) -> str:
    return str(workspace.store.detail(note).meta.get(key, ""))


def _recent_entries(workspace: Workspace) -> list[Note]:
    """The last few entries, newest first."""
    today = datetime.date.today()
    return [
        note
        for note in latest_entries(workspace, _RECENT_ENTRIES)
        if note.date and note.date <= today
    ]


def _after(workspace: Workspace, top: Path, entries: list[Note]) -> list[str]:
    """Arguments for `git log` that leave out what came before the last entry."""
    if not entries:
        return []
    last = entries[0]
    revisions = [_stated(workspace, entry, "rev") for entry in entries]
    known = ["^" + revision for revision in revisions if re.fullmatch("[0-9a-f]{7,64}", revision)]
    if revisions[0] and git.commit_id(top, revisions[0]):
        return known
    if re.fullmatch(
        r"\d{4}-\d\d-\d\dT[\d:.+Z-]+", written := _stated(workspace, last, "created_at")
    ):
        return [*known, f"--since={written}"]
    # An entry written by hand ends where it was committed, and no earlier than its day.
    path = workspace.repository.from_root(last.path)
    committed = git.line(
        top, "log", "-1", "--format=^%H", f"--until={last.date} 23:59:59", "--", path
    )
    return [*known, f"--since={last.date} 00:00", *filter(None, [committed])]


def _first_bounds(top: Path, head: str, branch: str | None, default: str | None) -> list[str]:
    if default and branch != default:
        names = (f"refs/heads/{default}", f"refs/remotes/origin/{default}")
        tips = [tip for name in names if (tip := git.commit_id(top, name))]
        point = git.line(top, "merge-base", head, *tips) if tips else None
        if point and (branch or point != head):
            return [f"^{point}"]
    return ["--since=midnight"]


def _log(top: Path, head: str, bounds: list[str]) -> list[Commit]:
    options = ["--no-merges", "--no-renames", "--name-only", "-z", "--ignore-missing"]
    options += [f"--max-count={_MOST_COMMITS}", "--format=%x00%x00%x00%H %P%x00%B"]
    shallow = git.line(top, "rev-parse", "--is-shallow-repository") == "true"
    commits = []
    for record in re.split(
        "\0{3,}(?=[0-9a-f]{40})", git.ask(top, "log", *options, head, *bounds, "--") or ""
    )[1:]:
        ids, message, *paths = record.split("\0")
        # Where a shallow clone's history is cut off, every file looks new.
        paths = [] if shallow and len(ids.split()) == 1 else paths
        files = [path.removeprefix("\n") for path in paths if path.strip()]
        commits.append(Commit(ids.split()[0], message.strip().split("\n")[0], message, files))
    return commits[::-1]


def _untold(workspace: Workspace, entries: list[Note], commits: list[Commit]) -> list[Commit]:
    """Less the commits that recent entries list, also under the new ids that a rebase gave them."""
    top, told = workspace.repository.top, set()
    for entry in entries if commits else ():
        ids = [cited.name for cited in workspace.evidence.of(entry) if cited.kind == "commit"]
        options = ["--no-walk", "--ignore-missing", "--format=%H%n%at %s"]
        told |= set((git.ask(top, "log", *options, *ids, "--") or "").split("\n")) if ids else set()
    if not told:
        return commits
    listed = git.ask(
        top, "log", "--no-walk=unsorted", "--format=%at %s", *(c.id for c in commits), "--"
    )
    authored = (listed or "").split("\n")
    return [c for c, key in zip(commits, authored, strict=False) if told.isdisjoint((c.id, key))]
