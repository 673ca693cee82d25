"""What triggers cost: recall and a hook among many of them, and the trial of one on a history."""

import json
import shutil
import subprocess
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import Writer
from benchmarks.measure import Job, once, side_by_side
from benchmarks.table import KB, Row, lychee, make, row

_GIT = ("git", "-c", "user.name=kb", "-c", "user.email=kb@example.com", "-c", "gc.auto=0")
_COMMITS = 200
_CARD = "# Close it\n\n## Lesson\n\nClose each descriptor that you open.\n"


def _code(writer: Writer, functions: int) -> list[str]:
    def line(number: int) -> str:
        call = f"{writer.name()}_{writer.name()}({writer.name()})"
        return f"    {writer.name()} = {call}\n" if number % 20 else f"def {call}:\n"

    return list(map(line, range(20 * functions)))


def _add_triggers(folder: Path, count: int, writer: Writer) -> Path:
    """Mostly a regex of a few calls with paths, as writers choose them. The first card's fire."""
    cards = sorted((folder / "cards").iterdir())[:count]
    for number, card in enumerate(cards):
        calls = "|".join(rf"\b{writer.name()}_{writer.name()}\(" for _ in range(3))
        paths = [writer.random.choice(["*.py", "src/**", f"src/{writer.name(40)}/**"])]
        kinds: list[object] = [
            {"paths": [f"src/{writer.name(40)}/{writer.name()}.py"]},
            {"error": writer.phrase(5)},
            {"command": rf"\b{writer.name()} .*--{writer.name()}"},
            *[{"paths": paths, "regex": calls}] * 7,
        ]
        first = [{"paths": ["*.py"], "regex": r"\bmkstemp\("}, {"command": "git push .*--force"}]
        said = json.dumps(kinds[number % 10] if number else first)
        card.write_text(f"{card.read_text('utf-8')}\n<!-- kb-trigger: {said} -->\n", "utf-8")
    return cards[0]


def _change_five_files(folder: Path) -> None:
    writer = Writer(3)
    files = {folder / "src" / writer.name(40) / f"part_{n}.py": _code(writer, 10) for n in range(5)}
    for file, lines in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(lines))
    subprocess.run([*_GIT, "add", "-A"], cwd=folder, check=True)
    subprocess.run([*_GIT, "commit", "-qm", "Add code"], cwd=folder, check=True)
    for file, lines in files.items():
        lines[41:60] = [*_code(writer, 1)[2:], "    fd, name = mkstemp()\n"]
        file.write_text("".join(lines))


def _history(folder: Path) -> Path:
    """Commits of 12 files and 900 lines each, as in the public history that the manual tries."""
    writer, parts = Writer(5), []
    files = {f"src/{n % 10}/part_{n}.py": _code(writer, 25) for n in range(150)}
    for number in range(_COMMITS + 1):
        parts.append(f"commit refs/heads/main\ncommitter kb <kb@example.com> {number} +0000\n")
        parts.append("data 6\nChange\n")
        for path in writer.random.sample(list(files), 12) if number else files:
            start = 20 * writer.random.randrange(23)
            files[path][start : start + 40] = _code(writer, 2)
            if writer.random.random() < 0.005:
                files[path][start + 1] = "    fd, name = mkstemp()\n"
            text = "".join(files[path])
            parts.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n")
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    stream = "".join(parts).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)
    for command in (["repack", "-adfq"], ["reset", "-q", "--hard"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    (folder / "close-it.md").write_text(_CARD)
    return folder


def rows(work: Path, count: int, rounds: int, generator: str | None = None) -> Iterator[Row]:
    plain, triggered = make(work / "plain", count, generator), work / "triggered"
    shutil.copytree(plain, triggered)
    card = _add_triggers(triggered, count // 5, Writer(4))
    for folder in (plain, triggered):
        _change_five_files(folder)
    time.sleep(2.5)  # kb does not trust the timestamp of a file that is younger than this
    jobs = Job([KB, "recall"], triggered, card.name), Job([KB, "recall"], plain)
    for job in jobs:
        once(Job([KB, "index"], job.folder))
        once(job)
    among = f"{count // 5:,} triggers among {count:,} notes"
    ours, theirs = side_by_side(*jobs, rounds)
    yield row(f"`recall` for five changed files, {among}", ours, "no triggers", theirs, 1.25)

    def event() -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": "git push origin main --force"}}
        return json.dumps(
            {"hook_event_name": "PreToolUse", "session_id": str(uuid.uuid4()), **call}
        )

    hook = Job([KB, "agent", "hook"], triggered, card.name, stdin=event)
    ours, theirs = side_by_side(hook, lychee(triggered), rounds)
    yield row(f"`agent hook` before a command, {among}", ours, "lychee", theirs, 0.4)

    history = _history(work / "tried")
    keys = ["--paths", "*.py", "--regex", r"\bmkstemp\("]
    trial = Job([KB, "trigger", "close-it", *keys, "--dry-run"], history, "= mkstemp()")
    once(trial)
    log = Job(["git", "log", "-p", f"-{_COMMITS}"], history, "commit ")
    ours, theirs = side_by_side(trial, log, rounds)
    yield row(f"`trigger`, tried on {_COMMITS} commits", ours, "`git log -p`", theirs, 3)
