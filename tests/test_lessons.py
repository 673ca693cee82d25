import datetime
import re

import pytest


def lessons(base, *query):
    return [
        (found["kind"], found["title"], found["text"]) for found in base.json("lessons", *query)
    ]


@pytest.mark.parametrize(
    ("text", "kind", "title"),
    [
        ("## Key Insight\n\nMind it.\n\n## Other\n\nx", "lesson", "Pool"),
        ("### 3. 💡 LESSONS LEARNED:\nMind it.\n\n---", "lesson", "Pool"),
        ("## Lessons Learned\n\nMind it.", "lesson", "Pool"),
        ("## Things That Didn't Work\n\nMind it.", "dead-end", "Pool"),
        ("## Dead-ends\n\nMind it.", "dead-end", "Pool"),
        ("## Prevention / Best Practices\n\nMind it.", "lesson", "Pool"),
        ("## Reusable rule\n\nMind it.", "lesson", "Pool"),
        ("## The Discovery: Dead Code\n\nMind it.", "lesson", "Dead Code"),
        ("## Pool leaks\n\n### Solution\n\n#### Gotchas\n\nMind it.", "lesson", "Pool leaks"),
        ("**Learning:** Mind it.\n**Date:** today", "lesson", "Pool"),
        ("It broke. **Rule**: Mind it.", "lesson", "Pool"),
        ("- **Gotcha:** Mind it.\n- Other", "lesson", "Pool"),
        ("**Key Takeaway**\n\nMind it.\n\nOther.", "lesson", "Pool"),
        ("> [!LESSON] Gaps\n> Mind it.", "lesson", "Gaps"),
        ("[2026-01-15] [bug] Mind it.", "lesson", "Mind it."),
        ("## What Didn’t Work\n\nMind it.", "dead-end", "Pool"),
        ("## The Red Herring (What We Thought):\n\nMind it.", "dead-end", "Pool"),
        ("## Root Causes Found\n\nMind it.", "root-cause", "Pool"),
        ("## Root Cause\n\nOther.\n\n## Merke\n\nMind it.", "lesson", "Pool"),
    ],
)
def test_markers(base, text, kind, title):
    base.write({"a.md": f"# Pool\n\n{text}\n", "kb.toml": '[words]\nlesson = ["Merke"]'})
    assert lessons(base) == [(kind, title, "Mind it.")]


@pytest.mark.parametrize(
    "text",
    [
        "## Input Rules\n\nx",
        "## Service Discovery\n\nx",
        "A **rule** in bold.",
        "```\n**Rule:** x\n```",
        "## Lesson\n\n<!-- hint -->\nNone",
    ],
)
def test_what_is_no_lesson(base, text):
    assert lessons(base.write({"a.md": f"# Pool\n\n{text}"})) == []


def test_spaces_at_line_ends_are_no_part_of_a_lesson(base):
    base.write({"a.md": "# Pool \n \n## Lesson \n \nMind it: \n\t\n- all of it \n \n--- \n"})
    assert lessons(base) == [("lesson", "Pool", "Mind it:\n\n- all of it")]


def test_one_lesson_told_twice_is_shown_once(base):
    base.write(
        {
            "journal/e.md": (
                "See [[c]].\n\n## Key Insight\n\n"
                "Trace each option's data flow and prove it changes output."
            ),
            "cards/c.md": (
                "## Prevention\n\nTrace the data flow of an option, to prove that it changes "
                "the output."
            ),
            "cards/d.md": "[[e]]\n\n## Prevention\n\nPin the versions of your build tools.",
        }
    )
    assert sorted([s.id for s in lesson.sources] for lesson in base.open().lessons()) == [
        ["c", "e"],
        ["d"],
    ]


def test_ranking_by_relevance_connection_and_recency(base):
    def card(date, text):
        return f"---\ndate: {date}\n---\n## Lesson\n\n{text}"

    base.write(
        {
            "old.md": card("2020-01-01", "Dead code hides."),
            "new.md": card("2026-01-01", "Code rots."),
            "linked.md": card("2020-01-01", "Pin it."),
        }
    )
    base.write({"x.md": "[[linked]]"})
    assert [title for _, title, _ in lessons(base)] == ["new", "linked", "old"]
    assert [title for _, title, _ in lessons(base, "dead code")] == ["old"]
    assert len(lessons(base, "--limit", 2)) == 2


