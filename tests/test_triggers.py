"""Triggers: whom they belong to, when they fire, and what happens to a faulty one."""

import json

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from kb import checks, git
from kb.checks import searches
from kb.text import literals

LESSON = "# Close it\n\n## Lesson\n\nClose each descriptor that you open.\n"
BEFORE = "def load(path):\n    data = read(path)\n    return data\n\n\ndef save():\n    pass\n"


def comment(**keys):
    return f"<!-- kb-trigger: {json.dumps(keys)} -->"


def card(*triggers):
    return f"---\ntriggers: {json.dumps(triggers)}\n---\n{LESSON}"


def fired(base, after=None, path="src/a.py", **occasion):
    triggers = checks.Triggers(base.open().workspace)
    if after is not None:
        change = git.change_between(path, BEFORE, after)
        occasion |= {"hunks": change.hunks, "new_texts": change.texts}
    return triggers.on(**occasion)


def owners(base):
    store = base.open().workspace.store
    details = map(store.detail, store.everything)
    lessons = (one for detail in details for one in (*detail.lessons, detail.overview))
    return {x.headline.split()[0]: [t.written for t in x.triggers] for x in lessons if x.triggers}


@pytest.mark.parametrize(
    ("trigger", "after", "lines"),
    [
        ({"regex": r"\bmkstemp\("}, BEFORE.replace("    return", "    mkstemp()\n    return"), [3]),
        ({"regex": r"read\("}, BEFORE.replace("read(path)", "None"), [2]),
        ({"regex": "def load"}, BEFORE.replace("return data", "return 1"), [3]),
        ({"regex": "def load"}, BEFORE.replace("pass", "return 1"), None),
        ({"regex": "def save"}, BEFORE + "\ndef more():\n    pass\n", None),
        ({"regex": "return data"}, BEFORE.replace("read", "fetch"), None),
        ({"regex": "(?i)FETCH|grab"}, BEFORE.replace("read", "fetch"), [2]),
        ({"regex": "one\\n +two"}, BEFORE.replace("pass", "one\n    two"), [7]),
        ({"paths": "src/**"}, BEFORE.replace("pass", "x"), [7]),
        ({"paths": ["lib/**"], "regex": "x"}, BEFORE.replace("pass", "x"), None),
        ({"paths": ["*.py", "!src/a.py"]}, BEFORE.replace("pass", "x"), None),
        ({"regex": "x", "except": ["src/**"]}, BEFORE.replace("pass", "x"), None),
        ({"regex": "x", "error": "boom"}, BEFORE.replace("pass", "x"), None),
        ({"pattern": "nap($N)", "language": "py"}, BEFORE.replace("pass", "nap( 1 )"), [7]),
        ({"pattern": "read($N)", "language": "py"}, BEFORE.replace("pass", "# read(1)"), None),
    ],
)
def test_when_a_change_sets_it_off(base, trigger, after, lines):
    found = fired(base.write({"a.md": card(trigger)}), after)
    assert [[place.line for place in one.places] for one in found] == ([lines] if lines else [])


@pytest.mark.parametrize(
    ("trigger", "occasion", "fires"),
    [
        ({"paths": ["src/**"]}, {"paths": ["src/a.py"]}, True),
        ({"paths": ["*.py"]}, {"paths": ["src"]}, True),
        ({"paths": ["*.md"]}, {"paths": ["a.md"]}, False),
        ({"paths": ["src/**"], "regex": "x"}, {"paths": ["src/a.py"]}, False),
        ({"error": "^OSError.*open files$"}, {"error": "x\r\nOSError: many open files\r\n"}, True),
        ({"error": "boom"}, {"command": "boom"}, False),
        ({"error": "boom", "paths": ["src/**"]}, {"error": 'File "/ci/w/src/a.py"\nboom'}, True),
        ({"error": "boom", "paths": ["src/**"]}, {"error": "lib/a.py: boom"}, False),
        ({"command": "git push .*--force"}, {"command": "git push \\\n  --force"}, True),
        ({"command": "make", "error": "boom"}, {"command": "make"}, False),
        ({"command": "make", "error": "boom"}, {"command": "make", "error": "boom"}, True),
        ({"paths": ["app/[[...slug]]/*.tsx"]}, {"paths": ["app/[[...slug]]/page.tsx"]}, True),
        ({"paths": ["app/[id]/**"]}, {"paths": ["app/[id]/page.tsx"]}, True),
        ({"paths": ["*.[ch]"]}, {"paths": ["x/a.h"]}, True),
        ({"paths": ["src\\My Forms\\$id.tsx"]}, {"paths": ["src/My Forms/$id.tsx"]}, True),
        ({"paths": ["/Users/someone/shop/src/*.py"]}, {"paths": ["src/a.py"]}, True),
    ],
)
def test_files_errors_and_commands(base, trigger, occasion, fires):
    assert bool(fired(base.write({"a.md": card(trigger), "src/a.py": ""}), **occasion)) is fires


