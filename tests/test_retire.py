import pytest

from kb.write.edits import Edit, Rewrite
from kb.write.refactor import retire

REMARK = " (Retired: cents)"
STATUS = "Status: retired: cents"
BULLETS = "# Lessons\n\n- Round money once, at the\n  very end.\n- Freeze the clock in tests.\n"


def retired(base):
    store = base.open().workspace.store
    found = (lesson for note in store.everything for lesson in store.detail(note).lessons)
    return {lesson.slug: lesson.successor for lesson in found if lesson.retired}


def first_id(base):
    return min(base.json("lessons"), key=lambda lesson: lesson["sources"][0]["line"])["id"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        (BULLETS, "end.", "end." + REMARK),
        ("- Round once. ^r\n- Pin it.\n", "once.", "once." + REMARK),
        ("## Round once\n\nLast.\n\n## Pin it\n\nDigest.\n", "once\n", f"once\n\n{STATUS}\n"),
        ("## Round once\nLast.\n## Pin it\nDigest.\n", "once\n", f"once\n{STATUS}\n\n"),
        ("## Round\n\n**Status**: open\n\nLast.\n\n## Pin\n\nIt.\n", "open", "retired: cents"),
        ("**Round once**\n\nLast.\n\n**Pin it**\n\nDigest.\n", "once**", "once**" + REMARK),
        ("|Trap|Fix|\n|-|-|\n| Loss | Round once |\n| Drift | Pin |\n", "once", "once" + REMARK),
        ("[2026-01-03] [bug] Round.\n[2026-01-04] [bug] Pin.\n", "Round.", "Round." + REMARK),
        ("Key Insight:\n\nRound once.\n", "once.", "once." + REMARK),
        ("Q: A cent?\nA: Round once.\n\nQ: Drift?\nA: Pin it.\n", "cent?", "cent?" + REMARK),
        ("## 2026-01-03 One\n\nIt.\n\n## 2026-01-04 Two\n\nSo.\n", "One\n", f"One\n\n{STATUS}\n"),
    ],
)
def test_one_lesson_takes_the_smallest_edit(base, before, old, new, line_end):
    base.write({"lessons.md": "\ufeff" + before.replace("\n", line_end)})
    lesson = first_id(base)
    assert base.json("retire", lesson, "--why", "cents") == {
        "id": lesson,
        "path": "lessons.md",
    }
    assert base.read("lessons.md") == "\ufeff" + before.replace(old, new).replace("\n", line_end)
    assert list(retired(base)) == [lesson.partition("#")[2]]
    assert "already" in base.ok("retire", lesson).err


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\ntitle: A\n---\n", "---\ntitle: A\nstatus: retired\n---\n"),
        ("---\nStatus:\n  - open\nx: 1\n---\n", "---\nStatus: retired\nx: 1\n---\n"),
        ("+++\nx = 1\n[extra]\n+++\n", '+++\nstatus = "retired"\nx = 1\n[extra]\n+++\n'),
        ("# A\n\n## Status\n\nAccepted\n\n", "# A\n\n## Status\n\nretired\n\n"),
        ("# A\n\n* Status: accepted\n\n", "# A\n\n* Status: retired\n\n"),
        ("# A\n\n", "# A\n\nStatus: retired\n\n"),
        ("", "Status: retired\n\n"),
    ],
)
def test_a_whole_note(base, before, after):
    body = "## Lesson\n\nPoll.\n"
    base.write({"a.md": before + body}).ok("retire", "a")
    assert base.read("a.md") == after + body
    assert retired(base) == {"poll": ""}


def test_one_entry_of_a_journal(base):
    journal = "## 2026-01-03 One\n\n**Rule:** Poll.\n\n## 2026-01-04 Two\n\n**Rule:** Push.\n"
    base.write({"JOURNAL.md": journal}).ok("retire", "2026-01-03-one")
    assert retired(base) == {"poll": ""}


def test_a_successor_takes_the_place(base):
    card = "---\ntype: qa\n---\n## Lesson\n\n"
    base.write({"old.md": card + "Poll.", "new.md": card + "Subscribe.", "lessons.md": BULLETS})
    base.ok("retire", "old", "--by", "new", "--why", 'it said "no": twice')
    base.ok("retire", "lessons#round-money-once-very-end", "--by", "new#subscribe")
    assert 'superseded_by: "[[new]]"' in base.read("old.md")
    assert "end. (Superseded by [[new#subscribe]])" in base.read("lessons.md")
    assert {lesson["id"] for lesson in base.json("lessons")} == {
        "new#subscribe",
        "lessons#freeze-clock-tests",
    }
    assert base.targets("lessons") == ["new"]
    assert base.findings() == []


