"""What `kb init` takes and leaves. Folder names here say nothing unless a test is about them."""

import pytest

CARD = """\
# The pool ran dry

## Problem

Requests hung under load.

## Solution

Close each connection in a `finally` block, so that an error cannot leak it.
"""
TIPS = "- Close each connection in a `finally` block, or an error leaks it.\n"
TIPS += "- Never share a cursor between threads, because the driver corrupts it.\n"
PROSE = "Some words on how to use the product.\n\n" * 20
GUIDE = f"# Using it\n\n{PROSE}## Gotchas\n\n{TIPS}"
JOURNAL = "## 2026-01-01: A\n\nx\n\n## 2026-01-02: B\n\ny\n"


def many(pattern, count, text):
    return {pattern.format(number): text for number in range(count)}


@pytest.mark.parametrize(
    ("files", "sources"),
    [
        (many("docs/x/{}.md", 2, CARD) | {"docs/use.md": GUIDE}, ["docs/x"]),
        (many("x/{}/a.md", 3, CARD), ["x"]),
        (many("x/{}.md", 5, CARD) | many("x/p{}.md", 9, PROSE), ["x"]),
        (many("x/{}.md", 5, CARD) | many("x/api/{}.md", 9, PROSE), ["x/*.md"]),
        (many("x/2026-01-0{}-a.md", 4, PROSE) | {"x/2026-02-01-b.md": GUIDE}, ["x"]),
        (
            many("lib/{}/GOTCHAS.md", 4, TIPS) | many("lib/{}/api.md", 4, PROSE),
            ["lib/**/GOTCHAS.md"],
        ),
        ({"tasks/lessons.md": TIPS, "tasks/a.md": PROSE}, ["tasks/lessons.md"]),
        ({"CLAUDE.md": GUIDE, "AGENTS.md": PROSE, "README.md": GUIDE}, ["CLAUDE.md"]),
        ({"x/.obsidian/app.json": "", "x/a.md": PROSE}, ["x"]),
        ({"x/a.md": "[[b]]", "x/b.md": "", "y/a.md": "[[nothing]]", "y/c.md": "[[no]]"}, ["x"]),
        (many("x[1]/{}.md", 2, CARD), ["x[?[]1]"]),
        (
            {".claude/rules/lessons.md": TIPS, ".claude/rules/a.md": CARD},
            [".claude/rules"],
        ),
        ({"solutions/tests/a.md": CARD}, ["solutions"]),
        ({"solutions/day-1.md": PROSE}, []),
        ({"tests/fixtures/solutions/a.md": CARD, "pkg/testdata/JOURNAL.md": JOURNAL}, []),
        ({"CHANGELOG.md": JOURNAL} | many("skills/{}/a.md", 3, CARD), []),
    ],
)
def test_sources_follow_from_content(base, files, sources):
    done = base.write(files).json("init")
    assert done["sources"] == ["journal", "cards", *sources]
    assert [taken["path"] for taken in done["taken"]] == sources


def test_fixtures_inside_a_source_are_excluded(base):
    base.write(many("x/{}.md", 2, CARD) | {"x/fixtures/a.md": CARD}).ok("init")
    assert [note.path for note in base.open().notes] == ["x/0.md", "x/1.md"]


def test_it_says_what_it_took_and_left(base):
    base.write(many("x/{}.md", 2, CARD) | many("docs/{}.md", 2, GUIDE) | {"tests/a.md": CARD})
    assert base.ok("init").out.splitlines()[-3:] == [
        "took x: 2 notes, 2 lessons",
        "left docs: 2 files, 4 lessons (dated pages, or guides with some lessons)",
        "left tests/a.md: 1 file, 1 lesson (tests, examples or others' files)",
    ]


@pytest.mark.parametrize(
    ("others", "is_set"),
    [
        ({}, True),
        ({"CHANGELOG.md": JOURNAL, "tasks/lessons.md": JOURNAL, "tests/LOG.md": JOURNAL}, True),
        ({"DEVLOG.md": JOURNAL}, False),
        ({"journal/2026-01-03-c.md": "z"}, False),
    ],
)
def test_the_only_journal_gets_the_new_entries(base, others, is_set):
    base.write({"docs/JOURNAL.md": JOURNAL} | others).ok("init")
    assert base.open().workspace.settings.journal_file == ("docs/JOURNAL.md" if is_set else None)
    assert (base.root / "journal").exists() != is_set


def test_existing_settings_only_get_advice(base):
    base.write({"JOURNAL.md": JOURNAL, "kb.toml": ""})
    assert 'set journal_file = "JOURNAL.md"' in base.ok("init").err
    assert base.read("kb.toml") == ""


def test_without_notes_it_suggests_a_harvest(repo):
    assert "kb harvest" in repo.write({"README.md": GUIDE}).ok("init").err
    assert "kb harvest" not in repo.write({"cards/a.md": CARD}).ok("init").err
