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


def test_files_of_one_name_are_told_apart(base, tmp_path):
    texts = {"api/notes.md": "# Notes\n\nalpha", "web/notes.md": "# Notes\n\nbeta"}
    source = Base(tmp_path / "in").write(texts)
    for name in texts:
        assert len(base.json("import", source.root / name)) == 1
    source.write({"web/notes.md": "# Notes\n\nbeta, edited"})
    assert "cards/notes-2.md was left" in base.ok("import", source.root / "web/notes.md").err


def test_a_copy_that_does_not_record_its_source_goes_by_its_title(base, tmp_path):
    base.write({"cards/n.md": "---\nimported_from: n.md\nimport_hash: 0123abcd\n---\n# Pool\n\nx"})
    source = Base(tmp_path / "in").write({"a/n.md": "# Pool\n\nEdited", "b/n.md": "# Cache\n"})
    assert base.json("import", source.root / "a") == []
    assert len(base.json("import", source.root / "b")) == 1


def test_an_excluded_name_matches_no_other_file(base):
    odd, like = ["x/a[1].md", "x/b*.md", "!x/c.md", "#x/d?.md"], ["x/a1.md", "x/bb.md", "#x/dd.md"]
    base.write({name: name for name in odd + like}).ok("import", *odd)
    assert {note.path for note in base.open().notes if "cards/" not in note.path} == set(like)


def test_the_baseline_follows_each_entry(base):
    text = "## 2026-01-01: A\n\n[[gone]] [x](no.md)\n\n## 2026-01-02: B\n\n[[gone]] [[lost]]\n"
    base.write({"old/deep/LOG.md": text}).ok("lint", "--write-baseline")
    base.write({"old/deep/LOG.md": text + "[[newer]]"}).ok("import", "old")
    assert [finding.target for finding in base.open().lint()] == ["newer"]
    assert "removable" not in base.run("lint").err


def test_copies_never_go_where_kb_would_not_read_them(repo):
    repo.write({"a.md": "x", ".gitignore": "cards/"})
    assert "cards/a.md would be ignored by git" in repo.refused("import", "a.md")


def test_new_entries_do_not_go_to_a_journal_that_was_imported(base):
    base.write({"LOG.md": "## 2026-01-01: A\n\nx\n", "kb.toml": 'journal_file = "LOG.md"\n'})
    base.ok("import", "LOG.md")
    assert base.read("kb.toml") == 'exclude = ["/LOG.md"]\n'


def test_a_secret_is_copied_as_it_is_and_names_nothing(base):
    token = "ghp_" + "a1b2" * 9
    originals = {
        "LOG.md": f"# Log {token}\n\n## 2026-01-01: Revoke {token} (Branch: {token})\n\nx\n",
        "card.md": f"---\nid: {token}\n---\n{token}",
        "paste.txt": f"Leaked {token}\n\nIt was in a log.\n",
    }
    copies = base.write(originals).json("import", *originals)
    written = "".join(base.read(copy["path"]) for copy in copies)
    assert (written.count(token), written.count("a1b2" * 9), "•" in written) == (6, 6, False)
    assert not any("a1b2" in copy["path"] for copy in copies)


def test_rule_files_stay_in_place_and_are_not_edited(base):
    name, rule = ".cursor/rules/a.mdc", "---\nglobs: *.py\n---\n- Always follow [[Pool lock]].\n"
    settings = 'sources = ["cards", ".cursor/rules"]'
    base.write({"kb.toml": settings, name: rule, "cards/pool.md": "# Pool lock\n"})
    said = base.write({"inbox/Pool lock.md": "# Another\n"}).ok("import", "inbox", name).err
    assert f"{name} is already in place" in said
    assert f"{name}:4: kb edits no rule file. Change Pool lock to pool" in said
    assert (base.read(name), base.read("kb.toml")) == (rule, settings)


def test_what_a_journal_dismisses_stays_dismissed_for_its_entries(base):
    entries = "".join(
        f"## 2026-01-0{n} Day {n}\n\n**Lesson:** Lock {n}.\n\n---\n\n" for n in (1, 2)
    )
    base.write({"JOURNAL.md": "---\ntriggers:\n  - except: [old/**]\n---\n# Log\n\n" + entries})
    base.ok("import", str(base.root / "JOURNAL.md"))
    lessons = base.json("lessons")
    assert [one["sources"][0]["path"][:8] for one in lessons] == ["journal/"] * 2
    assert [one["triggers"] for one in lessons] == [[{"except": ["old/**"]}]] * 2
