"""The audit finds what needs a hand, and its own commands settle each item for good."""

import shlex

import pytest

from kb import KbError, reports
from kb.cli.commands import audit
from kb.lessons.sameness import say_the_same

SIGNATURE = "Always verify the webhook signature before parsing the body."
FIX = "Fix the hang\n\nThe pool hung because the lock was taken twice, which led to a deadlock."


def card(lesson, front=""):
    return f"---\ntype: qa\n{front}---\n# A card\n\n## Lesson\n\n{lesson}\n"


def items(repo, kind):
    return repo.json("audit", "--kind", kind)


def run(repo, command):
    program, root_option, _, *arguments = shlex.split(command)
    assert (program, root_option) == ("kb", "--root")
    repo.ok(*arguments)


@pytest.fixture
def code(repo):
    """`src/hot.py` changes in each commit, and `warm_up` in one."""
    repo.commit("Start", {f"src/{name}.py": f"def {name}_run(): ...\n" for name in ("old", "cold")})
    for number in range(6):
        repo.commit("Work", {"src/hot.py": f"size = {number}\n" + "warm_up()\n" * (number > 4)})
    return repo


@pytest.fixture
def every_kind(code):
    code.commit(FIX, {"src/pool.py": "lock = take_the_lock_once(pool)\n"})
    code.ok("harvest")
    noisy = "triggers:\n  - paths: ['src/**']\n"
    notes = {
        "cards/-it's bare.md": "# It's $HOME\n\n## Problem\n\nIt hung.\n\n## Fix\n\nWait for it.\n",
        "cards/noisy.md": card("Call `warm_up` before the first request.", noisy),
        "cards/one.md": card(SIGNATURE),
        "cards/stale.md": card("Keep the limits in `src/old.py`."),
        "LESSONS.md": "# Lessons\r\n\r\n- Verify the webhook signature before parsing the body.\r\n"
        "- Never call `cold_run()` twice.\r\n- Ask before you delete a branch.\r\n",
    }
    code.commit("Notes", notes)
    code.git("rm", "-q", "src/old.py")
    code.commit("Drop")
    return code


@pytest.mark.parametrize("choice", ["next", "otherwise"])
def test_working_down_the_list_empties_it(every_kind, choice):
    found = every_kind.json("audit")
    assert {item["kind"] for item in found} == set(reports.AUDIT_KINDS) == set(audit.KINDS)
    done = set()
    while found:
        assert (found[0]["kind"], found[0]["id"]) not in done, found[0]
        done.add((found[0]["kind"], found[0]["id"]))
        run(every_kind, found[0][choice])
        found = every_kind.json("audit")
    assert "nothing needs a hand" in every_kind.ok("audit").err
    assert every_kind.findings() == []


def test_settling_changes_no_lesson_and_adds_nothing_to_search(every_kind):
    before = [(one["id"], one["text"]) for one in every_kind.json("lessons")]
    for item in every_kind.json("audit"):
        if item["kind"] != "unreviewed":
            run(every_kind, item["otherwise"])
    assert [(one["id"], one["text"]) for one in every_kind.json("lessons")] == before
    assert every_kind.json("search", "settled") == []
    assert "already" in every_kind.ok("settle", "no-trigger", before[0][0]).err


def test_code_that_changes_often_comes_first(code):
    code.write(
        {f"{name}.md": card(f"Keep `src/{name}.py` free of any state.") for name in ("cold", "old")}
    )
    code.commit("Touch", {"src/old.py": "changed = True\n"})
    assert [item["path"] for item in code.json("audit")] == ["old.md", "cold.md"]
    assert [item.path for item in code.open().audit("no-trigger", 1)] == ["old.md"]
    assert len(code.json("audit", "--limit", 0)) == 2


def test_the_suggested_trigger_fires_on_new_code(code):
    code.write({"a.md": card("Never call `warm_up()` from a handler.")})
    (item,) = code.json("audit")
    assert item["next"].endswith(r"--paths '**/*.py' --regex '\bwarm_up\b'")
    run(code, item["next"])
    code.commit("Note")
    (found,) = code.write({"web/new.py": "x = 1\nwarm_up()\n"}).json("recall")["lessons"]
    assert found["id"] == item["id"]


def test_no_trigger_is_suggested_that_would_be_noisy(code):
    (item,) = code.write({"a.md": card("Keep `src/hot.py` free of any state.")}).json("audit")
    assert " settle no-trigger " in item["next"]


