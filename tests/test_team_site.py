"""kb as a plugin in a team's own MkDocs site."""

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests import browsing
from tests.browsing import watched
from tests.reading_pages import Html, dead_links
from tests.test_site import mkdocs

browser, served = browsing.browser, browsing.served

FILES = {
    "docs/index.md": "# Welcome\n\nSee [the day](journal/2026-01-02-rain.md).",
    "docs/guide/deploy.md": "# Deploy\n\n## Roll back\n\nA zebra. [[a]]",
    "docs/journal/2026-01-02-rain.md": "# Rain\n\nA quokka. <!-- hush -->",
    "cards/a.md": "[Undo](../docs/guide/deploy.md#roll-back) [[deploy#Roll back]] [[b]]",
    "cards/b.md": "---\nrelated: ['[[deploy]]']\n---\n`docs/guide/deploy.md` ![[deploy]]",
}


def site_of(base, settings="", theme="material"):
    base.write(
        {"mkdocs.yml": f"site_name: Mine\ntheme: {theme}\nplugins: [search, kb]\n{settings}"}
    )
    mkdocs(base.root)
    assert dead_links(base.root / "site") == []
    return base.root / "site"


def pages_with(site, word):
    found = (file for file in site.rglob("*.html") if word in file.read_text(encoding="utf-8"))
    return [file.parent.relative_to(site).as_posix() for file in found]


@pytest.mark.parametrize("settings", [{}, {"kb.toml": 'sources = ["cards"]'}])
def test_a_note_links_to_a_page_of_the_team(base, settings):
    base.git("init", "-q")
    site = site_of(base.write(FILES | settings))
    links = Html(site / "kb/notes/a/index.html").values("href")
    assert list(links).count("../../../guide/deploy/#roll-back") == 2


def test_without_settings_no_page_is_published_twice(base):
    site = site_of(base.write(FILES))
    assert pages_with(site, "A zebra") == ["guide/deploy"]
    assert all(page.startswith("kb") for page in pages_with(site, "A quokka"))
    assert "url=../../kb/notes/2026-01-02-rain/" in base.read(
        "site/journal/2026-01-02-rain/index.html"
    )
    assert pages_with(site, "hush") == []


@pytest.mark.parametrize(
    ("home", "nav", "expected"),
    [
        ("docs/start.md", "", ["Knowledge base", "Start"]),
        ("docs/index.md", "", ["Start", "Knowledge base"]),
        ("docs/index.md", "nav: [kb/index.md, index.md]", ["Knowledge base", "Start"]),
        (
            "docs/index.md",
            "nav: [index.md, {Notes: kb/index.md}, {Log: kb/journal.md}]",
            ["Start", "Notes", "Log"],
        ),
    ],
)
def test_kb_takes_one_place_in_the_navigation(base, home, nav, expected):
    site = site_of(base.write({home: "# Start", "cards/a.md": "x"}), nav, "mkdocs")
    page = BeautifulSoup((site / "index.html").read_bytes(), "html.parser")
    assert [
        a.text.strip() for a in page.select(".navbar-nav:not(.ms-md-auto) > li > a")
    ] == expected


@pytest.mark.parametrize("theme", ["material", "mkdocs", "readthedocs"])
def test_the_graph_and_the_skip_link_work_in_any_theme(browser, served, base, theme):
    folder, url = served
    options = "font: false" if theme == "material" else "highlightjs: false"
    site_of(base.write(FILES), theme=f"{{name: {theme}, {options}}}").rename(folder / theme)
    with watched(browser) as page:
        page.goto(f"{url}{theme}/kb/graph/")
        expect(page.locator(".kb-graph circle").first).to_be_visible()
        assert page.locator(".kb-graph svg").bounding_box()["height"] > 400
        page.keyboard.press("Tab")
        expect(page.get_by_role("link", name="Skip to content")).to_be_in_viewport()
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")
        expect(page.get_by_label("Centre on")).to_be_focused()
