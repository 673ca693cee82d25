import pytest


def entries(base):
    return [(str(n.date), n.title, n.branch) for n in base.open().notes if n.type == "journal"]


@pytest.mark.parametrize("level", ["#", "##", "####"])
@pytest.mark.parametrize(
    ("heading", "date", "title"),
    [
        ("2026-06-25 — Cold start", "2026-06-25", "Cold start"),
        ("[2026-05-23] Cold start", "2026-05-23", "Cold start"),
        ("2026-01-02", "2026-01-02", "2026-01-02"),
        ("2026-08-14 (Friday)", "2026-08-14", "2026-08-14"),
        ("2026-05-06 · v0.20.1 · Cold start", "2026-05-06", "v0.20.1 · Cold start"),
        ("Session: January 22, 2026 - Cold start", "2026-01-22", "Cold start"),
        ("Cold start [17/05/2024]", "2024-05-17", "Cold start"),
        ("10/16/2025 12 AM - Cold start", "2025-10-16", "Cold start"),
        ("Day 1 (2/16/25):", "2025-02-16", "Day 1"),
        ("Tue, 3rd March 2026: Cold start", "2026-03-03", "Cold start"),
        ("2026-01-19 to 2026-01-22: Cold start", "2026-01-19", "Cold start"),
        ("**2026-02-01 14:30** Cold start", "2026-02-01", "Cold start"),
        ("2026年3月4日 冷启动", "2026-03-04", "冷启动"),
        ("Day 1: January 3, Tuesday", "2021-01-03", "Day 1: January 3, Tuesday"),
    ],
)
def test_entry_headings(base, level, heading, date, title):
    base.write(
        {
            "notes.md": (
                f"{level} {heading}\n\nOne.\n\n{level} 2020-12-31: Other (Branch: a/b)\n\nTwo.\n"
            )
        }
    )
    assert entries(base) == [(date, title, None), ("2020-12-31", "Other", "a/b")]
    assert base.findings() == []


def test_one_date_decides_the_order_for_the_file(base):
    base.write({"a.md": "## 03/04/2026 A\n\nx\n\n## 17/04/2026 B\n\nx\n"})
    assert [date for date, _, _ in entries(base)] == ["2026-04-03", "2026-04-17"]


def test_ambiguous_dates_are_not_guessed(base):
    base.write({"a.md": "## 03/04/2026 A\n\nx\n\n## 05/04/2026 B\n\nx\n"})
    (finding,) = base.open().lint()
    assert (finding.rule, finding.severity) == ("ambiguous-date", "warning")
    assert "date_order" in finding.message
    assert [note.id for note in base.open().notes] == ["a-a", "a-b"]
    base.write({"kb.toml": 'date_order = "month-first"'})
    assert [date for date, _, _ in entries(base)] == ["2026-03-04", "2026-05-04"]
    assert base.findings() == []


def test_repeats_groups_templates_and_sections(base):
    text = (
        "# Log\n\n```\n## 2026-01-01: Template\n```\n\n## March 2026\n\n"
        "### 2026-03-01: Same\n\nOne.\n\n"
        "### Lesson\n\nStays in its entry.\n\n### 2026-03-01: Same\n\n"
        "#### 2026-03-02 update\n\nx\n\n#### Notes\n\nTwo.\n"
    )
    opened = base.write({"JOURNAL.md": text}).open()
    assert [note.id for note in opened.notes] == ["2026-03-01-same", "2026-03-01-same-2"]
    assert opened.lessons()[0].sources[0].id == "2026-03-01-same"
    assert opened.get("JOURNAL").path == "JOURNAL.md"


@pytest.mark.parametrize(
    ("name", "settings", "count"),
    [("card.md", "", 1), ("DEVLOG.md", "", 2), ("card.md", 'journals = ["card.md"]', 2)],
)
def test_a_card_with_dated_updates_is_not_split(base, name, settings, count):
    text = "---\nid: x\n---\n## 2026-01-01: A\n\nx\n\n## 2026-01-02: B\n\ny\n"
    assert len(base.write({name: text, "kb.toml": settings}).open().notes) == count


def test_a_note_with_a_dated_title_or_one_update_stays_whole(base):
    base.write(
        {
            "journal/a.md": "# 2026-01-05: Fix\n\nx\n",
            "b.md": "# Bug\n\nx\n\n## Update 2026-01-02\n\nMuch more text.\n",
        }
    )
    assert [(n.id, n.title, str(n.date)) for n in base.open().notes] == [
        ("b", "Bug", "None"),
        ("a", "Fix", "2026-01-05"),
    ]


def test_list_filters(base):
    base.write(
        {
            "plans/2026-02-01-a.md": "An #infra/db plan, not #fff or #12.",
            "cards/2026-01-01-b.md": "x",
            "journal/c.md": "---\ntags: [Infra]\n---\n",
        }
    )

    def listed(*flags):
        return [note["id"][-1] for note in base.json("list", *flags)]

    assert listed() == ["a", "b", "c"]
    assert listed("--type", "QA") == ["b"]
    assert listed("--tag", "infra") == ["a", "c"]
    assert listed("--since", "Jan 15, 2026") == ["a"]
    assert base.json("list")[0]["tags"] == ["infra/db"]
    assert "unambiguous" in base.refused("list", "--since", "01/02/2026")


def test_a_year_comes_from_the_nearest_dated_entry_and_stays_out_of_the_id(base):
    base.write({"DEVLOG.md": "## Dec 30 - A\n\nx\n\n## 2026-01-02 B\n\nx\n"})
    assert [(note.id, str(note.date)) for note in base.open().notes] == [
        ("devlog-dec-30-a", "2025-12-30"),
        ("2026-01-02-b", "2026-01-02"),
    ]


def test_a_list_can_be_a_journal(base):
    base.write(
        {"LOG.md": "# Log\n\n- 2026-01-02: Cut it\n  - **Rule:** Mind.\n- 2026-01-03: Ship\n"}
    )
    assert entries(base) == [("2026-01-02", "Cut it", None), ("2026-01-03", "Ship", None)]
    assert [lesson["id"] for lesson in base.json("lessons")] == ["2026-01-02-cut-it#mind"]


def test_a_timeline_is_no_journal(base):
    days = "".join(f"## May {day}, 2026\n\nIt was still down all day.\n\n" for day in (1, 2))
    assert entries(base.write({"outage.md": f"# Outage\n\n## Timeline\n\n{days}"})) == []


def test_the_journal_file_is_always_split(base):
    base.write({"kb.toml": 'journal_file = "a.md"', "a.md": "---\nid: x\n---\n## 2026-01-02 A\nx"})
    assert entries(base) == [("2026-01-02", "A", None)]