def test_a_lesson_that_is_often_dismissed_is_noisy(code):
    code.write({"a.md": card("Be brief.", "triggers:\n  - regex: 'never_seen'\n")})
    code.ok("dismiss", "a", "src/hot.py", "src/old.py")
    assert items(code, "noisy") == []
    code.ok("dismiss", "a", "src/cold.py")
    assert "dismissed in 3 places" in items(code, "noisy")[0]["message"]


def test_still_true_holds_until_something_else_goes(code):
    code.commit("Note", {"a.md": card("Keep the limits in `src/old.py` and `src/cold.py`.")})
    assert "not stale" in code.refused("settle", "stale", "a")
    code.git("rm", "-q", "src/old.py")
    code.commit("Drop one")
    code.ok("settle", "stale", "a")
    assert items(code, "stale") == []
    assert not code.json("recall", "src/cold.py")["lessons"][0]["stale"]
    code.git("rm", "-q", "src/cold.py")
    code.commit("Drop the other")
    assert "src/cold.py no longer exists" in items(code, "stale")[0]["message"]


def test_two_lessons_that_differ_stay_settled_when_one_moves(base):
    base.write({"a.md": card(SIGNATURE), "b.md": card(SIGNATURE.replace("Always", "Do"))})
    (item,) = items(base, "duplicate")
    run(base, item["otherwise"])
    base.ok("mv", "a", "c")
    assert items(base, "duplicate") == []


def test_a_card_may_repeat_the_entry_that_it_was_made_from(base):
    base.write({"journal/day.md": f"# Day\n\nLesson: {SIGNATURE}\n", "a.md": card(SIGNATURE)})
    assert len(items(base, "duplicate")) == 1
    base.write({"a.md": card(SIGNATURE) + "\n## Related\n\n[[day]]\n"})
    assert items(base, "duplicate") == []


def test_what_needs_no_hand(base):
    notes = {
        "checked.md": card("Never print.", "forbid:\n  - regex: 'print'\n"),
        "retired.md": card("Pin the old driver.", "status: superseded\n"),
        "plans/export.md": "# Add an export\n\n## Problem\n\nUsers cannot get their data out.\n",
        "plain.md": "# Setting up\n\nInstall it.\n",
        ".claude/rules/a.md": "---\npaths: ['src/**']\n---\n- Never round a total twice.\n",
    }
    assert base.write(notes).json("audit") == []


def test_bad_input(base):
    assert base.json("audit") == []
    base.write({"a.md": card(SIGNATURE)})
    assert 'Did you mean "no-trigger"' in base.refused("settle", "no-triger", "a")
    assert "takes no names" in base.refused("settle", "noisy", "a", "b")
    with pytest.raises(KbError, match="unknown kind"):
        base.open().audit("loud")


