"""`kb trigger` and `kb dismiss`: where they write, and what the trial on the history says."""

import pytest

import kb
from kb.write import marks
from kb.write.edits import Edit
from tests.test_triggers import fired

CARD = "---\ntitle: Close it # kept\n---\n# Close it\n\n## Lesson\n\nClose each file you open.\n"
ITEMS = """# Lessons

- Close each descriptor
  that you open.
  - Even on errors.
- Freeze the clock in tests.
"""
LESSON = "## Lesson\n\nClose each file you open.\n"
RULES = ".cursor/rules/a.mdc"
COMMENT = '<!-- kb-trigger: {"regex": "x"} -->'


def lesson_id(base, words):
    return next(one["id"] for one in base.json("lessons") if words in one["text"])


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_card_takes_it_in_its_front_matter_and_no_other_byte_changes(base, saved):
    base.write({"close.md": saved(CARD)})
    for _ in range(2):
        base.ok("trigger", "close", "--paths", "src/**", "--regex", r"\bopen\(")
    added = "triggers:\n  - paths: [\"src/**\"]\n    regex: '\\bopen\\('\n"
    assert base.read("close.md") == saved(CARD.replace("kept\n", f"kept\n{added}"))


@pytest.mark.parametrize(
    ("name", "text", "words", "expected"),
    [
        ("lessons.md", ITEMS, "Close", f"that you open.\n  {COMMENT}\n  - Even"),
        ("lessons.md", ITEMS.rstrip(), "Freeze", f"in tests.\n  {COMMENT}"),
        (
            "gotchas.md",
            "# Gotchas\n\n## Clocks drift in tests\n\nAlways freeze the clock, or tests fail.\n\n"
            "## Files leak in workers\n\nClose each file, or the worker runs out of them.\n",
            "Close",
            f"## Files leak in workers\n{COMMENT}\n\nClose",
        ),
        (
            "JOURNAL.md",
            "## 2026-01-01 One\n\n**Learning:** Close each file.\n**Action:** Use with.\n\n"
            "## 2026-01-02 Two\n\n**Learning:** Freeze the clock.\n",
            "Close",
            f"Use with.\n{COMMENT}\n\n## 2026",
        ),
        (
            "a.md",
            "---\ntriggers: [deploy]\n---\n# A\n\n## Lesson\n\nClose each file.\n",
            "Close",
            f"{COMMENT}\n",
        ),
    ],
)
def test_in_a_file_of_many_it_stands_beside_its_lesson(base, name, text, words, expected):
    before = base.write({name: text}).json("lessons")
    chosen = lesson_id(base, words)
    base.ok("trigger", chosen, "--regex", "x")
    assert expected in base.read(name)
    assert "".join(base.read(name).replace(COMMENT, "").split()) == "".join(text.split())
    after = base.json("lessons")
    assert [one["id"] for one in after if one["triggers"]] == [chosen]
    assert [one["text"] for one in after] == [one["text"] for one in before]


def test_a_rule_file_keeps_its_front_matter_and_its_fence(base):
    front = "---\nglobs: *.py,*.{ts,tsx}\n---\n"
    rule = "- Always close each descriptor that you open.\n"
    base.write({"kb.toml": 'sources = [".cursor"]', ".cursor/rules/a.mdc": front + rule})
    base.ok("trigger", lesson_id(base, "close"), "--regex", "x")
    assert base.read(".cursor/rules/a.mdc") == f"{front}{rule}  {COMMENT}\n"
    assert [bool(fired(base, "x", path)) for path in ("a.ts", "a.go")] == [True, False]


@pytest.mark.parametrize(
    "edit",
    [Edit(len(ITEMS), len(ITEMS), f"  Or not. {COMMENT}"), Edit(0, 0, f"{COMMENT}\n")],
    ids=["changes the lesson's text", "gives the trigger to another"],
)
def test_an_edit_that_reads_back_wrong_is_not_written(base, monkeypatch, edit):
    monkeypatch.setattr(marks, "beside", lambda *_: [edit])
    chosen = lesson_id(base.write({"lessons.md": ITEMS}), "Freeze")
    assert "Add it by hand" in base.refused("trigger", chosen, "--regex", "x")


