import re
import subprocess

import pytest

from tests.driving import BIN, PROJECT, Base
from tests.reading_pages import Html, body_of, built, dead_links


def mkdocs(folder, *arguments):
    done = subprocess.run(
        [BIN / "mkdocs", "build", "--strict", *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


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
        "This no longer holds. Replaced by B",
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
            "LOG.md": "".join(
                f"## 2026-0{1 + (n >= 10)}-01: N{n}\n\n[[popular]]\n\n" for n in range(260)
            ),
            "a.md": "[[aardvark]]",
        }
    )
    site = built(base)
    assert Html(site / "journal/page_2/index.html").source.count("><time>") == 10
    assert re.search(
        r"popular wanted by 260 notes.*aardvark wanted by 1 note",
        Html(site / "wanted/index.html").text,
    )


def test_this_repository_builds_with_plain_mkdocs(tmp_path):
    mkdocs(PROJECT, "-d", tmp_path / "site")
    assert "Semantically dead code" in Html(tmp_path / "site/index.html").text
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