def test_a_superseded_note_gives_way(base):
    base.write(
        {
            "one.md": "src/a.py\n\n## Lesson\n\nPoll.\n\n- [ ] Old task",
            "two.md": (
                "---\nsupersedes: one\nsuperseded_by: '[[three]]'\n---\n## Lesson\n\nPoll less."
            ),
            "three.md": "## Lesson\n\nSubscribe.",
        }
    )
    assert lessons(base) == [("lesson", "three", "Subscribe.")]
    (recalled,) = base.open().recall("src/a.py").lessons
    assert recalled.text == "Subscribe."
    assert recalled.reasons[0].startswith("supersedes one")
    assert base.json("todo") == []


def test_recurring_trouble(base):
    def bug(day, title, cause):
        return f"---\ndate: 2026-01-{day:02}\n---\n# {title}\n\n## Problem\n\n{cause}\n"

    notes = {
        "a.md": bug(1, "Pool leaks sockets", "The pool leaks sockets in src/pool.py. More."),
        "b.md": bug(2, "Sockets leak again", "src/pool.py leaks sockets on a timeout."),
        "c.md": bug(3, "Clock drift", "The clock of src/pool.py drifts."),
        "d.md": bug(4, "Wrong locale", "Dates are French.\n\n## Notes\n\nSee src/pool.py."),
        "feature.md": "# Pool of sockets\n\nAdded src/pool.py, which leaks no sockets.",
        "retired.md": "# Sockets leak\n\nStatus: retired\n\n## Problem\n\nThe pool leaks sockets.",
        # An entry and its card tell of one time.
        "journal/e.md": bug(5, "Quota storm", "Retries burn the quota."),
        "cards/e.md": bug(6, "Quota storms", "Retries burn the quota."),
    }
    file, theme = base.write(notes).json("lessons", "--recurring")
    assert (file["kind"], file["title"]) == ("file", "src/pool.py")
    assert [source["id"] for source in file["sources"]] == ["c", "b", "a"]
    assert (theme["kind"], [source["id"] for source in theme["sources"]]) == ("theme", ["b", "a"])
    assert re.match(r".*leaks sockets.*\.\nIn src/pool.py.\n2 notes:", theme["text"])
    assert [one["kind"] for one in base.json("lessons", "--recurring", "leaks sockets")][
        -1
    ] == "theme"
    assert base.json("lessons", "--recurring", "--since", "2026-01-03") == []


LEAK = "# Pool leaks sockets {0}\n\nDate: 2026-01-0{0}\n\n## Problem\n\nThe pool leaks sockets.\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("plans/b.md", LEAK.format(2)),
        ("patterns/b.md", LEAK.format(2)),
        ("adr/b.md", LEAK.format(2)),
        ("CLAUDE.md", LEAK.format(2)),
        ("incident-template.md", LEAK.format(2)),
        ("copy/a.md", LEAK.format(1)),
        ("report.md", LEAK.format(2).replace("## Problem", "## Pool\n\n### Problem")),
    ],
)
def test_only_a_report_of_trouble_makes_it_recur(base, path, text):
    base.write({"a.md": LEAK.format(1), path: text})
    assert base.json("lessons", "--recurring") == []
    (theme,) = base.write({"c.md": LEAK.format(3)}).json("lessons", "--recurring")
    assert len(theme["sources"]) == 2


def test_a_pattern_that_bugs_led_to_tells_of_them(base):
    pattern = LEAK.format(2).replace("The pool", "Three bugs show that the pool")
    base.write({"a.md": LEAK.format(1), "patterns/b.md": pattern})
    assert len(base.json("lessons", "--recurring")) == 1


def test_a_trouble_is_told_in_a_whole_sentence(base):
    cut_off = LEAK.replace("sockets.\n", "sockets with:\n\n    EMFILE\n")
    whole = LEAK.replace("sockets.\n", "sockets on every timeout.\n")
    base.write({"a.md": cut_off.format(1), "b.md": cut_off.format(2), "c.md": whole.format(3)})
    (theme,) = base.json("lessons", "--recurring")
    assert theme["text"].startswith("The pool leaks sockets on every timeout.\n3 notes:")


def test_a_struck_out_task_is_no_open_work(base):
    text = "- [ ] ~~Old~~\n- [ ] **~~Bold~~** dropped\n- [ ] <del>Tag</del>\n- [ ] Keep ~~some~~"
    assert [task["line"] for task in base.write({"a.md": text}).json("todo")] == [4]


