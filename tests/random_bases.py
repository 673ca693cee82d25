"""Seeded knowledge bases that mix every shape of note, with the code that they are about."""

import random
import re

from tests import writing_notes

CODE = ["src/billing.py", "src/mail queue.py", "web/routes/$id.tsx", "ops/timer.conf", "库/连接.go"]
NAMES = ["round_total", "sendLater", "OPEN_LIMIT", "Ledger.close", "flush_queue"]
NOUNS = ["invoice", "socket", "timer", "lock", "cursor", "webhook", "café", "连接", "refund"]
DATES = [
    *["2026-03-04", "2025-12-31", "[2026-01-15]", "March 5, 2026", "17/05/2024", "3/4/26"],
    *["January 3", "2026年2月1日", "2026-02-30", "0001-01-01", "9999-12-31", "9999年12月31日"],
    *["1767225600", "2026-01-01T25:61:00+99:00", "someday"],
]
ADVICE = [
    "Never call `<name>()` in `<code>` while the <noun> is open.",
    "Always close the <noun> before the <noun>, or <code>:2 hangs.",
    "Pass `--no-<noun>` to keep the <noun> (see [[<note>]]).",
    "**Check the <noun>.** (<date>) `<name>` reads it twice. Rule: keep one <noun>.",
    "关闭<noun>之前必须先提交。",
    'It fails with `ValueError: the <noun> is closed`, so don\'t "retry" the <noun>.',
]
FIELDS = [
    *["date: <date>", "tags: [<noun>, a/b]", "title: The <noun>: why", "aliases: [<noun>]"],
    *["status: superseded", "supersedes: <note>", "related: [[<note>]]", "draft: true", "id: same"],
    *["type: debug", "type: plan", "updated: <date>", "triggers: often", "globs: src/**"],
    "forbid:\n  - regex: 'print\\('\n    paths: ['src/**']",
    "triggers:\n  - paths: ['src/**']\n    regex: '<name>'\n  - error: '<noun> is closed'",
    "triggers:\n  - regex: '('",
]
# By the start of a file's name. `<many>` repeats the rest of the text.
SHAPES = {
    "cards/card": "# The <noun> hangs\n\n## Problem\n\nIn `<code>`.\n\n## Lesson\n\n<advice>\n",
    "cards/bug": "# Lost <noun>\n\n## Symptom\n\nIt is lost.\n\n## Fix\n\nWe changed `<name>`.\n",
    "cards/dead": "# A <noun>\n\n## What didn't work\n\n<many>- <advice>\n",
    "docs/solutions/essay": "# Keep each <noun> small\n\n<many>## On <noun>\n\n<advice>\n\n",
    "docs/adr/000": "# Use a <noun>\n\n## Status\n\nAccepted\n\n## Decision\n\n<advice>\n",
    "docs/runbook": "# <noun> is down\n\n## Diagnosis\n\nLook.\n\n## Mitigation\n\n<advice>\n",
    "tasks/lessons/list": "# Lessons\n\n<many>- <advice>\n",
    "tasks/lessons/table": "# Gotchas\n\n| Trap | Fix |\n|-|-|\n<many>| <noun> | <advice> |\n",
    "tasks/lessons/log": "<many>[<date>] [bug] <advice>\n",
    "tasks/lessons/ruled": "# Traps\n\n<many>**A <noun>**\n\nCause: <advice> Fix: wait.\n\n---\n\n",
    "journal/JOURNAL": "<many>## <date> - <noun>\n\n**Learning:** <advice>\n\n- [ ] Test\n\n",
    "journal/2026-01-0": "Did the <noun> in <code>.\n\nLesson: <advice>\n\n%%<noun>%%\n",
    ".claude/rules/rule": "<many>- <advice>\n",
    "plans/my plan #": "# Plan\n\n<many>- [ ] Move the <noun> to [it](../<code>)\n",
    "notes/empty": "",
}


def _filled(chance, shape, notes):
    once, _, many = shape.partition("<many>")
    text = once + many * chance.randint(1, 4)
    for mark, values in [
        *[("advice", ADVICE), ("noun", NOUNS), ("name", NAMES)],
        *[("code", CODE), ("date", DATES), ("note", notes)],
    ]:
        text = re.sub(f"<{mark}>", lambda _, values=values: chance.choice(values), text)
    return text


def notes(seed):
    """Each shape once, and some of them again, saved in the ways that editors save files."""
    chance = random.Random(seed)
    starts = [*SHAPES, *chance.choices(list(SHAPES), k=5)]
    names = [f"{start}{number}" for number, start in enumerate(starts)]
    stems, files = [name.rpartition("/")[2] for name in names], {}
    for start, name in zip(starts, names, strict=True):
        fields = "\n".join(chance.sample(FIELDS, chance.randint(0, 2)))
        text = _filled(chance, f"---\n{fields}\n---\n" * bool(fields) + SHAPES[start], stems)
        text = text.replace("\n", chance.choice(["\n", "\n", "\r\n"]))
        files[f"{name}.md"] = chance.choice(["", "", "\ufeff"]) + text
    return files | {"cards/markup.md": writing_notes.note(seed), "cards/latin.md": b"caf\xe9"}


def code(seed):
    chance = random.Random(seed)
    return {
        path: "".join(f"{name}({number})\n" for number, name in enumerate(chance.sample(NAMES, 3)))
        for path in CODE
    }
