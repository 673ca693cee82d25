"""What entries take from commits: their files, and the issues that they name."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from kb import git
from kb.errors import KbError
from kb.git import Commit
from kb.parse import citations
from kb.resolve.workspace import Workspace
from kb.store import discovery
from kb.text.lines import Lines
from kb.text.names import is_markdown

_BOT = re.compile(
    r"(?i)\[bot\]|(?:\b(?:ro)?bot|(?-i:[a-z]Bot)) <|[<.+_-]bot@|<actions?@"
    r"|^(?:dependabot|renovate|github[- ]actions)\b"
)


def issues_in(commit: Commit) -> list[str]:
    said = Lines(commit.message)
    return [c.text for c in citations.read(said, 1, len(said.all)) if c.kind == "issue"]


def revision(top: Path, given: str, option: str = "--since-rev") -> str:
    if found := git.commit_id(top, given):
        return found
    raise KbError(f'{option} "{given}" is not a commit that git knows here.')


def files_of(top: Path, commits: Sequence[Commit]) -> dict[str, dict[str, str]]:
    """For each commit's id: the paths that it changed, each with git's letter, such as `A`."""
    found: dict[str, dict[str, str]] = {commit.id: {} for commit in commits}
    if not all(commit.parent for commit in commits) and git.is_shallow(top):
        commits = [commit for commit in commits if commit.parent]  # at the cut, all files look new
    for commit, files in git.changed_in(top, [commit.id for commit in commits]).items():
        found[commit] = {file.path: file.status for file in files}
    return found


def is_bot(author: str) -> bool:
    """Whether `author`, as `Name <address>`, is a program's account."""
    return _BOT.search(author) is not None


def is_work(workspace: Workspace, path: str) -> bool:
    """Whether a changed file is neither kb's own nor a note. A deleted note is still a note."""
    settings, path = workspace.settings, workspace.repository.to_root(path)
    was_note = is_markdown(path) and discovery.is_source(settings, path)
    is_gone_note = was_note and not os.path.lexists(settings.root / path)
    return not (path in workspace.store.files or is_gone_note or path.startswith(".kb/"))
