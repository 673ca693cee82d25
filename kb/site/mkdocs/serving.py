"""`kb serve`: MkDocs' server, with the settings read anew for each build."""

import logging
import time
from collections.abc import Callable
from html import escape
from pathlib import Path
from urllib.parse import urlsplit

from mkdocs.livereload import LiveReloadServer
from mkdocs.utils import clean_directory

from kb import settings
from kb.errors import KbError
from kb.resolve.workspace import Workspace
from kb.site.mkdocs import engine, watch
from kb.site.privacy.published import published

_BUILD_FILE = "kb-build.txt"
# MkDocs reloads only the pages that it finds. An error page asks when the last build was.
_RELOAD = """<script>setInterval(async () => {{
  const answer = await fetch("{url}", {{ cache: "no-store" }}).catch(() => null);
  if (answer?.ok && (await answer.text()) !== "{build}") location.reload();
}}, 700)</script>"""
_FAILED = """<!doctype html><html lang="en"><meta charset="utf-8">
<title>kb cannot build the site</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<main style="font: 1rem/1.5 system-ui; max-width: 44em; margin: 3em auto; padding: 0 1em">
<h1>kb cannot build the site</h1><pre role="alert" style="white-space: pre-wrap">{message}</pre>
<p>This page reloads when the file is mended.</p></main>"""
_UNREAD = """<p role="alert">kb skipped a file that it cannot read: {}.
The terminal that runs <code>kb serve</code> names it.</p>"""


class _Renames:
    """Follows notes from one build to the next, however they were renamed."""

    def __init__(self) -> None:
        self.current_ids: dict[str, str] = {}  # by former id
        self._marks: dict[str, tuple[str, str]] = {}

    def follow(self, workspace: Workspace) -> None:
        """A note that is gone lives on in a new one with the same text, or in the same place."""
        digests = workspace.store.digests()
        marks = {n.id: (digests[n.id], f"{n.path}:{n.line}") for n in workspace.store.everything}
        new = {mark: i for i in marks.keys() - self._marks.keys() for mark in marks[i]}
        moved = {
            gone: found
            for gone in self._marks.keys() - marks.keys()
            if (found := next(filter(None, map(new.get, self._marks[gone])), None))
        }
        self.current_ids = {old: moved.get(now, now) for old, now in self.current_ids.items()}
        self.current_ids |= moved
        self._marks = marks


class _Preview:
    def __init__(self, root: Path, folder: Path, tell: Callable[[str], None]) -> None:
        self.url = ""
        self._root = root
        self._folder = folder
        self._tell = tell
        self._renames = _Renames()
        self._error_page = b""
        self._skipped: list[str] = []

    def build(self) -> None:
        """An error must not escape: MkDocs' server would leave every request waiting."""
        try:
            workspace = Workspace.open(settings.load(self._root))
            public = published(workspace)
            self._renames.follow(public.workspace)
            engine.build(public, self._folder, self.url, self._renames.current_ids)
            html = (self._folder / "404.html").read_text(encoding="utf-8")
            html = html.replace("</h1>", "</h1>" + self._on_skipped(workspace), 1)
        except (KbError, OSError) as error:
            self._tell(f"error: {error}")
            clean_directory(str(self._folder))
            html = _FAILED.format(message=escape(str(error)))
        build = str(time.time_ns())
        (self._folder / _BUILD_FILE).write_text(build, encoding="utf-8")
        reload = _RELOAD.format(url=urlsplit(self.url).path + _BUILD_FILE, build=build)
        self._error_page = (html + reload).encode(errors="replace")

    def _on_skipped(self, workspace: Workspace) -> str:
        """Tell of files that are newly unreadable, and return what the 404 page says of all.

        The page gives no names, since kb cannot know whether such a file is a draft.
        """
        known, self._skipped = self._skipped, workspace.skipped()
        for remark in self._skipped:
            if remark not in known:
                self._tell(remark)
        store = workspace.store
        unread = [path for path, file in store.files.items() if file.ids is None]
        return _UNREAD.format(escape(store.problems()[unread[0]][0].message)) if unread else ""

    def error_page(self, status: int) -> bytes:
        return self._error_page


def serve(own: settings.Settings, host: str, port: int, tell: Callable[[str], None]) -> None:
    mount_path = urlsplit(own.site.get("url") or "/").path
    with watch.scratch_folder() as scratch, engine.relayed("mkdocs.livereload", logging.INFO, tell):
        (scratch / "site").mkdir()
        preview = _Preview(own.root, scratch / "site", tell)
        server = LiveReloadServer(preview.build, host, port, str(scratch / "site"), mount_path)
        server.error_handler, preview.url = preview.error_page, server.url
        try:
            with watch.rebuilding(server, scratch, lambda: settings.load(own.root)):
                preview.build()
                server.serve()  # type: ignore[no-untyped-call]
        except KeyboardInterrupt:
            pass
        except OSError as error:
            message = f"cannot serve on {host}:{port}: {error.strerror}. Try another --port."
            raise KbError(message) from None
        finally:
            server.shutdown()
