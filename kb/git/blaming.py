"""Which commit wrote each line of a file."""

import re
from collections.abc import Sequence
from pathlib import Path

from kb.errors import GitError
from kb.git import history, names
from kb.git.running import ask

_OPTIONS = ("--incremental", "-w", "-M", "--no-textconv", "--no-ignore-revs-file")
_GROUP = re.compile(r"(?m)^([0-9a-f]{40,}) \d+ (\d+) (\d+)$")
_MOST_RANGES = 200  # past this, one range covers them all and the command line stays short
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_MOST_IGNORED = 500
# Git loads every old version of the file. With this it gives up on one that is huge.
_MEMORY_LIMIT = {"GIT_ALLOC_LIMIT": "48m"}


def blame(
    top: Path,
    path: str,
    spans: Sequence[tuple[int, int]] = (),
    *,
    commit: str = "",
    text: str | None = None,
    ignoring: Sequence[str] = (),
    timeout: float | None = None,
) -> dict[int, str]:
    """By its number, the commit that wrote each line. Uncommitted lines are left out.

    The lines are those of `text`, or else of the file at `commit`, or else of the file on disk.
    `spans` holds the first and last line of each stretch that is asked about.
    """
    if len(spans) > _MOST_RANGES:
        spans = [(min(spans)[0], max(last for _, last in spans))]
    options = [f"-L{first},{last}" for first, last in spans]
    options += [f"--ignore-rev={ignored}" for ignored in ignoring]
    source = ["--contents", "-"] if text is not None else [commit] if commit else []
    file = names.on_disk(top, path).relative_to(top).as_posix()
    command = ["blame", *_OPTIONS, *options, *source, "--", file]
    stdin = (text or "").encode(errors="replace")
    try:
        answer = ask(top, *command, stdin=stdin, timeout=timeout, variables=_MEMORY_LIMIT)
    except GitError as error:
        if "over limit" in str(error):
            raise GitError(f"an old version of {path} is too large for git blame.") from None
        raise
    return {
        number: writer
        for writer, first, count in _GROUP.findall(answer.decode(errors="replace"))
        if writer.strip("0")
        for number in range(int(first), int(first) + int(count))
    }


def ignored_revisions(top: Path) -> list[str]:
    """The commits in `.git-blame-ignore-revs`. Git would stop at a line that is no commit."""
    try:
        listed = (top / _IGNORED_REVISIONS).read_bytes().decode("utf-8-sig", "replace")
    except OSError:
        return []
    ids = re.findall(r"(?m)^[ \t]*([0-9a-fA-F]{7,64})\b", listed)[-_MOST_IGNORED:]
    return [commit.id for commit in history.commits(top, ids)]
