"""Times `kb harvest` beside `git log --numstat`, on a generated history or a real one."""

import argparse
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Job, side_by_side
from benchmarks.table import KB, Row, forget, row

_FILES = 300
_LINES = 200
_WORDS = """
    cache retry socket header parser session token buffer queue index schema worker timeout config
    cursor stream request column locale archive""".split()


def _message(chance: random.Random) -> str:
    """One commit in ten explains a fix, and three more have a body, about as in ripgrep."""
    a, b, c, d, e = chance.sample(_WORDS, 5)
    kind = chance.random()
    if kind < 0.1:
        return (
            f"Fix the {a} after a {b} change\n\nThe {a} was read before the {b}, so the {c} failed"
            f" on every\n{d} because its {e} was stale. Read the {b} first, and keep the\n{c} until"
            f" the {d} is done.\n\nFixes #{chance.randrange(1, 5000)}\n"
        )
    if kind < 0.4:
        return (
            f"Add a {a} to the {b}\n\nThis commit gives the {b} its own {a}. The {c} and the {d}\n"
            f"share it with the {e}.\n\n- Add the {a}\n- Update the {c}\n"
        )
    return f"Tidy the {a} and the {b}\n"


def _stream(count: int) -> Iterator[str]:
    """Input for `git fast-import`. Each commit changes a few lines in one to three files."""
    chance = random.Random(1)

    def line(number: int) -> str:
        a, b, c = chance.sample(_WORDS, 3)
        return (
            f"    {a} = {b}({c}, {chance.randrange(10**6)})" if number % 10 else f"def {a}_{b}():"
        )

    files = {f"src/{n % 20}/part_{n}.py": list(map(line, range(_LINES))) for n in range(_FILES)}
    for number in range(count):
        message, time = _message(chance), 1_500_000_000 + 20_000 * number
        yield f"commit refs/heads/main\ncommitter kb <kb@example.com> {time} +0000\n"
        yield f"data {len(message)}\n{message}\n"
        for path in chance.sample(list(files), chance.randint(1, 3)) if number else files:
            start = chance.randrange(_LINES - 6)
            files[path][start : start + 6] = map(line, range(start, start + 6))
            text = "\n".join(files[path]) + "\n"
            yield f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"


def _history(folder: Path, count: int) -> Path:
    """A repository of `count` commits, packed as a clone of it would be."""
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    data = "".join(_stream(count)).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=data, check=True)
    for command in (["repack", "-adfq"], ["reset", "-q", "--hard"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


def compared(name: str, repository: Path, rounds: int) -> Row:
    """A first harvest with no cache, in a clone that has no notes."""
    with tempfile.TemporaryDirectory(prefix="kb-harvest-") as folder:
        clone = Path(folder) / "clone"
        subprocess.run(["git", "clone", "-q", "--shared", repository, clone], check=True)
        (clone / "kb.toml").write_text('sources = ["harvested"]\njournal_dir = "harvested"\n')

        def start_over() -> None:
            forget()
            for written in ("harvested", ".kb"):
                shutil.rmtree(clone / written, ignore_errors=True)

        job = Job([KB, "harvest"], clone, "kb: wrote", prepare=start_over)
        ours, theirs = side_by_side(job, Job(["git", "log", "--numstat"], clone, "commit "), rounds)
    return row(f"`harvest`, {name}", ours, "`git log --numstat`", theirs, 3)


def rows(work: Path, count: int, rounds: int) -> Iterator[Row]:
    """`work` is an empty folder, and `count` a number of commits."""
    yield compared(f"{count:,} commits", _history(work / "history", count), rounds)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.harvest", description=__doc__)
    parser.add_argument("repository", nargs="?", type=Path, help="default: a generated one")
    parser.add_argument("--commits", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="kb-benchmark-") as folder:
        os.environ["KB_CACHE_DIR"] = f"{folder}/cache"
        if asked.repository:
            found = compared(asked.repository.name, asked.repository, asked.rounds)
        else:
            (found,) = rows(Path(folder), asked.commits, asked.rounds)
    print(*found[:-1], sep=" | ")


if __name__ == "__main__":
    main()
