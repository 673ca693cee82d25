import datetime
import re
from pathlib import Path

import pytest
import yaml

from tests.driving import Base
from tests.terminal import on_terminal

LONG_AGO = "2020-01-01T12:00:00"


def entry(base, *arguments):
    return base.read(base.json("new-entry", *arguments)["path"])


def subjects(text):
    return re.findall(r"(?m)^- `[0-9a-f]{7,}` (.*)$", text)


def editor(base, script):
    file = base.root.parent / "editor.sh"
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return str(file)


def test_the_whole_loop_in_a_new_repository(repo):
    repo.ok("init")
    repo.ok("new-card", "A card")
    repo.ok("new-entry", "An entry", "--link", "a-card")
    repo.ok("lint", "--strict")
    repo.ok("build")
    assert (repo.root / "site/notes/a-card/index.html").exists()


def test_git_fills_in_the_entry(repo):
    repo.commit(
        "Start",
        {
            "src/a.py": "",
            "cards/jitter.md": "## Lesson\n\nMind `src/a.py`.",
            "cards/other.md": "On `src/z.py`.",
        },
        LONG_AGO,
    )
    repo.git("checkout", "-qb", "fix/34-retry-storm")
    repo.commit("Use [[jitter]] <b> #tag", {"src/a.py": "1"})
    repo.commit("Test it\n\nCloses #40", {"tests/a b.py": ""})
    repo.write({"new.txt": ""})
    text = entry(repo)
    note = repo.open().get("retry-storm")
    assert (note.title, note.branch, note.date, note.tags) == (
        "Retry storm",
        "fix/34-retry-storm",
        datetime.date.today(),
        (),
    )
    assert subjects(text) == [r"Use \[\[jitter\]\] \<b> \#tag", "Test it"]
    assert repo.findings() == []
    cited = set(repo.targets(note.id, "cites"))
    assert {"file:src/a.py", "file:tests/a b.py", "file:new.txt", "issue:34", "issue:40"} <= cited
    assert "## Problem" not in text


def test_commits_are_told_once(repo):
    repo.commit("Old", {"a": "0"}, LONG_AGO)
    first = repo.commit("Today", {"a": "1"})
    assert subjects(entry(repo, "One")) == ["Today"]
    repo.commit("Add the entry")
    repo.commit("Later", {"a": "2"})
    assert subjects(entry(repo, "Two")) == ["Later"]
    assert subjects(entry(repo, "Three")) == []
    assert subjects(entry(repo, "Four", "--since-rev", f"{first}^")) == ["Today", "Later"]
    assert "not a commit" in repo.refused("new-entry", "Five", "--since-rev", "--output=x")


def test_a_rebase_does_not_repeat_commits(repo):
    repo.commit("Start", {"a": ""}, LONG_AGO)
    repo.git("checkout", "-qb", "work")
    repo.commit("Told", {"b": ""})
    entry(repo, "One")
    repo.git("commit", "-q", "--amend", "--no-edit", when="2030-01-01T00:00:00")
    repo.commit("New", {"c": ""})
    assert subjects(entry(repo, "Two")) == ["New"]


def test_commits_since_an_entry_written_by_hand(repo):
    repo.commit("Before", {"a": "", "JOURNAL.md": "## 2020-01-01: Start\n\nx\n"}, LONG_AGO)
    repo.commit("After", {"a": "1"}, "2020-02-01T12:00:00")
    assert subjects(entry(repo)) == ["After"]


@pytest.mark.parametrize("state", ["detached", "worktree", "shallow"])
def test_unusual_checkouts(repo, state):
    repo.commit("Start", {"old.py": ""}, LONG_AGO)
    repo.commit("Work", {"a.py": ""})
    other = Base(repo.root.parent / "other")
    if state == "shallow":
        repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), other.root)
    else:
        repo.git(
            "worktree",
            "add",
            "-q",
            *(["--detach"] if state == "detached" else ["-b", "side"]),
            other.root,
        )
    text = entry(other.write({"b.py": ""}), "Title")
    assert "`b.py`" in text
    assert "old.py" not in text
    assert ("branch:" in text) == (state != "detached")


def test_outside_git(base):
    assert "Give a title" in base.refused("new-entry")
    text = entry(
        base,
        "-m",
        "First words.",
        "-m",
        "```\nopen",
        "--lesson",
        "One.",
        "--lesson",
        "Two.",
        "--tag",
        "a,b",
    )
    assert text.endswith(
        "tags: [a, b]\n---\n\nFirst words.\n\n```\nopen\n```\n\n## Key Insight\n\n- One.\n- Two.\n"
    )
    assert base.open().notes[0].title == "First words"


def test_one_title_twice(base):
    made = [base.json("new-entry", "Same", "-m", text)["id"] for text in ("One", "Two")]
    assert made[1] == made[0] + "-2"
    assert [base.json("show", name)["body"] for name in made] == ["One", "Two"]


def test_text_from_a_pipe_or_a_file(base):
    assert base.process("new-entry", stdin="# Piped title\r\n\r\nPiped text.\r\n").status == 0
    assert base.json("show", "Piped title")["body"] == "Piped text."
    base.write({"in.txt": "---\ntitle: Given\nowner: ops\n---\n## Own\n\nText."}).ok(
        "new-card", "--body-file", "in.txt"
    )
    assert base.read("cards/given.md").endswith("owner: ops\n---\n\n## Own\n\nText.\n")


