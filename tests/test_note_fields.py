"""What a note says of itself, and what its comments and blank sections do not."""

import pytest


def detail(base, text):
    note = base.note(text)
    return base.open().workspace.store.detail(note)


@pytest.mark.parametrize(
    ("line", "withheld", "warned"),
    [
        ("draft: true #wip", True, False),
        ("Draft: 'Yes'", True, False),
        ("private: true", True, False),
        ("publish: false", True, False),
        ("draft: true\ndraft: false", True, False),
        ("draft: maybe", True, True),
        ("publish: later", True, True),
        ("draft: false # ready", False, False),
        ("published: 2026-01-02", False, False),
        ("status: draft", False, False),
    ],
)
def test_drafts(base, line, withheld, warned):
    assert base.note(f"---\ntitle: A\n{line}\n---\nText.\n").draft == withheld
    assert ("a.md:3 unclear-draft" in base.findings()) == warned


@pytest.mark.parametrize(
    ("text", "date", "status"),
    [
        ("---\ncreated: 1772625600000\n---\n", "2026-03-04", None),
        ("# A\n\n**Date:** 4 March 2026 | **Status:** open\n", "2026-03-04", "open"),
        ("# A\n\n| Field | Value |\n|-|-|\n| Status | open |\n", "None", "open"),
        ("# A\n\n## Context\n\nx\n\n## Why us\n\ny\n\n## Status\n\nopen\n", "None", "open"),
        ("# A\n\nStatus: " + "so " * 50 + "on\n", "None", "so " * 50 + "on"),
        ("# A\n\n## Polling\n\nStatus: obsolete\nDate: 2026-03-04\n", "None", None),
        ("# A\n\nx <!--\nStatus: done\n-->\n", "None", None),
    ],
)
def test_dates_and_statuses_in_the_text(base, text, date, status):
    note = base.note(text)
    assert (str(note.date), note.status) == (date, status)


def test_a_title_loses_its_leading_date_and_links_to_it_still_work(base):
    base.write({"b.md": "[[2026-03-01, Expired token]]"})
    assert base.note("# 2026-03-01, Expired token\n").title == "Expired token"
    assert base.findings() == []


def test_logseq(base):
    base.write(
        {"logseq/config.edn": "{}", "journals/2026_03_04.md": "- [[shop/billing]] [[bills]]"}
    )
    note = base.note(
        "alias:: [[bills]], dues\ntags:: money\n\n- Text.\n", "pages/shop___billing.md"
    )
    assert (note.title, note.tags) == ("shop/billing", ("money",))
    assert note.aliases == ("bills", "dues", "shop/billing")
    (day,) = base.json("list", "--type", "journal")
    assert (day["date"], base.findings()) == ("2026-03-04", [])


def test_a_day_in_dendron(base):
    note = base.write({"dendron.yml": ""}).note("x", "daily.journal.2026.03.04.md")
    assert (note.type, str(note.date)) == ("journal", "2026-03-04")


def test_comments_say_nothing(base):
    found = detail(
        base,
        "# A <!-- hush -->\n\n<!-- hush.py\n\n- [ ] hush -->\n\n"
        "Said %%hush.py%% `<!-- a.py -->`\n\n"
        "- [ ] Do <!-- hush #12 -->\n\n"
        "## Lesson\n\n%%\nhush\n\nhush.py\n%%\n\nMind <!--hush--> it.\n",
    )
    store = base.open().workspace.store
    assert "hush" not in repr([found, store["a"]])
    assert [citation.text for citation in store.citations(store["a"])] == ["a.py"]
    assert (len(found.tasks), len(found.lessons)) == (1, 1)


@pytest.mark.parametrize(
    ("section", "unfilled"),
    [
        ("## Solution\n\n", True),
        ("## Rollout\n\n<!-- How? -->\n\n", True),
        ("## Fixes\n\n### Fix 1\n\n[Describe the fix]\n\n", True),
        ("## Moved the database\n\n", False),
        ("## Status: done\n\n", False),
        ('## Evidence\n\n<img src="a.png">\n\n', False),
        ("## Evidence\n\n[what it logged](a.md)\n\n", False),
        ("## Fixes\n\n### Closed the pool\n\n", False),
    ],
)
def test_unfilled_sections(base, section, unfilled):
    spans = detail(base, f"# A\n\n{section}## Problem\n\nx\n").unfilled
    assert spans == ([[3, 2 + section.count("\n")]] if unfilled else [])


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("```\ndiff --git a/s/x.py b/s/x.py\n--- a/s/x.py\n+++ b/s/x.py\n```", {"s/x.py"}),
        ("A .d.ts file for llama.cpp, and .eslintrc.yml", {".eslintrc.yml"}),
        ("In a/x.py", {"a/x.py"}),
        ("https://example.com/My%20Docs/x.py?file=s/y.py", set()),
        ("[it](my%20docs/x.py)", {"my docs/x.py"}),
    ],
)
def test_a_cited_file_is_named_as_it_is(base, text, files):
    note = base.note(text)
    assert {cited.text for cited in base.open().workspace.store.citations(note)} == files
