"""What entries take from commits: their files, and the issues that they name."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from kb import git
from kb.errors import KbError
from kb.git import Commit
from kb.parse import evidence
from kb.resolve.workspace import Workspace
from kb.store import discovery
from kb.text.lines import Lines
from kb.text.names import is_markdown

_PROGRAM = re.compile(r"(?i)\b(?:ro)?bot\b|\bactions?\b|(?<![\w.+-])no-?reply@")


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


def is_program(author: str) -> bool:
    """Whether a name or an address, as in `Name <address>`, is that of a bot."""
    return _PROGRAM.search(author) is not None


def is_note_path(workspace: Workspace, path: str) -> bool:
    """Whether a changed file is a note, or was one. A draft's former name is private too."""
    path = workspace.repository.to_root(path)
    is_gone_note = is_markdown(path) and discovery.is_source(workspace.settings, path)
    return path in workspace.store.files or (
        is_gone_note and not os.path.lexists(workspace.settings.root / path)
    )
