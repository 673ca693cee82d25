"""Asking git. A failure is a `GitError` with git's own words, never an empty answer.

Callers tell "no repository" by `top_level`, which is then None, and do not ask.
"""

import os
import subprocess
import warnings
from collections.abc import Container
from pathlib import Path

from kb.errors import GitError, KbWarning, NotReadyError

# A git hook exports the first four for its own folder, and kb asks from another.
_DROPPED_VARIABLES = frozenset(
    """
    GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_PREFIX GIT_DIFF_OPTS GIT_EXTERNAL_DIFF
    GIT_GLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_NOGLOB_PATHSPECS""".split()
)
# Users' settings that would change what git prints, each with the value that kb expects.
_SETTINGS = """
    blame.showRoot=true color.ui=never color.diff=never core.quotePath=false diff.algorithm=myers
    diff.dstPrefix=b/ diff.interHunkContext=0 diff.mnemonicPrefix=false diff.noprefix=false
    diff.orderFile=/dev/null diff.relative=false diff.renameLimit=1000 diff.renames=true
    diff.srcPrefix=a/ diff.submodule=short diff.suppressBlankEmpty=false
    i18n.logOutputEncoding=UTF-8 log.decorate=false log.follow=false log.showRoot=true
    log.showSignature=false""".split()


def top_level(folder: Path) -> Path | None:
    """The top of the work tree that holds `folder`, found without starting a process."""
    return next((at for at in (folder, *folder.parents) if (at / ".git").exists()), None)


def command(*arguments: str) -> list[str]:
    """The command line for `ask`, and for callers that read git's output as it comes."""
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    return ["git", "--no-optional-locks", "--literal-pathspecs", *settings, *arguments]


def environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _DROPPED_VARIABLES}
    # A partial clone would go to the network for a missing blob. Older git knows only the second.
    return kept | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def failure(name: str, said: bytes, status: int) -> GitError:
    lines = [text.strip() for text in said.decode(errors="replace").splitlines() if text.strip()]
    sentences = [text if text.endswith((".", ":")) else f"{text}." for text in lines[:6]]
    return GitError(f"git {name} failed: {' '.join(sentences) or f'exit status {status}.'}")


def warn(error: GitError, consequence: str) -> None:
    """For a caller that has a true answer without git, though a lesser one."""
    warnings.warn(f"{error} {consequence}", KbWarning, stacklevel=2)


def ask(
    folder: Path,
    *arguments: str,
    timeout: float | None = None,
    stdin: str = "",
    allowed: Container[int] = (),
) -> str:
    """What git prints. `allowed` lists the exit statuses by which this command says "no"."""
    try:
        done = subprocess.run(
            command(*arguments),
            cwd=folder,
            env=environment(),
            input=stdin.encode(errors="replace"),
            capture_output=True,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise NotReadyError("git is taking too long") from None
    except FileNotFoundError:
        raise GitError(f"{folder} is in a git repository, but git is not installed.") from None
    except (OSError, ValueError) as error:
        raise GitError(f"git could not be started: {error}.") from None
    if done.returncode and done.returncode not in allowed:
        name = next(word for word in arguments if not word.startswith("-"))
        raise failure(name, done.stderr, done.returncode)
    return done.stdout.decode("utf-8", "replace")


def line(folder: Path, *arguments: str) -> str | None:
    """A one-line answer, or None where git says by status 1 that there is none."""
    return ask(folder, *arguments, allowed=(1,)).strip() or None


def fields(folder: Path, *arguments: str, timeout: float | None = None) -> list[str]:
    """The answer of a command that was given `-z`."""
    return [item for item in ask(folder, *arguments, timeout=timeout).split("\0") if item]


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
    listed = ask(folder, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")
    names = {name.removeprefix("origin/") for name in listed.split()}
    return next((name for name in ("main", "master", "trunk", "develop") if name in names), None)


def uncommitted(top: Path) -> list[str]:
    """Staged, changed and new files, with both names of a renamed one."""
    status = fields(top, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    return sorted({entry[3:] for entry in status if not entry.endswith("/")})
