"""What the overview pages say, read from the built site."""

import re
import subprocess

import pytest

from kb.site.mkdocs import themed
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


def test_a_file_shows_its_own_lessons_and_counts_the_rest(site):
    rare = words(article(site, "files/src-rare-py")).partition("History")[0]
    assert ("Flush before" in rare, "Close each" in rare, "Quote every" in rare) == (
        True,
        True,
        False,
    )
    hot = article(site, "files/src-hot-py")
    assert hot.count('<article class="kb-lesson') == 10
    assert "hold 2 more lessons" in hot


def test_a_file_that_one_note_cites_is_listed(site):
    assert '"../files/src-sh-py/"' in article(site, "files")


def test_the_journal_has_every_dated_note_by_month(site):
    assert re.search(
        "February 2026.*Calm.*January 2026.*March 2025.*One", words(article(site, "journal"))
    )
    assert "Stale" not in article(site, "journal")


def test_each_count_on_home_is_what_its_link_opens(site):
    counts = re.findall(
        r'href="([^"]*)">(?:(\d+) |[^\n]*?"kb-facts">(\d+) note)', article(site, "")
    )
    pages = {url: int(own or beside) for url, own, beside in counts}
    assert {"journal/", "cards/", "lessons/", "todo/", "files/src-hot-py/", "trouble/net/"} <= set(
        pages
    )
    for url, count in pages.items():
        listed = article(site, url)
        is_lessons = url == "lessons/"
        assert listed.count('<article class="kb-lesson' if is_lessons else "<li") == count, url


def test_a_lesson_has_its_kind_and_marks_above_its_headline(site):
    shown = words(article(site, "lessons"))
    assert "Lesson Flush before src/rare.py exits" in shown
    assert "Lesson Stale src/gone.py no longer exists Lock in" in shown
    assert "Lesson Retired Pin the old driver" in shown
    assert shown.count("Retired") == 1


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
            r"Team Start Lessons .* Graph Log",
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
