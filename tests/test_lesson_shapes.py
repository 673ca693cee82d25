"""Which parts of a file are lessons, and what each one says and owns."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb import extract
from kb.settings import Settings
from tests.driving import BIN, SHARED

SETTINGS = Settings(Path("nowhere"))
LIST = "- Round money once.\n- Freeze the clock.\n"


def read(text, path="lessons.md"):
    details = extract.parse(path, text, SETTINGS).details
    return [lesson for detail in details for lesson in detail.lessons]


def headlines(text, path="lessons.md"):
    return [lesson.headline for lesson in read(text, path)]


def own_files(text, path):
    parsed = extract.parse(path, text, SETTINGS)
    return [
        [cited.text for cited in citations if lesson.holds(cited.line)]
        for citations, detail in zip(parsed.citations, parsed.details, strict=True)
        for lesson in detail.lessons
    ]


def test_the_shared_cases():
    if not (SHARED / "cases/lessons.toml").exists():
        pytest.skip("the cases are not here")
    command = [
        sys.executable,
        SHARED / "tools/run-cases",
        SHARED / "cases/lessons.toml",
        BIN / "kb",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        "# Lessons\n\nThis file records what we learn.\n\n" + LIST,
        "1. Round money once.\n2. Freeze the clock.\n",
        "Round money once.\n\nFreeze the clock.\n",
        "**Rule:** Round money once.\n\n**Rule:** Freeze the clock.\n",
        "## 2026-01-02\n\n" + LIST,
        "# Lessons\n\n## Category: Shop\n\n" + LIST,
        "2026-01-02: Round money once.\n2026-01-03: Freeze the clock.\n",
        "## Takeaways\n\nThe outage taught us a lot.\n\n" + LIST,
        "- Round money once.\n- **Dates**: Freeze the clock in tests.\n",
        "- Pattern: cents\n- Rule: Round money once.\n- Pattern: lag\n- Rule: Freeze the clock.\n",
        "## Contents\n\n- [Notes](#notes)\n\n## Notes\n\n" + LIST,
        "## Format: [date] | what | rule\n\n- [2026-01-02] | Round money once. It lost a cent in "
        "every order that had more than one line\n- Never freeze the clock.\n",
        "## [YYYY-MM-DD] Title\n\n**Rule:** Write it here.\n\n## General\n\n" + LIST,
    ],
)
def test_each_parallel_part_is_a_lesson(text):
    first, second = headlines(text)
    assert first.startswith("Round money once") and "reeze the clock" in second


@pytest.mark.parametrize(
    "text",
    [
        "| Symptom | Fix |\n|-|-|\n| Port taken | Stop it. |\n| No codec | Add it. |\n",
        "Problem: Port taken\nFix: Stop it.\n\n---\n\nProblem: No codec\nFix: Add it.\n",
        "- **Problem:** Port taken\n- **Fix:** Stop it.\n"
        "- **Problem:** No codec\n- **Fix:** Add it.",
        "- **Port taken**\n  - Fix: Stop it.\n- **No codec**\n  - Fix: Add it.\n",
        "## Problem\nPort taken\n## Solution\nStop it.\n## Problem\nNo codec\n## Solution\nAdd it.",
        "## Issue 1: Port taken\n### Fix\nStop it.\n## Issue 2: No codec\n### Fix\nAdd it.\n",
        "**Q: Port taken**\n\nA: Stop it.\n\n**Q: No codec**\n\nA: Add it.\n",
        "<details><summary>Port taken</summary>\nStop it.\n</details>\n\n"
        "<details>\n<summary>No codec</summary>\n\nAdd it.\n\n</details>\n",
    ],
)
def test_a_problem_comes_with_its_own_solution(text):
    assert headlines(text, "TROUBLESHOOTING.md") == ["Port taken: Stop it.", "No codec: Add it."]


@pytest.mark.parametrize(
    "body",
    [
        "## Never retry a POST\n\n- It charged twice.\n- Use a key.\n",
        "## Slow queries\n\n1. Check the indexes.\n2. Verify the pool size.\n",
        "## Release runbook\n\n1. Tag it.\n2. Push it.\n",
        "- First, stop the worker.\n- Then drain the queue.\n",
        "## Locks\n\nA lock outlives its owner.\n\n- in a thread\n- in a process\n",
    ],
)
def test_steps_and_details_stay_together(body):
    assert len(read(body)) == 1


@pytest.mark.parametrize(
    "text", ["1. Why?\n\n   Locks.\n2. How?\n\n   Wait.", "Why?\n\nLocks.\n\nHow?\n\nWait."]
)
def test_plain_questions(text):
    assert headlines(text, "FAQ.md") == ["Why? Locks.", "How? Wait."]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "**Learning:** It is escaped late.\n**Prevention:** Use the helper.\n"),
        ("a.md", "---\ntype: gotcha\n---\nTests need a real database.\n"),
        ("email-template.md", "# `{{ name }}` is not escaped\n\n## Lesson\n\nEscape it.\n"),
        ("til/git/undo.md", "# Undo\n\nReset it.\n\n## Softly\n\nKeep the index.\n"),
    ],
)
def test_a_note_with_one_thing_to_say(path, text):
    assert len(read(text, path)) == 1


def test_labels_can_be_topics():
    topics = "".join(f"**{name}:**\n\n{LIST}\n" for name in ("Money", "Gotchas"))
    assert len(read(f"# Lessons\n\n## Shop\n\n{topics}")) == 4


def test_fields_in_any_language_are_known_by_recurring():
    entry = "## {}\n\n- **Virhe:** Se kaatui heti alussa.\n- **Korjaus:** Lukitse se ensin.\n\n"
    assert [one.title for one in read(entry.format("Lukot") + entry.format("Jonot"))] == [
        "Lukot",
        "Jonot",
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("lessons.md", "# Lessons\n\nAdd a line after each correction.\n"),
        ("lessons.md", "# Lessons\n\n## Patterns\n\n*(To be filled in)*\n\n## Bugs\n\n_None yet._"),
        ("lessons.md", "# Lessons\n\n<!--\n- Round money once.\n-->\n\n%% - Or this. %%\n"),
        ("lessons.md", "# Lessons\n\n- [Billing](billing.md)\n- `docs/mail.md` - about the mail\n"),
        ("templates/PITFALLS.md", "## Pitfall 1: Locks\n\n**Prevention:** Say how.\n"),
        ("lessons/01-variables.md", "# Variables\n\nA variable has a name.\n"),
        ("a.md", "# Machine learning\n\n## Deep learning\n\nLayers of weights.\n"),
        ("a.md", "# Lint\n\n| Rule | Level |\n|-|-|\n| No tabs | error |\n"),
        ("plans/a.md", "## Problem\n\nIt is slow.\n\n## Proposed fix\n\nCache it.\n"),
        ("CHANGELOG.md", "# 1.0\n\n## Known issues\n\n- It is slow.\n"),
        ("a.md", "# A\n\n## Troubleshooting\n\nSee [the guide](t.md) for help with this.\n"),
        ("2026-01-02-log.md", "# Retry fix\n\n## Summary\n\n- a.py: added an import\n"),
        ("delta/a.md", "## Summary\n\nAdded a dark theme.\n"),
        ("a.md", "# Tests\n\n| Case | Issue | Fix |\n|-|-|-|\n| Login | Checked by hand | - |\n"),
    ],
)
def test_what_stays_out(path, text):
    assert read(text, path) == []


@pytest.mark.parametrize(
    ("path", "text", "headline"),
    [
        ("a.md", "# Pool\n\n## Dead End\n\nA bigger pool.", "Did not work: A bigger pool. (Pool)"),
        ("a.md", "# It hangs\n\n## Root Cause\n\nA lock.", "It hangs — cause: A lock."),
        ("a.md", "# Hang\n\n## Symptom\n\nx\n\n## Fix\n\nUnlock it.", "Hang: Unlock it."),
        ("adr/1.md", "# Mail\n\n## Decision\n\nUse a queue.", "Mail: Use a queue."),
        ("delta/a.md", "# Cap\n\n## Summary\n\nTo avoid storms.", "Cap: To avoid storms."),
        ("lessons.md", "## [LRN-20260301-001] correction\n### Summary\nFlush it.", "Flush it."),
        ("lessons.md", "- 💡 S3: never list a bucket.", "S3: never list a bucket."),
        ("lessons.md", "- To ship:\n  1. Tag it.\n  2. Push it.\n- x", "To ship: Tag it; Push it"),
        ("lessons.md", "- Quote `**` and `a. b` e.g. in [sh](u).", "Quote ** and a. b e.g. in sh."),
    ],
)
def test_headlines(path, text, headline):
    assert headlines(text, path)[0] == headline


PLACES = ", ".join(f"src/module_{number}.py" for number in range(12))
CLAIM = "The process that opens a descriptor is the one that has to close it"


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        (f"- Close each socket ({PLACES}) on a timeout.", "Close each socket on a timeout."),
        (
            "## What didn't work\n\n**Attempted Solution 1:** A bigger pool\n"
            "- **Why it failed:** The leak filled it too.",
            "Did not work: A bigger pool",
        ),
        (f"- {CLAIM}, because of {PLACES}.", CLAIM),
        (f"## {CLAIM}\n\nThe banner prints the address.", CLAIM),
        ("## Never trust a pipe\n\nThe installer ran twice.", "Never trust a pipe"),
        (
            "## Pipes\n\nThe installer ran twice on the new build machines. "
            "Always check the status of each command in a pipe.",
            "Pipes: Always check the status of each command in a pipe.",
        ),
        (
            "## Empty list\n\n**Symptom:** The list is empty.\n\n"
            "**Cause:** Its owner is unset. Set the owner before the first query of a request.",
            "Empty list: Set the owner before the first query of a request.",
        ),
        (
            "## Lost carts\n\n**Cause:** No owner.\n\n**Fix:**\n\n```sh\n"
            "# This is wrong for guests\nadd\n# Set the owner before adding\nown\nadd\n```",
            "Lost carts: Set the owner before adding",
        ),
        (
            "**Learning:** A dict is invariant in its values.\n"
            "**Action:** Use a mapping for the parameters that are only read.",
            "Use a mapping for the parameters that are only read.",
        ),
        (
            "- A dict is invariant in its values, unlike a mapping. "
            "Use a mapping for the parameters that are only read.",
            "A dict is invariant in its values, unlike a mapping.",
        ),
        (
            "## Tables\n\nRun the migrations of each package that the project has:\n\n"
            "```sh\nup a\nup b\n```\n\nA prefix is optional.",
            "Tables: Run the migrations of each package that the project has",
        ),
        (
            "## Prevention\n\n- **Category: Feedback** -- Never swallow an error.",
            "Feedback -- Never swallow an error.",
        ),
        ("| Gotcha | Detail |\n|-|-|\n| Timeout | It is 30 s. |", "Timeout: It is 30 s."),
        ("- `logs/boot.txt`\n  - The bus answers late.", "logs/boot.txt: The bus answers late"),
        (
            "## Particles\n\n- **Description:** One div each.\n- **Fix:** Draw them on a canvas.",
            "Particles: Draw them on a canvas.",
        ),
        ("- **Log the totals** (all of them) daily", "Log the totals (all of them) daily"),
        (
            "## Lists\n\nThey vary. Check these:\n\n```sh\nls -l\n```",
            "Lists — They vary: Check these: ls -l",
        ),
        (
            "| Code | Name | Fix |\n|-|-|-|\n| 401 | BAD_KEY | Rotate the key |",
            "BAD_KEY: Rotate the key",
        ),
        (
            "| Code | Description | Fix |\n|-|-|-|\n| `e1` | Popup blocked | Redirect instead |",
            "Popup blocked: Redirect instead",
        ),
        (
            "## Dead ends\n\n- **A bigger pool**\n  - Why it failed: The leak filled it too.",
            "Did not work: A bigger pool: The leak filled it too.",
        ),
    ],
)
def test_a_headline_is_a_whole_statement(text, headline):
    assert headlines(text) == [headline]


def test_a_cause_under_an_empty_title_names_its_problem():
    symptom = "The dashboard says that a new workspace is not found"
    text = f"# Issue fixed\n\n**Problem:** {symptom}\n\n**Root cause:** Two tables."
    assert headlines(text, "a.md") == [f"{symptom} — cause: Two tables."]


def test_reports_of_work_among_lessons_stay_out():
    text = (
        "## Takeaways\n\n- Stock alerts completed\n- Round money once.\n\n"
        "## Deliverables achieved\n\n- **The TUI**: A package of its own now.\n"
    )
    assert headlines(text) == ["Round money once."]


def test_a_long_lesson_keeps_its_text_and_has_a_short_headline():
    text = "Round " + "very " * 300 + "late. Really."
    (lesson,) = read(f"- {text}\n")
    assert (lesson.text, len(lesson.headline) <= 200) == (text, True)


def test_a_root_cause_comes_with_its_problem():
    (lesson,) = read("## Problem\n\nIt hangs.\n\n## Root Cause\n\nA lock.\n", "a.md")
    assert lesson.text == "It hangs.\n\nA lock."


def test_no_title_is_a_bare_section_name():
    assert [lesson.title for lesson in read("# Lessons\n\n" + LIST)] == [
        "Round money once.",
        "Freeze the clock.",
    ]
    assert read("# Pool\n\n## Appendix\n\n**Rule:** Close it.\n", "a.md")[0].title == ""


def test_an_id_survives_edits_elsewhere():
    before = {lesson.slug for lesson in read(LIST)}
    assert before < {lesson.slug for lesson in read("# New\n\n- Round up the time.\n" + LIST)}
    assert len({lesson.slug for lesson in read("- Pin it.\n- Pin it.\n")}) == 2


def test_a_card_lends_its_evidence_and_a_sibling_does_not():
    card = "---\npath: a.py\n---\n## Problem\n\nb.py\n\n## Prevention\n\n- Mind c.py\n- Test d.py\n"
    assert own_files(card, "a.md") == [["a.py", "b.py", "c.py"], ["a.py", "b.py", "d.py"]]
    guide = (
        "## Build\n\nRun a.py\n\n## Gotchas\n\nThese are about b.py, see below:\n\n- Mind c.py\n"
    )
    assert own_files(guide, "CLAUDE.md") == [["b.py", "c.py"]]
    topics = "## In a.py\n\n- Mind b.py\n- Test c.py\n\n## In d.py\n\nClose the file.\n"
    assert own_files(topics, "GOTCHAS.md") == [["a.py", "b.py"], ["a.py", "c.py"], ["d.py"]]


@pytest.mark.parametrize(
    ("text", "retired"),
    [
        ("- ~~Poll the queue.~~\n- Push.", True),
        ("- [DEPRECATED] Poll.\n- Push.", True),
        ("## Poll (obsolete)\n\nOften.\n\n## Push\n\nOnce.", True),
        ("## Poll\n\nOften.\n\n**Superseded:** we push.\n\n## Push\n\nOnce.", True),
        ("## Poll\n\n- **Status:** rejected\n- **Fix:** Often.\n\n## Push\n\nOnce.", True),
        ("## Deprecated\n\n### Poll\n\nOften.\n\n## Push\n\nOnce.", True),
        ("- Never call utcnow (deprecated).\n- Push.", False),
        ("- Deprecated: utcnow, so pass a zone.\n- Push.", False),
        ("## Poll\n\nStatus: partly superseded by x\n\nOften.\n\n## Push\n\nOnce.", False),
    ],
)
def test_a_status_is_the_lesson_s_own(text, retired):
    assert [lesson.retired for lesson in read("# Lessons\n\n" + text)] == [retired, False]


def test_an_overview_lends_nothing():
    text = "# Gotchas\n\nThis file covers a.py, b.py and c.py.\n\n- Mind a.py\n- Test b.py\n"
    assert own_files(text, "GOTCHAS.md") == [["a.py"], ["b.py"]]


def test_a_survey_of_many_problems_is_no_card():
    found = "".join(f"### Bug in {n}.py\n\n**Problem:** x\n**Fix:** y\n\n" for n in "abcd")
    text = f"# Types\n\n## Also z.py\n\nx\n\n## Found\n\n{found}## Solution\n\nGo in order.\n"
    assert own_files(text, "a.md") == [["a.py"], ["b.py"], ["c.py"], ["d.py"]]


def test_errors_side_by_side_share_nothing():
    text = "# Tool\n\n## Troubleshooting\n\n"
    text += "### Error: one\n\nEdit a.py\n\n### Error: two\n\n**Fix:** Edit b.py\n"
    assert own_files(text, "a.md") == [["a.py"], ["b.py"]]
    assert [lesson.fix for lesson in read(text, "a.md")] == ["", "Edit b.py"]


def test_a_date_is_the_lesson_s_own():
    text = "# Gotchas\n\n- Poll. (2026-01-02)\n- Mind 2020-02-29.\n- Push.\n  - Date: 3 May 2026\n"
    assert [lesson.date for lesson in read(text)] == ["2026-01-02", "", "2026-05-03"]


PIECES = [
    *(
        "# Lessons",
        "## Gotchas",
        "## Problem",
        "### Fix",
        "## Root Cause",
        "## Dead End",
        "## Next",
    ),
    *("## 2026-01-02 A", "### Never do it", "#", "---", "", "", "", "```", "|Trap|Fix|\n|-|-|"),
    *(
        "- It broke.",
        "  - So: ",
        "-",
        "- - x",
        "1. **Lead.** Then",
        "| a | b |",
        "- [ ] Do",
        "Why?",
    ),
    *("**Rule:** Mind", "**Fix:**", "Problem: x. Fix: y", "**A title here**", "Status: retired"),
    *("> [!LESSON]\n> So <!-- hush -->", "<!-- hush -->", "a %%hush%%", "<h2>Why</h2>", "It " * 90),
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["a.md", "FAQ.md", "LOG.md"])
)
def test_any_mix_of_shapes_gives_sound_lessons(pieces, path):
    text = "\n".join(pieces)
    for detail in extract.parse(path, text, SETTINGS).details:
        assert len({lesson.slug for lesson in detail.lessons}) == len(detail.lessons)
        for lesson in detail.lessons:
            assert 0 < len(lesson.headline) <= 200
            assert lesson.holds(lesson.line) and lesson.line <= lesson.last <= text.count("\n") + 1
            assert "\0" not in lesson.text + lesson.headline + lesson.fix
