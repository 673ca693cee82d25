"""Building the site, beside Zensical, and its first search result, beside Material's."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Job, first_result, megabytes_in, once, side_by_side
from benchmarks.table import BIN, KB, Row, forget, row, size_row


def rows(work: Path, small: Path, large: Path, count: int, rounds: int) -> Iterator[Row]:
    def build(notes: Path) -> Job:
        out = work / f"{notes.name}-site"

        def clean() -> None:
            forget()
            shutil.rmtree(out, ignore_errors=True)

        return Job([KB, "build", "--out", out], notes, "published", prepare=clean)

    peer = work / "zensical"
    shutil.copytree(small, peer / "docs", ignore=shutil.ignore_patterns(".git"))
    (peer / "docs/index.md").write_text("# Notes\n")
    (peer / "mkdocs.yml").write_text("site_name: Notes\nnav: [index.md]\n")
    ours, theirs = side_by_side(
        build(small), Job([BIN / "zensical", "build", "--clean"], peer), rounds
    )
    few, many = f"{count // 10:,} notes", f"{count:,} notes"
    size = megabytes_in(work / "small-site")
    yield row(f"`build`, {few}", ours, "Zensical", theirs, 0.7)
    yield size_row(f"`build`, {few}: output", size, 60)
    seconds, memory = once(build(large), weigh=True)
    yield row(f"`build`, {many}", seconds, few, ours, 12)
    yield row(f"`build`, {many}: output", megabytes_in(work / "large-site"), few, size, 12, "MB")
    yield size_row(f"`build`, {many}: memory", memory, 2048)

    peer = work / "material"  # the same pages, with Material's search in place of kb's
    (peer / "docs").mkdir(parents=True)
    settings = {"site_name": "Notes", "theme": {"name": "material", "font": False}}
    (peer / "mkdocs.yml").write_text(
        json.dumps({**settings, "plugins": ["search", {"kb": {"root": str(large)}}]})
    )
    once(Job([BIN / "mkdocs", "build", "-q"], peer))
    word = min((large / "cards").iterdir()).name.split("-")[0]
    ours = first_result(work / "large-site", ".kb-search input", ".kb-search li", word)
    theirs = first_result(peer / "site", ".md-search__input", ".md-search-result__item", word)
    yield row(f"First result in the browser, {many}", ours, "Material", theirs, 0.05)
