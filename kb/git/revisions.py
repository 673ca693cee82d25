"""Revisions, branches and settings."""

import os
from pathlib import Path

from kb.errors import KbError
from kb.git.running import line

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


def commit_id(folder: Path, revision: str) -> str | None:
    """The full id of a revision. User text goes through here before it reaches other commands."""
    if "\0" in revision:
        return None
    return line(folder, "rev-parse", "-q", "--verify", "--end-of-options", revision + "^{commit}")


def is_shallow(folder: Path) -> bool:
    return line(folder, "rev-parse", "--is-shallow-repository") == "true"


def branch(folder: Path) -> str | None:
    return line(folder, "symbolic-ref", "-q", "--short", "HEAD")


def default_branch(folder: Path) -> str | None:
    """The name of the branch that others start from."""
    if remote := line(folder, "symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("origin/")
    listed = line(folder, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")
    names = {name.removeprefix("origin/") for name in (listed or "").split()}
    return next((name for name in _USUAL_DEFAULTS if name in names), None)


def common_ancestor(top: Path, commit: str, *others: str) -> str | None:
    """The latest commit that `commit` shares with any of the others."""
    return line(top, "merge-base", commit, *others)


def merge_base(top: Path, base: str) -> str:
    """What `--base` means: the commit at which HEAD left it. A branch of `origin` will do."""
    commit = commit_id(top, base) or commit_id(top, f"origin/{base}")
    if shared := commit and common_ancestor(top, commit, "HEAD"):
        return shared
    fault = f"{base!r} shares no history with HEAD" if commit else f"git knows no {base!r}"
    advice = "Give --base a branch, a tag or a commit."
    if is_shallow(top):
        advice = "The clone is shallow: run git fetch --unshallow, or set fetch-depth: 0."
    raise KbError(f"{fault}. {advice}")


def remote_url(top: Path) -> str | None:
    """The address of `origin`, or else of the first remote."""
    remotes = (line(top, "remote") or "").split()
    name = "origin" if "origin" in remotes else next(iter(remotes), None)
    return name and line(top, "config", "--get", f"remote.{name}.url")


def ignores_case(folder: Path) -> bool:
    return line(folder, "config", "--type=bool", "core.ignoreCase") == "true"


def own_address(folder: Path) -> str:
    """The user's mail address as a commit would have it, in small letters. Empty if none is set."""
    given = os.environ.get("GIT_AUTHOR_EMAIL") or line(folder, "config", "user.email")
    return (given or os.environ.get("EMAIL", "")).lower()
