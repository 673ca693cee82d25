from pathlib import Path

import pytest

from kb.recall import Situation
from tests.driving import EVERYTHING, PROJECT, Base, sample

CARDS = {
    "cards/pool.md": "# Pool\n\n`src/db/pool.py` raised `PoolTimeout: QueuePool limit of "
    "size 5 overflow reached`.\n\n"
    "## Solution\n\nClose sessions.\n\n## Lesson\n\nUse a context manager.",
    "cards/wide.md": (
        "# Wide\n\nsrc/db/pool.py src/b.py src/c.py src/d.py\n\n## Root Cause\n\n"
        "The server failed to start."
    ),
    "cards/silent.md": "src/db/pool.py",
}


def titles(base, *arguments, stdin=""):
    return [lesson["title"] for lesson in base.json("recall", *arguments, stdin=stdin)["lessons"]]


@pytest.mark.parametrize(
    "path",
    [
        "src/db/pool.py",
        "./src/db/pool.py:12",
        "src/db/",
        "src/db",
        "pool.py",
        "{root}/src/db/pool.py",
    ],
)
def test_for_a_path(base, path):
    found = base.write(CARDS).json("recall", path.format(root=base.root))
    assert [(f["title"], f["kind"], f["stale"]) for f in found["lessons"]] == [
        ("Pool", "lesson", False),
        ("Wide", "root-cause", False),
    ]
    assert found["lessons"][0]["reasons"] == ["cites src/db/pool.py"]


@pytest.mark.parametrize("path", ["src/other/pool.py", "src/d", "src/db/pool.pyi", "/etc/hosts"])
def test_another_path_gives_nothing(base, path):
    assert base.write(CARDS).ok("recall", path).out == ""


def test_from_a_subfolder(base, monkeypatch):
    base.write({**CARDS, "src/db/pool.py": "", "pool.py": ""})
    assert titles(base, "pool.py") == []
    monkeypatch.chdir("src/db")
    assert titles(base, "pool.py") == ["Pool", "Wide"]


def test_for_the_diff_and_across_renames(repo):
    repo.commit("Start", {**CARDS, "src/db/pool.py": "size = 5\n" * 20, "src/b.py": ""})
    assert titles(repo, "--diff") == []
    repo.git("mv", "src/db/pool.py", "src/connections.py")
    repo.commit("Move")
    repo.write({"src/connections.py": "size = 6\n" * 20})
    first = repo.json("recall", "--candidates", 1, "--full")["lessons"][0]
    assert first["features"]["cited"] > 0
    assert (first["title"], first["stale"]) == ("Pool", True)
    assert "stale: src/db/pool.py is now src/connections.py" in first["reasons"]


@pytest.mark.parametrize("budget", [0, 50, 130, 160, 200, 400, 1000])
def test_the_budget_holds_and_counts_what_is_left_out(base, budget):
    base.write(CARDS)
    found = base.json("recall", "src", "--budget", budget)
    assert len(found["lessons"]) + found["omitted"] == 2
    assert (found["omitted"] == 0) == (budget >= 400)
    if found["lessons"]:
        assert len(base.ok("recall", "src", "--budget", budget).out.strip()) <= budget


def test_a_long_first_lesson_is_shortened(base):
    (lesson,) = (
        base.write({"a.md": "src/a.py\n\n## Lesson\n\n" + "word " * 500})
        .open()
        .recall("src/a.py", budget=400, full=True)
        .lessons
    )
    assert lesson.text.endswith("word…")


def test_for_a_traceback(base):
    traceback = (
        'Traceback (most recent call last):\n  File "/srv/app/run.py", line 3, in <module>\n'
        "    main()\n"
        "sqlalchemy.exc.PoolTimeout: QueuePool limit of size 20 overflow reached\n"
    )
    (lesson,) = base.write(CARDS).json("recall", "--error", "-", stdin=traceback)["lessons"]
    assert (lesson["title"], lesson["fix"]) == ("Pool", "Close sessions.")
    assert titles(base, "--error", 'File "/srv/app/src/b.py", line 3\nZeroDivisionError') == [
        "Wide"
    ]