def test_a_lesson_is_not_dismissed_along_with_its_neighbours(base, monkeypatch):
    edit = Edit(0, 0, '<!-- kb-trigger: {"except": ["x"]} -->\n')
    monkeypatch.setattr(marks, "beside", lambda *_: [edit])
    chosen = lesson_id(base.write({"lessons.md": ITEMS}), "Freeze")
    assert "Add it by hand" in base.refused("dismiss", chosen, "x")


@pytest.mark.parametrize("regex", ["a-->b", 'it\'s|"q" #x', "é: [[y]]", "%%a%%", "\\d+\\\\"])
@pytest.mark.parametrize("text", [CARD, ITEMS, "+++\ntitle = 'A'\n+++\nLesson: Close it well.\n"])
def test_any_expression_reads_back_as_it_was_typed(base, text, regex):
    base.write({"lessons.md": text})
    base.ok("trigger", lesson_id(base, "Close"), "--regex", regex)
    assert [t for one in base.json("lessons") for t in one["triggers"]] == [{"regex": regex}]
    assert base.json("lint") == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--regex", "a("], "not a regular expression"),
        (["--regex", ""], "must be text"),
        (["--regex", ".*"], "matches every line"),
        (["--paths", "*.{a,b}"], "no braces"),
        (["--paths", "../x"], "is outside"),
        (["--regex", "ghp_" + "a1B2" * 9], "secret"),
        (["--except", "a.py"], "say when the lesson applies"),
        ([], "has no trigger"),
        (["--regex", "(a|aa)+$"], "was stopped"),
    ],
)
def test_a_faulty_trigger_is_not_written(repo, arguments, said):
    repo.commit("one", {"close.md": CARD, "a.py": "a" * 60 + "!\n"})
    assert said in repo.refused("trigger", "close", *arguments)


@pytest.fixture
def history(repo):
    repo.commit("start", {"src/a.py": "def load():\n    x = 1\n", "README.txt": "open("})
    repo.commit("fix", {"src/a.py": "def load():\n    x = open(p)\n", "close.md": CARD})
    for number in range(7):
        repo.commit("other", {"src/b.py": f"y = {number}\n"})
    repo.commit("again", {"src/a.py": "def load():\n    x = open(p)\n    z = 2\n"})
    return repo


def test_the_trial_counts_commits_and_shows_their_lines(history):
    before = history.files()
    tried = history.json("trigger", "close", "--paths", "src/**", "--regex", r"open\(", "--dry-run")
    fix = history.git("rev-parse", "HEAD~8")
    assert tried["examples"] == [
        {"commit": fix, "path": "src/a.py", "line": 2, "text": "x = open(p)"}
    ]
    assert [tried[key] for key in ("commits", "fired", "own_fix", "warnings")] == [10, 1, True, []]
    assert history.files() == before
    around = history.json("trigger", "close", "--regex", "def load", "--dry-run")
    assert (around["fired"], around["examples"][0]["line"]) == (3, 3)


def test_it_warns_of_noise_and_of_paths_without_files(history):
    done = history.ok("trigger", "close", "--paths", "src/b.py", "--paths", "lib/**")
    assert "fired on 7 of the last 10 commits" in done.out
    assert "does not fire on the lesson's own fix" in done.out
    assert "one commit in five" in done.err and "no file matches lib/**" in done.err
    history.ok("dismiss", "close", "src/b.py")
    assert history.json("trigger", "close")["fired"] == 0


def test_the_trial_reads_a_lock_file_that_is_named_and_says_what_was_too_large(history):
    history.commit("more", {"yarn.lock": "left-pad\n", "big.txt": "left-pad\n" * 200_000})
    tried = history.json("trigger", "close", "--regex", "left-pad", "--dry-run")
    assert tried["fired"] == 0 and "skipped big.txt: too large" in tried["warnings"][0]
    assert (
        history.json("trigger", "close", "--regex", "left-pad", "--paths", "*.lock")["fired"] == 1
    )


