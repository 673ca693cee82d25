"""A warm search with meaning, beside lychee.

The timed command loads the real model and embeds its question. The notes' vectors are seeded
random numbers, stored as real ones are, because embedding 10,000 notes takes a quarter of an hour
of CPU. A search does the same work whatever their values.
"""

import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.measure import Job, side_by_side
from benchmarks.table import KB, Row, lychee, row
from kb import KnowledgeBase
from kb.search.meaning.embedder import Embedder, Vectors

SETTINGS = 'meaning.model = "Xenova/all-MiniLM-L6-v2"\n'


def rows(notes: Path, count: int, rounds: int) -> Iterator[Row]:
    chance = np.random.default_rng(1)

    def drawn(model: Embedder, texts: Sequence[str]) -> list[Vectors]:
        return list(chance.standard_normal((len(texts), model.dimensions), np.float32))

    words = min((notes / "cards").iterdir()).stem.split("-")[:2]
    command: list[str | Path] = [KB, "search", "--json", "why does it fail after", *words]
    (notes / "kb.toml").write_text(SETTINGS)
    try:
        with mock.patch.object(Embedder, "vectors", drawn):
            KnowledgeBase.open(notes).searcher.meaning.index()
        by_words = subprocess.check_output([*command, "--words"], cwd=notes)
        if subprocess.check_output(command, cwd=notes) == by_words:
            raise RuntimeError("the search did not use meaning")
        ours, theirs = side_by_side(Job(command, notes, ".md"), lychee(notes), rounds)
    finally:
        (notes / "kb.toml").unlink()
    yield row(f"`search` with meaning, {count:,} notes", ours, "lychee", theirs, 1)
