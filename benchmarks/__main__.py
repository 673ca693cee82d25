"""Prints each speed target beside what was measured, as a Markdown table."""

import argparse
import compileall
import os
import tempfile
from pathlib import Path

import kb
from benchmarks import (
    audit,
    commands,
    editor,
    harvest,
    meaning,
    replay_speed,
    retire,
    sites,
    triggers,
)
from benchmarks.table import make

_PARTS = (
    "commands",
    "change",
    "editor",
    "meaning",
    "harvest",
    "retire",
    "triggers",
    "audit",
    "sites",
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=9, help="runs of each quick command")
    parser.add_argument("--only", choices=_PARTS, action="append")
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
            "commands": commands.rows(large, asked.notes, asked.rounds),
            "change": replay_speed.rows(large, asked.notes, asked.rounds),
            "meaning": meaning.rows(large, asked.notes, asked.rounds),
            "harvest": harvest.rows(work, asked.notes, max(asked.rounds // 3, 1)),
            "retire": retire.rows(work, asked.notes, max(asked.rounds // 3, 1)),
            "triggers": triggers.rows(work, asked.notes, asked.rounds, asked.generator),
            "audit": audit.rows(large, asked.notes, max(asked.rounds // 3, 1)),
            "editor": editor.rows(large, asked.notes, asked.rounds),
            "sites": sites.rows(work, small, large, asked.notes, max(asked.rounds // 3, 1)),
        }
        for name in asked.only or _PARTS:
            for *cells, is_met in parts[name]:
                print(
                    f"| {' | '.join(map(str, cells))} | {'yes' if is_met else 'no'} |", flush=True
                )


if __name__ == "__main__":
    main()
