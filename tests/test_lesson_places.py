"""A lesson on the site: its address, when it applies, and whether it still holds."""

import pytest
from playwright.sync_api import expect

from kb.parse import status
from tests import browsing
from tests.browsing import PHONE, watched
from tests.driving import Base, tool

browser, publish, page = browsing.browser, browsing.publish, browsing.page

RULES = """\
---
date: 2020-01-01
---
# Lessons

- Close every socket that you open. (2026-02-03)
  <!-- kb-trigger: {"paths": ["src/**"], "regex": "<img src=x onerror=alert(1)>|`\\\\*"} -->
- Pin the old driver. (Superseded by [[lessons#close-every-socket-open]]: the driver is gone)
- Flush the log in src/gone.py before exit.
"""
LONG = "# Long\n\n" + "".join(f"## Part {n}\n\n{'Words. ' * 150}\n\n" for n in range(5))
NOTES = {
    "lessons.md": RULES,
    "long.md": LONG + "## Lesson\n\nRead to the very end.\n",
    "adr/0001-poll.md": "# Poll\n\nStatus: Superseded by ADR-2: polling cost too much\n\nWe poll.",
    "adr/0002-push.md": "# Push\n\nWe push.",
    "card.md": "# Card\n\n## Lesson: Round late\n\nStatus: retired: money is whole cents now\n\n"
    "Round once.\n\n## Lesson: Sort keys\n\nSort the keys of a map.",
    "journal/copied.md": "# 2026-05-05 Copied\n\n<!-- kb-reviewed: false -->\n\n"
    "## Lesson\n\nNever trust a copied sentence.\n\n- [ ] Copied task",
    **{f"leak{n}.md": "# A leak\n\n## Problem\n\nThe pool in lib/pool.py leaks." for n in "12"},
    "src/gone.py": "gone",
    "src/net/client.py": "",
    "client.md": "# Client\n\nSee src/net/client.py.",
}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    base = Base(tmp_path_factory.mktemp("places"))
    base.git("init", "-q")
    base.commit("Start", NOTES)
    base.git("rm", "-q", "src/gone.py")
    base.commit("Remove")
    return base


@pytest.fixture(scope="module")
def site(publish, notes):
    return publish("places", notes)


@pytest.mark.parametrize("note", ["long", "lessons"])
def test_a_lesson_has_a_permalink_on_a_phone(browser, site, note):
    with watched(browser, **PHONE) as page:
        page.goto(f"{site}notes/{note}/")
        link = page.get_by_role("link", name="Link to this lesson").first
        assert min(link.bounding_box()["width"], link.bounding_box()["height"]) >= 24
        link.tap()
        assert "#kb-lesson-" in page.url
        page.reload()
        expect(page.locator(".kb-lesson").first).to_be_in_viewport()


def test_a_long_note_has_its_contents_on_a_phone_only(browser, page, site):
    page.goto(site + "notes/long/")
    expect(page.locator(".kb-contents")).to_be_hidden()
    with watched(browser, **PHONE) as phone:
        phone.goto(site + "notes/long/")
        phone.locator(".kb-contents summary").tap()
        phone.locator(".kb-contents").get_by_role("link", name="Part 4").tap()
        expect(phone.get_by_role("heading", name="Part 4")).to_be_in_viewport()
        phone.goto(site + "notes/client/")
        expect(phone.locator(".kb-contents")).to_have_count(0)


@pytest.mark.parametrize("url", ["notes/lessons/", "lessons/", "files/src-net-client-py/", ""])
def test_a_trigger_is_shown_in_words_and_stays_text(page, site, url):
    page.goto(site + url)
    expect(page.locator(".kb-lesson__when")).to_have_text(
        "Applies when a changed line matches <img src=x onerror=alert(1)>|`\\*, in src/**"
    )
    expect(page.locator("article img")).to_have_count(0)


def test_a_lesson_has_its_own_date(page, site):
    page.goto(site + "lessons/")
    expect(page.locator(".kb-lesson", has_text="Close every").locator("time")).to_have_text(
        "2026-02-03"
    )


