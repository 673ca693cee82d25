"""Recall for a change in a large base, beside lychee."""

import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import kb
from benchmarks.measure import Job, once, side_by_side
from benchmarks.table import KB, Row, forget, lychee, row, size_row

_FILES = 5
_CARD = "cards/retry-with-jitter.md"


def rows(notes: Path, count: int, rounds: int) -> Iterator[Row]:
    """Commits five files and then a fix with its card, and leaves `notes` as it found it."""
    workspace = kb.KnowledgeBase.open(notes).workspace
    sample = workspace.store.notes[:: max(count // 200, 1)]
    cited = Counter(file for note in sample for file in workspace.evidence.files(note))
    files = [file for file, _ in cited.most_common(_FILES)]
    words = workspace.texts.body(sample[0]).split()
    calls = [word for word in words if word.isalpha()]
    before = "".join(
        f"def step_{n}(rows):\n    return {calls[n % len(calls)]}(rows)\n\n" for n in range(100)
    )
    after = before.replace("(rows)\n\ndef step_5", "(rows, jitter=True)\n\ndef step_5")
    card = "# Retry with jitter\n\n## Lesson\n\nSpread retries out, or all clients come at once.\n"
    _commit(notes, dict.fromkeys(files, before))
    _commit(notes, {**dict.fromkeys(files, after), _CARD: card})
    _write(notes, dict.fromkeys(files, before))
    jobs = [
        ("`recall` for a change of five files", Job([KB, "recall"], notes, "removes lines"), 0.7),
        ("`recall` for a much cited file", Job([KB, "recall", files[0]], notes, "cites"), 0.35),
    ]
    try:
        for name, job, most in jobs:
            once(job)
            ours, theirs = side_by_side(job, lychee(notes), rounds)
            yield row(f"{name}, {count:,} notes", ours, "lychee", theirs, most)
        first = jobs[0][1]._replace(prepare=forget)
        ours, theirs = side_by_side(first, lychee(notes), max(rounds // 3, 1))
        yield row(f"`recall` for a change, no cache, {count:,} notes", ours, "lychee", theirs, 20)
        yield size_row("`recall`, no cache: memory", once(first, weigh=True).megabytes, 500)
    finally:
        subprocess.run(["git", "reset", "-q", "--hard", "HEAD~2"], cwd=notes, check=True)


def _write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _commit(folder: Path, files: dict[str, str]) -> None:
    _write(folder, files)
    git = ["git", "-c", "user.name=kb", "-c", "user.email=kb@example.com", "-c", "gc.auto=0"]
    for arguments in (["add", "--", *files], ["commit", "-qm", "Change the code"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True)
