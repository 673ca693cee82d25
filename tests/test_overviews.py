"""What the overview pages say, read from the built site."""

import re
import subprocess

import pytest

from kb.site import code_files
from kb.site.mkdocs import themed
from kb.site.pages import listings
from tests.driving import BIN, Base
from tests.reading_pages import Html, dead_links

FIXES = "".join(
    f"## 2026-01-{n + 1:02}: Retry {n}\n\n#net\n\n**Root cause:** A slow{n} call.\n\n"
    f"**Lesson:** Cap wait{n} in `src/hot.py`.\n\n"
    for n in range(12)
)
NOTES = {
    "JOURNAL.md": FIXES + "## 2026-02-01: Calm\n\n#net #calm\n\n- [ ] Rest\n",
    "cards/one.md": "---\ndate: 2025-03-04\n---\n# One\n\n## Lesson\n\n"
    "Flush before `src/rare.py` exits. It buffers its output.",
    "cards/stale.md": "# Stale\n\n## Lesson\n\nLock in `src/gone.py` first.",
    "cards/old.md": "---\nstatus: deprecated\n---\n# Old\n\n## Lesson\n\nPin the old driver.",
    "cards/wide.md": "# Wide\n\n## Lessons\n\n- Quote every shell word in `src/sh.py`.\n"
    "- Close each socket in `src/rare.py`.",
    **{f"src/{name}.py": name for name in ("hot", "rare", "gone", "sh")},
}


def article(site, page):
    html = Html(site / page / "index.html")
    return html.source[html.source.index("<article") : html.source.rindex("</article>")]


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    base = Base(tmp_path_factory.mktemp("overviews"))
    base.git("init", "-q")
    base.commit("Start", NOTES)
    (base.root / "src/gone.py").unlink()
    base.commit("Remove")
    base.ok("build")
    assert dead_links(base.root / "site") == []
    return base.root / "site"


def test_a_file_shows_all_its_lessons_and_no_others(site):
    rare = words(article(site, "files/src-rare-py")).partition("Cited by")[0]
    assert ("Flush before" in rare, "Close each" in rare, "Quote every" in rare) == (
        True,
        True,
        False,
    )
    hot = article(site, "files/src-hot-py")
    assert hot.count('<article class="kb-lesson') == 12


def test_a_file_that_one_note_cites_is_listed(site):
    assert '"../files/src-sh-py/"' in article(site, "files")


def test_the_journal_has_every_dated_note_by_month(site):
    assert re.search(
        "February 2026.*Calm.*January 2026.*March 2025.*One", words(article(site, "journal"))
    )
    assert "Stale" not in article(site, "journal")


def test_home_names_a_trouble_with_its_place_and_its_notes(site):
    trouble = words(article(site, "")).partition("Recurring trouble")[2].partition("Top lessons")[0]
    assert re.match(r" Retry \d+ A slow\d+ call. In src/hot.py 12 notes Retry 11 ", trouble)


def test_recent_notes_include_dated_cards(base):
    base.write({"cards/a.md": "# 2026-02-02 Card", "journal/2026-01-01-entry.md": "x"}).ok("build")
    home = words(article(base.root / "site", ""))
    assert re.search("1 journal entry · 1 card.*Recent notes 2026-02-02 Card .*2026-01-01", home)


def test_a_lesson_says_its_headline_once(site):
    shown = words(article(site, "files/src-rare-py")).partition("Cited by")[0]
    assert (shown.count("Flush before"), shown.count("It buffers its output.")) == (1, 1)


def test_a_lesson_has_its_marks_below_its_headline(site):
    shown = words(article(site, "lessons"))
    assert "Lock in src/gone.py first. Stale src/gone.py no longer exists" in shown
    assert "Pin the old driver. Retired." in shown
    assert shown.count("Retired") == 1


def test_a_file_has_the_lessons_of_its_triggers_and_of_its_old_path(repo):
    def card(name, text, trigger=""):
        return {f"{name}.md": f"---\n{trigger}\n---\n# {name}\n\n## Lesson\n\nMind {name} {text}."}

    notes = card("cites", "in src/old.py") | card("other", "in src/b.py")
    notes |= card("covers", "well", "triggers: [{paths: ['src/*.py'], except: [src/b.py]}]")
    notes |= card("dismissed", "in src/new.py", "triggers: [{except: [src/new.py]}]")
    notes["whole.md"] = "# Whole\n\n<!-- kb-trigger: {paths: [src/new.py]} -->\n\nJust text."
    repo.commit("Start", notes | {"src/old.py": "old", "src/b.py": "b"})
    repo.git("mv", "src/old.py", "src/new.py")
    repo.ok("build")

    def shown(page):
        return sorted(
            re.findall(r'<h3><a href="../../notes/(\w+)', article(repo.root / "site", page))
        )

    assert shown("files/src-new-py") == ["cites", "covers", "whole"]
    assert shown("files/src-b-py") == ["other"]
    assert "old.py moved to src/new.py" in words(article(repo.root / "site", "files"))


def test_the_lessons_of_a_very_broad_pattern_are_linked_and_not_repeated(base, monkeypatch):
    monkeypatch.setattr(code_files, "_MOST_REPEATS", 1)
    card = "---\ntriggers: [{paths: ['*.py']}]\n---\n## Lesson\n\nMind every module."
    base.write({"a.md": card, "b.md": "See x.py, y.py and eg/z.py.", "x.py": "", "y.py": ""})
    base.ok("build")
    shown = words(article(base.root / "site", "files/x-py"))
    assert "The 1 lesson for *.py may apply here too. No lesson is about" in shown
    assert re.search(
        "y.py.*Not in this repository eg/z.py", words(article(base.root / "site", "files"))
    )


