"""The graph page and the small graph of a note, in Chromium."""

import itertools

import pytest
from playwright.sync_api import expect

from tests import browsing
from tests.browsing import PHONE, watched
from tests.driving import Base

browser, publish, page = browsing.browser, browsing.publish, browsing.page

SPOKES = 15


@pytest.fixture(scope="module")
def site(publish, tmp_path_factory):
    """A hub with spokes of as many types, a pair that only shares a tag, and a crowd."""
    spokes = {
        f"spoke{n}.md": f"---\ntype: t{n}\n---\n# Spoke {n} has a title that is far too long to fit"
        for n in range(SPOKES)
    }
    crowd = "".join(f"## 2026-01-01: N{n}\n\n[[n{n // 2}]]\n\n" for n in range(120))
    notes = {
        "hub.md": "# Hüb\n\n#same " + " ".join(f"[[spoke{n}]]" for n in range(SPOKES)),
        "small.md": "# Small\n\n#same [[spoke0]] [[spoke1]] src/a.py",
        "other.md": "---\naliases: [Samovar]\n---\n# Other\n\nsrc/a.py",
        "LOG.md": crowd,
    }
    return publish("graph", Base(tmp_path_factory.mktemp("graph")).write(spokes | notes))


def assert_labels_are_apart(graph, count):
    labels = graph.locator("text:visible")
    expect(labels).to_have_count(count)
    frame = graph.locator("svg").bounding_box()
    boxes = labels.evaluate_all("all => all.map(label => label.getBoundingClientRect())")
    assert all(frame["x"] <= b["left"] and b["right"] <= frame["x"] + frame["width"] for b in boxes)
    for a, b in itertools.combinations(boxes, 2):
        assert abs(a["y"] - b["y"]) > 12 or a["left"] > b["right"] or b["left"] > a["right"]


def test_the_whole_graph_shows_a_part_in_colours_that_do_not_repeat(page, site):
    page.goto(site + "graph/")
    expect(page.locator(".kb-graph output")).to_have_text("Showing 120 of 139 notes and files")
    boxes = page.locator(".kb-graph [type=checkbox]")
    colours = boxes.evaluate_all("all => all.map(box => box.style.accentColor)")
    assert len(set(colours)) == len(colours) == SPOKES + 3


@pytest.mark.parametrize("screen", [{}, PHONE])
def test_a_note_stands_in_the_middle_of_its_named_neighbours(browser, site, screen):
    with watched(browser, **screen) as page:
        page.goto(site + "graph/?centre=notes/hub")
        graph = page.locator(".kb-graph")
        assert_labels_are_apart(graph, 1 + SPOKES)
        frame = graph.locator("svg").bounding_box()
        dot = graph.locator(".kb-centre circle").bounding_box()
        for start, size in (("x", "width"), ("y", "height")):
            middle = frame[start] + frame[size] / 2
            assert dot[start] + dot[size] / 2 == pytest.approx(middle, abs=3)
        expect(graph.locator(".kb-graph__neighbours li")).to_have_count(SPOKES)
        graph.get_by_role("button", name="Centre the graph on Spoke 0").press("Enter")
        expect(page).to_have_url(site + "graph/?centre=notes%2Fspoke0")
        expect(graph.locator(".kb-graph__neighbours li a")).to_have_text(["Hüb", "Small"])
        page.go_back()
        expect(graph.locator(".kb-centre")).to_have_accessible_name("Hüb")


def test_the_finder_knows_aliases_and_shows_whole_titles(browser, site):
    with watched(browser, **PHONE) as page:
        page.goto(site + "graph/")
        matches = page.get_by_role("list", name="Matches").get_by_role("button")
        page.get_by_label("Centre on").fill("samov")
        expect(matches).to_have_text(["Other (Samovar)"])
        page.get_by_label("Centre on").fill("spoke 14")
        assert matches.first.evaluate("one => one.scrollWidth <= one.clientWidth")
        assert matches.first.bounding_box()["width"] < 375


def test_matches_are_offered_as_you_type(page, site):
    page.goto(site + "graph/")
    field, matches = page.get_by_label("Centre on"), page.get_by_role("list", name="Matches")
    field.fill("zebra")
    expect(page.locator(".kb-graph output")).to_have_text("“zebra” was not found.")
    field.fill("hub")
    expect(page.locator(".kb-centre")).to_have_accessible_name("Hüb")
    field.fill("n11")
    expect(matches).to_contain_text("and 3 more")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.reload()
    expect(page.locator(".kb-centre")).to_have_accessible_name("N110")
    expect(field).to_have_value("N110")


def test_a_pinch_zooms(browser, site):
    with watched(browser, **PHONE) as page:
        page.goto(site + "graph/?centre=notes/small")
        dots = page.locator(".kb-graph circle")
        expect(dots).to_have_count(4)

        def span():
            return abs(dots.nth(1).bounding_box()["x"] - dots.nth(2).bounding_box()["x"])

        before, y = span(), dots.first.bounding_box()["y"] - 40
        touch = page.context.new_cdp_session(page)
        for kind, gap in [("touchStart", 30), ("touchMove", 45), ("touchMove", 60)]:
            points = [{"x": 187 + side * gap, "y": y} for side in (-1, 1)]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert span() == pytest.approx(2 * before, rel=0.1)


def test_the_small_graph_puts_links_first_and_counts_the_rest(browser, site):
    with watched(browser, **PHONE) as page:
        page.goto(site + "notes/hub/")
        graph = page.locator(".kb-graph")
        assert_labels_are_apart(graph, 13)
        expect(graph.locator("line.kb-related")).to_have_count(0)
        expect(graph).to_contain_text("3 more links are left out")
        graph.get_by_role("link", name="Open in the graph").tap()
        expect(graph.locator("output")).to_have_text(f"{SPOKES} neighbours")
        page.goto(site + "notes/small/")
        spokes = graph.locator("line.kb-spoke")
        dashes = spokes.evaluate_all("all => all.map(l => getComputedStyle(l).strokeDasharray)")
        assert [dash == "none" for dash in dashes] == [True, True, True, False, False]
        expect(graph).to_contain_text("Related, but not linked")


@pytest.mark.parametrize("path", ["graph/?centre=notes/small", "notes/small/"])
def test_drag_zoom_filter_and_click(page, site, path):
    page.goto(site + path)
    graph = page.locator(".kb-graph")
    dot = graph.locator("svg").get_by_role("link", name="Spoke 0").locator("circle")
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
    expect(graph.locator("[data-type=file]")).to_have_count(1)
    graph.get_by_label("file", exact=True).uncheck()
    expect(graph.locator("[data-type=file]")).to_have_count(0)
    dot.click()
    expect(page).to_have_url(site + "notes/spoke0/")
