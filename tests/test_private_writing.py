"""No writer puts a private note's name or text where it would be committed or published."""

import pytest

from tests.driving import Base

MINE = (
    "---\ntype: journal\ndate: 2024-01-02\nbranch: main\n---\n# Zorblax\n\n## Lesson\n\n"
    "Never name Quuxcorp in `app.py`. [[Plugh]]\n\n## Next\n\n- [ ] Call Xyzzy\n"
)
WORDS = ("zorblax", "quuxcorp", "xyzzy", "plugh")


@pytest.fixture
def team(repo):
    sources = 'sources = ["journal", "cards", "private"]'
    repo.commit("Start", {"kb.toml": sources, ".gitignore": "private/\n", "cards/a.md": "# A\n"})
    return repo.write({"private/zorblax.md": MINE})


def leaks(repo, *apart):
    """The private words in the names and texts of the files that `git add -A` would take."""
    names = repo.git("ls-files", "-co", "--exclude-standard", "-z").split("\0")
    taken = [name for name in names if (repo.root / name).is_file() and name not in apart]
    text = "".join(name + repo.read(name) for name in taken).lower()
    return [word for word in WORDS if word in text]


def test_an_entry_takes_nothing_from_an_ignored_note(team):
    team.write({"app.py": "print('Never name anyone')\n"})
    assert "Call Xyzzy" in team.ok("new-entry", "Public", "-m", "Routine.").err
    assert leaks(team) == []


def test_an_ignored_journal_carries_its_own_work_on(team):
    team.write({"kb.toml": 'sources = ["private"]\njournal_dir = "private"'})
    entry = team.json("new-entry", "Mine too", "-m", "Routine.", "--link", "zorblax")
    assert "Call Xyzzy" in team.read(entry["path"])


def test_an_entry_does_not_name_a_draft_that_was_renamed(repo):
    repo.commit("Start", {"cards/zorblax.md": "---\ndraft: true\n---\n"}, when="2024-01-01T10:00")
    repo.ok("mv", "zorblax", "capacity")
    repo.write({"app.py": "x = 1\n"}).ok("new-entry", "-m", "Routine.")
    assert leaks(repo) == []


def test_a_card_from_an_ignored_note_stays_beside_it(team):
    card = team.json("new-card", "Card", "--from", "zorblax", "-m", "---\ndraft: false\n---\nMine.")
    assert card["path"] == "private/card.md"
    assert team.open().get("card").draft
    assert leaks(team) == []
    sources = 'sources = ["cards", "private/zorblax.md"]'
    team.write({".gitignore": "zorblax.md\n", "kb.toml": sources})
    assert "would not ignore private/two.md" in team.refused("new-card", "Two", "--from", "zorblax")


@pytest.mark.parametrize(
    "command",
    [
        ("new-entry", "E", "-m", "x", "--link", "zorblax"),
        ("new-card", "C", "-m", "x", "--link", "zorblax"),
        ("retire", "a", "--by", "zorblax"),
        ("import", "private/zorblax.md"),
        ("mv", "zorblax", "cards/"),
        ("mv", "private/", "cards/mine"),
    ],
)
def test_what_would_reveal_an_ignored_note_is_refused(team, command):
    assert "git ignores private/zorblax.md" in team.refused(*command)


def test_an_ignored_file_that_is_no_note_is_imported_as_a_draft(repo):
    repo.write({".gitignore": "tmp/\n", "tmp/a.md": "---\ndraft: no\n---\n# A\n", "b.txt": "B\n"})
    assert "cards/a.md is a draft" in repo.ok("import", "tmp/a.md", "b.txt").err
    assert {note.id: note.draft for note in repo.open().notes} == {"a": True, "b": False}


def test_a_folder_moves_only_if_its_ignored_files_stay_ignored(repo):
    files = {"ops/a.md": "# A\n", "ops/.env": "K=1", "ops/deep/x.png": "", "ops/own.log": ""}
    rules = {".gitignore": "ops/.env\nops/deep/\n", "ops/.gitignore": "/own.log\n"}
    repo.commit("Start", files | rules)
    assert "would not ignore infra/.env (and 1 more)" in repo.refused("mv", "ops/", "infra")
    repo.write({".gitignore": ".env\n*/deep/\n"}).ok("mv", "ops/", "infra")
    assert not repo.git("ls-files", "-o", "--exclude-standard", "*.env", "*.png", "*.log")


def test_no_record_of_a_move_names_a_private_note(team):
    team.write({"cards/b.md": "# B\n", "cards/c.md": "# C\n"})
    team.ok("mv", "zorblax", "quuxcorp")
    team.ok("mv", "a", "private/xyzzy")
    team.ok("mv", "b", "b2")
    team.write({"cards/b2.md": "---\ndraft: true\n---\n"}).ok("mv", "b2", "plugh")
    team.ok("mv", "c", "c2")
    assert '"was": "c"' in team.read(".kb/moves.jsonl")
    assert leaks(team, "cards/plugh.md") == []


def test_the_baseline_accepts_private_findings_without_naming_them(team):
    team.write({"cards/xyzzy.md": "---\ndraft: true\n---\n[[plugh]]", "cards/a.md": "[[gone]]"})
    team.ok("lint", "--write-baseline")
    team.ok("mv", "zorblax", "quuxcorp")
    team.ok("mv", "a", "private/zorblax")
    assert team.findings() == []
    assert leaks(team, "cards/xyzzy.md") == []
    (team.root / "private/quuxcorp.md").unlink()
    assert "removable" not in team.ok("lint").err
    team.write({"cards/xyzzy.md": "---\ndraft: true\n---\n[[plugh]] [[new]]"})
    assert team.findings() == ["cards/xyzzy.md:4 broken-link"]


def test_the_settings_name_no_draft(repo):
    card = "type: qa\n---\n## Lesson\n\nPoll.\n"
    repo.write({"zorblax.md": f"---\ndraft: true\n{card}", "open.md": f"---\n{card}"}).ok("init")
    assert "open.md" in repo.read("kb.toml")
    assert leaks(repo, "zorblax.md") == []


def test_a_root_that_git_ignores_has_no_private_notes(repo):
    inner = Base(repo.write({".gitignore": "notes/\n"}).root / "notes").write({"a.md": "# A\n"})
    inner.ok("mv", "a", "b")
    assert '"was": "a"' in inner.read(".kb/moves.jsonl")
