"""The `kb` MkDocs plugin: it hands finished pages to MkDocs, which puts the theme around them."""

import atexit
import json
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from html import escape
from pathlib import Path
from typing import Any

from mkdocs.config import base, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page as MkDocsPage

from kb import settings
from kb.errors import KbError, KbWarning
from kb.parse import note_secrets
from kb.resolve.workspace import Workspace
from kb.site import attachments, search_index
from kb.site.addresses import Style, Viewpoint
from kb.site.contents import Site
from kb.site.mkdocs import menu, watch
from kb.site.mkdocs.team import TeamPages
from kb.site.mkdocs.themed import FinishedPage, Frames, with_skip_link
from kb.site.pages import graph_data
from kb.site.pages.overviews import NAVIGATION
from kb.site.pages.pages import Writer
from kb.site.privacy.published import Published, published
from kb.site.publication import publish
from kb.site.render import diagrams
from kb.store.discovery import OUTPUT_MARKER
from kb.system import workers

_log = get_plugin_logger("kb")
_ASSETS = Path(__file__).parents[1] / "assets"
_OWN_FOLDERS = {*NAVIGATION, "notes", "topics", "trouble", "attachments", "readme"}
_REDIRECT = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
    '<meta name="robots" content="noindex"><meta http-equiv="refresh" content="0; url={url}">'
    "<script>location.replace({quoted} + location.hash)</script>"
    '<a href="{url}">{title}</a></html>'
)


def _redirect(url: str, title: str) -> str:
    return _REDIRECT.format(url=escape(url), quoted=json.dumps(url), title=escape(title))


class KbConfig(base.Config):  # type: ignore[no-untyped-call]
    root = config_options.Optional(config_options.Type(str))
    path = config_options.Optional(config_options.Type(str))