@pytest.mark.parametrize(
    "error",
    [
        "nginx: bind() to 0.0.0.0:80 failed",
        "Exit code 1",
        "TypeError: unsupported operand type(s) for +: 'int' and 'str'",
        "AttributeError: 'NoneType' object has no attribute 'items'",
        "FAILED tests/test_cart.py::test_total - assert 3 == 4",
        "fatal: not a git repository (or any of the parent directories): .git",
        "",
    ],
)
def test_an_unrelated_error_gives_nothing(error):
    assert Base(PROJECT).json("recall", "--error", error) == {"lessons": [], "omitted": 0}


def test_a_few_ordinary_words_count_only_as_the_error_words_them(base):
    base.write(
        {
            "b.md": "# Crash\n\nIt ended in a segmentation fault.\n\n## Lesson\n\nPin it.",
            "c.md": "# Camera\n\nThe browser denied the permission.\n\n## Lesson\n\nAsk.",
        }
    )
    assert titles(base, "--error", "Segmentation fault") == ["Crash"]
    assert titles(base, "--error", "Permission denied") == []


def test_with_nothing_to_go_on(base):
    assert "Give a path" in base.write(CARDS).refused("recall")
    assert "not in a git repository" in base.refused("recall", "--diff")


TROUBLES = """# Troubleshooting

## Port is taken

**Problem:** `OSError: address already in use` from `src/serve.py`

**Solution:** Stop the other dev server.

## Login loops

**Problem:** `CookieRejected: secure flag over plain http`

**Solution:** Serve the app over https.

## Old build

**Problem:** `internal/cli/root.go:9:1: declared and not used: oldFlag`

**Solution:** Delete the flag along with its help.
"""
LOG = "$ make test\nrunning 12 tests\n2026-03-01T10:00:02Z [web-3] {}\nmake: *** Error 1\n"


@pytest.mark.parametrize("log", ["{}", LOG, "noise\n" * 100_000 + LOG], ids=len)
def test_the_right_section_answers_an_error(base, log):
    base.write({"TROUBLESHOOTING.md": TROUBLES})
    error = log.format("CookieRejected: secure flag over plain http")
    (lesson,) = base.json("recall", "--error", "-", stdin=error)["lessons"]
    assert (lesson["title"], lesson["reasons"][0][:6]) == ("Login loops", "quotes")


def test_a_path_and_a_compilers_phrase_are_not_distinctive(base):
    base.write({"TROUBLESHOOTING.md": TROUBLES})
    assert titles(base, "--error", "internal/cli/root.go:9:1: declared and not used: count") == []
    assert titles(base, "--error", "cmd/x.go:2:7: declared and not used: oldFlag") == ["Old build"]


@pytest.mark.parametrize("name", ["plate", "tunacode", "journals"])
def test_everyday_errors_draw_next_to_nothing(name):
    lines = Path(__file__).with_name("everyday_errors.txt").read_text("utf-8").splitlines()
    errors = [line.replace("\\n", "\n").replace("\\t", "\t") for line in lines if line[0] != "#"]
    notes = Base(sample(name)).open()
    assert len(errors) == 100
    assert len([error for error in errors if notes.recall(error=error).lessons]) <= 3


def test_a_file_finds_its_own_lesson_and_not_a_sibling(base):
    assert titles(base.write({"TROUBLESHOOTING.md": TROUBLES}), "src/serve.py") == ["Port is taken"]


def test_a_much_cited_folder_is_read_as_far_as_the_budget_asks(base):
    base.write({f"{n}.md": f"## Lesson\n\nMind rule {n} in src/{n}.py." for n in range(100)})
    assert "the newest 80 of 100 notes" in base.ok("recall", "src").err
    assert len(titles(base, "src", "--budget", 50_000)) == 100


