"""What a lesson says to do, its headline, and what is no lesson."""

from dataclasses import replace

import pytest

from kb import extract
from tests.test_lesson_shapes import SETTINGS, headlines, read

TOOLS = "- **ruff**: Linting\n- **mypy**: Static types\n- **bandit**: Security analysis\n"
WORK_LOG = (
    "# Pools leak\n\n## Work Log\n\n| Date | Action | Learnings |\n|-|-|-|\n"
    "| 2026-03-01 | Filed | {} |\n"
)
CARD = """# Totals drift

## Problem

Totals are a cent off.

## What didn't work

Rounding harder.

## Solution

The sum was rounded per line. Round once, at the end:

```python
total = sum(lines)
total = round(total)
```

Keep cents as integers.

## Prevention

Floats hide this. Never store money as a float. It drifts. Nobody sees it. Nobody asks.
"""
RUNBOOK = """# QueueFull

## Meaning

The queue is nearly full.

## Diagnosis

Look at the dashboard.

## Mitigation steps

Add a worker.
"""


def test_advice_starts_where_the_lesson_instructs_and_a_dead_end_gets_the_fix():
    assert [(one.kind, one.advice) for one in read(CARD, "cards/a.md")] == [
        ("dead-end", "Round once, at the end. Keep cents as integers."),
        ("lesson", "Never store money as a float. It drifts. Nobody sees it."),
    ]


def test_advice_is_empty_where_the_headline_says_it_all():
    assert [one.advice for one in read("- Round money once.\n- **Clocks:** freeze them.\n")] == [
        "",
        "",
    ]


def test_advice_is_handed_out(base):
    base.write({"cards/a.md": CARD})
    assert base.json("lessons")[0]["advice"].startswith("Never store money")


@pytest.mark.parametrize(
    ("path", "plain", "stated"),
    [
        ("cards/a.md", CARD, f"---\nheadline: Money is `int`\n---\n{CARD}"),
        ("cards/a.md", CARD, f"{CARD}\n**Headline:** Money is `int`\n"),
        (
            "lessons.md",
            "- Pin it.\n- Be exact.\n",
            "- Pin it.\n- Be exact.\n  Headline: Money is int",
        ),
        (
            "lessons.md",
            "## A\n\nX.\n\n## B\n\nY.",
            "## A\n\nX.\n\n## B\n\nHeadline: Money is int\n\nY.",
        ),
    ],
)
def test_an_author_sets_the_headline_and_no_id_changes(path, plain, stated):
    before, after = read(plain, path), read(stated, path)
    assert [one.headline for one in after] == [before[0].headline, "Money is int"]
    assert [one.slug for one in after] == [one.slug for one in before]


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        ("- **Gotcha:** `--output` takes one input.", "--output takes one input."),
        ("- **Gotcha** - `-f` skips the check.", "-f skips the check."),
        ("## --force drops work\n\nSo ask.", "--force drops work: So ask."),
        ("## 2026-01-02: `--force` drops work\n\nSo ask.", "--force drops work: So ask."),
        ("## `__init__` runs twice\n\nSo guard.", "__init__ runs twice: So guard."),
        ("- ❌ Commit the lock file.", "Avoid: Commit the lock file."),
        ("- **Wrong:** Commit the lock file.", "Avoid: Commit the lock file."),
        ("## Archives\n\n```sh\n# Error: too large\nsplit a\nzip a\n```", "Archives"),
        ("- ❌ Never commit it.", "Never commit it."),
        ("## Mistakes\n\n- Sharing one pool.", "Avoid: Sharing one pool."),
        ("## Mistakes\n\n- Close each pool.", "Close each pool."),
    ],
)
def test_a_headline_keeps_its_meaning(text, headline):
    assert headlines(text) == [headline]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CHANGELOG.md", "# Changelog\n\n## 1.0\n\n- **gotchas**: Add a note on locks\n"),
        (
            "policy.md",
            "# Output\n\n**Canonical API.** A logger.\n\n**Rules.**\n\n- Must be calm.\n",
        ),
        ("lessons.md", "## Sizes\n\n| Model | Size |\n|-|-|\n| big | 6 GB |\n"),
        ("lessons.md", "## Where Else This Might Apply\n\nThe loader has the same call.\n"),
        ("lessons.md", "- **2026-01-28**: [Tracing](./tracing.md) - Full tracing of calls\n"),
        ("cards/a.md", "# A\n\n## What didn't work\n\n**Direct solution:** Found at once.\n"),
        ("CLAUDE.md", "# A\n\n**Wrong - a div:**\n\n`<div>`\n\n**Correct - a card:**\n\n`<Card>`"),
        ("lessons.md", "## Pools\n\n```sh\n# list them\nls\nls -a\n```\n"),
        ("lessons.md", "## When to Apply\n\n- Any flag that could mean two things.\n"),
        ("a.md", "# A\n\n- **Learnings:** docs/flags.md — arrays for tokens, and empty lists\n"),
        ("lessons.md", "- Visual checks, many browsers ✓ (last week)\n"),
        ("a.md", WORK_LOG.format("Three agents flagged this")),
        ("cards/a.md", "# A\n\n## Cross-References\n\n- **Pool pitfalls:** `docs/pools.md`\n"),
        ("PRD-sync.md", "# Sync\n\n## Problem\n\nSlow.\n\n## Rules\n\n- Ids must be short.\n"),
    ],
)
def test_what_is_no_lesson(path, text):
    assert read(text, path) == []