def test_a_second_reason_replaces_the_first(base):
    lesson = first_id(base.write({"lessons.md": BULLETS}))
    base.ok("retire", lesson, "--why", "one")
    base.ok("retire", lesson, "--why", "two (really)")
    assert base.read("lessons.md") == BULLETS.replace("end.", "end. (Retired: two (really))")


def test_another_telling_is_pointed_out(base):
    text = "## Lesson\n\nFlush the queue before closing sockets.\n"
    base.write({"a.md": text, "b.md": text})
    assert "still told by b#flush-queue" in base.ok("retire", "a").err


@pytest.mark.parametrize("successor", ["b", "b#flush-queue-closing-sockets"])
def test_the_successor_is_not_one_more_to_retire(base, successor):
    text = "## Lesson\n\nFlush the queue before closing sockets.\n"
    base.write({"a.md": text, "b.md": text, "c.md": text})
    said = base.ok("retire", "a", "--by", successor).err
    assert "still told by c#flush-queue-closing-sockets;" in said


def test_a_dry_run_shows_the_edit(base):
    shown = base.write({"lessons.md": BULLETS}).ok("retire", "lessons", "--dry-run").out
    assert "+Status: retired" in shown
    assert base.read("lessons.md") == BULLETS


def test_refusals(base):
    base.write({"a.md": "# A\n\n## Gotchas\n\n- Round once.\n- Pin it.\n"})
    assert "a#round-once, a#pin" in base.refused("retire", "a#Gotchas")
    assert "itself" in base.refused("retire", "a", "--by", "a#pin")
    assert "no note" in base.refused("retire", "a", "--by", "nowhere")
    assert "a#round-once" in base.refused("retire", "a#round-twice")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# A\n\n## Status\n\nAccepted, if cheap.\n",
            "# A\n\n## Status\n\nretired\n\nAccepted, if cheap.\n",
        ),
        (
            "# A\n\n## Status\n\nAccepted\nif cheap.\n",
            "# A\n\n## Status\n\nretired\n\nAccepted\nif cheap.\n",
        ),
        ("# A\n\nStatus: accepted by Ops\n", "# A\n\nStatus: retired (was: accepted by Ops)\n"),
        (
            "# A\n\n|||\n|-|-|\n| Status | On trial |\n",
            "# A\n\n|||\n|-|-|\n| Status | retired (was: On trial) |\n",
        ),
        (
            "---\nstatus: on trial # Ops\n---\n",
            '---\nstatus: "retired (was: on trial)" # Ops\n---\n',
        ),
        ("# A\n\n```\nStatus: open\n```\n", "# A\n\nStatus: retired\n\n```\nStatus: open\n```\n"),
    ],
)
def test_the_authors_status_is_kept(base, before, after):
    body = "\n## Lesson\n\nPoll.\n"
    base.write({"a.md": before + body}).ok("retire", "a")
    assert base.read("a.md") == after + body
    assert retired(base) == {"poll": ""}


@pytest.mark.parametrize(
    "text",
    [
        "Status: 502 comes with an empty body.\nRead the upstream log.",
        "Status: Forbidden\n\nRead the upstream log.",
        "Read the upstream log.\n\n```\nStatus: open\n```",
        "Read the upstream log, not utcnow (deprecated: see the manual)",
    ],
)
def test_a_lessons_own_words_stay_whole(base, text):
    base.write({"lessons.md": f"## Gateway hides errors\n\n{text}\n\n## Clock\n\nFreeze it.\n"})
    for why in ("one", "two"):
        base.ok("retire", "lessons#gateway-hides-errors", "--why", why)
    assert all(line in base.read("lessons.md") for line in text.split("\n"))
    assert list(retired(base)) == ["gateway-hides-errors"]


@pytest.mark.parametrize("front", ["", "---\ntype: qa\n---\n"])
def test_a_successor_and_a_reason_add_up(base, front):
    base.write({"a.md": f"{front}# A\n\n## Lesson\n\nPoll.\n", "b.md": "## Lesson\n\nPush.\n"})
    base.ok("retire", "a", "--why", "slow")
    base.ok("retire", "a", "--by", "b")
    assert "slow" in base.read("a.md")
    base.ok("retire", "a", "--why", "very slow")
    assert all(word in base.read("a.md") for word in ("[[b]]", "superseded", "very slow"))


def test_a_remark_in_the_authors_words_is_kept(base):
    base.write({"lessons.md": BULLETS.replace("tests.", "tests. (Obsolete, ask Ops)")})
    base.ok("retire", "lessons#freeze-clock-tests", "--why", "injected")
    assert "tests. (Retired: injected (was: Obsolete, ask Ops))\n" in base.read("lessons.md")