def test_it_carries_on_where_git_fails(every_kind, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", "x")
    result = every_kind.ok("audit")
    assert "duplicate" in result.out
    assert "does not know which code changes often" in result.err


def test_a_dotted_name_makes_a_trigger(code):
    (item,) = code.write({"a.md": card("Give `np.bincount` no gaps in `a.json`.")}).json("audit")
    assert item["next"].endswith(r"--regex '\bbincount\b'")


@pytest.mark.parametrize(("private", "public"), ["ab", "ba"])
def test_of_two_that_say_the_same_the_private_one_is_edited(base, private, public):
    base.write({f"{private}.md": card(SIGNATURE, "draft: true\n"), f"{public}.md": card(SIGNATURE)})
    assert [item["path"] for item in items(base, "duplicate")] == [f"{private}.md"]


def test_a_dismissal_adds_no_item_for_the_note_itself(base):
    base.write({"a.md": card(SIGNATURE, "triggers: [{regex: x}]\n"), "b.md": "# Setting up\n"})
    for name in "ab":
        base.ok("dismiss", name, "x.py")
    assert base.json("audit") == []
    base.ok("dismiss", "a", "y.py", "z.py")
    assert [item["kind"] for item in base.json("audit")] == ["noisy"]


def test_a_copied_note_is_one_item(base):
    text = f"# Lessons\n\n- {SIGNATURE}\n- Close each descriptor that the pool has opened.\n"
    base.write({"archive/lessons.md": text, "now/lessons.md": text})
    (item,) = items(base, "duplicate")
    assert item["id"] == "archive/lessons"
    run(base, item["next"])
    assert items(base, "duplicate") == []
    assert len([one for one in base.json("lessons") if not one["retired"]]) == 2


def test_saying_that_two_notes_differ_settles_all_their_lessons(base):
    text = f"# Lessons\n\n- {SIGNATURE}\n- Close each descriptor that the pool has opened.\n"
    (item,) = items(base.write({"a/lessons.md": text, "b/lessons.md": text}), "duplicate")
    run(base, item["otherwise"])
    assert items(base, "duplicate") == []


def test_a_guide_may_repeat_a_lesson(base):
    guide = f"# Guide\n\n## Gotchas\n\n- {SIGNATURE}\n"
    base.write({"cards/a.md": card(SIGNATURE), "AGENTS.md": guide, "CLAUDE.md": guide})
    assert items(base, "duplicate") == []


@pytest.mark.parametrize("path", ["archive/a.md", "plans/a.md", "todos/a.md", "WORK_SUMMARY.md"])
def test_a_record_comes_after_a_note_that_is_kept_up(code, path):
    record = "# Work\n\n## Lesson\n\nNever grow `src/hot.py` without `warm_up`.\n"
    code.write({path: record, "z.md": card("Never shrink `src/cold.py`.")})
    assert [item["path"] for item in items(code, "no-trigger")] == ["z.md", path]


def test_an_unsolved_problem_needs_no_lesson_yet(base):
    text = "---\nstatus: {}\n---\n# It hangs\n\n## Problem\n\nThe pool hangs.\n"
    base.write({"a.md": text.format("Pending"), "b.md": text.format("complete")})
    assert [item["id"] for item in items(base, "no-lesson")] == ["b"]


def test_a_suggestion_leaves_out_generated_files(code):
    code.commit("Report", {f"coverage/{name}.html": "warm_up\n" for name in "abcd"})
    (item,) = items(code.write({"a.md": card("Call `warm_up` first.")}), "no-trigger")
    assert "--paths '**/*.py' --regex" in item["next"]
    assert "html" not in item["next"]


def test_a_lesson_that_names_nothing_is_offered_the_files_of_its_fix(code):
    fix = {"src/keys.py": "key = 1\n", "tests/test_keys.py": "assert 1\n"}
    code.commit("Trim keys", {**fix, "a.md": card("Trim a text before it is a key.")})
    (item,) = items(code, "no-trigger")
    assert item["next"].endswith(" --paths src/keys.py")


def test_one_symbol_does_not_fill_the_list(code):
    code.commit("More", {"src/cold.py": "cool_down()\n"})
    lessons = ("Call `warm_up` first.", "Never retry `warm_up`.", "Await `cool_down`.")
    code.write({f"{name}.md": card(text) for name, text in zip("abc", lessons, strict=True)})
    assert [item["path"] for item in items(code, "no-trigger")] == ["a.md", "c.md", "b.md"]


def test_an_ordinary_word_makes_no_trigger(base):
    said = (
        "Test each method twice.",
        "Name the method well.",
        "Guard `path.method()` in any method you call",
    )
    base.write({"lessons.md": "".join(f"- {one}\n" for one in said)})
    assert not any("--regex" in item["next"] for item in items(base, "no-trigger"))


def test_a_stale_lesson_is_not_asked_for_its_trigger_yet(code):
    lessons = "- Keep the limits in `src/old.py`.\n- Never import the pool from `src/old.py`.\n"
    code.commit("Notes", {"lessons.md": lessons + "- Ask before you delete a branch.\n"})
    code.git("rm", "-q", "src/old.py")
    code.commit("Drop")
    first, second, third = code.json("audit")
    assert [first["kind"], second["kind"], third["kind"]] == ["stale", "stale", "no-trigger"]
    run(code, first["next"])  # its reason names the file, which does not settle the other
    assert [item["id"] for item in items(code, "stale")] == [second["id"]]


def test_a_bug_without_a_lesson_comes_before_a_design(base):
    text = "# Pool\n\n## Problem\n\nIt hangs.\n"
    base.write({"a.md": text, "cards/b.md": text, "prds/c.md": text})
    assert [item["id"] for item in items(base, "no-lesson")] == ["b", "a"]


def test_a_note_with_two_causes_can_be_given_its_lesson(base):
    causes = "".join(f"## Root cause: {x}\n\nThe {x} needs rights.\n\n" for x in ("vault", "disk"))
    base.write({"a.md": f"# Login fails\n\n## Problem\n\nIt fails.\n\n{causes}"})
    assert len(base.json("lessons")) == 2
    base.ok("accept", "a", "--lesson", "Keep the key in the user's own folder.")
    assert items(base, "no-lesson") == []
    assert causes in (base.root / "a.md").read_text()


def test_a_note_that_found_a_cause_is_asked_for_its_lesson_first(base):
    text = "# Pool\n\n## Problem\n\nIt hangs.\n"
    base.write({"cards/a.md": text, "cards/b.md": text + "\n## Root cause\n\nTwo locks.\n"})
    assert [item["id"] for item in items(base, "no-lesson")] == ["b", "a"]


def test_an_error_in_a_title_makes_a_trigger(code):
    guide = '## Error: "No funds (card)" (402)\n\n**Fix:** Top it up.\n\n'
    code.write({"troubleshooting.md": guide + '## The "slow start" mode\n\nWait for it.\n'})
    error, other = items(code, "no-trigger")
    assert "--error" not in other["next"]
    run(code, error["next"])
    (lesson,) = code.json("recall", "--error", "No funds (card)")["lessons"]
    assert (lesson["id"], lesson["triggered"]) == (error["id"], True)


def test_the_name_of_a_cited_file_is_no_symbol(code):
    code.commit("Keys", {"dev_keys.go": "// dev_keys\nfunc keysClient() {}\n"})
    code.write({"a.md": card("Route through `keysClient` in `dev_keys.go`.")})
    assert items(code, "no-trigger")[0]["next"].endswith(r"--regex '\bkeysClient\b'")


@pytest.mark.parametrize("test", ["Tests/PoolTests.swift", "app/tests.py", "unit-tests/pool.py"])
def test_a_test_that_a_note_cites_is_not_offered(code, test):
    code.commit("Test", {test: "1\n"})
    text = f"# Pool\n\n## Problem\n\nSee `{test}` and `src/cold.py`.\n\n"
    code.write({"a.md": text + "## Lesson\n\nTake the lock once.\n"})
    assert items(code, "no-trigger")[0]["next"].endswith("' --paths src/cold.py")


def test_a_note_is_asked_for_its_lesson_before_its_trigger(base):
    base.write({"a.md": "# Pool\n\n## Problem\n\nIt hangs.\n\n## Fix\n\nCall `warm_up` first.\n"})
    (item,) = base.json("audit")
    assert item["kind"] == "no-lesson"
    run(base, item["otherwise"])
    assert [item["kind"] for item in base.json("audit")] == ["no-trigger"]


def test_a_bug_s_tests_to_add_come_after_its_rules(base):
    text = "# Pool\n\n## Problem\n\nIt hangs.\n\n## Prevention\n\n### {}\n\n- {}\n- Be calm.\n"
    base.write({"a.md": text.format("Tests", "Assert `warm_up` ran.")})
    base.write({"b.md": text.format("Pools", "Await `cool_down` once.")})
    assert items(base, "no-trigger")[0]["path"] == "b.md"


def test_a_noisy_trigger_is_not_offered_as_its_own_remedy(code):
    for number in range(4):  # each changes a line inside the class, and not the name
        code.commit("Size", {"src/conf.py": f"class Conf(BaseConf):\n    size = {number}\n"})
    code.write({"a.md": card("Keep secrets out of `BaseConf`.")})
    run(code, items(code, "no-trigger")[0]["next"])
    (item,) = items(code, "noisy")
    assert "settle noisy" in item["next"]


def test_a_symbol_that_no_commit_has_is_looked_for_in_any_file(code):
    code.write({"a.md": card("Never call `count_all` for what `src/cold.py` returns.")})
    assert "--paths" not in items(code, "no-trigger")[0]["next"]


def test_a_lesson_does_not_repeat_the_one_around_it(base):
    around = "The hook failed again, and it took us all of a long afternoon to see why it did."
    rule = f"**Rule**: {SIGNATURE} Reject a stale timestamp:\n- Five minutes at most"
    base.write({"a.md": f"# Hooks\n\n### Key Insight\n{around}\n\n{rule}\n\nThat was it.\n"})
    outer, inner = base.open().workspace.store.detail(base.open().notes[0]).lessons
    assert say_the_same(outer, inner)
    assert items(base, "duplicate") == []


def test_a_stale_item_counts_the_facts_that_it_leaves_out(code):
    names = [f"src/gone{number}.py" for number in range(5)]
    code.commit("Add", {name: name for name in names})
    code.commit("Note", {"a.md": card(f"Keep the limits in `{'`, `'.join(names)}`.")})
    code.git("rm", "-q", *names)
    code.commit("Drop")
    assert items(code, "stale")[0]["message"].endswith("; and 2 more.")
