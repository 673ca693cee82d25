"""Times `kb retire` of one lesson in a large file, beside a first reading of that file."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Job, side_by_side
from benchmarks.table import KB, Row, forget, row

_LESSON = """### Drain queue {0} before a restart

Worker {0} lost its last batch, because the process stopped while rows were still in the buffer.
Always wait for `queue_{0}.join()` first, and never send the signal twice.

"""
_BYTES_PER_NOTE = 500  # so that the usual 10,000 notes give a file of 5 MB


def rows(work: Path, count: int, rounds: int) -> Iterator[Row]:
    """Both start with no cache, so retiring reads the file twice: before and after the edit."""
    (folder := work / "retire").mkdir()
    text = "".join(map(_LESSON.format, range(count * _BYTES_PER_NOTE // len(_LESSON))))

    def start_over() -> None:
        forget()
        (folder / "GOTCHAS.md").write_text(f"# Gotchas\n\n{text}")

    lesson = "GOTCHAS#Drain queue 7 before a restart"
    job = Job([KB, "retire", lesson], folder, "kb: retired GOTCHAS#", prepare=start_over)
    reading = Job([KB, "list"], folder, "Gotchas", prepare=start_over)
    ours, theirs = side_by_side(job, reading, rounds)
    yield row(f"`retire`, one lesson of {len(text) / 1e6:.1f} MB", ours, "`kb list`", theirs, 3)