def test_a_comment_belongs_to_its_lesson_and_elsewhere_to_the_note(base):
    rules = [f"- {word} the clock in every test." for word in "Freeze Stop Wind Mock Skew".split()]
    rules[1] += f"\n  {comment(regex='b')}"
    rules[2] += f"\n\n  {comment(regex='c')}\n"
    rules[3] += " <!-- kb-trigger: {regex: 'd\\(', paths: [x]} -->"
    base.write({"lessons.md": "\n".join(["# Clocks", comment(regex="a"), "", *rules])})
    assert owners(base) == {
        "Clocks": [{"regex": "a"}],
        "Stop": [{"regex": "b"}],
        "Wind": [{"regex": "c"}],
        "Mock": [{"regex": "d\\(", "paths": ["x"]}],
    }


def test_a_note_answers_with_its_main_lesson_and_is_dismissed_as_a_whole(base):
    cause = "## Dead ends\n\n- Raising the limit only delayed the crash.\n\n"
    text = card({"regex": "a"}, {"except": "old/**"}).replace("## Lesson", cause + "## Lesson")
    base.write({"a.md": text, "b.md": f"{comment(error='b')}\n# Bare title\n\nWords.\n"})
    found = owners(base)
    assert (found["Did"], found["Bare"]) == ([{"except": "old/**"}], [{"error": "b"}])
    (firing,) = fired(base, BEFORE + "a\n")
    assert firing.lesson.text == "Close each descriptor that you open."
    assert firing.reason == "its trigger `a` matches src/a.py:8"
    assert not fired(base, BEFORE + "a\n", "old/a.py")


@pytest.mark.parametrize(
    "text",
    [
        f"---\ntriggers: [deploy, rollback]\n---\n{LESSON}",
        f"---\ntriggers:\n  - event: push\n    paths: [src]\n---\n{LESSON}",
        f"{LESSON}\n`{comment(regex='a')}`\n\n```\n{comment(regex='a')}\n```\n",
    ],
)
def test_other_values_and_quoted_comments_are_no_triggers(base, text):
    assert (owners(base.write({"a.md": text})), base.findings()) == ({}, [])


def test_a_retired_lesson_does_not_fire(base):
    base.write({"a.md": card({"error": "boom"})})
    assert fired(base, error="boom")
    base.ok("retire", "a")
    assert not fired(base, error="boom")


def test_triggers_are_no_text_no_citation_and_no_link(base):
    keys = {"paths": ["zebra/[[...slug]]/a.py", "lib/b.py"], "regex": "quagga"}
    base.write({"a.md": card(keys), "b.md": f"{LESSON}{comment(**keys)}\n", "lib/b.py": ""})
    assert base.json("search", "quagga zebra") == []
    assert [base.json("links", name)["outgoing"] for name in "ab"] == [[], []]
    assert {one["text"] for one in base.json("lessons")} == {LESSON.split("\n")[4]}


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("regex: 'a('", "not a regular expression"),
        ("regexp: a", 'Did you mean "regex"'),
        ('regex: "\\bx"', "backspace"),
        ("regex: [a]", "must be text"),
        ("paths: []", "list of path patterns"),
        ("pattern: 'f($A)'", "needs a language"),
        ("paths: ['*.{py,js}']", "no braces"),
    ],
)
def test_a_faulty_trigger_is_named_and_costs_no_other_its_answer(base, written, said):
    base.write({"a.md": f"---\ntriggers:\n  - regex: pass\n  - {written}\n---\n{LESSON}"})
    (finding,) = base.json("lint")
    assert (finding["rule"], finding["line"]) == ("invalid-trigger", 4) and said in finding[
        "message"
    ]
    triggers, change = (
        checks.Triggers(base.open().workspace),
        git.change_between("a.py", "pass", "f"),
    )
    assert len(triggers.on(change.hunks, {"a.py": "f(1)"})) == 1
    assert [str(failure)[:7] for failure in triggers.failures] == ["a.md:4:"]