def test_headline_advice_and_id_are_printed_and_full_adds_the_rest(base):
    base.write({"a.md": "src/a.py\n\n## Lesson\n\nClose every session at once.\n\nElse they leak."})
    base.write(
        {"a.md": base.read("a.md") + "\n\n```python\nwith pool:\n    session.close()\n```\n"}
    )
    assert base.ok("recall", "src/a.py").out.splitlines()[1:] == [
        "Else they leak.",
        "Why: cites src/a.py",
        "Source: a.md:3",
        "Id: a#close-every-session-once",
    ]
    assert "session.close()" in base.ok("recall", "src/a.py", "--full").out
    assert "leak" in base.json("recall", "src/a.py")["lessons"][0]["text"]


def test_an_outdated_lesson_gives_way_to_its_successor(base):
    base.write(
        {
            "old.md": "# Old\n\nsrc/a.py\n\n## Lesson\n\nRetry without any limit.",
            "new.md": "---\nsupersedes: old\n---\n# New\n\n## Lesson\n\nStop after three tries.",
            "older.md": "Status: superseded by [new](new.md)\n\n## Lesson\n\nHammer on src/a.py.",
            "gone.md": "---\nstatus: obsolete\n---\nsrc/a.py\n\n## Lesson\n\nSet the proxy first.",
        }
    )
    (lesson,) = base.json("recall", "src/a.py")["lessons"]
    assert (lesson["title"], lesson["reasons"]) == ("New", ["supersedes old (cites src/a.py)"])


def test_a_plan_ranks_below_a_solved_problem(base):
    plan = "---\ntype: plan\n---\n# Plan\n\nsrc/db/pool.py\n\n## Lesson\n\nOpen fewer of them."
    assert titles(base.write({**CARDS, "a.md": plan}), "src/db/pool.py")[-1] == "Plan"


def test_a_read_gets_one_lesson_of_each_card_that_is_about_the_file(base):
    story = "# Story\n\n## Problem\n\n`src/b.py` hung.\n\n## What didn't work\n\nA longer timeout."
    base.write({**CARDS, "story.md": story + "\n\n## Lesson\n\nClose the socket first."})
    found = base.open().recaller.about_file("src/b.py")
    assert ([one.headline for one in found.lessons], found.omitted) == (
        ["Close the socket first. (Story)"],
        2,
    )
    assert "Did not work" in base.ok("recall", "src/b.py").out


def test_a_question_and_a_prompt(base):
    base.write({**CARDS, "TROUBLESHOOTING.md": TROUBLES})
    assert titles(base, "--about", "why does the login keep looping?") == ["Login loops"]
    assert titles(base, "--about", "translate the invoice for the server team") == []
    recaller = base.open().recaller

    def drawn(prompt):
        overheard = Situation(about=prompt, is_overheard=True)
        return [x.title for x in recaller.recall(overheard).lessons]

    assert drawn("login loops unless the app is on https") == ["Login loops"]
    assert drawn("yes") == drawn("start the dev server") == []


def test_the_index_follows_the_notes(base):
    assert titles(base.write(CARDS), "--about", "context manager") == ["Pool"]
    base.write({"cards/pool.md": "# Pool\n\n## Lesson\n\nPrefer a semaphore to a queue."})
    assert titles(base, "--about", "context manager") == []
    (base.root / "cards/pool.md").rename(base.root / "cards/moved.md")
    assert base.json("recall", "--about", "semaphore")["lessons"][0]["id"].startswith("moved#")


@pytest.mark.parametrize(
    ("given", "hint"),
    [("app freezes", "use --about"), ("src/db/pol.py", "Did you mean src/db/pool.py?")],
)
def test_what_is_no_path_gets_a_hint(base, given, hint):
    result = base.write({**CARDS, "src/db/pool.py": ""}).ok("recall", given)
    assert (result.out, hint in result.err) == ("", True)