def test_an_open_and_silent_pipe_does_not_hang(base):
    with base.spawn("new-entry", "Title", stdin=-1) as child:
        assert child.wait(60) == 0


def test_a_bad_link_is_refused_and_piped_text_is_kept(base):
    result = base.write({"cards/jitter.md": "x"}).run(
        "new-entry", "T", "--link", "jiter", "--body-file", "-", stdin="Precious"
    )
    assert result.status == 2
    assert "Did you mean jitter" in result.err
    assert Path(re.search(r"--body-file (\S+)", result.err)[1]).read_text() == "Precious"
    assert list(base.files()) == ["cards/jitter.md"]


def test_the_editor_opens_on_a_terminal_and_empty_sections_are_dropped(base):
    script = 'cp "$1" ../form; sed -i "s/^# .*/# Better/; s/^## Solution/&\\nTyped./" "$1"'
    on_terminal(base, "new-entry", "Draft", EDITOR=editor(base, script))
    form = re.findall("(?m)^## (.*)", base.read("../form"))
    assert form == ["Problem", "Root Cause", "Solution", "Key Insight", "Next"]
    assert base.json("show", "Better")["body"] == "## Solution\nTyped."
    on_terminal(base, "new-entry", "Unedited", "--no-edit", EDITOR="false")
    assert base.json("show", "Unedited")["body"] == ""


def test_text_survives_a_failing_editor(base, monkeypatch):
    monkeypatch.setenv("EDITOR", editor(base, 'echo Precious >> "$1"; exit 1'))
    kept = re.search(r"--body-file (\S+)", base.refused("new-entry", "Title", "--edit"))[1]
    text = entry(base, "--body-file", kept)
    assert "Precious" in text
    assert "## Root Cause" not in text


@pytest.mark.parametrize(
    "title",
    [
        "a: b",
        "[[x]] #1",
        '"q" \\ \'s',
        "yes",
        "1.10",
        "2026-13-45",
        "- *x* &y",
        "CON",
        "缓存 🎉",
        "???",
        "x" * 400,
        "a\nb\x1b",
        "../up",
    ],
)
def test_any_title_gives_valid_yaml_and_a_portable_name(base, title):
    for command in ("new-card", "new-entry"):
        made = base.ok(command, "--tag", "no", "--", title).out.strip()
        front = yaml.safe_load(base.read(made).split("\n---\n")[0])
        assert (front["title"], front["tags"]) == (" ".join(title.split()), ["no"])
        assert re.fullmatch(r"(cards|journal)/(?!con\.)[\w-]{1,210}\.md", made)
        assert front["id"] == Path(made).stem
    base.ok("lint", "--strict")


@pytest.mark.parametrize(
    ("kind", "heading"),
    [
        ("qa", "Prevention"),
        ("delta", "Behavioral Impact"),
        ("debug", "What We Tried"),
        ("pattern", "Guidance"),
        ("plan", "Execution Order"),
    ],
)
def test_card_templates(base, kind, heading):
    assert f"## {heading}\n" in base.read(base.json("new-card", "Empty", "--type", kind)["path"])
    base.ok("new-card", "Filled", "--type", kind, "--lesson", "Mind the gap.")
    base.ok("lint", "--strict")
    assert [lesson.text for lesson in base.open().lessons()] == ["Mind the gap."]
    assert base.json("todo") == []
    assert base.open().get("empty").type == kind


def test_own_templates(base):
    base.write(
        {".kb/templates/qa.md": "---\nabout: '{{title}}'\ntags: [team]\n---\nOn {{date}}.\n"}
    )
    base.ok("new-card", "A: b")
    shown = base.json("show", "a-b")
    assert (shown["front_matter"]["about"], shown["tags"], shown["body"]) == (
        "A: b",
        ["team"],
        f"On {shown['date']}.",
    )
    assert 'Did you mean "plan"' in base.refused("new-card", "X", "--type", "plans")


def test_a_card_from_a_section_links_back_and_keeps_its_links(base):
    journal = (
        "## 2026-01-02: Globs\n\n### Fix\n\nx\n\n### Lesson: Dead options\n\n"
        "See ![s](s.png), [[#Fix]], [d].\n\n[d]: d.md\n"
    )
    base.write({"log/JOURNAL.md": journal, "log/s.png": "", "log/d.md": "x"})
    made = base.json("new-card", "--from", "globs#Lesson: Dead options")
    assert made["id"] == "dead-options"
    assert base.targets("dead-options") == [
        "file:log/s.png",
        "2026-01-02-globs",
        "d",
        "2026-01-02-globs",
    ]
    assert base.findings() == []
    (lesson,) = base.open().lessons()
    assert [source.id for source in lesson.sources] == ["dead-options", "2026-01-02-globs"]


def test_a_similar_card_is_pointed_out(base):
    base.ok("new-card", "Retry storms after a restart")
    assert base.json("new-card", "A restart causes a retry storm")["similar"] == [
        "retry-storms-after-a-restart"
    ]
    assert base.json("new-card", "Clock skew")["similar"] == []


def test_a_new_name_does_not_capture_a_link(base):
    base.write({"docs/install.md": "# Setup", "a.md": "[[setup|how]] and [[wanted]]"})
    assert "Pinned as [[install]]" in base.ok("new-card", "Setup").err
    assert "now leads to wanted" in base.ok("new-card", "Wanted").err
    assert base.read("a.md") == "[[install|how]] and [[wanted]]"