@pytest.mark.parametrize(
    "wrong",
    [
        BULLETS.replace("tests.", "tests. (Retired)"),
        "Status: retired\n\n" + BULLETS,
        BULLETS.replace("end.", "end. (Retired)").replace("Freeze", "Stop"),
        BULLETS.replace("end.", "end. (Retired)") + "- Pin every version.\n",
        BULLETS,
    ],
)
def test_an_edit_that_changes_another_lesson_is_never_written(base, monkeypatch, wrong):
    monkeypatch.setattr(retire, "_ways", lambda *_: [[Edit(0, len(BULLETS), wrong)]])
    lesson = first_id(base.write({"lessons.md": BULLETS}))
    assert "lessons.md:3: kb found no place" in base.refused("retire", lesson)


@pytest.mark.parametrize(
    "lesson", ["- Never poll queue {}.\n", "## Queue {}\n\nStatus: 502 means that it is full.\n\n"]
)
def test_the_file_is_read_back_only_once(base, monkeypatch, lesson):
    base.write({"lessons.md": "".join(map(lesson.format, "abc"))})
    reference, readings, read_back = first_id(base), [], Rewrite.read_back
    monkeypatch.setattr(Rewrite, "read_back", lambda *a: readings.append(a) or read_back(*a))
    base.ok("retire", reference)
    assert len(readings) == 1


def test_a_lesson_of_the_same_note_can_be_the_successor(base):
    lesson = first_id(base.write({"lessons.md": BULLETS}))
    assert "itself" in base.refused("retire", lesson, "--by", lesson)
    base.ok("retire", lesson, "--by", "lessons#freeze-clock-tests")
    assert list(retired(base).values()) == ["lessons#freeze-clock-tests"]


def test_a_bar_in_the_reason_does_not_split_a_row(base):
    base.write({"lessons.md": "|Trap|Fix|\n|-|-|\n| Loss | Round once |\n| Drift | Pin |\n"})
    base.ok("retire", first_id(base), "--why", "a|b")
    base.write({"a.md": "# A\n\n|||\n|-|-|\n| Status | open |\n"}).ok("retire", "a", "--why", "a|b")
    assert all("a\\|b" in base.read(name) for name in ("lessons.md", "a.md"))


def test_retiring_again_keeps_what_the_status_was(base):
    base.write({"a.md": "---\nstatus: on trial\n---\n", "b.md": ""}).ok("retire", "a", "--by", "b")
    base.ok("retire", "a", "--why", "slow")
    assert base.open().get("a").status == "superseded: slow (was: on trial)"


def test_the_status_goes_below_a_title_that_is_not_on_top(base):
    base.write({"a.md": "<!-- c -->\n\n# A\n\nText.\n"}).ok("retire", "a")
    assert base.read("a.md") == "<!-- c -->\n\n# A\n\nStatus: retired\n\nText.\n"


def test_brackets_in_the_advice_are_not_an_earlier_remark(base):
    text = BULLETS.replace("in tests.", "with now (deprecated: utcnow) in tests.")
    base.write({"lessons.md": text}).ok("retire", base.json("lessons", "clock")[0]["id"])
    assert base.read("lessons.md") == text.replace("tests.", "tests. (Retired)")


@pytest.mark.parametrize("reference", ["2024-01-02-pay-lesson-round-money-once", "lesson"])
def test_an_entry_that_is_a_list_item(base, reference):
    first, second = "- 2024-01-02: Pay. Lesson: round money once.\n", "- 2024-01-05: Slow.\n"
    base.write({"journal/log.md": f"# Log\n\n{first}{second}"})
    (lesson,) = base.json("lessons")
    base.ok("retire", lesson["id"] if reference == "lesson" else reference, "--why", "cents")
    assert base.read("journal/log.md") == f"# Log\n\n{first}\n  {STATUS}\n{second}"
    assert [(one["id"], one["retired"]) for one in base.json("lessons")] == [(lesson["id"], True)]


def test_a_rule_with_a_bold_title_is_retired_without_the_rules_below_it(base):
    text = (
        "# Views\n\n**Expansion views** (Albums) match each case, because they must route it.\n\n"
        "- Never wrap the navigation.\n- Always keep the viewport stable.\n"
    )
    base.write({".claude/rules/ui.md": text, "kb.toml": 'sources = [".claude/rules"]'})
    first = min(base.json("lessons"), key=lambda lesson: lesson["sources"][0]["line"])
    base.ok("retire", first["id"], "--why", "Old.")
    assert sorted(lesson["retired"] for lesson in base.json("lessons")) == [False, False, True]