def test_a_retired_lesson_has_a_banner_with_its_reason_and_successor(page, site):
    page.goto(site + "notes/lessons/")
    banner = page.locator("li", has_text="Pin the old").locator(".kb-lesson__banner")
    expect(banner).to_contain_text("Retired: the driver is gone. Replaced by Close every socket")
    colour = "item => getComputedStyle(item).borderLeftColor"
    live, retired, _ = (item.evaluate(colour) for item in page.locator("li.kb-lesson").all())
    assert live != retired
    banner.get_by_role("link").click()
    expect(page.locator("li:has(:target)")).to_contain_text("that you open")
    page.goto(site + "notes/card/")
    expect(page.locator(".kb-lesson__banner")).to_have_text("Retired: money is whole cents now.")
    expect(page.locator(".kb-superseded")).to_have_count(0)


def test_a_status_line_gives_a_banner_and_an_edge(page, site, notes):
    page.goto(site + "notes/0001-poll/")
    expect(page.locator(".kb-superseded")).to_contain_text(
        "polling cost too much. Replaced by Push"
    )
    expect(page.locator(".kb-graph svg")).to_contain_text("Push")
    assert notes.targets("0001-poll", "superseded_by") == ["0002-push"]
    assert [edge["source"] for edge in notes.json("links", "0002-push")["incoming"]] == [
        "0001-poll"
    ]


def test_unreviewed_text_is_marked_and_stays_off_home(page, site):
    for url in ("notes/copied/", "lessons/", "journal/"):
        page.goto(site + url)
        expect(page.locator(".kb-lesson__mark", has_text="Unreviewed")).to_have_count(1)
    page.goto(site)
    assert "copied" not in page.locator(".kb-home").inner_text().lower()


def test_lessons_are_filtered_by_words_and_by_folder(page, site):
    page.goto(site + "lessons/")
    page.get_by_label("Words").fill("SOCKET every open")
    expect(page.locator(".kb-lesson h2")).to_contain_text(["Close every socket"])
    expect(page.locator(".kb-lesson")).to_have_count(1)
    page.goto(site + "files/")
    page.get_by_role("link", name="2 lessons in src/", exact=True).click()
    expect(page.locator(".kb-lesson")).to_have_count(2)


@pytest.mark.parametrize(
    "typed",
    [
        "./src/net/client.py",
        "src/net/client.py:42",
        "/home/me/x/src/net/client.py:4:2",
        "C:\\x\\src\\net\\client.py",
    ],
)
def test_the_file_filter_takes_a_path_as_it_is_pasted(page, site, typed):
    page.goto(site + "files/")
    expect(page.locator(".kb-tree li[data-item]", has_text="gone.py")).to_contain_text("deleted")
    page.get_by_label("Path").fill(typed)
    found = page.locator(".kb-tree li a")
    expect(found).to_have_text(["src/net/client.py", "src/**"], use_inner_text=True)


@pytest.mark.parametrize(("scheme", "width"), [("light", 375), ("dark", 1280)])
def test_axe_finds_nothing(browser, site, scheme, width):
    axe = tool("axe-core", ".tools/node_modules/axe-core/axe.min.js")
    with watched(browser, color_scheme=scheme, viewport={"width": width, "height": 800}) as page:
        notes = ["notes/lessons/", "notes/long/", "notes/card/", "notes/0001-poll/"]
        for path in ["", "lessons/", "files/", "files/src-gone-py/", *notes]:
            page.goto(site + path)
            page.add_script_tag(path=axe)
            found = page.evaluate("axe.run('article').then(result => result.violations)")
            assert [(path, v["id"], v["nodes"][0]["failureSummary"]) for v in found] == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_in_the_export_a_mark_stands_under_its_own_lesson(notes, tmp_path):
    notes.ok("export", tmp_path / "out")
    sections = (tmp_path / "out/docs/lessons.md").read_text().split("\n## ")
    for mark, words in [
        ("Retired", "Round"),
        ("Stale", "Flush the log"),
        ("Unreviewed", "Never"),
    ]:
        (marked,) = (section for section in sections if mark in section)
        assert words in marked.partition("\n")[0]
    assert "[](" not in (tmp_path / "out/docs/notes/lessons.md").read_text()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Status: retired: it moved (was: open)", "it moved"),
        ("**Status:** Superseded by [the new one](b.md) because it moved", "because it moved"),
        ("## Status\n\nDeprecated - it moved", "it moved"),
        ("| Status | Obsolete; it moved |", "it moved"),
        ("- Do it. (Retired: it moved (twice)) More.", "it moved (twice)"),
        ("**Superseded:** it moved", "it moved"),
        ("Status: superseded by [[b]]", ""),
        ("Status: retired\n\nDo it: now.", ""),
    ],
)
def test_the_reason_is_read_from_a_status_or_a_remark(text, reason):
    assert status.reason_in(text) == reason