@pytest.mark.parametrize("said", ["Close each pool", "Pools are shared", "连接池是共享的"])
def test_a_cell_of_a_work_log_is_a_lesson_if_it_makes_a_point(said):
    assert headlines(WORK_LOG.format(said), "a.md") == [f"{said} (Pools leak)"]


def test_a_step_of_a_work_log_or_a_priority_is_no_subject():
    step = "### 2026-03-01 - Fix made\n\n**Learnings:**\n\n- Close it once.\n"
    ticket = f"# Pools leak\n\n## Work Log\n\n{step}"
    assert headlines(ticket, "a.md") == ["Close it once. (Pools leak)"]
    review = (
        "# Gotchas\n\n## Pools\n\n### P2 — Important (Should Fix)\n\n- Close it once.\n- B is C.\n"
    )
    assert headlines(review)[0] == "Close it once. (Pools)"


def test_a_short_headline_names_what_it_is_about():
    log = "# Log\n\n## Fixed\n\n- The scanner ran on\n  - Root cause: It was only hidden\n"
    assert headlines(log, "a.md") == ["The scanner ran on — cause: It was only hidden"]
    card = CARD.partition("Floats")[0] + "### Sums\n\n- **Cents:** use them.\n- Round it once.\n"
    assert headlines(card, "cards/a.md")[1:] == [
        "Cents: use them. (Totals drift)",
        "Round it once. (Totals drift)",
    ]


def test_in_a_runbook_the_mitigation_is_the_lesson():
    assert headlines(RUNBOOK, "ops/queue.md") == ["QueueFull: Add a worker."]


def test_outside_a_runbook_a_diagnosis_is_still_a_cause():
    (lesson,) = read(RUNBOOK.replace("Mitigation steps", "Fix"), "cards/queue.md")
    assert lesson.kind == "root-cause"


def test_a_type_under_metadata_counts():
    text = "---\nname: mocks\nmetadata:\n  type: feedback\n---\nTest against a real database.\n"
    assert "real database" in headlines(text, "memory/a.md")[0]


def test_a_short_instruction_about_a_file_is_a_lesson():
    assert headlines("# A\n\n## Lesson\n\nKeep `src/hot.py` short.\n", "cards/a.md")


def test_a_title_is_not_cut_inside_brackets():
    (lesson,) = read("- Declare each variable (as in `PORT: int`) in the schema; it is checked.")
    assert lesson.title == "Declare each variable (as in PORT: int) in the schema"


