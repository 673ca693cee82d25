"""The site in Chromium: its lists, its menu and its pages at large."""

import pytest
from playwright.sync_api import expect

from tests import browsing
from tests.browsing import PHONE, watched
from tests.driving import PROJECT, Base, tool

browser, publish, page = browsing.browser, browsing.publish, browsing.page

TRAP = "<img src=x onerror=alert(1)>"
HOSTILE = {
    f"cards/{TRAP}.md": f"""---
title: '</title><script>alert(1)</script>{TRAP} trap'
type: '"{TRAP}'
branch: '{TRAP}'
tags: ['"{TRAP}']
aliases: ['"{TRAP}x']
affects: "[[{TRAP} topic]]"
symptoms: ['`{TRAP}`']
---
## trap `{TRAP}`

<script>alert(1)</script>

<div id="__config" class="md-header" onmouseover="alert(1)" style="position:fixed">trap</div>

[a](javascript:alert(1)) <a href="JaVa&#83;cript:alert(1)">b</a> <a href=" data:text/html,x">c</a>
<svg onload=alert(1)> <iframe src="javascript:alert(1)"></iframe>
<details open ontoggle=alert(1)>d</details>
[[other|`{TRAP}`]] [[{TRAP} gone]] [svg](live.svg)

```"{TRAP}
x
```

!!! x"onmouseover="alert(1) y
    z

## Lesson: `{TRAP}`

`{TRAP}`
""",
    "cards/other.md": f"[[{TRAP}]]",
    "cards/live.svg": (
        '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"><script>alert(1)</script></svg>'
    ),
}
WIDE = f"""# Wide

> [!tip] Callout
> With a [[closures-bind-late|link]], a [[gone]] one and a #tag.[^1]

| {"wide | " * 20}
|{"-|" * 20}

```python
x = {"1 + " * 60} 1  # comment
```

- [ ] {"long" * 40}

![[generators-run-once#Prevention]]

[^1]: A footnote.
"""


@pytest.fixture(scope="module")
def site(publish, tmp_path_factory):
    base = Base(tmp_path_factory.mktemp("example")).write({"wide.md": WIDE})
    for folder in ("cards", "journal"):
        Base(base.root / folder).copy(PROJECT / folder)
    return publish("example", base)


def test_lesson_filters(page, site):
    page.goto(site + "lessons/")
    lessons, filters = page.locator(".kb-lesson"), page.locator("#kb-lesson-filters")
    filters.get_by_label("Kind").select_option("dead-end")
    expect(lessons).to_have_count(3)
    filters.get_by_label("Tag").select_option("copying")
    page.reload()
    expect(lessons).to_have_count(1)
    lessons.get_by_role("link").first.click()
    expect(page.locator(":target")).to_contain_text("Both are shallow copies too")


@pytest.mark.parametrize("action", ["hover", "focus"])
def test_previews(page, site, action):
    page.goto(site + "notes/2026-02-20-coupons/")
    getattr(page.get_by_role("link", name="the card"), action)()
    expect(page.get_by_role("tooltip")).to_contain_text("Bind the value as the function is made")
    page.keyboard.press("Escape")
    expect(page.get_by_role("tooltip")).to_have_count(0)


def test_an_alias_redirects(page, site):
    page.goto(site + "notes/write-only-state/#solution")
    expect(page).to_have_url(site + "notes/semantically-dead-code/#solution")


@pytest.fixture(scope="module")
def large(publish, tmp_path_factory):
    """Its lists take two pages."""
    entries = (
        f"## 2026-0{1 + n % 2}-01: N{n}\n\n#t{n % 100}\n\n**Rule:** Keep r{n} short.\n\n"
        for n in range(300)
    )
    card = "---\ndate: 2025-01-01\n---\n# Old card\n\nSee lib/Old/parse.py and lib/new.py."
    base = Base(tmp_path_factory.mktemp("large"))
    return publish("large", base.write({"LOG.md": "".join(entries), "cards/a.md": card}))


def test_a_filter_covers_every_page_of_a_list(page, large):
    page.goto(large + "lessons/?tag=t99")
    expect(page.locator(".kb-lesson")).to_have_count(3)
    page.locator(".kb-lesson h2 a", has_text="r299").click()
    expect(page.locator(":target")).to_contain_text("r299")


def test_the_journal_is_filtered_by_type(page, large):
    page.goto(large + "journal/?other=kept")
    page.locator("article").get_by_label("Type").select_option("qa")
    expect(page.locator(".kb-listing")).to_contain_text("Old card")
    expect(page.locator(".kb-group")).to_have_text(["January 2025"])
    expect(page.locator("output.kb-total")).to_have_text("1 of 301 notes")
    expect(page).to_have_url(large + "journal/?other=kept&type=qa")
    page.locator("article").get_by_label("Type").select_option("journal")
    expect(page.locator(".kb-group")).to_have_text(["February 2026", "January 2026"])
    page.locator("article").get_by_label("Type").select_option("")
    expect(page.locator(".kb-timeline > li")).to_have_count(150)


