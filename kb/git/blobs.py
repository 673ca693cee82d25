"""The contents of files in commits."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from kb.git import names
from kb.git.history import as_input
from kb.git.running import ask, line, output, records
from kb.git.sources import HUGE_FILE, LARGEST_FILE, as_text

_WORDS_A_PATTERN = 500


def sizes(top: Path, blobs: Collection[str]) -> dict[str, int]:
    """A blob that a partial clone lacks has no size here. Reading it then reports the fault."""
    if not blobs:
        return {}
    listed = ask(top, "cat-file", "--batch-check", "--buffer", stdin=as_input(blobs), allowed=[128])
    rows = (row.split() for row in listed.decode().splitlines())
    return {row[0]: int(row[2]) for row in rows if len(row) == 3}


def contents(top: Path, blobs: Sequence[str]) -> Iterator[bytes]:
    """Each blob's bytes, one at a time. The caller must leave out those that are too large."""
    if blobs:
        with output(top, "cat-file", "--batch", "--buffer", stdin=as_input(blobs)) as stream:
            for header in stream:
                _, _, *size = header.split()  # a missing blob has none
                yield stream.read(int(size[0]) + 1)[:-1] if size else b""


def blob_texts(top: Path, blobs: Sequence[str]) -> Iterator[str]:
    """The text of each, or "" for a binary one."""
    return (as_text(data) or "" for data in contents(top, blobs))


def committed_text(top: Path, path: str, commit: str = "HEAD") -> str | None:
    """A file's text at `commit`: "" for a new file, and None for one that is too large to read."""
    blob = line(top, "rev-parse", "-q", "--verify", f"{commit}:{path}")
    if blob and sizes(top, [blob]).get(blob, 0) > LARGEST_FILE:
        return None
    return "".join(blob_texts(top, [blob])) if blob else ""


def grep(
    top: Path, commit: str, words: Sequence[str], but_endings: Sequence[str], timeout: float | None
) -> set[str]:
    """Which of the words a commit's text files hold. Files with these endings are not searched."""
    # Git tries one pattern of many names far faster than many patterns.
    starts = range(0, len(words), _WORDS_A_PATTERN)
    patterns = as_input("|".join(words[at : at + _WORDS_A_PATTERN]) for at in starts)
    options = ["-I", "-h", "-o", "-w", "-E", "--no-color", "--no-line-number", "--no-column"]
    others = [
        *(f":(exclude,icase)*{end}" for end in but_endings),
        *names.all_but(_huge(top, commit)),
    ]
    command = ["grep", *options, "-f", "-", commit, "--", *others]
    found = records(top, *command, separator=b"\n", stdin=patterns, timeout=timeout, allowed=[1])
    return set(map(names.decoded, set(found)))


def _huge(top: Path, commit: str) -> Iterator[str]:
    for row in ask(top, "ls-tree", "-r", "-l", "-z", commit).split(b"\0"):
        facts, _, path = row.partition(b"\t")
        if (size := facts.rpartition(b" ")[2]).isdigit() and int(size) > HUGE_FILE:
            yield names.decoded(path)
