"""Fixtures that serve a built site under a sub-path and open it in Chromium.

Every test also fails on any console error.
"""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.driving import tool

expect.set_options(timeout=20_000)
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send_error(self, code, *rest):
        """Answers with the site's own 404 page, as GitHub Pages does."""
        own = Path(self.directory, *self.path.split("/")[1:3], "404.html")
        if not own.is_file():
            return super().send_error(code, *rest)
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        return self.wfile.write(b"" if self.command == "HEAD" else own.read_bytes())


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"))


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A folder, and the URL under which it is served."""
    with _serving(tmp_path_factory.mktemp("sites")) as place:
        yield place


@pytest.fixture(scope="module")
def publish(tmp_path_factory):
    """Builds a folder of notes, and gives the URL of its site."""
    with _serving(tmp_path_factory.mktemp("sites")) as (folder, url):

        def build(name, base):
            base.ok("build", "--out", folder / name)
            return f"{url}{name}/"

        yield build


@contextmanager
def _serving(top):
    (top / "sub").mkdir()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=top))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield top / "sub", f"http://127.0.0.1:{server.server_port}/sub/"
    server.shutdown()


@contextmanager
def watched(browser, *, expected=(), **options):
    """A page. `expected` lists words of the console errors that the test brings about."""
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
    unexpected = [said for said in problems if not any(words in said for words in expected)]
    assert not unexpected, unexpected


@pytest.fixture
def page(browser):
    with watched(browser) as opened:
        yield opened
