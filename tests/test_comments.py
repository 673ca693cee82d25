"""Comments are found at their exact place, and change nothing that a note says."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from kb import extract
from kb.parse.body import Body
from kb.settings import Settings


def found(text):
    return [comment.text for comment in Body(text).comments.found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <!-- one --> b %%two%%", ["one", "two"]),
        ("- a\n\n  ```\n  <!-- code -->\n  ```\n  <!-- one -->", ["one"]),
        ("`<!-- code -->` ``a ` %%code%%`` %%`one%% `", ["`one"]),
        ("[a %%one%%](b%%c%%.md) [[b|<!--two-->]]", ["one", "two"]),
        ("> <!-- one\n> two -->", ["one\ntwo"]),
        ("%%\none\n\ntwo\n%%", ["one\n\ntwo"]),
        ("<!-- never\n\nclosed", ["never\n\nclosed"]),
        ("a <!-- b\n\nc --> d", []),
        ("<!--> a <!-- one --->", ["", "one -"]),
        ("100%% of 50%% and %s%% too", []),
        ("100%% sure %% one %%", ["one"]),
        ("in 2024%% one %% and %%two 3%%", ["one", "two 3"]),
        ("%%one 2%% kept %%two 3%% kept %% three %%", ["one 2", "two 3", "three"]),
        ("%d%% of %d%% kept %% one %%", ["one"]),
        ("in 2024%% one %% or 50%%", ["one %% or 50"]),
        ("---\ntitle: <!-- a -->\n---\n<!-- one -->", ["one"]),
    ],
)
def test_what_is_a_comment(text, expected):
    assert found(text) == expected


def test_a_comment_knows_its_place():
    text = "# T\n\n- a <!-- x -->\n  <!-- kb-trigger:\n  {} -->\n\n> %%y%% b\n>\n> %%z%%"
    places = [
        (text[c.start : c.end], c.line, c.last, c.is_alone) for c in Body(text).comments.found
    ]
    assert places == [
        ("<!-- x -->", 3, 3, False),
        ("<!-- kb-trigger:\n  {} -->", 4, 5, True),
        ("%%y%%", 7, 7, False),
        ("%%z%%", 9, 9, True),
    ]


NOTES = [
    "# Lessons\n\n- Whoever opens a descriptor\n  must close it in src/a.py.\n- Round money\n"
    "  only once.\n\n  It drifts otherwise.\n\n1. **Pin every tool.** Builds\n   break without it.",
    "# Outage\n\n## Problem\n\nThe pool\nran dry.\n\n## Lesson\nAlways close\nthe cursor.\n\n"
    "Even on errors.\n\n```\nclose()\n```\n\n## Next\n\n- [ ] Tell\n  the team",
    "# Notes\n\n**Problem:** The cache\nwas stale.\n**Fix:** Key it\nby content.\n"
    "**Lesson:** Never key\nby time.\n\n> [!LESSON]\n> Ask first,\n> then act.\n>\n> Always.",
    "# Gotchas\n\n| Problem | Fix |\n|-|-|\n| The build hangs | Kill the daemon |\n"
    "| Tests flake | Seed them |",
    "# Journal\n\n## 2026-01-01 First\n\n**Lesson:** Mind the\ngap in time.\n\n"
    "## 2026-01-02 Second\n"
    "\n[2026-01-02] [bug] Never trust\nthe clock.\n[2026-01-02] [bug] Always sort keys.",
]
COMMENTS = ['<!-- kb-trigger: {"regex": "a|`b"} -->', "%% b.py %%", "<!-- a\n{}- b: c -->"]


def said(text, root):
    parsed = extract.parse("journal.md" if "# Journal" in text else "a.md", text, Settings(root))
    lessons = [lesson for detail in parsed.details for lesson in detail.lessons]
    assert lessons
    return (
        [(head.id, head.title) for head in parsed.heads],
        [(one.kind, one.slug, one.title, one.headline, one.text, one.fix) for one in lessons],
        [(detail.summary, [task for task, _ in detail.tasks]) for detail in parsed.details],
        [cited.text for citations in parsed.citations for cited in citations],
    )


@settings(max_examples=50, phases=[Phase.generate])
@given(st.sampled_from(NOTES), st.lists(st.tuples(st.integers(0, 30), st.sampled_from(COMMENTS))))
def test_a_comment_on_its_own_line_changes_no_word(tmp_path, note, added):
    lines = note.split("\n")
    for index, comment in added:
        above = lines[index % len(lines)].rpartition("\n")[2]
        if above == "close()" or (above == "```" and "close()" in lines[index % len(lines) + 1]):
            continue  # it would be code
        margin = "> " if above.startswith(">") else "  " * above.startswith(("- ", "  ", "1. "))
        lines[index % len(lines)] += f"\n{margin}" + comment.replace("\n{}", f"\n{margin}")
    assert said("\n".join(lines), tmp_path) == said(note, tmp_path)


def test_a_comment_right_under_a_lesson_lies_within_it(base):
    text = (
        "# Lessons\n\n- Round money once.\n  <!-- a -->\n- Close what\n  <!-- b -->\n  you open.\n"
    )
    workspace = base.write({"a.md": text}).open().workspace
    lessons = workspace.store.detail(workspace.store.notes[0]).lessons
    assert [(lesson.line, lesson.last) for lesson in lessons] == [(3, 4), (5, 7)]
