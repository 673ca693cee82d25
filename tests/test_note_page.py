"""A note's page in Chromium: maths, diagrams, footnotes, tables and links to blocks."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import browsing
from tests.browsing import watched
from tests.driving import Base, tool

browser, publish, page = browsing.browser, browsing.publish, browsing.page

FILLER = "Filler.\n\n" * 60
RICH = f"""---
summary: What a note can hold.
---
# Rich

Inline $x^*+y^*$, a footnote^[said aside] and [an app](obsidian://open?file=x).

$$
\\boxed{{E}} = {"a_1 + " * 40} \\frac{{1}}{{2}}
$$

- [/] begun
- [x] done

| Why | {"`a_long_identifier` | " * 8}
|{"-|" * 9}
| {"Prose that needs room. " * 6} | {"x | " * 8}

```mermaid
graph LR
  cache[The cache] --> db["<b onclick=alert(1)>Store</b>"]
```
"""
NOTES = {
    "rich.md": RICH,
    "wide.md": "```mermaid\ngraph LR\n" + " --> ".join(f"Station{n}" for n in range(14)) + "\n```",
    "ink.md": "![A black line](ink.svg)",
    "ink.svg": '<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0h9v9"/></svg>',
    "sum.md": "# Sum\n\nIt grows as $\\frac{n^2}{2}$ does.",
    "wrong.md": "```mermaid\nnot a diagram\n```\n",
    "blocks.md": (
        f"{FILLER}| head |\n|-|\n| cell |\n\n^table\n\nAfter the table.\n\n"
        f"> First.\n>\n> Last. ^quote\n\n- one\n- two ^item\n- three\n\n{FILLER}"
    ),
    "links.md": "[[blocks#^table|table]] [[blocks#^quote|quote]] [[blocks#^item|item]] [[sum]]",
}


@pytest.fixture(scope="module")
def site(publish, tmp_path_factory):
    script = Path(tool("mermaid", ".tools/node_modules/mermaid/dist/mermaid.min.js"))
    base = Base(tmp_path_factory.mktemp("notes")).write(NOTES)
    base.git("init", "-q")
    base.write({"kb.toml": 'site.mermaid = "vendor/m.js"', "vendor/m.js": script.read_bytes()})
    return publish("drawn", base.write({".gitignore": "vendor/"}))


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_all_of_it_can_be_seen(browser, site, scheme, width):
    axe = tool("axe-core", ".tools/node_modules/axe-core/axe.min.js")
    with watched(browser, color_scheme=scheme, viewport={"width": width, "height": 800}) as page:
        page.goto(site + "notes/rich/")
        expect(page.locator(".kb-diagram svg")).to_contain_text("The cache")
        expect(page.locator(".language-mermaid pre")).to_be_hidden()
        assert page.locator(".kb-diagram [onclick]").count() == 0
        letter, star = (page.locator("msup > *").nth(n).bounding_box() for n in (0, 1))
        assert star["y"] < letter["y"]
        arrow = page.locator(".footnote-backref")
        expect(arrow).to_have_css("opacity", "1")
        assert arrow.bounding_box()["width"] > 5
        assert page.locator("td").first.bounding_box()["width"] > 240
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.add_script_tag(path=axe)
        found = page.evaluate("axe.run('.kb-note').then(result => result.violations)")
        assert [(v["id"], v["nodes"][0]["html"]) for v in found] == []


def test_a_diagram_follows_the_colour_scheme(page, site):
    page.goto(site + "notes/rich/")
    node = page.locator(".kb-diagram .node rect").first
    light = node.evaluate("node => getComputedStyle(node).fill")
    page.get_by_title("Switch to dark mode").click()
    expect(node).not_to_have_css("fill", light)


def test_a_wide_diagram_scrolls_rather_than_shrinks(browser, site):
    with watched(browser, **browsing.PHONE) as page:
        page.goto(site + "notes/wide/")
        assert page.locator(".kb-diagram").get_by_text("Station0").bounding_box()["height"] > 12
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.get_by_text("Station13", exact=True).scroll_into_view_if_needed()
        expect(page.get_by_text("Station13", exact=True)).to_be_in_viewport()


def test_a_dark_drawing_has_a_light_ground_in_the_dark_theme(browser, site):
    with watched(browser, color_scheme="dark") as page:
        page.goto(site + "notes/ink/")
        expect(page.get_by_alt_text("A black line")).to_have_css(
            "background-color", "rgb(255, 255, 255)"
        )


def test_a_formula_can_be_read_in_a_preview_and_a_search_result(page, site):
    page.goto(site + "notes/links/")
    page.locator(".kb-body").get_by_role("link", name="Sum").focus()
    expect(page.locator("#kb-preview")).to_contain_text("It grows as (n^2)/2 does.")
    page.get_by_role("searchbox").fill("grows")
    expect(page.locator(".kb-search li")).to_contain_text("It grows as (n^2)/2 does.")


@pytest.mark.parametrize("path", ["notes/links/", "notes/rich/", "lessons/"])
def test_the_first_tab_offers_to_skip_the_navigation(page, site, path):
    page.goto(site + path)
    skip = page.get_by_role("link", name="Skip to content")
    expect(skip).not_to_be_in_viewport()
    page.keyboard.press("Tab")
    expect(skip).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("article #kb-content")).to_be_focused()


def test_a_wrong_diagram_stays_as_code_and_says_so(page, site):
    page.goto(site + "notes/wrong/")
    expect(page.locator(".kb-notice")).to_contain_text("This diagram is not drawn")
    expect(page.locator(".language-mermaid pre")).to_be_visible()


def test_without_the_setting_no_script_is_loaded(page, publish, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(publish("plain", Base(tmp_path).write(NOTES)) + "notes/rich/")
    expect(page.locator(".language-mermaid pre")).to_contain_text("graph LR")
    assert not any("mermaid" in url for url in requests)


@pytest.mark.parametrize(
    ("name", "words", "start"),
    [("table", "head cell", "th"), ("quote", "First. Last.", "blockquote"), ("item", "two", "li")],
)
def test_a_link_to_a_block_previews_it_and_lands_on_it(page, site, name, words, start):
    page.goto(site + "notes/links/")
    page.locator(".kb-body").get_by_role("link", name=name).focus()
    expect(page.locator("#kb-preview > :last-child")).to_have_text(words)
    page.keyboard.press("Enter")
    page.wait_for_url("**/blocks/*")
    block = page.locator(f".kb-body {start}", has_text=words.split()[0])
    expect(block).to_be_in_viewport(ratio=1)
    assert 48 <= block.bounding_box()["y"] < 200  # just under the header
