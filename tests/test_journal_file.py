import datetime
import re

import pytest

from kb.system import files
from tests.driving import sample

DAY = "---\ndate: 2026-03-04\n---\n"  # a Wednesday


@pytest.fixture
def journal(base):
    return base.write({"kb.toml": 'journal_file = "notes/LOG.md"\n'})


def add(base, text, *arguments):
    """What an entry of 4 March 2026 adds to a journal with this text, and where."""
    base.write({"notes/LOG.md": text})
    arguments = arguments or ("New", "--body-file", "-")
    made = base.json("new-entry", *arguments, stdin=DAY + "Text.")
    after = base.read("notes/LOG.md")
    assert base.open().get(made["id"]).path == made["path"] == "notes/LOG.md"
    assert sorted(base.files()) == ["kb.toml", "notes/LOG.md"]
    grown = len(after) - len(text)
    assert any(after[:at] + after[at + grown :] == text for at in range(len(text) + 1))
    return after


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ("## 2026-01-02: A", "## 2026-01-03: B", "## 2026-03-04: New"),
        ("### [2026-01-02] A `b`", "### [2026-01-03] *B* c", "### [2026-03-04] New"),
        ("# A (2026/1/2)", "# B (2026/1/13)", "# New (2026/3/4)"),
        ("## 13/01/2026 - A", "## 01/02/2026 - B", "## 04/03/2026 - New"),
        ("## 1/13/26 - A", "## 2/2/26 - B", "## 3/4/26 - New"),
        ("## Jan 12, 2026 — A", "## Feb 13, 2026 — B", "## Mar 4, 2026 — New"),
        (
            "## Friday, 2nd January 2026: A",
            "## Sunday, 1st February 2026: B",
            "## Wednesday, 4th March 2026: New",
        ),
        ("## 2026年1月2日 A", "## 2026年1月3日 B", "## 2026年3月4日 New"),
        ("## 20260102 A", "## 20260103 B", "## 20260304 New"),
        (
            "## Session: 2026-01-02 - A",
            "## Session: 2026-01-03 - B",
            "## Session: 2026-03-04 - New",
        ),
        ("## Day 8 (2026-01-02): A", "## Day 9 (2026-01-03): B", "## Day 10 (2026-03-04): New"),
        ("## **2026-01-02** A", "## **2026-01-03** B", "## **2026-03-04** New"),
        ("## 2026-01-02: A (Branch: x)", "## 2026-01-03: B (Branch: y)", "## 2026-03-04: New"),
        ("## 2026-01-02", "## 2026-01-03", "## 2026-03-04\n\n**New**"),
        ("2026-01-02: A\n-----", "2026-01-03: B\n-----", "2026-03-04: New\n-----"),
    ],
)
def test_heading_style_and_order(journal, older, newer, expected):
    old, new, added = f"{older}\n\nx\n", f"{newer}\n\ny\n", f"{expected}\n\nText.\n"
    assert add(journal, f"{old}\n{new}") == f"{old}\n{new}\n{added}"
    assert add(journal, f"Intro.\n\n{new}\n{old}") == f"Intro.\n\n{added}\n{new}\n{old}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "## 2026-03-04: New\n\nText.\n"),
        ("# Log", "# Log\n\n## 2026-03-04: New\n\nText.\n"),
        ("## A\n\nx\n\n## B\n\ny", "## A\n\nx\n\n## B\n\ny\n\n## New\n\nText.\n"),
        ("## Day 1: A\n## Day 2: B\n", "## Day 1: A\n## Day 2: B\n\n## Day 3: New\n\nText.\n"),
        ("## Jan 2: A\n## Jan 3: B\n", "## Jan 2: A\n## Jan 3: B\n\n## Mar 4: New\n\nText.\n"),
        ("1. **A** x\n2. **B** y\n", "1. **A** x\n2. **B** y\n\n3. **New**\n\n   Text.\n"),
        (
            "- 2026-01-03: B\n- 2026-01-02: A\n",
            "- 2026-03-04: New\n\n  Text.\n\n- 2026-01-03: B\n- 2026-01-02: A\n",
        ),
        (
            "\ufeff## 2026-01-03 B\r\n\r\n---\r\n\r\n## 2026-01-02 A",
            "\ufeff## 2026-03-04 New\r\n\r\nText.\r\n\r\n---\r\n\r\n"
            "## 2026-01-03 B\r\n\r\n---\r\n\r\n## 2026-01-02 A",
        ),
        (
            "## 2026-01-02 A\n## 2026-01-03 B\n\n## Archive\n",
            "## 2026-01-02 A\n## 2026-01-03 B\n\n## 2026-03-04 New\n\nText.\n\n## Archive\n",
        ),
        (
            "## 2026-01-02 A\n\n## 2026-05-03 B\n",
            "## 2026-01-02 A\n\n## 2026-03-04 New\n\nText.\n\n## 2026-05-03 B\n",
        ),
        ("## 2026-03-04 New\n", "## 2026-03-04 New (2)\n\nText.\n\n## 2026-03-04 New\n"),
    ],
)
def test_other_shapes(journal, text, expected):
    assert add(journal, text) == expected


