import pytest

from tests.driving import PROJECT, Base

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
    assert titles(repo.write({"src/b.py": "1"})) == ["Wide"]
    repo.git("mv", "src/db/pool.py", "src/connections.py")
    repo.commit("Move")
    first = repo.write({"src/connections.py": "size = 6\n" * 20}).json("recall", "--diff")[
        "lessons"
    ][0]
    assert (first["title"], first["stale"]) == ("Pool", True)
    assert "stale: src/db/pool.py is now src/connections.py" in first["reasons"]


@pytest.mark.parametrize("budget", [0, 50, 130, 160, 200, 300, 1000])
def test_the_budget_holds_and_counts_what_is_left_out(base, budget):
    base.write(CARDS)
    found = base.json("recall", "src", "--budget", budget)
    assert len(found["lessons"]) + found["omitted"] == 2
    assert (found["omitted"] == 0) == (budget >= 300)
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
