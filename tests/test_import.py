import re
from collections import Counter

from tests.driving import Base

JOURNAL = """\
# Team log

## 2026-01-02: Cold start (Branch: perf)

![p](img/p.png), [later](#2026-01-03-warm), [[card]] and [spec][s].[^n]

---

## 2026-01-03: Warm

See [[2026-01-02-cold-start]] and [the card](qa/2026-01-01_card.md).

[s]: ../SPEC.txt
[^n]: A note.
"""
PASTED = """\
Shop log

2026-02-01: Slow import (Branch: perf)

Problem

It called __init__.py and took <ms> * 40.

• First
  ◦ Nested
• Second

def load(rows):
    return rows

Key Insight:

Measure before you guess.

February 3, 2026 - Tables
Result
name\ttime
old\t4 s
"""


def words(text):
    return Counter(re.findall(r"\w+", text))


def test_a_journal_among_the_sources(base):
    card = "---\r\nlink: card\r\n---\r\n[up](../JOURNAL.md#2026-01-03-warm)\r\n"
    files = {
        "old/JOURNAL.md": JOURNAL,
        "old/qa/2026-01-01_card.md": card,
        "old/img/p.png": "",
        "SPEC.txt": "",
    }
    before = base.write(files).files()
    notes = {note.id: (note.title, note.type, note.date, note.branch) for note in base.open().notes}
    targets = {name: base.targets(name) for name in notes}
    assert len(base.json("import", "old", "--dry-run")) == 3
    assert base.files() == before

    assert "excluded old/JOURNAL.md" in base.ok("import", "old").err
    assert before.items() <= base.files().items()
    assert {
        note.id: (note.title, note.type, note.date, note.branch) for note in base.open().notes
    } == notes
    assert {name: base.targets(name) for name in notes} == targets
    assert base.findings() == []
    first = base.read("journal/2026-01-02-cold-start.md")
    assert "journal: Team log" in first
    assert "[^n]: A note." in first
    assert "\n" not in base.read("cards/2026-01-01_card.md").replace("\r\n", "")


def test_importing_again_adds_only_what_is_new(base, tmp_path):
    source = Base(tmp_path / "elsewhere")
    text = "## 2026-01-02: Same\n\nOld.\n\n## 2026-01-01: Other\n\nText.\n"
    assert len(base.json("import", source.write({"LOG.md": text}).root / "LOG.md")) == 2
    base.ok("mv", "other", "renamed")
    assert base.json("import", source.root / "LOG.md") == []
    source.write({"LOG.md": "## 2026-01-02: Same\n\nNew.\n\n" + text})
    (added,) = base.json("import", source.root / "LOG.md")
    assert base.json("show", added["id"])["body"].endswith("New.")
    source.write({"LOG.md": "## 2026-01-02: Same\n\nOld, and edited.\n"})
    assert "has changed" in base.ok("import", source.root / "LOG.md").err
    assert len(base.open().notes) == 3
    assert not any(b"elsewhere" in content for content in base.files().values())


def test_an_introduction_is_kept_and_no_note_is_overwritten(base, tmp_path):
    source = Base(tmp_path / "in").write(
        {"LOG.md": "# Log\n\nHow we write.\n\n## 2026-01-01: A\n\nx\n", "tips.md": "Theirs"}
    )
    base.write({"cards/tips.md": "Ours", "kb.toml": 'sources = ["cards"]'})
    base.ok("import", source.root)
    bodies = {note.id: base.open().body(note) for note in base.open().notes}
    assert bodies == {
        "LOG": "# Log\n\nHow we write.",
        "tips": "Ours",
        "tips-2": "Theirs",
        "2026-01-01-a": "## 2026-01-01: A\n\nx",
    }


def test_pasted_journal(base):
    base.write({"paste.txt": PASTED}).ok("import", "paste.txt")
    first, second = base.open().notes
    assert (first.id, first.branch, second.id) == (
        "2026-02-01-slow-import",
        "perf",
        "2026-02-03-tables",
    )
    text = base.read(first.path)
    assert (
        "### Problem\n\nIt called `__init__.py` and took `<ms>` `*` 40.\n\n- First\n"
        "  - Nested\n- Second\n\n```\ndef load"
    ) in text
    assert "| old | 4 s |" in base.read(second.path)
    assert not words(PASTED) - words(text + base.read(second.path))
    assert base.open().lessons()[0].text == "Measure before you guess."


def test_pasted_plan_and_card(base):
    base.write(
        {
            "p.txt": (
                "Faster Checkout\n\nContext\n\nIt is slow.\n\nFix 1: Cache\n\nDo it.\n\n"
                "Fix 2: Batch\n\nDo it.\n"
            ),
            "c.txt": "Summary\n\nThe cart was shared between two customers. Now it is not.\n",
        }
    ).ok("import", "p.txt", "c.txt")
    assert [(note.type, note.title) for note in base.open().notes] == [
        ("plan", "Faster Checkout"),
        ("qa", "The cart was shared between two customers"),
    ]


def test_bad_input_imports_nothing(base):
    base.write(
        {
            "ok.txt": "Fine",
            "bad.txt": b"caf\xe9",
            "LOG.md": "## 01/02/2026 A\n\nx\n",
            "empty.txt": "\n",
        }
    )
    assert "bad.txt: not UTF-8" in base.refused("import", "ok.txt", "bad.txt")
    assert "date_order" in base.refused("import", "LOG.md")
    assert "is empty" in base.refused("import", "empty.txt")