@pytest.mark.parametrize(
    ("item", "is_lesson"),
    [
        ("Found by the nightly scan", False),
        ("Added a limiter to `api.py`", False),
        ("**No Export Button**", False),
        ("Run the scanner with:", False),
        ("Added a limiter, because bursts took the API down", True),
        ("Updated rows are locked until the commit", True),
        ("**Never Trust Input**", True),
    ],
)
def test_a_report_of_work_or_a_bare_topic_is_no_lesson(item, is_lesson):
    assert len(read(f"# Lessons\n\n- Round money once.\n- {item}\n")) == 1 + is_lesson


@pytest.mark.parametrize(
    ("dialect", "link", "words"),
    [
        ("github", "[[lock-order|the lock order]]", "the lock order"),
        ("dendron", "[[the lock order|lock-order]]", "the lock order"),
        ("github", "[[cards/2026-01-05-lock-order]]", "“lock order”"),
        ("github", "[[lessons#take-locks-in-order]]", "“take locks in order”"),
        ("github", "`[[lock-order]]`", "[[lock-order]]"),
    ],
)
def test_advice_shows_a_link_in_words(dialect, link, words):
    text = f"- Two workers that share a table can wait on each other. Follow {link} here.\n"
    parsed = extract.parse("lessons.md", text, replace(SETTINGS, dialect=dialect))
    assert parsed.details[0].lessons[0].advice == f"Follow {words} here."


def test_where_the_fix_is_all_code_the_instruction_beside_it_is_told():
    fix = "**Solution**:\n\n```\ncd web\ntsc\n```\n\nRemove the stale types first."
    (lesson,) = read(f"## Build\n\n**Issue**: It fails.\n\n{fix}\n", "GOTCHAS.md")
    assert (lesson.headline, lesson.advice) == ("Build: Remove the stale types first.", "")


def test_a_fix_that_opens_with_a_bold_title_keeps_its_steps():
    fix = "**1. Get the right shop number:**\n- Log in.\n- Copy it."
    (lesson,) = read(f"## Shop not found\n\n**Cause:** A typo.\n\n**Solutions:**\n\n{fix}\n")
    assert lesson.fix == fix


def test_a_list_of_names_stays_out_only_under_a_topic_in_english():
    rule = "- Never skip the type check.\n"
    assert len(read(f"## Tools\n\n{TOOLS}{rule}")) == 1
    assert len(read(f"## Tool gotchas\n\n{TOOLS}{rule}")) == 4
    assert len(read("## Fechas\n\n- Usar UTC\n- Guardar la zona\n- Nunca restar horas\n")) == 3


def test_a_mistake_does_not_read_as_advice():
    text = "## Common Mistakes\n\n- Not checking the role first\n- Forgetting the guard\n"
    text += "- Storing tokens in a file instead of the keychain\n"
    assert headlines(text, "CLAUDE.md") == [
        "Mistake: Not checking the role first",
        "Avoid: Forgetting the guard",
        "Mistake: Storing tokens in a file instead of the keychain",
    ]


def test_a_bold_rule_of_two_sentences_is_said_once():
    rule = "never call `getenv` in the code of the application. Read the settings"
    text = f"# Env\n\n## Prevention\n\n**Rule: {rule}.**\n\n- Add a field for each new value.\n"
    assert headlines(text, "cards/a.md")[0].count("never call") == 1


def test_a_cell_s_subject_is_the_first_cell_of_its_row():
    table = "| Option | Guidance |\n|-|-|\n| `no_cache()` | Use for nodes with side effects |\n"
    assert headlines(f"# Graphs\n\n## Options\n\n{table}", "a.md") == [
        "Use for nodes with side effects (no_cache())"
    ]


def test_an_attempted_approach_is_a_dead_end_with_its_reason():
    tried = "**Attempted Approach {}:** {}\n- **Why it failed:** The menu stayed where it was.\n\n"
    text = "# Menu\n\n## What Didn't Work\n\n" + tried.format(1, "Restyle it")
    found = headlines(text + tried.format(2, "Add a hint"), "cards/a.md")
    assert [one.partition(" (")[0] for one in found] == [
        "Did not work: Restyle it",
        "Did not work: Add a hint",
    ]
