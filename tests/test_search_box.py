"""The site's search box in Chromium, and that it reads and ranks as `kb search` does."""

import json
import random
import subprocess
import unicodedata
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kb.search import query
from kb.site import search_index
from kb.text import terms
from tests import browsing, test_search
from tests.driving import BIN, PROJECT, Base

browser, publish, page = browsing.browser, browsing.publish, browsing.page

NOTES = test_search.NOTES | {
    "troubles.md": test_search.TROUBLES,
    "front.md": (
        "---\naliases: [Samovar]\ncommit: 3f2a1c9d7e5b3f2a1c9d7e5b3f2a1c9d7e5b3f2a\n"
        "files: [lib/boiler.go]\nowner: Quokka\n---\nText. <!-- wombat -->"
    ),
    "also.md": "It is in `lib/boiler.go`.\n\n![[zh]]",
    "draft.md": "---\ndraft: true\n---\nAardvark.",
    **{f"kettle-{n}.md": f"---\ntags: [big pot]\n---\nKettle{' lid' * n}." for n in range(11)},
}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    return Base(tmp_path_factory.mktemp("box")).write(NOTES)


@pytest.fixture(scope="module")
def site(publish, notes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search_index, "_CHARACTERS_IN_A_PART", 100)
        patch.setattr(search_index, "_PAGES_IN_A_BATCH", 10)
        return publish("box", notes)


def ask(page, typed):
    """The address of each result, less the site's own."""
    page.get_by_role("searchbox").fill(typed)
    expect(page.get_by_role("search")).to_have_attribute("aria-busy", "false")
    links = page.locator(".kb-search li a").evaluate_all("links => links.map((link) => link.href)")
    return [link.removeprefix(page.evaluate("kb.base.href")) for link in links]


def in_browser(page, module, function, inputs, *rest):
    script = """async ([module, name, inputs, rest]) => {
      const found = await import(new URL(`assets/kb/search/${module}.js`, kb.base));
      return JSON.stringify(JSON.parse(inputs).map((input) => found[name](input, ...rest)));
    }"""
    return json.loads(page.evaluate(script, [module, function, json.dumps(inputs), list(rest)]))


def test_python_and_javascript_make_the_same_terms(page, site):
    chance = random.Random(1)
    texts = [file.read_text(encoding="utf-8") for file in (PROJECT / "docs").glob("*.md")]
    endings = """s es ies sses ed eed ing y e ll at bl iz ational tional enci izer bli alli entli
        eli ousli ization ator alism iveness aliti biliti logi icate ative ical ful ness al ence er
        ible ement ment ou ion sion tion ous ive ize ied ly li fulli lessli ogist ant ism""".split()
    starts = "past inter gener univers proc succ even out add sk new".split()
    texts += [start + ending for start in starts for ending in endings]
    texts += [
        "".join(chance.choices("aeiyybcstlw", k=chance.randrange(6)))
        + "".join(chance.choices(endings, k=chance.randrange(3)))
        for _ in range(20_000)
    ]
    letters = [
        chr(code) for code in range(0x20000) if unicodedata.category(chr(code)) not in "Cn Cs Co"
    ]
    texts += [f"{letter} a{letter}b" for letter in letters]
    page.goto(site)
    found = in_browser(page, "terms", "analyse", texts)
    assert [t for t, f in zip(texts, found, strict=True) if f != terms.analyse(t)._asdict()] == []


def test_python_and_javascript_read_a_query_alike(page, site):
    chance = random.Random(2)
    pieces = [
        *'"“” _#+:\n',
        *"the retry storms HTTPError C f 缓存 é tag: Type: x1".split(),
        " ",
        " ",
    ]
    typed = ["".join(chance.choices(pieces, k=chance.randrange(14))) for _ in range(3000)]
    typed.append(" ".join(f"w{n}" for n in range(300)))
    page.goto(site)
    found = in_browser(page, "query", "parse", typed, sorted(terms.STOP_TERMS))
    assert found == json.loads(json.dumps([query.parse(text)._asdict() for text in typed]))


def test_the_box_ranks_as_the_command_does(page, site, notes):
    page.goto(site)
    opened = notes.open()
    others = ["2026-01-02T10:00:01Z retry storm", "storm retry", "lid kettle", "the", "samovar"]
    for typed in [typed for typed, _ in test_search.QUERIES] + others + ["zebra", "kettlezzz"]:
        found = [url.split("/")[1] for url in ask(page, typed) if url.startswith("notes/")]
        assert found == [hit.id for hit in opened.search(typed, 8)], typed


def test_choosing_a_tag_keeps_one_that_is_part_of_an_error(page, site):
    page.goto(site)
    ask(page, "shop tag:latest")
    expect(page.locator(".kb-search output")).to_have_text("1 result, with tag:latest as text")
    page.locator(".kb-search").get_by_label("Tag").select_option("big pot")
    expect(page.get_by_role("searchbox")).to_have_value('shop tag:latest tag:"big pot"')


