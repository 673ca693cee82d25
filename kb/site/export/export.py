"""The site as plain Markdown, for any engine and with no plugin."""

from html import escape
from pathlib import Path

import yaml

from kb.parse.yaml_text import quoted
from kb.site import attachments, output_folder, theme
from kb.site.addresses import Style, Viewpoint
from kb.site.contents import Site
from kb.site.export import plain_markdown
from kb.site.pages.overviews import NAVIGATION
from kb.site.pages.pages import Page
from kb.site.privacy.published import Published
from kb.site.publication import publish
from kb.system import workers

_EXTENSIONS = ["admonition", "attr_list", "sane_lists", "tables"]
_EXTENSIONS += [f"pymdownx.{name}" for name in ("details", "highlight", "superfences", "tasklist")]


def _markdown(page: Page) -> str:
    # Themes put this title into HTML as it stands.
    title = quoted(escape(page.title, quote=False))
    return f"---\ntitle: {title}\n---\n\n{plain_markdown.from_html(page.html)}"


def write(published: Published, folder: Path) -> None:
    with output_folder.staged(published.workspace, folder, "export") as out:
        _fill(out, Site(published, Style(".md")))


def _fill(out: Path, site: Site) -> None:
    workspace = site.workspace
    publication = publish(site)
    pages = list(publication.pages)
    for path, note in publication.redirects.items():
        url = Viewpoint(site.style, path).to(site.page_of(note))
        html = f'<h1>Moved</h1><p>This is now <a href="{escape(url)}">{escape(note.title)}</a>.</p>'
        pages.append(Page(path, "Moved", html, [], {}))
    texts = workers.spread("Writing Markdown", _markdown, pages, 50)
    contents = {f"{page.path}.md": text.encode() for page, text in zip(pages, texts, strict=True)}
    for address, path in publication.attachments.items():
        contents[address] = attachments.content(workspace.settings.root, path)
    docs = out / "docs"
    for path, data in contents.items():
        (docs / path).parent.mkdir(parents=True, exist_ok=True)
        (docs / path).write_bytes(data)
    settings = {
        **theme.mkdocs_settings(workspace.settings),
        "nav": [{title: f"{path}.md"} for path, title in NAVIGATION.items()],
        "not_in_nav": "*",
        "markdown_extensions": _EXTENSIONS,
    }
    (out / "mkdocs.yml").write_text(
        yaml.safe_dump(settings, sort_keys=False, allow_unicode=True), encoding="utf-8"
    )
