"""What entries take from commits: their files, and the issues that they name."""

from collections.abc import Sequence
from pathlib import Path

from kb import git
from kb.errors import KbError
from kb.git import Commit
from kb.parse import evidence
from kb.text.lines import Lines


def issues_in(commit: Commit) -> list[str]:
    said = Lines(commit.message)
    return [c.text for c in evidence.read(said, 1, len(said.all)) if c.kind == "issue"]


def revision(top: Path, given: str) -> str:
    if found := git.commit_id(top, given):
        return found
    raise KbError(f'--since-rev "{given}" is not a commit that git knows here.')


def files_of(top: Path, commits: Sequence[Commit]) -> dict[str, dict[str, str]]:
    """For each commit's id: the paths that it changed, each with git's letter, such as `A`."""
    found: dict[str, dict[str, str]] = {commit.id: {} for commit in commits}
    if not all(commit.parent for commit in commits) and git.is_shallow(top):
        commits = [commit for commit in commits if commit.parent]  # at the cut, all files look new
    for commit, files in git.changed_in(top, [commit.id for commit in commits]).items():
        found[commit] = {file.path: file.status for file in files}
    return found
