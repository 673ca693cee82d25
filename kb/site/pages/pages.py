"""Pages as data, and the templates that fill them."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from kb.lessons.tellings import MergedLesson
from kb.model import Note
from kb.parse import summaries
from kb.site.contents import Site
from kb.site.pages.lesson_cards import Card, card
from kb.site.render.hrefs import Destinations
from kb.site.render.render import Heading, Renderer
from kb.text.names import counted, fold

_SUMMARY = 170


class Page(NamedTuple):
    """`title` and the headings are plain text. `html` is safe."""

    path: str
    title: str
    html: str
    headings: list[Heading]
    attachments: dict[str, str]


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1] / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals["counted"] = counted
    return templates


class Writer:
    """What a template can ask for while it writes one page."""

    def __init__(self, site: Site, path: str) -> None:
        self.site = site
        self.to = Destinations(site, path)
        self.renderer = Renderer(self.to)

    def page(
        self, template: str, title: str, headings: list[Heading] | None = None, **values: Any
    ) -> Page:
        html = _templates().get_template(template).render(w=self, title=title, **values)
        return Page(self.to.view.page, title, html, headings or [], self.to.attachments)

    def part(self, macro: str, *arguments: Any) -> str:
        """The HTML that a macro of `parts.html` gives."""
        return str(getattr(_templates().get_template("parts.html").module, macro)(*arguments))

    @property
    def is_export(self) -> bool:
        """Whether the page becomes plain Markdown, where nothing folds or filters."""
        return self.site.style.ending == ".md"

    def url(self, page: str) -> str:
        return self.to.view.to(page)

    def tag_url(self, tag: str) -> str:
        return self.to.group("tags", fold(tag))

    def summary(self, note: Note) -> str:
        known = self.site.summaries
        if note.id not in known:  # a note is listed under each of its tags and files
            written = self.site.workspace.store.detail(note).summary
            known[note.id] = self.renderer.plain(note, summaries.first_sentence(written), _SUMMARY)
        return known[note.id]

    def card(self, lesson: MergedLesson, with_text: bool) -> Card:
        return card(self.to, self.renderer, lesson, with_text)
