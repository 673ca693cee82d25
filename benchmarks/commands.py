"""The quick commands, each beside lychee."""

import json
import re
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Job, once, side_by_side
from benchmarks.table import KB, Row, forget, lychee, row, size_row


def rows(notes: Path, count: int, rounds: int) -> Iterator[Row]:
    card = min((notes / "cards").iterdir())
    text = card.read_text(encoding="utf-8")
    cited = re.findall(r"src/\S+\.py", text)[0]
    line = text.split("## Problem\n\n")[1].split(".\n")[0][:160]
    words = " ".join(line.split()[:6])

    def compared(name: str, job: Job, most: float) -> Row:
        once(job)
        ours, theirs = side_by_side(job, lychee(notes), rounds)
        return row(f"{name}, {count:,} notes", ours, "lychee", theirs, most)

    def event(name: str, **fields: object) -> str:
        return json.dumps({"hook_event_name": name, "session_id": str(uuid.uuid4()), **fields})

    lint = Job([KB, "lint"], notes, f"{count // 100} errors", 1)
    edit = lint._replace(
        prepare=lambda: card.write_text(f"{text}\n{uuid.uuid4()}\n", encoding="utf-8")
    )
    yield compared("`lint`, one note changed", edit, 0.5)
    card.write_text(text, encoding="utf-8")
    cold = lint._replace(prepare=forget)
    yield compared("`lint`, no cache", cold, 6)
    yield size_row("`lint`, no cache: memory", once(cold, weigh=True).megabytes, 500)
    once(Job([KB, "index"], notes))
    yield compared("`search`", Job([KB, "search", words], notes, ".md:"), 0.55)
    yield compared("`links`", Job([KB, "links", card.stem], notes, "incoming"), 0.35)
    yield compared("`show`", Job([KB, "show", card.stem], notes, card.name), 0.35)
    yield compared("`recall FILE`", Job([KB, "recall", cited], notes, card.name), 0.35)
    folder = cited.rpartition("/")[0]
    yield compared("`recall FOLDER`", Job([KB, "recall", folder], notes, folder), 0.5)
    yield compared("`recall --error`", Job([KB, "recall", "--error", line], notes, card.name), 0.55)
    hook = Job([KB, "agent", "hook"], notes, "additionalContext")
    on_read = hook._replace(stdin=lambda: event("PreToolUse", tool_input={"file_path": cited}))
    yield compared("`agent hook` on a file", on_read, 0.35)
    yield compared(
        "`agent hook` on a failure",
        hook._replace(stdin=lambda: event("PostToolUseFailure", error=line)),
        0.55,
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