@pytest.mark.parametrize("item", ['regex: "\\d+"', "paths: *.py", "paths: [**/*.py]"])
def test_kb_does_not_guess_at_a_trigger_in_faulty_yaml(base, item):
    base.write({"a.md": f"---\ntriggers:\n  - {item}\n---\n{LESSON}"})
    assert "a.md:3 invalid-trigger" in base.findings()


@pytest.mark.parametrize(
    "said",
    ['{"error": 404}', "\n  error: 404\n  except: [x]\n", "\n- error: 404\n  except:\n    - x\n"],
)
def test_a_comment_holds_json_or_yaml(base, said):
    assert fired(base.write({"a.md": f"{LESSON}<!-- kb-trigger: {said} -->\n"}), error="HTTP 404")


def test_lint_reports_an_unreadable_comment_and_paths_that_have_all_gone(repo):
    note = f"{LESSON}<!-- kb-trigger: regex=a -->\n{comment(paths=['old.py', 'lib/**'])}\n"
    repo.commit("one", {"a.md": note, "old.py": "x = 1\n", "lib/b.py": ""})
    repo.git("mv", "old.py", "new.py")
    assert repo.findings() == ["a.md:6 invalid-trigger"]
    repo.git("rm", "-r", "lib")
    assert repo.json("lint")[1]["message"].endswith("old.py, lib/**. old.py is now new.py")


def test_many_slow_triggers_share_one_allowance(base, monkeypatch):
    slow = {f"s{n}.md": card({"regex": f"(a|aa)+$|{n}z"}) for n in range(30)}
    base.write({**slow, "z.md": card({"regex": "a!"})})
    triggers, change = (
        checks.Triggers(base.open().workspace),
        git.change_between("a", "", "a" * 60 + "!"),
    )
    monkeypatch.setitem(checks.firing._SECONDS, True, 0.3)
    assert [one.lesson.note.id for one in triggers.on(change.hunks, {})] == ["z"]
    assert ["stopped after 0.01 s" in failure.cause for failure in triggers.failures] == [True] * 30


def test_only_triggers_that_may_fire_are_compiled(base):
    base.write(
        {f"n{n}.md": card({"paths": ["*.py"], "regex": rf"\bcall_{n}_\("}) for n in range(20)}
    )
    searches.expression.cache_clear()
    assert len(fired(base, BEFORE + "call_7_()\n")) == searches.expression.cache_info().misses == 1


PIECES = [
    *"abB.|()?*+$ ",
    "ab",
    "(?i)",
    "(?:",
    "(?!",
    "[ab]",
    "{2}",
    "{0,1}",
    "{e<=1}",
    "\\b",
    "[[:alpha:]]",
]


@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), st.text("abAB ", max_size=6))
def test_the_required_text_rules_out_no_match(source, text):
    required = literals.in_expression(source)
    if required and regex.search(source, text):
        assert any(piece in text.casefold() for piece in required)


@pytest.mark.parametrize("item", ["path: /walrus", "commands: [walrus]", "event: walrus"])
def test_a_field_with_none_of_the_keys_is_an_ordinary_one(base, item):
    base.write({"a.md": f"---\ntriggers:\n  - {item}\n---\n{LESSON}"})
    assert base.findings() == [] and base.json("search", "walrus")


def test_a_path_that_no_file_can_have_is_a_fault(base):
    base.write({"a.md": LESSON + '<!-- kb-trigger: {"paths": "a\\u0000b"} -->\n'})
    assert "list of path patterns" in base.ok("lint").out
    base.ok("export", base.root / "out")
