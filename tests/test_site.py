import gzip
import os
import re
import subprocess

import pytest

from tests.driving import BIN, PROJECT, Base
from tests.reading_pages import Html, body_of, dead_links

PNG = b"\x89PNG\r\n\x1a\n"


def built(base):
    base.ok("build", "--out", base.root.parent / "out")
    return base.root.parent / "out"


def mkdocs(folder, *arguments):
    done = subprocess.run(
        [BIN / "mkdocs", "build", "--strict", *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


RENDERED = {
    "Text:\n- a\n  - b": "<ul>\n<li>a\n<ul>\n<li>b</li>",
    "| a |\n|--:|\n| b |": '<td style="text-align:right">b</td>',
    "- [x] done": 'aria-label="Done" checked> done',
    "a[^n]\n\n[^n]: Foot.": '<li id="fn1" class="footnote-item"><p>Foot.',
    "```python\ndef f(): ...\n```": '<span class="k">def</span>',
    "> [!warning] Mind\n> it": (
        '<div class="admonition warning">\n<p class="admonition-title">Mind</p>'
    ),
    "> [!faq]- Why\n> so": '<details class="question">\n<summary>Why</summary>',
    '!!! tip "Try"\n    it': '<p class="admonition-title">Try</p>',
    "Vec<T>, Box<B> and <tool_call>\n\n<tool_call>": (
        "Vec&lt;T&gt;, Box&lt;B&gt; and &lt;tool_call&gt;</p>\n<p>&lt;tool_call&gt;"
    ),
    "<details><summary>More</summary>\n\n*x*\n\n</details>": "</summary>\n<p><em>x</em></p>",
    "==hot== ~~old~~ %%secret%% a == b": "<mark>hot</mark> <s>old</s>  a == b",
    "At https://example.com/__a__(b).": '<a href="https://example.com/__a__(b)">',
    "[[gone]]": '<span class="kb-broken" title="Nothing has this name">gone</span>',
    "[[other-note#Part]]": 'href="../../notes/other-note/#part">Other › Part</a>',
    "[[other-note#^b|`it`]]": '#block-b"><code>it</code></a>',
    "![[other-note#Part]]": "<p><strong>Part</strong></p>\n<p>Inside.</p>",
    "![[other-note#^b]]": "</p>\n<p>Inside.</p>\n</div>",
    "![[p.png|200]]": 'alt="p.png" width="200"',
    "![[loop]]": "it would embed itself, in a cycle",
    "![[chain0]]": "the limit on embeds is reached",
    "## Lesson\n\nBoxed.\n\n## After": (
        'id="kb-lesson-1">\n<h2 id="lesson">Lesson</h2>\n<p>Boxed.</p>\n</div>'
    ),
}


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    base = Base(tmp_path_factory.mktemp("rendered") / "notes")
    base.write({f"case{n}.md": text for n, text in enumerate(RENDERED)})
    base.write({f"chain{n}.md": f"![[chain{n + 1}]]\n\n" * 4 for n in range(12)})
    base.write(
        {
            "other-note.md": "# Other\n\nOutside.\n\n## Part\n\nInside. ^b\n",
            "loop.md": "![[loop]]",
            "p.png": PNG,
        }
    )
    return built(base)


@pytest.mark.parametrize(("number", "expected"), list(enumerate(RENDERED.values())))
def test_rendering(rendered, number, expected):
    assert expected in body_of(rendered, f"case{number}")


def test_no_dead_links_and_navigation_lists_no_note(rendered):
    assert dead_links(rendered) == []
    assert "case2/" not in Html(rendered / "notes/loop/index.html").source


def test_what_a_note_page_shows(repo):
    repo.git("remote", "add", "origin", "https://me:s3cret@github.com/team/shop.git")
    front = (
        "---\ndate: 2026-01-02\nstatus: open\ntags: [net]\naliases: [Old Name]\nfixes: [[b]]\n"
        "superseded_by: b\n---\n"
    )
    repo.commit(
        "Start",
        {"journal/first.md": front + "# A\n\n`src/a.py:3-9` in ad53e0b for #12.\n", "src/a.py": ""},
    )
    repo.git("mv", "journal/first.md", "journal/a.md")
    repo.commit(
        "Move",
        {
            "b.md": "# B\n\nBefore. It wraps\nto [[a]] here. After src/a.py.",
            "journal/2026-01-03-c.md": "x",
        },
    )
    site = built(repo)
    page = Html(site / "notes/a/index.html")
    for words in (
        "journal 2026-01-02 open net",
        "This note gave way to B",
        "Fixes B",
        "It wraps to a here.",
        "both cite src/a.py",
    ):
        assert words in page.text
    assert "Before." not in page.text
    urls = [
        f"https://github.com/team/shop/{rest}"
        for rest in ("blob/main/src/a.py#L3-L9", "commit/ad53e0b", "issues/12")
    ]
    assert {*urls, "../../notes/2026-01-03-c/", "../../files/src-a-py/"} <= set(page.values("href"))
    assert all(
        "url=../../notes/a/" in (site / f"notes/{old}/index.html").read_text()
        for old in ("old-name", "first")
    )
    assert not any(b"s3cret" in content for content in Base(site).files().values())


@pytest.mark.parametrize(
    ("remote", "settings", "url"),
    [
        ("git@gitlab.com:a/b/c.git", "", "https://gitlab.com/a/b/c/-/issues/7"),
        (
            "ssh://git@git.example.com:2222/a/b",
            'site.repo_host = "gitlab"',
            "https://git.example.com/a/b/-/issues/7",
        ),
        (
            "/srv/a.git",
            'site.repo_url = "https://t@example.com/a/b/"',
            "https://example.com/a/b/issues/7",
        ),
    ],
)
def test_hosts(repo, remote, settings, url):
    repo.git("remote", "add", "origin", remote)
    assert f'href="{url}"' in body_of(
        built(repo.write({"a.md": "See #7.", "kb.toml": settings})), "a"
    )


def test_long_lists_are_cut_into_pages_and_wanted_cards_are_ranked(base):
    base.write(
        {
            "LOG.md": "".join(f"## 2026-01-01: N{n}\n\n[[popular]]\n\n" for n in range(260)),
            "a.md": "[[aardvark]]",
        }
    )
    site = built(base)
    assert Html(site / "journal/page_2/index.html").source.count("<li><time>") == 10
    assert re.search(
        r"popular wanted by 260 notes.*aardvark wanted by 1 note",
        Html(site / "wanted/index.html").text,
    )


@pytest.mark.parametrize("command", ["build", "export"])
def test_private_stays_private(base, command):
    outside = Base(base.root.parent).write({"outside.png": "hush", "outside.md": "hush"})
    base.write(
        {
            "hush-id.md": "---\nDraft: Yes\ntitle: hush: title\ntags: [hush]\nsupersedes: a\n---\n"
            "[[a]] [[hush-wanted]] src/a.py ![](hush.png)\n\n## Lesson\n\nhush\n\n- [ ] hush",
            "LOG.md": "---\ndraft: true\n---\n## 2026-01-01: hush\n",
            "a.md": "---\nrelated: [[hush-id]]\ntemplate: nope.html\nhide: [navigation]\n"
            "owner: hush\n---\n"
            "[[b]] [[hush-id]] ![[hush-id]] [x](hush-id.md) <!-- hush --> %%hush%%\n\n"
            "## On [[hush-id]]\n\n- [ ] [[hush-id]]\n\n"
            "![](used.png) ![](../outside.png) ![](link.png) ![](fake.png) [s](src/a.py) "
            "![[a.py]] ![[link]] <img src='../outside.png'>",
            "b.md": "x",
            "used.png": PNG,
            "hush.png": "hush",
            "src/a.py": "hush",
        }
    )
    os.symlink(outside.root / "outside.png", base.root / "link.png")
    os.symlink(outside.root / "outside.md", base.root / "link.md")
    os.symlink("src/a.py", base.root / "fake.png")
    base.ok(command, *["--out"][: command == "build"], outside.root / "out")
    files = Base(outside.root / "out").files()
    texts = {
        name: gzip.decompress(data) if name.endswith(".pf_fragment") else data
        for name, data in files.items()
    }
    assert [name for name, data in texts.items() if b"hush" in data or "hush" in name] == []
    assert [data for name, data in files.items() if "attachments/" in name] == [PNG]


@pytest.mark.parametrize("command", [["build", "--out"], ["export"]])
def test_only_a_folder_that_kb_made_is_emptied(base, command):
    base.write({"cards/a.md": "x", "cards/b.md": "x", "theirs/keep.txt": "x"})
    for folder in ("theirs", "cards", ".", ".."):
        assert "kb did not make" in base.refused(*command, folder)
    base.ok(*command, "out")
    (base.root / "cards/b.md").unlink()
    assert base.json(*command, "out") == {"out": "out", "notes": 1}
    assert not list(base.root.glob("out/**/notes/b*"))


def test_this_repository_builds_with_plain_mkdocs(tmp_path):
    mkdocs(PROJECT, "-d", tmp_path / "site")
    assert "Semantically Dead Code" in Html(tmp_path / "site/index.html").text
    assert dead_links(tmp_path / "site") == []


@pytest.mark.parametrize("theme", ["material", "mkdocs"])
def test_in_a_site_of_your_own(base, theme):
    base.write(
        {
            "mkdocs.yml": (
                f"site_name: Mine\ntheme: {theme}\nuse_directory_urls: false\nnav:\n"
                "  - Front door: index.md\nplugins: [search, kb]"
            ),
            "docs/index.md": "# Welcome",
            "docs/secret.md": "---\ndraft: true\n---\nhush",
            "cards/a.md": "A zebra and [[b]].",
            "cards/b.md": "x",
        }
    )
    mkdocs(base.root)
    home = Html(base.root / "site/index.html")
    assert all(words in home.text for words in ("Welcome", "Front door", "Knowledge base"))
    index = base.read("site/search/search_index.json")
    assert ("zebra" in index, "hush" in index) == (True, False)
    assert not list(base.root.glob("site/**/kb/search"))
    assert dead_links(base.root / "site") == []


def test_the_export_builds_in_zensical_with_every_item(base):
    items = (
        "Text:\n- item1\n  - item2\n    1. item3\n- item4\n  ```\n  code\n  ```\n  after\n"
        "1. item5\n   * item6\n\n> - item7\n\n- [ ] item8\n- - item9\n"
    )
    hostile = (
        "# <b>T</b> `</title><script>x()</script>`\n\n"
        '*a*{onclick="x()"} Vec<T> 1\\. [[a#Deep `x`|a]] ![](p.png)\n\n| `a\\|b` |\n|-|\n'
    )
    base.write(
        {"a.md": items + "\n## Deep `x`\n\n> [!note]\n> - item10", "b.md": hostile, "p.png": PNG}
    ).ok("export", "out")
    assert "plugins" not in base.read("out/mkdocs.yml")
    subprocess.run(
        [BIN / "zensical", "build"], cwd=base.root / "out", check=True, capture_output=True
    )
    page = base.read("out/site/notes/a/index.html")
    assert re.findall(r"<li[^>]*>\s*(?:<p>)?(?:<input[^>]*> )?item(\d+)", page) == [
        str(n) for n in range(1, 11)
    ]
    other = Html(base.root / "out/site/notes/b/index.html")
    assert all(words in other.text for words in ("Vec<T>", '{onclick="x()"}', "a|b"))
    assert "<script>x()" not in other.source
    assert dead_links(base.root / "out/site") == []
    mkdocs(base.root / "out")
