"""Which files git tracks, and which it ignores."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kb.errors import GitError
from kb.git import names, top_level
from kb.git.running import ask, line


def files(top: Path) -> list[str]:
    """What git tracks or would track. A submodule is one path, without its files."""
    listed = _paths(top, "ls-files", "-z", "-co", "--exclude-standard")
    return list(dict.fromkeys(path.rstrip("/") for path in listed))  # a conflict is listed thrice


def tracked(top: Path) -> list[str]:
    return _paths(top, "ls-files", "-z")


def untracked(top: Path) -> list[str]:
    """A repository inside this one is one path, which ends in `/`."""
    return _paths(top, "ls-files", "-z", "-o", "--exclude-standard")


def files_at(top: Path, commit: str, among: Iterable[str] = ()) -> set[str]:
    return set(_paths(top, "ls-tree", "-r", "-z", "--name-only", commit, "--", *names.only(among)))


def uncommitted(top: Path) -> list[str]:
    """Staged, changed and new files, with both names of a renamed one."""
    status = _paths(top, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    return sorted({entry[3:] for entry in status if not entry.endswith("/")})


def ignored_in(folder: Path) -> set[str]:
    """Paths from `folder`, spelled as `os` lists them. Empty if git ignores the folder itself."""
    try:
        listed = ask(folder, "ls-files", "-z", "-oi", "--exclude-standard", "--directory")
    except GitError as error:
        with suppress(GitError):  # older git fails two levels inside an ignored folder
            if line(folder, "check-ignore", "."):
                return set()
        raise error
    paths = {path.rstrip("/") for path in os.fsdecode(listed).split("\0") if path}
    return set() if "." in paths else paths


def would_ignore(folder: Path, paths: Iterable[str]) -> set[str]:
    """Those of the paths from `folder` that an ignore rule matches. They need not exist.

    A path that ends in `/` is a folder. Each is asked of the repository that it lies in.
    """
    asked: dict[Path, dict[bytes, str]] = defaultdict(dict)
    for path in paths:
        real = Path(os.path.realpath(folder / path))
        if (top := top_level(real)) and top != real:
            ending = "/" if path.endswith("/") else ""
            asked[top][os.fsencode(f"./{real.relative_to(top).as_posix()}{ending}")] = path
    ignored = set()
    for top, written in asked.items():
        command = ("check-ignore", "--no-index", "-z", "--stdin")
        answer = ask(top, *command, stdin=b"\0".join(written), allowed=(1,))
        ignored |= {written[path] for path in answer.split(b"\0") if path in written}
    return ignored


def _paths(top: Path, *arguments: str) -> list[str]:
    return [path for path in names.decoded(ask(top, *arguments)).split("\0") if path]
