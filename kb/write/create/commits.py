"""Reading commits from git: their messages, their files and their patches."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kb import git
from kb.errors import KbError
from kb.parse import evidence
from kb.text import secrets
from kb.text.lines import LINE_END, Lines

_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_REVERT = re.compile(r"(?i)\W*(?:[\w/-]+: )?(?:revert(?:s|ed)?|back out|roll ?back)\b")
_REVERTS = re.compile(r"(?m)^This reverts commit [0-9a-f]{7}")
_REAPPLIES = re.compile(r'(?i)reapply |revert "revert ')
_ONLY_THESE = ("--no-walk=unsorted", "--stdin")


class Commit(NamedTuple):
    """`parent` is empty for the first commit, and where a shallow clone's history is cut off."""

    id: str
    parent: str
    time: str  # when it was authored, in ISO form and in the author's time zone
    author: str  # as `Name <address>`
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def body(self) -> str:
        return self.message.partition("\n")[2]

    @property
    def short_id(self) -> str:
        """Long enough to read as a commit, which all digits or all letters would not."""
        short = self.id[:7]
        return self.id[:12] if short.isalpha() or short.replace("e", "", 1).isdigit() else short

    @property
    def is_revert(self) -> bool:
        said = _REVERT.match(self.subject) or _REVERTS.search(self.body)
        return bool(said) and not _REAPPLIES.match(self.subject)

    def masked(self) -> "Commit":
        return self._replace(message=secrets.masked(self.message))

    def issues(self) -> list[str]:
        said = Lines(self.message)
        return [c.text for c in evidence.read(said, 1, len(said.all)) if c.kind == "issue"]


def log(top: Path, *revisions: str) -> list[Commit]:
    """The commits that are no merges, newest first. Their messages may hold secrets."""
    options = ("-z", "--no-merges", "--format=%H%n%P%n%aI%n%an <%ae>%n%B")
    commits = []
    for record in git.fields(top, "log", *options, *revisions, "--"):
        commit_id, parent, time, author, message = record.split("\n", 4)
        message = _CONTROL.sub("", LINE_END.sub("\n", message)).strip()
        commits.append(Commit(commit_id, parent, time, author, message))
    return commits


def revision(top: Path, given: str) -> str:
    if found := git.commit_id(top, given):
        return found
    raise KbError(f'--since-rev "{given}" is not a commit that git knows here.')


def files_of(top: Path, commits: Sequence[Commit]) -> dict[str, dict[str, str]]:
    """For each commit's id: the paths that it changed, each with git's letter, such as `A`."""
    found: dict[str, dict[str, str]] = {commit.id: {} for commit in commits}
    if not all(commit.parent for commit in commits) and git.is_shallow(top):
        commits = [commit for commit in commits if commit.parent]  # at the cut, all files look new
    if commits:
        options = ("-z", "--name-status", "--no-renames", "--format=%H")
        answer = git.ask(top, "log", *_ONLY_THESE, *options, stdin=_ids(commits))
        fields = iter(answer.split("\0"))
        files: dict[str, str] = {}
        for field in filter(None, map(str.strip, fields)):
            if field in found:
                files = found[field]
            else:
                files[next(fields)] = field
    return found


def patches_of(top: Path, commits: Sequence[Commit]) -> list[str]:
    """The patch of each commit, in the order given."""
    from kb.recall.diffs import PATCH_OPTIONS

    options = (*PATCH_OPTIONS, "--format=%x00")
    answer = git.ask(top, "log", *_ONLY_THESE, *options, stdin=_ids(commits)) if commits else ""
    return f"\n{answer}".split("\n\0")[1:]


def _ids(commits: Sequence[Commit]) -> str:
    return "".join(f"{commit.id}\n" for commit in commits)
