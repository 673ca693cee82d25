"""Programs written against a release, and what users stored with it, keep working."""

from tests import released
from tests.driving import PROJECT

SETTINGS_1 = """
sources = ["notes", "docs/**/*.md"]
exclude = ["notes/old/"]
journals = ["notes/diary.md"]
journal_dir = "notes/log"
cards_dir = "notes/cards"
templates_dir = "forms"
baseline = "accepted.json"
date_order = "day-first"
lint = {stale-path = "warning"}
words = {lesson = ["Merke"], dead-end = ["Irrweg"], generic = ["Allgemein"]}
folder_types = {adr = "decision"}

[site]
name = "Notes"
url = "https://example.com/kb/"
repo_url = "https://example.com/team/project"
repo_branch = "main"
repo_host = "gitlab"
"""
BASELINE_1 = """{
  "version": 1,
  "findings": [
    {"path": "docs/adr/a.md", "rule": "broken-link", "target": "gone", "count": 1}
  ]
}
"""


def test_every_released_flag_key_and_name_is_still_there():
    promised = set((PROJECT / "tests/released.txt").read_text().splitlines())
    assert promised - released.surface() == set()


def test_the_settings_baseline_and_templates_of_format_1_open(base):
    base.write(
        {
            "kb.toml": SETTINGS_1,
            "accepted.json": BASELINE_1,
            "forms/qa.md": "## Frage\n\n## Merke\n",
            "docs/adr/a.md": "[[gone]]\n\n## Merke\n\nKeep the pool small.\n",
            "notes/diary.md": "## 01/02/2026 First\n\nText.\n",
            "notes/old/b.md": "[[gone]]",
        }
    )
    assert [(note["id"], note["type"]) for note in base.json("list")] == [
        ("2026-02-01-first", "journal"),
        ("a", "decision"),
    ]
    assert base.findings() == []
    assert base.json("lessons")[0]["text"] == "Keep the pool small."
    card = base.json("new-card", "Pools", "--lesson", "Drain them.")["path"]
    assert card == "notes/cards/pools.md"
    assert "## Merke\n\nDrain them." in base.read(card)
