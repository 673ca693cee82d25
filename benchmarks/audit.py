"""A warm audit of a large base with a history, after one item was settled, beside lychee."""

import subprocess
import uuid
from collections.abc import Iterator
from pathlib import Path

import kb
from benchmarks.measure import Job, once, side_by_side
from benchmarks.table import KB, Row, lychee, row

_COMMITS = 30


def rows(notes: Path, count: int, rounds: int) -> Iterator[Row]:
    """Commits changes to cited files, deletes one, and leaves `notes` as it found it."""
    git = ["git", "-c", "user.name=kb", "-c", "user.email=kb@example.com", "-c", "gc.auto=0"]
    workspace = kb.KnowledgeBase.open(notes).workspace
    sample = workspace.store.notes[:_COMMITS]
    for note in sample:
        file = notes / workspace.evidence.files(note)[0]
        file.parent.mkdir(parents=True, exist_ok=True)
        calls = (f"{name}()\n" for name, _ in workspace.store.detail(note).symbols)
        file.write_text("".join(calls), encoding="utf-8")
        subprocess.run([*git, "add", file], cwd=notes, check=True)
        subprocess.run([*git, "commit", "-qm", "Change the code"], cwd=notes, check=True)
    file.unlink()
    subprocess.run([*git, "commit", "-qam", "Delete a file"], cwd=notes, check=True)
    card = notes / sample[0].path
    text = card.read_text(encoding="utf-8")
    job = Job([KB, "audit"], notes, "kb trigger")._replace(
        prepare=lambda: card.write_text(f"{text}\n{uuid.uuid4()}\n", encoding="utf-8")
    )
    try:
        once(job)
        ours, theirs = side_by_side(job, lychee(notes), rounds)
        yield row(f"`audit`, one note changed, {count:,} notes", ours, "lychee", theirs, 10)
    finally:
        subprocess.run(
            [*git, "reset", "-q", "--hard", f"HEAD~{_COMMITS + 1}"], cwd=notes, check=True
        )
