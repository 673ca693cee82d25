import os

import pytest

from kb import KbError, KnowledgeBase
from tests.driving import Base


def paths(base):
    return [note.path for note in base.open().notes]


def test_with_no_settings_every_note_counts_less_what_tools_made(repo):
    skipped = ["node_modules/a.md", "env/a.md", "out/a.md", "build/a.md", ".trash/a.md", "b.txt"]
    repo.write(
        dict.fromkeys([".claude/a.md", "B.MD", *skipped, "env/pyvenv.cfg", "out/.kb-output"], "x")
    )
    repo.commit("Start", {".gitignore": "build/\n"})
    repo.git("worktree", "add", "-q", ".claude/tree")
    assert paths(repo) == [".claude/a.md", "B.MD"]


def test_sources_and_exclude(repo):
    repo.write(
        dict.fromkeys(["a/1.md", "a/old/2.md", "b/x/3.md", "b/x/4.md", "c.md", "private/5.md"], "x")
    )
    repo.write(
        {
            ".gitignore": "private/",
            "kb.toml": 'sources = ["./a/", "b/**/3.md", "private"]\nexclude = "old/"',
        }
    )
    assert paths(repo) == ["a/1.md", "b/x/3.md", "private/5.md"]


def test_a_missing_source_is_a_finding(base):
    base.write({"a.md": "x", "kb.toml": 'sources = ["a.md", "cards", "typo"]'})
    assert base.findings() == ["typo:1 unreadable-note"]


def test_finding_the_root(repo, monkeypatch):
    repo.write(
        {
            "docs/pyproject.toml": "[tool.kb]\n",
            "docs/deep/a.md": "x",
            "src/pyproject.toml": "not toml [",
        }
    )
    monkeypatch.chdir("docs/deep")
    assert KnowledgeBase.open().root == repo.root / "docs"
    monkeypatch.chdir("../../src")
    assert KnowledgeBase.open().root == repo.root
    monkeypatch.setenv("KB_ROOT", str(repo.root / "docs/deep"))
    assert KnowledgeBase.open().root == repo.root / "docs/deep"
    with pytest.raises(KbError, match="not a folder"):
        KnowledgeBase.open("nowhere")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("sorces = []", 'Did you mean "sources"'),
        ("sources = 3", "must be text"),
        ("sources = [", "not valid TOML"),
        ('cards_dir = "../out"', "inside the root"),
        ('[lint]\nbroken-links = "off"', 'Did you mean "broken-link"'),
        ('[lint]\nbroken-link = "loud"', "error, warning, info, off"),
        (b"# \xe9", "not UTF-8"),
    ],
)
def test_bad_settings_name_their_cause(base, settings, message):
    error = base.write({"a.md": "x", "kb.toml": settings}).refused("lint")
    assert message in error
    assert "kb.toml" in error


def test_what_cannot_be_read_is_a_finding_and_the_rest_is_checked(base):
    base.write(
        {
            "binary.md": b"\x89PNG\0\0",
            "latin.md": b"ok\ncaf\xe9",
            "wide.md": "x".encode("utf-16-le"),
            "sub/a.md": "[[x]]",
        }
    )
    os.symlink("..", base.root / "sub/up")
    os.symlink("self.md", base.root / "self.md")
    os.mkfifo(base.root / "pipe.md")
    unreadable = ["binary.md:1", "latin.md:2", "pipe.md:1", "self.md:1", "sub/up:1", "wide.md:1"]
    assert sorted(base.findings()) == sorted(
        [f"{at} unreadable-note" for at in unreadable] + ["sub/a.md:1 broken-link"]
    )
    assert "latin.md: not UTF-8" in base.ok("list").err


def test_a_symlink_to_a_note_is_that_note(base):
    base.write({"AGENTS.md": "x", "a.md": "[[CLAUDE]] [c](CLAUDE.md)"})
    os.symlink("AGENTS.md", base.root / "CLAUDE.md")
    assert paths(base) == ["AGENTS.md", "a.md"]
    assert base.targets("a") == ["AGENTS", "AGENTS"]


def test_init_finds_existing_notes_and_is_safe_to_repeat(repo):
    lesson = "## Lesson\n\nCheck twice.\n"
    repo.write(
        {
            ".claude/JOURNAL.md": "## 2026-01-01: A\n\nx\n",
            ".claude/commands/go.md": lesson,
            "docs/solutions/bugs/a.md": lesson,
            "docs/guide.md": "# Guide",
            "README.md": lesson,
        }
    )
    assert repo.json("init")["sources"] == [
        "journal",
        "cards",
        ".claude/JOURNAL.md",
        "docs/solutions",
    ]
    before = repo.write({"til/new.md": lesson}).files()
    again = repo.ok("init")
    assert repo.files() == before
    assert "til looks like notes" in again.err


def test_init_takes_a_vault_whole(base):
    assert base.write({".obsidian/app.json": "{}", "a.md": "x"}).json("init")["sources"] == ["."]
    assert paths(base) == ["a.md"]


def test_each_note_whose_name_is_not_utf_8_is_named(base):
    base.write({os.fsdecode(name): "# A\n" for name in (b"a\xe8.md", b"a\xe9.md", b"b.md")})
    said = base.ok("list").err
    assert "a\\xe8.md: its name is not UTF-8" in said
    assert "a\\xe9.md: its name is not UTF-8" in said


def test_the_root_may_have_any_name(base):
    inner = Base(base.root / os.fsdecode(b"caf\xe9")).write({".md": "# A\n\nA zebra.\n"})
    assert inner.json("search", "zebra")[0]["id"] == ".md"
    inner.ok("export", base.root / "out")
