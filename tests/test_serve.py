"""`kb serve` with a tab open."""

import os
import socket
import time
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests import browsing
from tests.browsing import watched

browser = browsing.browser


@pytest.fixture
def url(base, tmp_path):
    """The address of a running server. A server that was killed earlier has left a folder."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "kb-serve-killed").mkdir()
    (tmp_path / "kb-serve-killed/lock").touch()
    with base.spawn("serve", "--port", port, env=os.environ | {"TMPDIR": str(tmp_path)}) as server:
        base.server = server
        try:
            for _ in range(300):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            assert not (tmp_path / "kb-serve-killed").exists()
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def test_the_open_tab_follows_the_notes(browser, base, url):
    with watched(browser, expected=["status of 404"]) as page:
        article = page.locator("article")
        page.goto(url)
        expect(article).to_contain_text("kb new-entry")
        page.goto(url + "notes/a/")
        expect(article).to_contain_text("Page not found")
        base.write({"new/folder/a.md": "# First\n\nOld words."})
        expect(article).to_contain_text("Old words.")
        base.write({"new/folder/a.md": "# First\n\nNew words."})
        expect(article).to_contain_text("New words.")
        (base.root / "new/folder/a.md").rename(base.root / "b.md")
        expect(page).to_have_url(url + "notes/b/")
        base.ok("mv", "b", "c")
        expect(page).to_have_url(url + "notes/c/")
        page.goto(url + "notes/a/")
        expect(page).to_have_url(url + "notes/c/")


def test_the_open_tab_follows_the_settings(browser, base, url):
    with watched(browser, expected=["status of 404"]) as page:
        page.goto(url + "cards/")
        base.write({"kb.toml": "sources = ["})
        expect(page.get_by_role("alert")).to_contain_text("kb.toml")
        base.write({"kb.toml": 'site.name = "Renamed"'})
        expect(page).to_have_title("Cards - Renamed")
        expect(page.locator(".md-header__topic").first).to_contain_text("Renamed")


def test_it_says_why_a_note_is_missing(browser, base, url):
    with watched(browser, expected=["status of 404"]) as page:
        page.goto(url + "notes/cafe/")
        expect(page.get_by_role("link", name="Skip to content")).to_be_attached()
        base.write({"cafe.md": "# Café".encode("latin-1")})
        expect(page.get_by_role("alert")).to_contain_text("not UTF-8")
        base.write({"cafe.md": "# Café"})
        expect(page.locator("h1")).to_have_text("Café")
    base.server.terminate()
    assert base.server.stderr.read().count("skipped cafe.md: not UTF-8") == 1


def test_a_port_that_is_taken(base):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = base.process("serve", "--port", taken.getsockname()[1])
    assert (result.status, "Try another --port" in result.err) == (2, True)