def test_a_filter_says_when_a_page_failed_to_load(browser, large):
    with watched(browser, expected=["status of 503"]) as page:
        page.route("**/page_2/", lambda route: route.fulfill(status=503), times=1)
        page.goto(large + "lessons/?kind=lesson")
        expect(page.locator("output.kb-total")).to_contain_text("1 of 2 pages failed to load")
        page.locator("article").get_by_label("Tag").select_option("t99")
        expect(page.locator("output.kb-total")).to_have_text("3 of 300 lessons")


def test_a_file_is_found_by_part_of_its_path(page, large):
    page.goto(large + "files/")
    page.get_by_label("Path").press_sequentially("parse old")
    expect(page.locator(".kb-listing li")).to_have_count(1)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".kb-timeline")).to_contain_text("Old card")


def test_the_404_page_finds_its_site_and_offers_a_search(browser, site):
    with watched(browser, expected=["status of 404", "MIME type"]) as page:
        page.goto(site + "notes/dead-code/")
        offer = page.get_by_role("link", name="Search for “dead code”")
        expect(offer).to_have_attribute("href", site + "?q=dead+code")
        page.locator("article").get_by_role("link", name="Lessons").click()
        expect(page).to_have_url(site + "lessons/")


def test_on_a_phone_tab_reaches_the_menu_and_skips_what_is_hidden(browser, site):
    on_screen = """() => {
        const box = document.activeElement.getBoundingClientRect();
        return box.right > 0 && box.left < innerWidth;
    }"""
    with watched(browser, **PHONE) as page:
        page.goto(site + "notes/closures-bind-late/")
        reached = []
        for _ in range(12):
            page.keyboard.press("Tab")
            assert page.evaluate(on_screen)
            reached.append(page.evaluate("document.activeElement.ariaLabel"))
        assert "Menu" in reached
        menu = page.get_by_role("button", name="Menu")
        menu.press("Enter")
        expect(menu).to_have_attribute("aria-expanded", "true")
        page.keyboard.press("Escape")
        expect(page.locator(".md-sidebar--primary")).to_be_hidden()
        page.keyboard.press("Space")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page).to_have_url(site + "journal/")


def test_nothing_from_a_note_runs(page, publish, base):
    url = publish("hostile", base.write(HOSTILE))
    note = "notes/img-src-x-onerror-alert-1/"
    for path in (
        "",
        "lessons/",
        "cards/",
        "tags/",
        "wanted/",
        "graph/?centre=notes/other",
        "tags/img-src-x-onerror-alert-1/",
        "notes/other/",
        note,
    ):
        page.goto(url + path)
        page.wait_for_load_state("networkidle")
        dangers = (
            "[onerror], [onload], [onmouseover], [ontoggle], iframe, img[src=x], article "
            ":is(script, [style*=fixed])"
        )
        expect(page.locator(dangers)).to_have_count(0)
        assert {
            link.partition(":")[0]
            for link in page.eval_on_selector_all(
                "article a:any-link",
                "all => all.map(a => new URL(a.getAttribute('href'), location).href)",
            )
        } <= {"http"}
    assert TRAP in page.title()
    page.goto(url + "notes/other/")
    page.locator(".kb-body a").hover()
    expect(page.get_by_role("tooltip")).to_contain_text(TRAP)
    page.goto(url + note)
    page.get_by_role("link", name="svg", exact=True).click()
    expect(page.locator("svg > image")).to_have_count(1)


KINDS = [
    "",
    "journal/",
    "lessons/",
    "cards/",
    "tags/",
    "tags/shared-state/",
    "topics/import-filters/",
    "files/",
]
KINDS += [
    "files/shop-cart-py/",
    "todo/",
    "wanted/",
    "graph/",
    "graph/?centre=notes/semantically-dead-code",
    "notes/wide/",
    "notes/2026-03-02-the-skip-option-did-nothing/",
]
KINDS += ["notes/naive-and-aware-datetimes/"]


@pytest.mark.parametrize(
    ("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 375), ("dark", 375)]
)
def test_accessible_and_never_too_wide(browser, site, scheme, width):
    axe, problems = tool("axe-core", ".tools/node_modules/axe-core/axe.min.js"), []
    with watched(
        browser,
        color_scheme=scheme,
        viewport={"width": width, "height": 800},
        reduced_motion="reduce",
    ) as page:
        for path in KINDS:
            page.goto(site + path)
            if "graph" in path:
                expect(page.locator(".kb-graph circle").first).to_be_visible()
            page.add_script_tag(path=axe)
            found = page.evaluate(
                "axe.run({resultTypes: ['violations']}).then(result => result.violations)"
            )
            serious = [v for v in found if v["impact"] in ("serious", "critical")]
            problems += [
                (path, v["id"], node["html"][:150], node["failureSummary"][:250])
                for v in serious
                for node in v["nodes"][:2]
            ]
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    assert problems == []