def test_a_question_by_meaning(base):
    lessons = (
        "# Lessons\n\n- Always pin the Docker base image, because tags move.\n"
        "- Clear cached results after a removal, or removed records keep appearing on screen.\n"
    )
    question = "deleted entries are still displayed because of caching"
    assert titles(base.write({"LESSONS.md": lessons}), "--about", question) == []
    said = base.write({"kb.toml": '[meaning]\nmodel = "Xenova/all-MiniLM-L6-v2"\n'}).ok("index")
    if "could not be downloaded" in said.err:
        (pytest.fail if EVERYTHING else pytest.skip)(said.err)
    (lesson,) = base.json("recall", "--about", question)["lessons"]
    assert (lesson["headline"][:12], lesson["reasons"][0]) == (
        "Clear cached",
        "is close in meaning",
    )


QUOTA = "QuotaExceeded: bucket 'invoices' refused the upload after 3 retries"


@pytest.mark.parametrize(
    "error",
    [
        "QuotaExceeded: bucket 'avatars_small' refused the upload after 17 retries",
        "upload refused after 5 retries by bucket 'photos' (QuotaExceeded)",
    ],
)
def test_the_same_error_with_other_names_numbers_or_order(base, error):
    base.write({"a.md": f"# Quota\n\n## Problem\n\n`{QUOTA}`\n\n## Lesson\n\nPrune old files."})
    assert titles(base, "--error", error) == ["Quota"]
    assert titles(base, "--error", "ConnectionError: upload refused by the proxy") == []


def test_an_error_leads_to_the_lesson_that_quotes_it_and_not_to_a_neighbour(base):
    story = "".join(f"Paragraph {n} of the story.\n\n" for n in range(15))
    advice = f"- Give each tenant a prefix.\n- On `{QUOTA}`, prune old files.\n- Sign each URL.\n"
    base.write({"a.md": f"# Storage\n\n## Problem\n\n{story}## Prevention\n\n{advice}"})
    (lesson,) = base.json("recall", "--error", QUOTA)["lessons"]
    assert ("prune old files" in lesson["text"], lesson["confidence"]) == (True, 1)


def test_the_middle_of_a_long_log_is_read_and_any_cut_is_named(base):
    base.write({"a.md": f"# Quota\n\n## Problem\n\n`{QUOTA}`\n\n## Lesson\n\nPrune old files."})
    passed = "".join(f"tests.unit.test_case{n} PASSED\n" for n in range(10_000))
    result = base.ok("recall", "--error", "-", stdin=f"{passed}{QUOTA}\n{passed.upper()}")
    assert "Prune old files" in result.out
    assert "read 1,000 of the log's 20,001 distinct lines" in result.err


def test_a_short_lesson_in_chinese_is_found_by_its_own_words(base):
    base.write({"lessons.md": "# Lessons\n\n- 部署前先备份数据库\n- 不要在事务里发邮件\n"})
    for question in ("部署前先备份数据库", "备份数据库", "怎么备份数据库"):
        assert titles(base, "--about", question) == ["部署前先备份数据库"]


def test_a_lesson_told_again_in_other_words_takes_one_place(base):
    told = (
        "Always verify the webhook signature before parsing the body.",
        "You must verify the webhook signature before parsing the body.",
        "A webhook signature expires after five minutes, so verify the timestamp too.",
    )
    base.write({f"{n}.md": f"# Note {n}\n\n## Lesson\n\n{text}\n" for n, text in enumerate(told)})
    found = base.json("recall", "--about", "verify the webhook signature", "--candidates", 3)
    assert sorted(sorted(s["id"] for s in x["sources"]) for x in found["lessons"]) == [
        ["0", "1"],
        ["2"],
    ]


def test_triggers_answer_an_error_a_command_and_a_named_file(base):
    triggers = "[{error: 'EMFILE'}, {command: 'git push .*--force'}, {paths: ['ops/**']}]"
    base.write({"a.md": f"---\ntriggers: {triggers}\n---\n# Careful\n", "ops/run.sh": ""})
    for asked in (["--error", "EMFILE"], ["--command", "git push -q --force"], ["ops/run.sh"]):
        (lesson,) = base.json("recall", *asked)["lessons"]
        assert (lesson["headline"], lesson["triggered"]) == ("Careful", True)
    assert titles(base, "--command", "git push") == []
