"""A lesson's id as a link, and wherever a note can be named."""

import pytest

from tests.reading_pages import built, dead_links

ID = "gotchas#freeze-clock-tests"
GOTCHAS = "# Gotchas\n\n- Round money once.\n- Freeze the clock in tests.\n- Pin the image.\n"


@pytest.fixture
def linked(base):
    return base.write({"cards/gotchas.md": GOTCHAS, "cards/a.md": f"# A\n\nSee [[{ID}]].\n"})


def test_lint_and_the_graph_follow_it(linked):
    linked.ok("lint", "--strict")  # on a cold cache, where no lesson has been read yet
    assert linked.targets("a") == ["gotchas"]


def test_a_near_miss_is_told_the_id(linked):
    linked.write({"cards/a.md": "[[gotchas#freeze-clock-test]] [x](gotchas.md#pin-image)\n"})
    near, markdown = linked.json("lint", "--format", "json")
    assert (near["rule"], near["suggestions"][0]) == ("broken-anchor", ID)
    assert markdown["rule"] == "broken-anchor"  # GitHub could not follow it
    assert ID in linked.refused("show", "gotchas#freeze-clock")


def test_new_notes_link_to_it_and_take_only_its_text(linked):
    entry = linked.json("new-entry", "One", "-m", "x", "--link", ID)
    card = linked.read(linked.json("new-card", "Clocks", "--from", ID)["path"])
    assert f"[[{ID}]]" in linked.read(entry["path"])
    assert f"From [[{ID}]]" in card and "Freeze the clock" in card and "Round" not in card
    assert linked.findings() == []


def test_it_follows_its_note(linked):
    linked.ok("mv", "gotchas", "cards/traps.md")
    assert "[[traps#freeze-clock-tests]]" in linked.read("cards/a.md")
    assert linked.findings() == []


def test_mv_says_when_the_new_name_ends_a_lesson(linked):
    linked.write({"cards/gotchas.md": GOTCHAS.replace("# Gotchas", "# Shop")})
    assert "has no such lesson" in linked.ok("mv", "gotchas", "cards/misc.md").err


def test_a_successor_is_a_working_link(linked):
    linked.ok("retire", "gotchas#pin-image", "--by", ID)
    assert "freeze-clock-tests]]" in linked.read("cards/gotchas.md")
    assert linked.findings() == []


def test_the_site_leads_to_the_lesson_and_embeds_it(linked):
    linked.write({"cards/b.md": f"# B\n\n![[{ID}]]\n"})
    site = built(linked)
    page, embedding = ((site / f"notes/{name}/index.html").read_text() for name in "ab")
    assert '#kb-lesson-freeze-clock-tests">Freeze the clock in tests</a>' in page
    assert "Freeze the clock" in embedding and "Round money" not in embedding
    assert not dead_links(site)


@pytest.mark.parametrize(
    "text",
    [
        GOTCHAS,
        "# Gotchas\n\n## Problem\n\nIt broke.\n\n## Prevention\n\nFreeze the clock in tests.\n",
        "# Gotchas\n\nIt broke.\n\n**Lesson:** Freeze the clock in tests.\n",
    ],
)
def test_a_card_made_from_a_lesson_has_that_lesson(base, text):
    base.write({"cards/gotchas.md": text}).ok("new-card", "Clocks", "--from", ID)
    (base.root / "cards/gotchas.md").unlink()
    assert [one["text"] for one in base.json("lessons")] == ["Freeze the clock in tests."]
