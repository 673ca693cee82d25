"""Commits whose notes a judge graded, made again in a scratch clone, with what recall finds.

A folder of judged histories holds:

- `histories.tsv`, with the columns `name`, `commit` (the last one) and `path` (of the notes).
- `NAME.jsonl`, a line for each commit: `{"commit": ID, "wanted": [NOTE], "near": [NOTE]}`.
- `NAME.triggers.json`, if there are any: `{NOTE: [TRIGGER]}`.

A NOTE is a file's path. For one entry or item of a file, `#` follows, and then the start of its
first line less the first three characters. Any note that is not listed is noise.
"""

import csv
import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import kb
from benchmarks.replay_cases import Clone
from kb.parse.records import StoredLesson
from kb.recall import Match, Situation, distinct

WANTED, NEAR, NOISE = "wanted", "near", "noise"
DIFF, MESSAGE = "The diff alone", "With the message"
TRIGGERS, BOTH = "With triggers", "With triggers and the message"
QUESTION = "The subject alone, as a question"


class Candidate(NamedTuple):
    match: Match
    grade: str
    telling: str  # the same for candidates that say the same


class Case(NamedTuple):
    history: str
    setting: str
    is_due: bool  # whether some note is wanted
    size: int  # changed lines
    candidates: list[Candidate]


def cases(folder: Path, clones: Path) -> Iterator[Case]:
    """`clones` has a clone of each history, under its name."""
    with (folder / "histories.tsv").open(encoding="utf-8-sig") as table:
        histories = list(csv.DictReader(table, delimiter="\t"))
    for row in histories:
        name = row["name"]
        written = folder / f"{name}.triggers.json"
        triggers = json.loads(written.read_bytes()) if written.exists() else {}
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["KB_CACHE_DIR"] = f"{scratch}/cache"
            clone = Clone(str(clones / name), row["path"], row["commit"], Path(scratch, "clone"))
            for line in (folder / f"{name}.jsonl").read_bytes().splitlines():
                yield from _of_commit(name, clone, json.loads(line), triggers)


def _of_commit(
    history: str, clone: Clone, grades: dict[str, Any], triggers: dict[str, list[object]]
) -> Iterator[Case]:
    clone.go(f"{grades['commit']}^")
    clone.apply(next(commit for commit in clone.commits if commit.id == grades["commit"]))
    message = clone.git("log", "-1", "--format=%B", grades["commit"])
    for without, with_message in ((DIFF, MESSAGE), (TRIGGERS, BOTH)):
        base = kb.KnowledgeBase.open(clone.root)
        change = base.recaller.situations.of_change()
        asked = {without: change, with_message: replace(change, about=message)}
        if without == DIFF:
            asked[QUESTION] = Situation(about=message.partition("\n")[0])
        for setting, situation in asked.items():
            found = list(_candidates(base, situation, grades))
            yield Case(history, setting, bool(grades[WANTED]), situation.size, found)
        for name, listed in triggers.items() if without == DIFF else ():
            _write_triggers(clone.root, name, listed)


def _candidates(
    base: kb.KnowledgeBase, situation: Situation, grades: dict[str, Any]
) -> Iterator[Candidate]:
    spans = [
        (g, name.partition("#")[0], _lines(base.root, name))
        for g in (WANTED, NEAR)
        for name in grades[g]
    ]

    def grade(tellings: list[StoredLesson]) -> str:
        places = [(one.note.path, one.line) for one in tellings]
        held = (
            g for g, file, lines in spans for path, line in places if path == file and line in lines
        )
        return next(held, NOISE)

    matches = base.recaller.matches(situation)
    groups = {one: own for own in distinct(base.workspace, matches).values() for one in own}
    for match in matches:
        yield Candidate(match, grade([match.lesson]), groups[match.lesson][0].id)


def _lines(root: Path, name: str) -> range:
    """The lines of a judged note. An entry or item runs to the next line that opens alike."""
    path, _, opening = name.partition("#")
    lines = _read(root / path)
    if not opening:
        return range(1, len(lines) + 1)
    starts = (at for at, line in enumerate(lines) if " ".join(line[3:].split()).startswith(opening))
    if (first := next(starts, None)) is None:
        return range(0)
    ends = (at for at in range(first + 1, len(lines)) if lines[at][:3] == lines[first][:3])
    return range(first + 1, next(ends, len(lines)) + 1)


def _write_triggers(root: Path, name: str, triggers: list[object]) -> None:
    """As comments below the first line of an entry or item, or below a card's front matter."""
    if span := _lines(root, name):
        file = root / name.partition("#")[0]
        lines = _read(file)
        at = span.start if "#" in name else lines.index("---", 1) + 1 if lines[0] == "---" else 0
        indent = "  " if "#" in name and lines[at - 1].startswith("- ") else ""
        written = (json.dumps(trigger).replace(">", r"\u003e") for trigger in triggers)
        lines[at:at] = [f"{indent}<!-- kb-trigger: {trigger} -->" for trigger in written]
        file.write_text("\n".join(lines), encoding="utf-8")


def _read(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8-sig").split("\n") if file.is_file() else []
