"""An export, built by another engine, shows what kb's own site shows."""

import re
import subprocess
from urllib.parse import unquote, urljoin

import pytest
from bs4 import BeautifulSoup

from tests import writing_notes
from tests.driving import BIN, Base
from tests.reading_pages import Html, built, dead_links

ITEMS = (
    "Text:\n- item1\n  - item2\n    1. item3\n- item4\n  ```\n  code\n  ```\n  after\n"
    "1. item5\n   * item6\n\n> - item7\n\n- [ ] item8\n- - item9\n"
    "\n## Deep `x`\n\n> [!note]\n> - item10"
)
HOSTILE = (
    "# <b>T</b> `</title><script>x()</script>`\n\n"
    '*a*{onclick="x()"} Vec<T> 1\\. [[items#Deep `x`|a]]\n\n| `a\\|b` |\n|-|\n'
)
MEDIA = "![](p.png)\n![[p.png|200x100]]\n\n- ![[v.mp4]]\n\n| ![](p.png) |\n|-|\n"
NOTES = {"items": ITEMS, "hostile": HOSTILE, "media": MEDIA}
NOTES |= {f"n{seed}": writing_notes.note(seed) for seed in range(60)}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    made = Base(tmp_path_factory.mktemp("exported") / "notes")
    made.write(writing_notes.AROUND | {f"{name}.md": text for name, text in NOTES.items()})
    made.ok("export", made.root.parent / "export")
    return made


@pytest.fixture(scope="module")
def zensical(base):
    folder = base.root.parent / "export"
    subprocess.run([BIN / "zensical", "build"], cwd=folder, check=True, capture_output=True)
    return folder / "site"


def shown(site, name):
    """A note's page as its text without spaces, its pictures and players, and its links."""
    source = (site / f"notes/{name}/index.html").read_text(encoding="utf-8")
    page = BeautifulSoup(source, "html.parser").find("article")
    for element in page.select(".kb-interactive, .kb-lesson__link"):
        element.extract()

    def address(url):
        return unquote(urljoin(f"https://site/notes/{name}/", url))

    media = page.select("img[src], video, audio")
    return (
        re.sub(r"[\s\u200b]", "", page.text),
        [(e.name, address(e["src"]), e.get("alt"), e.get("width"), e.get("height")) for e in media],
        [address(link["href"]) for link in page.select("a[href]")],
    )


def test_the_same_text_images_and_links(base, zensical):
    own = built(base)
    for name, text in NOTES.items():
        assert shown(zensical, name) == shown(own, name), text
    assert len(shown(zensical, "media")[1]) == 4
    assert dead_links(zensical) == []


def test_every_item_stays_an_item(zensical):
    page = (zensical / "notes/items/index.html").read_text(encoding="utf-8")
    found = re.findall(r"<li[^>]*>\s*(?:<p>)?(?:<input[^>]*> )?item(\d+)", page)
    assert found == [str(n) for n in range(1, 11)]


def test_text_stays_text(zensical):
    page = Html(zensical / "notes/hostile/index.html")
    assert all(words in page.text for words in ("Vec<T>", '{onclick="x()"}', "a|b"))
    assert "<script>x()" not in page.source


def test_mkdocs_builds_it_with_no_plugin(base, tmp_path):
    folder = base.root.parent / "export"
    assert "plugins" not in (folder / "mkdocs.yml").read_text(encoding="utf-8")
    command = [BIN / "mkdocs", "build", "--strict", "-d", tmp_path]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_html_nested_past_any_limit(tmp_path):
    deep = Base(tmp_path / "deep").write({"a.md": "<div>" * 2000 + "bottom"})
    deep.ok("export", deep.root / "out")
    assert "bottom" in deep.read("out/docs/notes/a.md")
