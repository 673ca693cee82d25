"""Prints each speed target beside what was measured, as a Markdown table."""

import argparse
import compileall
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import kb
from benchmarks import corpus
from benchmarks.measure import Job, first_result, megabytes_in, once, side_by_side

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


def commands(notes: Path, count: int, rounds: int) -> Iterator[Row]:
    options = ["--offline", "--no-progress", "--include-wikilinks", "--fallback-extensions", "md"]
    lychee = Job([BIN / "lychee", *options, "--base-url", notes, notes], notes, "Total", 2)
    card = min((notes / "cards").iterdir())
    text = card.read_text(encoding="utf-8")
    cited = re.findall(r"src/\S+\.py", text)[0]
    line = text.split("## Problem\n\n")[1].split(".\n")[0][:160]
    words = " ".join(line.split()[:6])

    def compared(name: str, job: Job, most: float) -> Row:
        once(job)
        ours, theirs = side_by_side(job, lychee, rounds)
        return row(f"{name}, {count:,} notes", ours, "lychee", theirs, most)

    def event(name: str, **fields: object) -> str:
        return json.dumps({"hook_event_name": name, "session_id": str(uuid.uuid4()), **fields})

    lint = Job([KB, "lint"], notes, f"{count // 100} errors", 1)
    edit = lint._replace(
        prepare=lambda: card.write_text(f"{text}\n{uuid.uuid4()}\n", encoding="utf-8")
    )
    yield compared("`lint`, one note changed", edit, 0.75)
    card.write_text(text, encoding="utf-8")
    cold = lint._replace(prepare=forget)
    yield compared("`lint`, no cache", cold, 5)
    yield size_row("`lint`, no cache: memory", once(cold, weigh=True).megabytes, 500)
    once(Job([KB, "index"], notes))
    yield compared("`search`", Job([KB, "search", words], notes, ".md:"), 0.6)
    yield compared("`recall PATH`", Job([KB, "recall", cited], notes, card.name), 0.6)
    yield compared("`recall --error`", Job([KB, "recall", "--error", line], notes, card.name), 0.6)
    hook = Job([KB, "agent", "hook"], notes, "additionalContext")
    on_read = hook._replace(stdin=lambda: event("PreToolUse", tool_input={"file_path": cited}))
    yield compared("`agent hook` on a file", on_read, 0.6)
    yield compared(
        "`agent hook` on a failure",
        hook._replace(stdin=lambda: event("PostToolUseFailure", error=line)),
        0.6,
    )
    yield compared(
        "`agent hook` at the start", hook._replace(stdin=lambda: event("SessionStart")), 0.6
    )
    (notes / cited).parent.mkdir(parents=True)
    (notes / cited).touch()  # a changed file, so that the entry has cards to link
    yield compared(
        "`new-entry`", Job([KB, "new-entry", "Timed", "-m", "Done."], notes, "journal/"), 1
    )
    click = Job([sys.executable, "-c", "import click"], notes)
    ours, theirs = side_by_side(Job([KB, "--help"], notes, "Commands"), click, 3 * rounds)
    yield row("`--help`", ours, "`import click`", theirs, 2)


def sites(work: Path, small: Path, large: Path, count: int, rounds: int) -> Iterator[Row]:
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
    yield row(f"`build`, {few}", ours, "Zensical", theirs, 1)
    yield size_row(f"`build`, {few}: output", size, 60)
    seconds, memory = once(build(large), weigh=True)
    yield row(f"`build`, {many}", seconds, few, ours, 12)
    yield row(f"`build`, {many}: output", megabytes_in(work / "large-site"), few, size, 12, "MB")
    yield size_row(f"`build`, {many}: memory", memory, 2048)

    peer = work / "material"  # the same pages, with Material's search in place of Pagefind
    (peer / "docs").mkdir(parents=True)
    settings = {"site_name": "Notes", "theme": {"name": "material", "font": False}}
    (peer / "mkdocs.yml").write_text(
        json.dumps({**settings, "plugins": ["search", {"kb": {"root": str(large)}}]})
    )
    once(Job([BIN / "mkdocs", "build", "-q"], peer))
    word = min((large / "cards").iterdir()).name.split("-")[0]
    ours = first_result(work / "large-site", ".kb-search input", ".kb-search li", word)
    theirs = first_result(peer / "site", ".md-search__input", ".md-search-result__item", word)
    yield row(f"First result in the browser, {many}", ours, "Material", theirs, 0.1)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=9, help="runs of each quick command")
    parser.add_argument("--only", choices=["commands", "sites"])
    parser.add_argument("--generator", help="another program that takes FOLDER NOTES")
    asked = parser.parse_args()
    compileall.compile_dir(Path(kb.__file__).parent, quiet=1)
    print("| Job | kb | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="kb-benchmark-") as folder:
        work = Path(folder)
        os.environ["KB_CACHE_DIR"] = str(work / "cache")
        large = make(work / "large", asked.notes, asked.generator)
        small = make(work / "small", asked.notes // 10, asked.generator)
        parts = {
            "commands": commands(large, asked.notes, asked.rounds),
            "sites": sites(work, small, large, asked.notes, max(asked.rounds // 3, 1)),
        }
        for name in [asked.only] if asked.only else parts:
            for *cells, is_met in parts[name]:
                print(
                    f"| {' | '.join(map(str, cells))} | {'yes' if is_met else 'no'} |", flush=True
                )


if __name__ == "__main__":
    main()