def test_the_trial_goes_on_without_a_file_that_the_clone_lacks(history):
    blob = history.git("rev-parse", "HEAD~2:src/b.py")
    (history.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    tried = history.json("trigger", "close", "--regex", "z = 2")
    assert tried["fired"] == 1 and "skipped src/b.py" in tried["warnings"][0]
    elsewhere = history.json("trigger", "close", "--regex", "z = 2", "--paths", "src/a.py")
    assert "skipped" not in str(elsewhere["warnings"])


def test_the_fix_of_a_new_lesson_is_the_uncommitted_change(history):
    history.write({"new.md": CARD, "src/c.py": "sleep(1)\n"})
    assert history.json("trigger", "new", "--regex", "sleep")["own_fix"] is True
    assert history.json("trigger", "new", "--regex", "nap")["own_fix"] is False
    history.commit("import", {f"old{number}.md": CARD for number in range(3)})
    assert history.json("trigger", "new")["own_fix"] is None


@pytest.mark.parametrize(
    "text", [CARD, ITEMS, CARD.replace("kept\n", "kept\ntriggers: [{regex: older}]\n")]
)
def test_replace_keeps_only_the_dismissals(base, text):
    chosen = lesson_id(base.write({"lessons.md": text}), "Close")
    base.ok("trigger", chosen, "--regex", "old")
    base.ok("dismiss", chosen, "a/**")
    base.ok("trigger", chosen, "--error", "old")
    base.ok("trigger", chosen, "--regex", "new", "--replace")
    triggers = [t for one in base.json("lessons") for t in one["triggers"]]
    assert triggers == [{"except": ["a/**"]}, {"regex": "new"}]
    assert "old" not in base.read("lessons.md")


def test_paths_may_be_typed_from_anywhere(base, monkeypatch):
    files = ["a.py", "src/a.py", "src/old/b.py", "app/[[...slug]]/p.tsx", "My Forms/$id.tsx"]
    base.write({"close.md": CARD, **dict.fromkeys(files, "")})
    base.ok("trigger", "close", "--paths", "*.py", "--paths", "*.tsx")
    monkeypatch.chdir(base.root / "src")
    given = ["../a.py:3", "old/", base.root / files[3], f"/Users/someone/shop/{files[4]}"]
    assert base.json("dismiss", "close", *given)["paths"] == ["/a.py", "src/old/**", *files[3:]]
    assert [path for path in files if fired(base, paths=[path])] == ["src/a.py"]
    assert "already" in base.ok("dismiss", "close", "old").err


def test_show_lists_the_triggers_of_a_note_or_of_one_lesson(base):
    chosen = lesson_id(base.write({"lessons.md": ITEMS}), "Freeze")
    base.ok("trigger", chosen, "--paths", "*.py", "--regex", "now", "--except", "old/**")
    base.ok("dismiss", "lessons", "docs/**")
    said = f"Trigger of {chosen}: when a changed line matches `now`, in `*.py`, except in `old/**`"
    assert f"Trigger of lessons: never in `docs/**`\n{said}\n" in base.ok("show", "lessons").out
    assert base.json("show", lesson_id(base, "Close"))["triggers"] == [{"except": ["docs/**"]}]


def test_python_does_the_same(base):
    base.write({"lessons.md": ITEMS, "a.py": ""})
    chosen = lesson_id(base, "Freeze")
    assert kb.add_trigger(base.open(), chosen, paths="*.py").triggers == ({"paths": ["*.py"]},)
    assert kb.dismiss(base.open(), chosen, "a.py").paths == ("/a.py",)
    (lesson,) = [one for one in base.open().lessons() if one.triggers]
    assert lesson.triggers == ({"paths": ["*.py"]}, {"except": ["/a.py"]})
    with pytest.raises(kb.KbError, match="not a regular expression"):
        kb.add_trigger(base.open(), chosen, error="(")


@pytest.mark.parametrize(
    ("name", "text", "paths", "said"),
    [
        ("a.md", f"---\nstatus: retired\n---\n{LESSON}", "src", "the lesson is retired"),
        ("a.md", f"---\nrev: abc1234\nreviewed: false\n---\n{LESSON}", "src", "kb accept a"),
        ("a.md", LESSON, "*.md", "cannot fire in *.md"),
        ("a.md", f"---\ntriggers: [{{except: src}}]\n---\n{LESSON}", "src", "cannot fire in src"),
        ("a.md", ITEMS, "src", "will answer with a#close-each-descriptor-open alone"),
        ("a.md", "# Log\n\n## 2024-01-01 A\n\n## 2024-01-02 B\n", "src", "its title alone"),
        (RULES, "---\nglobs: lib/**\n---\n- Never log a token.\n", "src", "cannot fire in src"),
    ],
)
def test_it_says_why_a_lesson_will_not_come_back(base, name, text, paths, said):
    base.write({"kb.toml": f'sources = ["{name}"]', name: text, "src/a.py": ""})
    (warning,) = base.json("trigger", name, "--paths", paths)["warnings"]
    assert said in warning


def test_lint_reports_the_trigger_of_an_unreviewed_note(base):
    base.write({"a.md": f"---\nrev: abc1234\nreviewed: false\n---\n{LESSON}", "a.py": ""})
    base.ok("dismiss", "a", "a.py")
    assert base.findings() == []
    base.ok("trigger", "a", "--regex", "x")
    assert "stays silent until the note is reviewed" in base.ok("lint").out
    base.ok("accept", "a")
    assert base.findings() == []


def test_no_secret_and_no_private_name_gets_into_a_trigger(repo):
    repo.commit("one", {".gitignore": "hush.md", "hush.md": "# Hush\n", "close.md": CARD})
    assert "git ignores" in repo.refused("dismiss", "close", "hush.md")
    assert "git ignores" in repo.refused("trigger", "close", "--paths", "hush.md")
    key = f'aws_secret_key="{"a1B2" * 10}"'
    assert "secret" in repo.refused("new-card", "Keys", "--when-error", key)


def test_a_comment_goes_below_front_matter_that_follows_an_empty_line(base):
    base.write({"a.md": f"\n---\ntriggers: deploy\n---\n{LESSON}"})
    base.ok("trigger", "a", "--regex", "x")
    assert base.read("a.md") == f"\n---\ntriggers: deploy\n---\n{COMMENT}\n{LESSON}"


def test_dismiss_names_the_other_notes_that_tell_the_lesson(base):
    base.write({"a.md": LESSON, "b.md": LESSON, "a.py": ""})
    assert "also told by b#close-each-file-open" in base.ok("dismiss", "a", "a.py").err


def test_the_trial_shows_no_line_of_a_private_key(repo):
    repo.commit("one", {"close.md": CARD, "a.py": f"token = '{'ghp_' + 'a1B2' * 9}'\n"})
    repo.commit("two", {"key.pem": f"-----BEGIN PRIVATE KEY-----\n{'a1B2' * 16}\n"})
    tried = repo.json("trigger", "close", "--regex", "a1B2", "--dry-run")
    assert tried["fired"] == 2 and "a1B2" not in str(tried["examples"])


def test_lint_fix_keeps_the_meaning_of_an_expression_in_double_quotes(base):
    base.write({"a.md": f'---\ntriggers:\n  - error: "\\bcode \\d+" # mine\n---\n{LESSON}'})
    base.ok("lint", "--fix")
    assert "its trigger" in base.ok("recall", "--error", "exit code 7").out
    assert "# mine" in base.read("a.md")


@pytest.mark.parametrize(
    ("source", "triggers"), [("a", 1), ("a#Lesson", 1), ("a#Background", 0), ("b", 1)]
)
def test_a_card_takes_the_triggers_of_what_it_copies(base, source, triggers):
    body = "# Pool\n\n## Background\n\nIt hung.\n\n## Lesson\n\nClose each socket.\n"
    comment = '<!-- kb-trigger: {"regex": "socket"} -->\n'
    base.write({"a.md": f"---\ntriggers:\n  - regex: socket\n---\n{body}", "b.md": body + comment})
    card = base.json("new-card", "Sockets", "--from", source)
    assert (base.root / card["path"]).read_text().count("regex") == triggers


def test_a_misspelled_mark_is_still_a_trigger(base):
    base.write({"lessons.md": '- Close each socket. <!-- kb-triger: {"regex": "socket"} -->\n'})
    assert base.json("lessons")[0]["triggers"] == [{"regex": "socket"}]


def test_a_commit_of_documents_is_not_the_fix_of_the_note_that_it_brought(history):
    history.commit("Write it down", {"new.md": CARD, "guide.rst": "sleep(1)\n"})
    assert history.json("trigger", "new", "--regex", "zebra", "--dry-run")["own_fix"] is None
    assert history.json("trigger", "new", "--regex", "sleep", "--dry-run")["own_fix"] is True
