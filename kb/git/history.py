"""Commits and their messages."""

import datetime
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kb.git import names
from kb.git.running import line, records
from kb.text.lines import digest_of

# Options that make `git log` show just the commits on its input, and pass over unknown ones.
ONLY_THESE = ("--no-walk=unsorted", "--ignore-missing", "--stdin")
_FORMAT = "--format=%H%n%P%n%aI%n%cI%n%an <%ae>%n%B"
_NO_TIME = "1970-01-01T00:00:00+00:00"
_LINE_END = re.compile(r"\r\n?")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_REVERT = re.compile(r"(?i)\W*(?:[\w/-]+: )?(?:revert(?:s|ed)?|back out|roll ?back)\b")
_REVERTS = re.compile(r"(?m)^This reverts commit [0-9a-f]{7}")
_REAPPLIES = re.compile(r'(?i)reapply |revert "revert ')


class Commit(NamedTuple):
    """`parent` is empty for the first commit, and where a shallow clone's history is cut off."""

    id: str
    parent: str  # the first one
    time: str  # when it was authored: a valid ISO time, in the author's time zone
    author: str  # as `Name <address>`
    message: str  # without control characters. It may hold secrets.

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def body(self) -> str:
        return self.message.partition("\n")[2]

    @property
    def short_id(self) -> str:
        """Seven characters, or more where those would be read as a number or a word."""
        starts = (self.id[:7], self.id[:12])
        clear = (s for s in starts if not (s.isalpha() or s.replace("e", "", 1).isdigit()))
        return next(clear, self.id)

    @property
    def lasting_id(self) -> str:
        """A hash of its time and subject. Unlike `id`, it stays the same after a rebase."""
        return digest_of(f"{self.time} {self.subject}".encode())[:12]

    @property
    def is_revert(self) -> bool:
        said = _REVERT.match(self.subject) or _REVERTS.search(self.body)
        return bool(said) and not _REAPPLIES.match(self.subject)

    def masked(self) -> "Commit":
        from kb.text import secrets

        return self._replace(message=secrets.masked(self.message))


def log(
    top: Path,
    start: str = "HEAD",
    *,
    without: Iterable[str] = (),
    since: str = "",
    until: str = "",
    paths: Iterable[str] = (),
    limit: int | None = None,
    timeout: float | None = None,
) -> list[Commit]:
    """The commits up to `start`, newest first and without merges. Empty in a new repository.

    `without` names commits that are left out with their ancestors; unknown ones do no harm.
    With `paths`, only the commits that changed one of them count.
    """
    bounds = {"since": since, "until": until, "max-count": limit}
    options = [f"--{name}={value}" for name, value in bounds.items() if value]
    arguments = ["--no-merges", *options, "--ignore-missing", "--stdin", "--", *names.only(paths)]
    return _read(top, arguments, [start, *(f"^{commit}" for commit in without)], timeout)


def commits(top: Path, ids: Collection[str], timeout: float | None = None) -> list[Commit]:
    """Those of these commits that git knows, in the order given."""
    return _read(top, ONLY_THESE, ids, timeout) if ids else []


def has_rewritten(top: Path, start: str, but_endings: Iterable[str]) -> bool:
    """Whether any commit up to `start` changed or deleted a file without such an ending."""
    options = ("-1", "--format=%H", "--no-patch", "--no-renames", "--diff-filter=MD")
    others = (f":(exclude,icase)*{ending}" for ending in but_endings)
    return bool(line(top, "log", *options, start, "--", ".", *others))


def as_input(revisions: Iterable[str]) -> bytes:
    return "".join(f"{revision}\n" for revision in revisions).encode(errors="replace")


def _read(
    top: Path, arguments: Sequence[str], revisions: Iterable[str], timeout: float | None
) -> list[Commit]:
    command = ("log", "-z", "--no-notes", _FORMAT, *arguments)
    found = records(top, *command, separator=b"\0", stdin=as_input(revisions), timeout=timeout)
    rows = [record.decode(errors="replace").split("\n", 5) for record in found]
    return [
        Commit(commit, parents.partition(" ")[0], _valid(written, made), author, _clean(message))
        for commit, parents, written, made, author, message in rows
    ]


def _clean(message: str) -> str:
    return _CONTROL.sub("", _LINE_END.sub("\n", message)).strip()


def _valid(*times: str) -> str:
    """The first valid time. Git accepts years past 9999, any time zone, and no time at all."""
    for time in times:
        with suppress(ValueError):
            datetime.datetime.fromisoformat(time)
            return time
    return _NO_TIME
