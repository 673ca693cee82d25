import datetime
import os
import re
import select
import subprocess
from pathlib import Path

import pytest
import yaml

from kb.system import files
from tests.driving import EVERYTHING, Base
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


def test_the_editor_opens_on_the_template_and_empty_sections_are_dropped(base):
    script = 'cp "$1" ../form; sed -i "s/^# .*/# Better/; s/^## Solution/&\\nTyped./" "$1"'
    on_terminal(base, "new-entry", "Draft", "--edit", EDITOR=editor(base, script))
    form = re.findall("(?m)^## (.*)", base.read("../form"))
    assert form == ["Problem", "Root Cause", "Solution", "Key Insight", "Next"]
    assert base.json("show", "Better")["body"] == "## Solution\nTyped."
    on_terminal(base, "new-entry", "Unedited", "--no-edit", EDITOR="false")
    assert base.json("show", "Unedited")["body"] == ""


def test_text_survives_a_failing_editor(repo, base, monkeypatch):
    repo.commit("Work", {"a": ""})
    monkeypatch.setenv("EDITOR", editor(base, 'echo Precious >> "$1"; exit 1'))
    kept = re.search(r"--body-file (\S+)", base.refused("new-entry", "Title", "--edit"))[1]
    text = entry(base, "--body-file", kept)
    assert "Precious" in text
    assert "## Root Cause" not in text
    assert subjects(text) == ["Work"]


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


def test_a_comment_in_a_templates_code_is_no_hint(base):
    code = "```html\n<!-- part of the example -->\n```"
    base.write({".kb/templates/qa.md": f"## Lesson\n\n<!-- A hint. -->\nTry:\n\n{code}\n"})
    base.ok("new-card", "A", "--lesson", "Mine.")
    assert base.json("show", "a")["body"] == f"## Lesson\n\nTry:\n\n{code}\n\nMine."


def test_a_card_takes_no_link_definition_from_code(base):
    text = "# Old\n\n## Part\n\nSee [a].\n\n## Rest\n\n```\n[a]: x.md\n```\n\n[a]: https://a.test\n"
    base.write({"old.md": text})
    base.ok("new-card", "New", "--from", "old#Part")
    assert "See [a].\n\n[a]: https://a.test\n" in base.json("show", "new")["body"]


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


def test_what_the_commits_explain_is_kept(repo):
    repo.commit("Start", {"a.py": "def retry():\n    pass\n"}, LONG_AGO)
    message = (
        "Spread out retries\n\nSee the load test.\n\nProblem: the server fell over\nafter a "
        "restart.\n\n## Root cause\n\nAll clients waited one second.\n\nFix:\n- add jitter\n"
        "- cap it\n\n"
        "Follow-up: measure it\n\nSigned-off-by: A B <a@example.com>\nChange-Id: I1"
    )
    short = repo.commit(message, {"a.py": "def retry():\n    wait()\n"})
    body = entry(repo).split("---\n\n")[1]
    assert re.sub(rf"{short}\w*", "ID", body) == (
        "## Problem\n\nthe server fell over after a restart.\n\n"
        "## Root Cause\n\nAll clients waited one second.\n\n"
        "## Solution\n\n- add jitter\n- cap it\n\n## Next\n\nmeasure it\n\n"
        "## Commits\n\n<!-- kb-copied -->\n\n- `ID` Spread out retries\n\n  See the load test.\n\n"
        "## Files Changed\n\n- `a.py`: `retry`\n"
    )
    assert [lesson.kind for lesson in repo.open().lessons()] == ["root-cause"]


def test_an_explanation_is_the_lesson_unless_the_author_gives_one(repo):
    start = repo.commit("Start", {"a": ""}, LONG_AGO)
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    repo.commit(f"Drop {token}\n\nLogins failed because {token} expired.", {"a": "1"})
    assert "a1b2" not in entry(repo).lower()
    (lesson,) = repo.open().lessons()
    assert lesson.text.startswith("Logins failed because •")
    assert "Logins failed" in entry(repo, "Own", "--since-rev", start, "--lesson", "Rotate keys.")
    assert [x.text for x in repo.open().lessons() if x != lesson] == ["Rotate keys."]


