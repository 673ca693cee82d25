"""The site in Chromium, served under a sub-path. Every test also fails on any console error."""

import itertools
import socket
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.driving import PROJECT, Base, sample, tool

expect.set_options(timeout=20_000)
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


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"))


@pytest.fixture(scope="module")
def publish(tmp_path_factory):
    """Builds a folder of notes, and gives the URL of its site."""
    folder = tmp_path_factory.mktemp("sites")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def build(name, base):
        base.ok("build", "--out", folder / "sub" / name)
        return f"http://127.0.0.1:{server.server_port}/sub/{name}/"

    yield build
    server.shutdown()


@pytest.fixture(scope="module")
def site(publish, tmp_path_factory):
    base = Base(tmp_path_factory.mktemp("example")).write({"wide.md": WIDE})
    for folder in ("cards", "journal"):
        Base(base.root / folder).copy(PROJECT / folder)
    return publish("example", base)


@contextmanager
def watched(browser, **options):
    context, problems = browser.new_context(**options), []
    page = context.new_page()
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append("a script ran"), dialog.dismiss()))

    def refuse(route):
        problems.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.startswith("http://127.0.0.1:"), refuse)
    yield page
    context.close()
    assert problems == []


@pytest.fixture
def page(browser):
    with watched(browser) as opened:
        yield opened


def search(page, words):
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox", name="Search the notes")).to_be_focused()
    page.keyboard.type(words)
    return page.locator(".kb-search li")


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


@pytest.mark.parametrize("path", ["graph/", "notes/keep-state-with-its-owner/"])
def test_the_graph(page, site, path):
    page.goto(site + path)
    graph = page.locator(".kb-graph")
    dot = graph.get_by_role("link", name="Semantically dead code").locator("circle")
    dot.hover()
    start = dot.bounding_box()
    page.mouse.down()
    page.mouse.move(start["x"] + 30, start["y"] + 15, steps=4)
    page.mouse.up()
    dragged = dot.bounding_box()
    assert dragged["x"] > start["x"] + 15
    assert page.url == site + path
    graph.get_by_role("button", name="Zoom in").click()
    assert dot.bounding_box()["x"] != dragged["x"]
    expect(graph.locator("[data-type=file]").first).to_be_visible()
    graph.get_by_label("file", exact=True).uncheck()
    expect(graph.locator("[data-type=file]")).to_have_count(0)
    boxes = [label.bounding_box() for label in graph.locator("text:visible").all()]
    assert len(boxes) > 3
    for a, b in itertools.combinations(boxes, 2):
        assert (
            abs(a["y"] - b["y"]) > 12
            or a["x"] > b["x"] + b["width"] - 5
            or b["x"] > a["x"] + a["width"] - 5
        )
    dot.click()
    expect(page).to_have_url(site + "notes/semantically-dead-code/")


def test_a_large_base_shows_a_part_and_filters_all_of_it(page, publish, base):
    entries = (
        f"## 2026-01-01: N{n}\n\n[[n{n // 2}]] #t{n % 100}\n\n**Rule:** r{n}\n\n"
        for n in range(300)
    )
    url = publish("large", base.write({"LOG.md": "".join(entries)}))
    page.goto(url + "graph/")
    expect(page.locator(".kb-graph output")).to_contain_text("Showing 120 of 300")
    page.get_by_label("Centre on").fill("N299")
    expect(page.locator(".kb-centre")).to_have_accessible_name("N299")
    page.goto(url + "lessons/?tag=t99")
    expect(page.locator(".kb-lesson")).to_have_count(3)
    page.locator(".kb-lesson h2 a", has_text="N299").click()
    expect(page.locator(":target")).to_contain_text("r299")


def test_nothing_from_a_note_runs(page, publish, base):
    url = publish("hostile", base.write(HOSTILE))
    note = "notes/img-src-x-onerror-alert-1/"
    for path in (
        "",
        "lessons/",
        "cards/",
        "tags/",
        "wanted/",
        "graph/",
        "tags/img-src-x-onerror-alert-1/",
        "notes/other/",
        note,
    ):
        page.goto(url + path)
        expect(search(page, "trap").first).to_contain_text(f"<script>alert(1)</script>{TRAP}")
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
        for path in [*KINDS, "?searching"]:
            page.goto(site + path)
            if path == "?searching":
                expect(search(page, "cart").first).to_be_visible()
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


def test_serve_reloads_for_an_edited_and_a_new_note(page, base):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/"
    with base.write({"cards/a.md": "# First\n\nOld words."}).spawn(
        "serve", "--port", port
    ) as server:
        try:
            for _ in range(300):
                with (
                    suppress(OSError),
                    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url),
                ):
                    break
                time.sleep(0.1)
            page.goto(url + "cards/")
            base.write({"cards/a.md": "# First\n\nNew words."})
            expect(page.locator("article")).to_contain_text("New words.")
            base.write({"another/folder/b.md": "# Second\n\nA zebra."})
            expect(page.locator("article")).to_contain_text("Second")
            page.wait_for_load_state()
            expect(search(page, "zebra")).to_have_count(1)
            page.goto("about:blank")
        finally:
            server.terminate()


def test_a_search_of_the_sample_leads_to_the_card(page, publish):
    url = publish("tunacode", Base(sample("tunacode")))
    page.goto(url)
    expect(search(page, "vulture")).to_have_count(3)
    page.keyboard.press("Enter")
    expect(page).to_have_url(url + "notes/semantically-dead-code/")