@pytest.mark.parametrize("text", ["### 2026-01-02: A\n", "1. **A** x\n2. **B** y\n"])
def test_the_entry_reads_back_whole(journal, text):
    journal.git("init", "-q", "-b", "side")
    add(
        journal, text, "A [[title]]", "-m", "## Own\n\nx", "--lesson", "Mind the gap.", "--tag", "t"
    )
    note = next(note for note in journal.open().notes if "title" in note.id)
    assert (note.title, note.branch, note.tags) == ("A [[title]]", "side", ("t",))
    assert (note.id, "Mind the gap.") in [
        (x.sources[0].id, x.text) for x in journal.open().lessons()
    ]
    assert journal.findings() == []


@pytest.mark.parametrize(
    "name", ["tunacode/.claude/JOURNAL.md", "journals/nanochat.md", "journals/plate-log.md"]
)
def test_real_journals_keep_their_entries(journal, name):
    text = sample(name).read_bytes().decode()
    before = {note.id for note in journal.write({"notes/LOG.md": text}).open().notes}
    journal.ok("new-entry", "New", "-m", "Text.")
    after = {note.id for note in journal.open().notes}
    assert after == before | {f"{datetime.date.today()}-new"}


def test_writers_at_once_lose_nothing(journal):
    journal.write({"notes/LOG.md": "## 2026-01-02: Old\n"})
    children = [journal.spawn("new-entry", "Same", "-m", f"Text {n}.") for n in range(6)]
    assert [child.communicate(timeout=120) and child.returncode for child in children] == [0] * 6
    assert sorted(re.findall(r"Text (\d)", journal.read("notes/LOG.md"))) == list("012345")
    assert len(journal.open().notes) == 7


def test_an_edit_while_kb_was_working_is_not_overwritten(journal, monkeypatch):
    journal.write({"notes/LOG.md": "## 2026-01-02: Old\n"})
    replace = files.replace

    def edited_meanwhile(file, before, after):
        file.write_text("Edited")
        replace(file, before, after)

    monkeypatch.setattr(files, "replace", edited_meanwhile)
    result = journal.run("new-entry", "New", "--body-file", "-", stdin="Precious")
    assert (result.status, journal.read("notes/LOG.md")) == (2, "Edited")
    assert "while kb was working" in result.err
    assert "Your text is kept" in result.err


@pytest.mark.parametrize(
    ("text", "body", "message"),
    [
        ("## 2026-01-02 A\n## 2026-01-03 B\n```\nopen", "x", "unclosed code block"),
        (b"\xff", "x", "not UTF-8"),
        ("", "---\ndraft: true\n---\nx", "kept off the site"),
    ],
)
def test_what_cannot_be_added_is_refused(journal, text, body, message):
    journal.write({"notes/LOG.md": text})
    assert message in journal.refused("new-entry", "New", "-m", body)


def test_commits_are_listed_once_and_harvests_go_in_by_date(journal):
    journal.git("init", "-q", "-b", "main")
    journal.write({"notes/LOG.md": "## 2022-01-02: B\n\n## 2020-01-02: A\n"})
    journal.commit("Start", when="2021-01-01T12:00:00")
    message = "Fix the retry\n\nIt crashed because the delay was fixed."
    journal.commit(message, {"a.py": "delay = random_delay()\n"}, "2021-02-03T12:00:00")
    (made,) = journal.json("harvest")
    assert [note.id for note in journal.open().notes][1] == made["id"] == "2021-02-03-fix-the-retry"
    assert journal.json("harvest") == []
    journal.commit("Notes", when="2022-01-02T12:00:00")
    for name in ("One", "Two", "Three"):
        journal.commit(f"Change {name}", {name: ""})
        journal.ok("new-entry", name)
    assert re.findall(r"Change (\w+)", journal.read("notes/LOG.md")) == ["Three", "Two", "One"]