def test_the_files_that_matter_are_named_and_the_rest_counted(repo):
    repo.commit(
        "Start", {"a.py": "class A:\n    def f(self):\n        pass\n", "b.py": "x"}, LONG_AGO
    )
    repo.git("rm", "-q", "b.py")
    noise = ["AGENTS.md", "uv.lock", *(f"tests/fixtures/{n}.json" for n in range(9))]
    repo.write(dict.fromkeys(noise, "x\n" * 50) | {"kb.toml": 'sources = ["journal"]'})
    repo.write({"a.py": "class A:\n    def f(self):\n        go()\n", "test_a.py": "x\n" * 9})
    assert entry(repo, "T").endswith(
        "- `a.py`: `f`\n- `b.py` (deleted)\n- `kb.toml` (new)\n- `test_a.py` (new)\n"
        "- and 11 more files\n"
    )


def test_only_what_recall_finds_is_linked(repo):
    repo.commit("Start", {"cards/cites.md": "On `a.py`.", "a.py": ""}, LONG_AGO)
    for name in ("alpha", "beta", "gamma", "delta", "hidden"):
        card = (
            f"---\ndraft: {name == 'hidden'}\n---\n## Lesson\n\nKeep `{name}_guard` in `{name}.py`."
        )
        code = f"def {name}_guard():\n    return {name}_limit\n"
        repo.commit(name, {f"cards/{name}.md": card, f"{name}.py": code}, LONG_AGO)
    repo.write({"a.py": "x = 1\n", "hidden.py": "", "alpha.py": ""})
    assert re.findall(r"- \[\[(\w+)\]\] - \w", entry(repo, "One")) == ["alpha"]
    repo.write({"beta.py": "", "gamma.py": "", "delta.py": ""})
    assert entry(repo, "Two").count("[[") == 3


def test_the_open_work_of_this_branch_is_carried_on(repo):
    repo.commit("Start", {"a": ""}, LONG_AGO)
    repo.ok("new-entry", "One", "-m", "- [ ] Measure it\n- [x] Done\n- [ ] Ship it")
    repo.git("checkout", "-qb", "other")
    assert "Ship it" not in entry(repo, "Elsewhere", "-m", "- [ ] Unrelated")
    repo.git("checkout", "-q", "main")
    result = repo.ok("new-entry", "Two", "-m", "- [x] Measure it")
    assert repo.read(result.out.strip()).endswith("## Next\n\n- [ ] Ship it\n")
    assert "left 1 task open" in result.err
    assert sorted(task["text"] for task in repo.json("todo")) == ["Ship it", "Unrelated"]


def test_a_drafts_open_work_is_shown_but_not_copied(base):
    base.ok("new-entry", "One", "-m", "---\ndraft: true\n---\n- [ ] Private task")
    result = base.ok("new-entry", "Two")
    assert "Private task" in result.err
    assert "Private task" not in base.read(result.out.strip())


def test_an_entry_on_a_branch_leaves_out_the_default_branch(repo):
    repo.commit("Start", {"a": ""}, LONG_AGO)
    entry(repo, "One")
    repo.commit("Of others", {"a": "1"})
    repo.git("checkout", "-qb", "mine")
    repo.commit("Mine", {"a": "2"})
    assert subjects(entry(repo, "Two")) == ["Mine"]


