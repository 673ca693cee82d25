"""Which lessons say the same thing."""

import random
from unittest import mock

import pytest

from kb.lessons import sameness
from kb.model import Note
from kb.parse.records import StoredLesson

SIGNATURE = "Always verify the webhook signature before parsing the body."


def lesson(text, name="a"):
    note = Note(name, name, "qa", None, (), None, f"{name}.md", 1, (), None, False)
    return StoredLesson("lesson", "it", "", text, text, 1, 1, [], note=note)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SIGNATURE, "Verify the webhook signature before parsing the body, always."),
        (SIGNATURE, "You must verify the webhook signature before parsing the body."),
        (SIGNATURE, "Always check the webhook signature before parsing the body."),
        (SIGNATURE, "Never parse a webhook's body until its signature has been verified."),
        ("Close every cursor.", "Close  every\ncursor."),
        ("Pass `max_age` to each signed cookie.", "Signed cookies need `maxAge`, so pass it."),
        ("关闭连接之前必须先提交事务。", "必须先提交事务，然后关闭连接。"),
    ],
)
def test_the_same(one, other):
    assert sameness.say_the_same(lesson(one), lesson(other))
    assert sameness.say_the_same(lesson(other), lesson(one))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SIGNATURE, "A webhook signature expires after five minutes, so verify the timestamp too."),
        (SIGNATURE, "Always verify the webhook timestamp before parsing the body."),
        (
            "Use tabs to indent generated makefiles.",
            "Never use tabs to indent generated makefiles.",
        ),
        ("Never call `eval` on text from a user.", "Never call `exec` on text from a user."),
        ("Retry a failed upload at most 3 times.", "Retry a failed upload at most 5 times."),
        (
            "`read_config` must hold the global settings lock while it opens the file.",
            "While it opens the file, the global settings lock is needed by `write_cache`.",
        ),
        ("Wash each apple.", "Wash each pear."),
        (
            "Null clears. See `docs/sync/field-mapping.md` and `docs/sync/server-contract.md`.",
            "Lists lose order. See `docs/sync/field-mapping.md`, `docs/sync/server-contract.md`.",
        ),
    ],
)
def test_different(one, other):
    assert not sameness.say_the_same(lesson(one), lesson(other))
    assert not sameness.say_the_same(lesson(other), lesson(one))


def test_pairs_are_found_with_a_few_comparisons_for_each_lesson():
    chance = random.Random(1)
    words = ["".join(chance.choices("bcdfghklmnprtvz", k=6)) for _ in range(300)]
    texts = [chance.sample(words, 10) for _ in range(1000)]
    texts += [[*reversed(text[:8]), "other", "words"] for text in texts[:50]]
    lessons = [lesson(" ".join(text), str(number)) for number, text in enumerate(texts)]
    with mock.patch.object(sameness, "say_the_same", wraps=sameness.say_the_same) as compared:
        found = {(one.note.id, other.note.id) for one, other in sameness.same_pairs(lessons)}
    assert found == {(str(number), str(1000 + number)) for number in range(50)}
    assert compared.call_count < 10 * len(lessons)


def test_examples_under_other_titles_differ():
    code = "```python\nresults = await gather(*[process(item) for item in items]{})\n```"
    one = lesson(code.format(""))._replace(title="No limit on the rate")
    other = lesson(code.format(", strict"))._replace(title="Failures are dropped")
    assert not sameness.say_the_same(one, other)
