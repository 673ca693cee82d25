"""The rows of the table, and what every benchmark needs to fill them."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import corpus
from benchmarks.measure import Job

BIN = Path(sys.executable).parent
KB = BIN / "kb"
Row = tuple[str, str, str, str, str, bool]


def row(job: str, ours: float, peer: str, theirs: float, most: float, unit: str = "s") -> Row:
    ratio = ours / theirs
    digits = 2 if unit == "s" else 0
    figures = f"{ours:.{digits}f} {unit}", f"{peer} {theirs:.{digits}f} {unit}"
    return job, *figures, f"{ratio:.2f}", f"≤ {most:g}", ratio <= most


def size_row(job: str, megabytes: float, most: int) -> Row:
    return job, f"{megabytes:.0f} MB", "", "", f"< {most} MB", megabytes < most


def make(folder: Path, count: int, generator: str | None) -> Path:
    """The notes, committed to a git repository as real ones are."""
    if generator:
        subprocess.run([generator, folder, str(count)], check=True)
    else:
        corpus.write(folder, count)
    git = ["git", "-c", "user.name=kb", "-c", "user.email=kb@example.com", "-c", "gc.auto=0"]
    for arguments in (
        ["init", "-q"],
        ["add", "-A"],
        ["commit", "-qm", "Add notes", "--date=2020-01-01"],
    ):
        subprocess.run(
            [*git, *arguments],
            cwd=folder,
            check=True,
            env=os.environ | {"GIT_COMMITTER_DATE": "2020-01-01T12:00"},
        )
    time.sleep(2.5)  # kb does not trust the timestamp of a file that is younger than this
    return folder


def forget() -> None:
    shutil.rmtree(os.environ["KB_CACHE_DIR"], ignore_errors=True)


def lychee(notes: Path) -> Job:
    """The peer of the quick commands: one offline pass over every link."""
    options = ["--offline", "--no-progress", "--include-wikilinks", "--fallback-extensions", "md"]
    return Job([BIN / "lychee", *options, "--base-url", notes, notes], notes, "Total", 2)
