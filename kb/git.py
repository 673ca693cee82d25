"""Asking git. Where there is no git or no repository, every answer is empty."""

import os
import subprocess
from pathlib import Path

from kb.errors import NotReadyError

# A git hook exports these for its own folder, and kb asks from another.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


def top_level(folder: Path) -> Path | None:
    """The top of the work tree that holds `folder`, found without starting a process."""
    return next((at for at in (folder, *folder.parents) if (at / ".git").exists()), None)


def ask(folder: Path, *arguments: str, timeout: float | None = None) -> str | None:
    """What git prints, or None if it fails."""
    environment = {k: v for k, v in os.environ.items() if k not in _LOCATION_VARIABLES}
    environment["GIT_NO_LAZY_FETCH"] = "1"  # a partial clone would go to the network
    options = ["--no-optional-locks", "--literal-pathspecs", "-c", "log.showSignature=false"]
    try:
        done = subprocess.run(
            ["git", *options, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise NotReadyError("git is taking too long") from None
    except (OSError, ValueError):
        return None
    return None if done.returncode else done.stdout.decode("utf-8", "replace")


def line(folder: Path, *arguments: str) -> str | None:
    return (ask(folder, *arguments) or "").strip() or None


def fields(folder: Path, *arguments: str, timeout: float | None = None) -> list[str]:
    """The answer of a command that was given `-z`."""
    return [item for item in (ask(folder, *arguments, timeout=timeout) or "").split("\0") if item]


def commit_id(folder: Path, revision: str) -> str | None:
    """The full id of a revision. User text goes through here before it reaches other commands."""
    return line(folder, "rev-parse", "-q", "--verify", "--end-of-options", revision + "^{commit}")


def branch(folder: Path) -> str | None:
    return line(folder, "symbolic-ref", "-q", "--short", "HEAD")


def default_branch(folder: Path) -> str | None:
    """The name of the branch that others start from."""
    if remote := line(folder, "symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("origin/")
    listed = ask(folder, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")
    names = {name.removeprefix("origin/") for name in (listed or "").split()}
    return next((name for name in ("main", "master", "trunk", "develop") if name in names), None)


def uncommitted(top: Path) -> list[str]:
    """Staged, changed and new files, with both names of a renamed one."""
    status = fields(top, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    return sorted({entry[3:] for entry in status if not entry.endswith("/")})