@pytest.mark.parametrize(
    "front",
    [
        "---\nDate: Jan 2, 2020\nid: my-id\nbranch: feat\nowner: me\ntitle: Other\n---",
        '+++\ndate = 2020-01-02\nid = "my-id"\nbranch = "feat"\nowner = "me"\ntitle = "Other"\n+++',
    ],
)
def test_front_matter_in_the_text_is_kept(repo, front):
    result = repo.ok("new-entry", "T", "-m", f"{front}\nText.")
    assert (result.out, '"Other"' in result.err) == ("journal/2020-01-02-t.md\n", True)
    shown = repo.json("show", "my-id")
    assert (shown["date"], shown["branch"], shown["body"]) == ("2020-01-02", "feat", "Text.")
    assert shown["front_matter"]["owner"] == "me"
    assert 'has the id "my-id"' in repo.refused("new-entry", "T", "-m", front)
    assert "line 1 of the text" in repo.refused("new-entry", "T", "-m", "---\ndraft: true\n\nText")


@pytest.mark.parametrize("command", ["new-entry", "new-card"])
@pytest.mark.parametrize(
    "text", ["<pre>", "<PRE class=x>\na", "<!-- open", "~~~~\n```", "<details>", "%% open", "> ```"]
)
def test_nothing_left_open_swallows_the_lesson(base, command, text):
    base.ok(command, "T", "-m", text, "--lesson", "Add jitter to 100%%")
    assert [lesson.text for lesson in base.open().lessons()] == ["Add jitter to 100%%"]


def test_closed_stdin(base):
    def run(arguments):
        command = ["sh", "-c", f"kb new-entry T {arguments} <&-"]
        return subprocess.run(command, capture_output=True, text=True)

    assert run("").returncode == 0
    assert "stdin is closed" in run("--body-file -").stderr


def test_piped_text_needs_no_select(base, monkeypatch):
    """On Windows `select` fails on anything but a socket."""
    monkeypatch.delattr(select, "select")
    made = base.json("new-entry", "T", stdin="Piped é.")
    assert base.json("show", made["id"])["body"] == "Piped é."


def test_a_failure_of_git_loses_neither_the_text_nor_the_commits(repo):
    repo.commit("Work", {"a": ""})
    settings = repo.read(".git/config")
    repo.write({".git/config": settings + "[broken"})
    result = repo.ok("new-entry", "One", "-m", "Precious")
    assert "bad config" in result.err
    assert "not the commits" in result.err
    assert "Precious" in repo.read(result.out.strip())
    repo.write({".git/config": settings})
    assert subjects(entry(repo, "Two")) == ["Work"]


def test_git_settings_do_not_change_the_entry(repo):
    repo.commit("Café", {"é.py": "x"})
    for setting in ("i18n.logOutputEncoding=UTF-16", "color.ui=always", "log.showRoot=false"):
        repo.git("config", *setting.split("="))
    text = entry(repo, "T")
    assert (subjects(text), "`é.py`" in text) == (["Café"], True)


def test_a_name_taken_while_kb_was_working_is_not_overwritten(base, monkeypatch):
    create = files.create

    def taken_meanwhile(file, data):
        base.write({"cards/t.md": "Theirs"})
        return create(file, data)

    monkeypatch.setattr(files, "create", taken_meanwhile)
    assert base.json("new-card", "T")["path"] == "cards/t-2.md"
    assert base.read("cards/t.md") == "Theirs"


def test_a_note_that_kb_will_not_read_is_pointed_out(repo):
    repo.write({".gitignore": "journal/"})
    assert "ignored by git" in repo.ok("new-entry", "T").err


def test_a_similar_card_is_found_by_meaning(base):
    card = "# Invalidate the cache\n\nRemoved records keep appearing, since results stay cached."
    base.write({"cards/stale.md": card, "cards/lunch.md": "# Team lunch\n\nBread and cheese."})
    arguments = (
        "new-card",
        "Deleted rows still show up",
        "-m",
        "The cached list is never cleared.",
    )
    os.remove(base.root / (by_words := base.json(*arguments))["path"])
    said = base.write({"kb.toml": 'meaning.model = "Xenova/all-MiniLM-L6-v2"'}).ok("index").err
    if "could not be downloaded" in said:
        (pytest.fail if EVERYTHING else pytest.skip)(said)
    assert (by_words["similar"], base.json(*arguments)["similar"]) == ([], ["stale"])