def test_todo(base):
    base.write(
        {
            "a.md": "- [ ] Box\n- [x] Ticked\n\n```\n- [ ] Code\n```\n\n## What's Left\n\n"
            "These:\n\n- Item\n  - detail\n- ~~Struck~~\n\n"
            "## Other\n\n**Next:** Label",
            "b.md": "---\nstatus: Done\n---\n- [ ] No",
            "c.md": "# C\n\n## Status: COMPLETE ✓\n\n## Next\n\nNo",
        }
    )
    assert [(task["text"], task["line"]) for task in base.json("todo")] == [
        ("Box", 1),
        ("Item", 12),
        ("Label", 18),
    ]


def test_outdated_lessons_come_last_however_well_they_match(base):
    base.write(
        {
            "old.md": "---\ndate: 2026-01-01\nstatus: obsolete\n---\n# Cache\n## Rule\nCache it.",
            "current.md": "---\ndate: 2019-01-01\n---\n## What We Tried\n\nA bigger cache.",
            "x.md": "[[old]]",
        }
    )
    for query in ((), ("cache",)):
        found = [(one["sources"][0]["id"], one["retired"]) for one in base.json("lessons", *query)]
        assert found == [("current", False), ("old", True)]
    assert "(retired)" in base.ok("lessons").out


@pytest.mark.parametrize("successor", ["ADR-0007", "[7. Push](0007-push.md)", "[[0007-push]]"])
def test_a_status_names_the_successor(base, successor):
    kept = "- Log every message that is dropped.\n"
    base.write(
        {
            "adr/0002-poll.md": f"# Poll\n\n## Status\n\nSuperseded by {successor}\n\n"
            f"## Lessons\n\n- Poll.\n{kept}",
            "adr/0007-push.md": f"# Push\n\n## Lessons\n\n- Subscribe.\n{kept}",
        }
    )
    assert [one["id"] for one in base.json("lessons")] == [
        "0007-push#subscribe",
        "0007-push#log-every-message-dropped",
    ]


def test_the_digest_of_a_week(base):
    def ago(days):
        return datetime.date.today() - datetime.timedelta(days)

    base.write(
        {
            "lessons.md": f"- Pin it. ({ago(3)})\n- Flush it. ({ago(9)})\n- Round it.\n",
            f"{ago(2)}-new.md": "## Lesson\n\nRetry it.",
            f"{ago(12)}-old.md": "x",
        }
    )
    found = {one["id"].partition("#")[2] for one in base.json("lessons", "--since", "7d")}
    assert found == {"pin", "retry"}
    assert len(base.json("lessons", "--since", ago(9))) == 3
    assert [len(base.json("list", "--since", span)) for span in ("7d", "2 weeks")] == [1, 2]
    assert "7d" in base.refused("lessons", "--since", "lately")


def open_tasks(base, *flags):
    return [task["text"] for task in base.json("todo", *flags)]


def test_checklists_and_quiet_plans_are_folded_away(base):
    base.write(
        {
            "docs/plans/2020-06-01-new.md": "- [ ] Fresh\n\n## Checklist\n\n- [x] A\n- [ ] B",
            "docs/plans/2020-01-01-old.md": "- [ ] Quiet",
            "docs/plans/2019-01-01-live.md": "---\nupdated: 2020-05-30\n---\n- [ ] Revived",
            "journal/2018-01-01-entry.md": "- [ ] Owed",
            "release.md": "# R\n\n## Before each release\n\n- [ ] Reusable",
            "CONTRIBUTING.md": "- [ ] Sign",
        }
    )
    assert open_tasks(base) == ["Fresh", "B", "Revived", "Owed"]
    assert set(open_tasks(base, "--all")) - set(open_tasks(base)) == {"Quiet", "Reusable", "Sign"}
    assert "3 tasks" in base.ok("todo").err


def test_a_later_entry_carries_a_task_on_or_closes_it(base):
    base.write(
        {
            "JOURNAL.md": "## 2020-01-01 A\n\n- [ ] Carried\n- [ ] Closed\n- [ ] Left\n\n"
            "## 2020-01-02 B\n\n- [ ] Carried\n- [x] Closed\n"
        }
    )
    assert [(task["text"], task["line"]) for task in base.json("todo")] == [
        ("Carried", 9),
        ("Left", 5),
    ]


def test_a_pasted_error_is_no_filter(base):
    text = "- Pin the image, or `manifest for shop tag:latest not found` stops the release.\n"
    base.write({"lessons.md": text, "a.md": "---\ntags: [net]\n---\n## Rule\n\nPin the shop."})
    assert len(base.json("lessons", "manifest for shop tag:latest not found")) == 1
    assert [one["text"] for one in base.json("lessons", "pin tag:net")] == ["Pin the shop."]
