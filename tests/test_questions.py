"""The two questions of `new-entry`, and the trigger that comes with a new note."""

import pytest

from kb.write.create.offers import Offer
from tests.terminal import answering

BEFORE = "def retry_delay(attempt):\n    return fixed_wait(attempt)\n"
AFTER = "def retry_delay(attempt):\n    return uniform(0, attempt)\n"
CAUSE = "The server fell over because all clients retried at once."
UP_ARROW, CTRL_D = "\x1b[A", "\x04"


@pytest.fixture
def fixed(repo):
    repo.commit("Start", {"src/client.py": BEFORE}, "2020-01-01T12:00:00")
    repo.commit(f"Spread out retries\n\n{CAUSE}", {"src/client.py": AFTER, "tests/test_a.py": "x"})
    return repo


def lessons(base):
    return [(one["text"], one["reviewed"], one["triggers"]) for one in base.json("lessons")]


def test_both_answers_make_a_lesson_with_a_tried_trigger(fixed):
    status, shown = answering(fixed, "new-entry", answers=["Always add jitter.\n", "2 3\n"])
    assert status == 0
    assert shown.index("What did you learn?") < shown.index(CAUSE) < shown.index("When does it")
    assert "  1  src/client.py\n  2  src/**\n  3  fixed_wait\n  4  retry_delay\n" in shown
    assert "fired on 2 of the last 2 commits" in shown
    assert "return fixed_wait(attempt)" in shown
    trigger = {"paths": ["src/**"], "regex": r"\bfixed_wait\b"}
    assert lessons(fixed) == [("Always add jitter.", True, [trigger])]


@pytest.mark.parametrize("skip", ["\n", CTRL_D])
def test_skipping_both_leaves_an_unreviewed_record(fixed, skip):
    status, shown = answering(fixed, "new-entry", answers=[skip, skip])
    assert (status, "kb accept" in shown) == (0, True)
    assert lessons(fixed) == [(CAUSE, False, [])]


@pytest.mark.parametrize(
    ("typed", "text"), [("+", CAUSE), (f"{UP_ARROW} Add jitter.", f"{CAUSE} Add jitter.")]
)
def test_the_explanation_is_a_start(fixed, typed, text):
    answering(fixed, "new-entry", answers=[f"{typed}\n", "\n"])
    assert lessons(fixed) == [(text, True, [])]


def test_a_faulty_answer_is_asked_for_again(fixed):
    answers = ["Add jitter.\n", "regex: (\n", "error: Too many requests\n"]
    assert "cannot run" in answering(fixed, "new-entry", answers=answers)[1]
    assert lessons(fixed) == [("Add jitter.", True, [{"error": "Too many requests"}])]


def test_what_the_flags_say_is_not_asked(fixed):
    answering(fixed, "new-entry", "One", "--when-paths", "src", answers=["Add jitter.\n"])
    for flags in (["-m", "Text."], ["--lesson", "Cap it."], ["--no-edit"]):
        assert answering(fixed, "new-entry", "Two", *flags, answers=[])[0] == 0


def test_a_trigger_does_not_make_copied_text_reviewed(fixed):
    assert "the note is unreviewed" in fixed.ok("new-entry", "--when-paths", "src").err
    assert lessons(fixed) == [(CAUSE, False, [{"paths": ["src/**"]}])]


def test_without_a_terminal_nothing_is_asked(fixed):
    result = fixed.process("new-entry")
    assert (result.status, "?" in result.out + result.err) == (0, False)


@pytest.mark.parametrize(
    ("answer", "trigger"),
    [
        ("", {}),
        ("1", {"paths": ["a b.py"]}),
        ("2,3, 4", {"paths": ["src/**"], "regex": r"\b(sleep|max_wait)\b"}),
        ("Makefile *.sql", {"paths": ["Makefile", "*.sql"]}),
        ("utcnow", {"regex": r"\butcnow\b"}),
        ("utcnow in lib/", {"paths": ["lib/"], "regex": r"\butcnow\b"}),
        ("404", {"regex": r"\b404\b"}),
        ("lib/*.py time.sleep(", {"paths": ["lib/*.py"], "regex": r"time\.sleep\("}),
        ("range(1, 2)", {"regex": r"range\(1, 2\)"}),
        ("timeout = 1", {"regex": "timeout = 1"}),
        ("total / count", {"regex": "total / count"}),
        (r"\bopen\(|fdopen", {"regex": r"\bopen\(|fdopen"}),
        ("error: bad regex: x", {"error": "bad regex: x"}),
        ("command: git push .*--force", {"command": "git push .*--force"}),
        ("--paths 'src/**' --regex 'a b'", {"paths": ["src/**"], "regex": "a b"}),
    ],
)
def test_an_answer_as_a_trigger(answer, trigger):
    offer = Offer("", ["a b.py", "src/**"], ["sleep", "max_wait"])
    assert offer.trigger(answer, lambda path: path == "Makefile") == trigger


@pytest.mark.parametrize(
    ("command", "settings"),
    [("new-entry", ""), ("new-entry", 'journal_file = "LOG.md"'), ("new-card", "")],
)
def test_the_flags_give_the_typed_lesson_its_trigger(fixed, command, settings):
    fixed.write({"kb.toml": settings})
    text = "## Root Cause\n\nEvery client waited one second."
    when = ["--when-paths", "src/**", "--when-regex", r"fixed_wait\("]
    made = fixed.json(command, "Jitter", "-m", text, "--lesson", "Add jitter.", *when)
    assert (made["trial"]["fired"], made["trial"]["own_fix"]) == (2, True)
    trigger = {"paths": ["src/**"], "regex": r"fixed_wait\("}
    assert lessons(fixed)[0] == ("Add jitter.", True, [trigger])
    fixed.ok("lint", "--strict")


@pytest.mark.parametrize("key", ["error", "command"])
def test_each_of_several_lessons_gets_the_trigger(base, key):
    base.ok(
        "new-card",
        "C",
        "--lesson",
        "Pull first.",
        "--lesson",
        "Never force.",
        f"--when-{key}",
        "x y",
    )
    assert {str(triggers) for _, _, triggers in lessons(base)} == {str([{key: "x y"}])}


@pytest.mark.parametrize("command", ["new-entry", "new-card"])
def test_a_faulty_trigger_writes_no_note(fixed, command):
    assert "cannot run" in fixed.refused(command, "T", "--lesson", "So.", "--when-regex", "(")