def test_a_month_stays_on_one_page(base, monkeypatch):
    monkeypatch.setitem(listings.listing.__kwdefaults__, "per_page", 5)
    days = [f"2026-0{month}-1{day}" for month in (1, 2, 3) for day in range(2 * month)]
    base.write({"JOURNAL.md": "".join(f"## {day} Work\n\n" for day in days)}).ok("build")
    pages = [article(base.root / "site", f"journal/{page}") for page in ("", "page_2", "page_3")]
    assert [(page.count("<h2"), page.count("<li")) for page in pages] == [(1, 6), (1, 4), (1, 2)]


def test_open_work_says_what_it_leaves_out(base):
    notes = {"a.md": "Release checklist:\n\n- [ ] Tag", "b.md": "Status: done\n\n- [ ] Rest"}
    base.write(notes).ok("build")
    assert "leaves out 2 tasks" in words(article(base.root / "site", "todo"))
    left_out = words(article(base.root / "site", "todo/left-out"))
    assert re.search("In checklists.* Tag In notes that are done.* Rest", left_out)


@pytest.mark.parametrize(
    "opening",
    [
        "**Date:** 2026-01-01\n**Author:** Ann Lee\n**PR:** #12\n\n",
        "**Status**: Accepted | **Deciders**: Ann, Bo, Cy and the platform team\n\n",
        "- Date: 2026-01-01\n- Related files: `a.py`, `b.py`\n\n",
        "> **2026-07 update:** this is no longer so in the new release.\n> See below.\n\n",
        "type:: card\ntags:: a, b\n",
        "[![CI](https://x.test/b.svg)](https://x.test)\n\n- [Why](#why)\n\n#tag #other\n\n",
        "**See also:** [that](a.md)\nfor all the rest of it.\n\n**Problem:** ",
    ],
)
def test_a_summary_starts_at_the_first_real_sentence(base, opening):
    base.write({"a.md": f"# A\n\n{opening}The pool ran dry. Then more."})
    store = base.open().workspace.store
    assert store.detail(store["a"]).summary == "The pool ran dry. Then more."


@pytest.mark.parametrize(("key", "day"), [("created_at", "2025-03-04"), ("date", "2026-01-26")])
def test_a_date_line_beats_the_stamp_of_an_import(base, key, day):
    note = base.note(f"---\n{key}: 2026-01-26T10:00:00Z\n---\n# A\n\n**Date:** 2025-03-04\n")
    assert str(note.date) == day


def test_the_tag_filter_offers_only_tags_with_lessons(site):
    assert re.findall(r'<option value="(net|calm)"', article(site, "lessons")) == ["net"]


def test_each_empty_page_offers_a_next_step(base):
    base.write({"a.md": "---\ndraft: true\n---\n"}).ok("build")
    for page in ("", "journal", "lessons", "cards", "tags", "files", "todo", "wanted"):
        assert "<code>" in article(base.root / "site", page), page


def test_an_old_address_survives_a_move_without_git(base):
    base.write({"cards/a.md": "x"}).ok("mv", "a", "b")
    base.ok("mv", "b", "c")
    base.ok("build")
    assert all("url=../../notes/c/" in base.read(f"site/notes/{old}/index.html") for old in "ab")


@pytest.mark.parametrize(
    ("nav", "expected"),
    [
        (
            "[Our notes: kb/index.md, Door: index.md]",
            r"Our notes (Our notes )?Home Journal .* Graph Door",
        ),
        ("[Door: index.md, Wisdom: kb/lessons.md]", r"Wisdom Knowledge base .* Journal Cards"),
        (
            "[Team: [Start: kb/index.md, Log: kb/journal.md], index.md]",
            r"Team Start (Start )?Home Lessons .* Graph Log",
        ),
    ],
)
def test_a_team_keeps_its_own_labels(base, nav, expected):
    settings = f"site_name: Mine\ntheme: material\nplugins: [search, kb]\nnav: {nav}"
    base.write({"mkdocs.yml": settings, "docs/index.md": "# Welcome", "cards/a.md": "x"})
    subprocess.run([BIN / "mkdocs", "build", "-q", "--strict"], cwd=base.root, check=True)
    menu = words(
        base.read("site/index.html").partition("md-nav--primary")[2].partition("<article")[0]
    )
    assert re.search(expected, menu), menu
    assert menu.count("Graph") == 1


def test_pages_that_share_a_frame_are_as_the_theme_alone_would_make_them(base, monkeypatch):
    notes = {
        f"{name}.md": f"# {name} & <b>\n\n## {name} one\n\n### é\n\nsrc/{name}.py" for name in "abc"
    }
    base.write(
        notes | {"d.md": "## Flat\n\n## Too", "kb.toml": 'site.url = "https://example.com/x/"'}
    )
    base.ok("build", "--out", "shared")
    monkeypatch.setattr(themed, "Frames", lambda: None)
    base.ok("build", "--out", "alone")
    shared, alone = (
        {
            name: data.split()
            for name, data in Base(base.root / out).files().items()
            if ".html" in name
        }
        for out in ("shared", "alone")
    )
    assert shared == alone


def test_build_mentions_the_setting_that_draws_diagrams(base):
    assert "site.mermaid" not in base.write({"a.md": "x"}).ok("build").err
    assert "site.mermaid" in base.write({"a.md": "```mermaid\ngraph TD\n```"}).ok("build").err