def test_front_matter_evidence_and_file_pages_are_found(page, site):
    page.goto(site)
    assert ask(page, "3f2a1c9d7e5b3f2a1c9d7e5b3f2a1c9d7e5b3f2a") == ["notes/front/"]
    first, *others = ask(page, "lib/boiler.go")
    assert first.startswith("files/")
    assert sorted(others) == ["notes/also/", "notes/front/"]
    assert first not in ask(page, "boiler kettle")


def test_the_index_holds_nothing_that_the_pages_withhold(page, site):
    page.goto(site)
    assert ask(page, "aardvark wombat quokka") == []


def test_a_result_leads_to_its_section_and_back_restores_the_query(page, site):
    page.goto(site + "tags/")
    assert ask(page, "socket timeout proxy")[0] == "notes/troubles/#the-login-loops"
    expect(page.locator(".kb-search li").first.locator("mark")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(site + "notes/troubles/#the-login-loops")
    expect(page.locator(":target")).to_contain_text("The login loops")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("socket timeout proxy")
    expect(page.locator(".kb-search li").first).to_be_visible()


def test_enter_right_after_a_paste_opens_the_new_result(page, site):
    page.goto(site)
    ask(page, "kettle")
    page.get_by_role("searchbox").evaluate("""(box) => {
      box.value = "templates";
      box.dispatchEvent(new Event("input"));
      box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    }""")
    expect(page).to_have_url(site + "notes/cpp/")


def test_an_unfinished_word_finds_longer_ones_and_says_so(page, site):
    page.goto(site)
    assert ask(page, "templ") == ["notes/cpp/"]
    expect(page.locator(".kb-search output")).to_have_text("1 result for “templ…”")
    assert ask(page, "templ ") == []


def test_the_menus_write_filters_and_more_results_follow(page, site):
    page.goto(site + "?q=kettle storm")
    results = page.locator(".kb-search li")
    expect(results).to_have_count(8)
    page.locator(".kb-search [name=tag]").select_option("big pot")
    expect(page.locator(".kb-search output")).to_have_text("11 results")
    expect(page.get_by_role("searchbox")).to_have_value('kettle storm tag:"big pot"')
    page.get_by_role("button", name="More results").click()
    expect(results).to_have_count(11)
    expect(results.nth(8).get_by_role("link")).to_be_focused()
    page.locator(".kb-search [name=type]").select_option("debug")
    expect(results).to_have_count(0)
    page.locator(".kb-search [name=tag]").select_option("")
    expect(results).to_have_count(1)


def test_the_panel_closes_when_the_focus_leaves(page, site):
    page.goto(site)
    panel = page.locator(".kb-search__panel")
    for leave in (
        lambda: page.keyboard.press("Shift+Tab"),
        lambda: page.keyboard.press("Escape"),
        lambda: page.mouse.click(5, 500),
    ):
        page.keyboard.press("/")
        ask(page, "kettle")
        panel.locator("output").click()
        expect(panel).to_be_visible()
        page.get_by_role("searchbox").focus()
        leave()
        expect(panel).to_be_hidden()


def test_the_box_is_wide_on_a_phone(page, site):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(site)
    page.get_by_role("searchbox").click()
    assert page.get_by_role("searchbox").bounding_box()["width"] > 350


def test_only_what_a_query_needs_is_loaded(page, site):
    asked = []
    page.on("request", lambda request: asked.append(urlsplit(request.url).path))
    page.goto(site)
    assert not [path for path in asked if "/kb/search/" in path]
    ask(page, "templates")
    assert [path.split("/")[-2] for path in asked if path.endswith(".json")][-3:] == [
        "search",
        "terms",
        "pages",
    ]


def test_a_failed_load_says_so_and_the_next_try_works(browser, site):
    page = browser.new_page()
    page.route("**/terms/*.json", lambda route: route.fulfill(status=503))
    page.goto(site)
    assert ask(page, "templates") == []
    expect(page.locator(".kb-search output")).to_contain_text("could not be loaded")
    page.unroute("**/terms/*.json")
    assert ask(page, "templates ") == ["notes/cpp/"]
    page.close()


def test_the_own_pages_of_a_site_are_found(page, site, base):
    base.write(
        {
            "mkdocs.yml": "site_name: Own\ntheme: {name: material, font: false}\nplugins: [kb]",
            "kb.toml": 'sources = ["cards"]',
            "cards/a.md": "Kettle.",
            "docs/index.md": "# Manual\n\n## Tea & cake\n\nFill the kettle with water.",
            "docs/hidden.md": "---\nsearch: {exclude: true}\n---\nKettle.",
        }
    )
    subprocess.run([BIN / "mkdocs", "build", "-q"], check=True)

    def serve(route):
        path = base.root / "site" / urlsplit(route.request.url).path.partition("/own/")[2]
        route.fulfill(path=path / "index.html" if path.is_dir() else path)

    page.route("**/*", serve)
    page.goto(site + "own/")
    assert ask(page, "kettle") == ["notes/a/", site + "own/#tea-cake"]