class KbPlugin(BasePlugin[KbConfig]):  # type: ignore[no-untyped-call]
    # `kb build` and `kb serve` set these, having read the notes already.
    published: Published | None = None
    renamed: Mapping[str, str] | None = None
    frames: Frames | None = None
    _indexing = ExitStack()

    def _settings(self, config: MkDocsConfig) -> settings.Settings:
        folder = Path(config.config_file_path or ".").resolve().parent
        return (
            settings.load(folder / self.config.root)
            if self.config.root
            else settings.nearest(folder)
        )

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        self._indexing = ExitStack()
        try:
            public = self.published or self._published(config)
            self._team = team = TeamPages(public, files, set(menu.labels(config.nav)))
            changed = team.files.keys() & public.workspace.texts.overlay.keys()
            self._at_risk = {team.files[path].src_uri for path in changed}
            self._prefix = self._prefix_beside(files)
            self._add(team.published, files, config)
        except KbError as error:
            raise PluginError(f"kb: {error}") from None
        if self.published:  # there are no other pages, so the index need not wait for the theme
            self._start_index(config)
        return files

    def _published(self, config: MkDocsConfig) -> Published:
        """What `exclude_docs` and `draft_docs` hide from MkDocs is withheld from kb's pages too."""
        own, docs = self._settings(config), Path(config.docs_dir).resolve()
        patterns = [spec for spec in (config.exclude_docs, config.draft_docs) if spec]

        def is_excluded(path: str) -> bool:
            file = own.root / path
            inside = [at for at in (file, file.resolve()) if at.is_relative_to(docs)]
            return any(spec.match_file(at.relative_to(docs)) for spec in patterns for at in inside)

        with warnings.catch_warnings(record=True, action="always", category=KbWarning) as said:
            public = published(Workspace.open(own), is_excluded)
        for warning in said:
            _log.warning(warning.message)
        return public

    def _prefix_beside(self, files: Files) -> str:
        """The folder for kb's pages: the top of the site, unless a page is in the way."""
        theirs = {Path(f.src_uri.split("/")[0]).stem.lower() for f in files.documentation_pages()}
        default = "kb" if theirs & _OWN_FOLDERS else ""
        path = default if self.config.path is None else self.config.path
        return f"{path.strip('/')}/".lstrip("/")

    def _add(self, public: Published, files: Files, config: MkDocsConfig) -> None:
        def generated(path: str, content: str | bytes) -> File:
            unlisted = InclusionLevel.NOT_IN_NAV
            file = File.generated(config, self._prefix + path, content=content, inclusion=unlisted)
            if files.get_file_from_path(file.src_uri):
                raise KbError(
                    f"{file.src_uri} is also one of your files. Set another path for the plugin."
                )
            files.append(file)
            return file

        ending = "/" if config.use_directory_urls else ".html"
        site = Site(public, Style(ending, self._team.urls(self._prefix)))
        publication = publish(site, self.renamed)
        pages = {
            p.path: FinishedPage(p, generated(p.path + ".md", ""), config)
            for p in publication.pages
        }
        self.advice = diagrams.advice(site.workspace.settings, (p.html for p in publication.pages))
        if self.advice:
            _log.info(self.advice)
        self._navigation: list[MkDocsPage] = [pages[path] for path in NAVIGATION]
        self._total, self._done = len(files.documentation_pages()), 0
        for path, note in publication.redirects.items():
            url = Viewpoint(site.style, path).to(site.page_of(note))
            html = _redirect(url, note.title)
            generated(path + ("/index.html" if config.use_directory_urls else ".html"), html)
        self._moved = {
            uri: (pages[site.page_of(note)].file, note.title)
            for uri, note in self._team.handed_over.items()
        }
        if all(file.dest_uri != "index.html" for file in files):  # the team has no home page
            html = _redirect(self._navigation[0].url, site.name)
            files.append(File.generated(config, "index.html", content=html))
        for address, path in publication.attachments.items():
            generated(address, attachments.content(site.workspace.settings.root, path))
        graph = graph_data.whole(Writer(site, "graph"))
        generated("assets/kb/graph.json", json.dumps(graph, separators=(",", ":")))

        # A site that has its own search keeps it, and that search finds the notes too.
        has_search = any(name.rpartition("/")[2] == "search" for name in config.plugins)
        self._searches = bool(site.workspace.store.notes) and not has_search
        self._searchable = search_index.kb_pages(site, publication.pages) if self._searches else []
        sources = [
            file for file in sorted(_ASSETS.iterdir()) if self._searches or file.stem != "search"
        ]
        lists: dict[str, list[Any]] = {".css": config.extra_css, ".js": config.extra_javascript}
        for suffix, listed in lists.items():
            # One file of each kind. In sorted order, common.js is first.
            joined = b"\n".join(file.read_bytes() for file in sources if file.suffix == suffix)
            url = generated(f"assets/kb/kb{suffix}", joined).src_uri
            if url not in listed:
                listed.insert(0, url)  # at the front, so that the user's own styles win

    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> Navigation:
        menu.add(nav, config.nav, self._navigation, at_top=not self._prefix)
        return nav

    def on_page_markdown(
        self, markdown: str, /, *, page: MkDocsPage, config: MkDocsConfig, files: Files
    ) -> str:
        """A note under docs_dir is a page of the team's as well. Its comments may be directives."""
        if page.file.src_uri in self._moved:
            page.meta = {"title": "", "search": {"exclude": True}}
            return ""
        is_at_risk = page.file.src_uri in self._at_risk
        return note_secrets.masked(markdown) if is_at_risk else markdown

    def on_page_content(
        self, html: str, /, *, page: MkDocsPage, config: MkDocsConfig, files: Files
    ) -> str:
        if self.frames and isinstance(page, FinishedPage) and page.own.path not in NAVIGATION:
            return self.frames.with_slots(page)
        return html

    def on_post_page(self, output: str, /, *, page: MkDocsPage, config: MkDocsConfig) -> str:
        if isinstance(page, FinishedPage):
            output = with_skip_link(output)
            if self.frames and page.own.path not in NAVIGATION:
                output = self.frames.filled(page, output)
        elif moved := self._moved.get(page.file.src_uri):
            output = _redirect(moved[0].url_relative_to(page.file), moved[1])
        else:
            self._searchable += search_index.own_page(page, self._prefix)
        self._done += 1
        workers.report("Applying the theme", self._done, self._total)
        return output

    def on_post_template(self, output: str, /, *, template_name: str, config: MkDocsConfig) -> str:
        is_own = self.published and template_name == "404.html"
        return with_skip_link(output) if is_own else output

    @event_priority(-50)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        # MkDocs has rewritten the folder, so any record of its files by `kb build` is emptied.
        Path(config.site_dir, OUTPUT_MARKER).write_bytes(b"")
        try:
            with self._indexing:
                if not self.published:  # a team's plugins have had their say on its pages by now
                    self._start_index(config)
        except KbError as error:
            raise PluginError(f"kb: {error}") from None

    def _start_index(self, config: MkDocsConfig) -> None:
        if self._searches:
            folder = Path(config.site_dir, self._prefix)
            self._indexing.enter_context(search_index.writing(folder, self._searchable))

    def on_build_error(self, *, error: Exception) -> None:
        self._indexing.__exit__(type(error), error, error.__traceback__)

    def on_serve(
        self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Callable[..., None]
    ) -> LiveReloadServer:
        until_exit = ExitStack()
        atexit.register(until_exit.close)
        scratch = until_exit.enter_context(watch.scratch_folder())
        until_exit.enter_context(watch.rebuilding(server, scratch, lambda: self._settings(config)))
        return server
