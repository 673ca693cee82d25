"""Pages as data, and the templates that fill them."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from kb.lessons.merging import Told
from kb.model import Note
from kb.site.model import Site
from kb.site.render.destinations import Destinations
from kb.site.render.render import Heading, Renderer
from kb.text.names import counted, fold

_SUMMARY = 170
_LESSON_EXCERPT = 700


class Page(NamedTuple):
    """`title` and the headings are plain text. `html` is safe."""

    path: str
    title: str
    html: str
    headings: list[Heading]
    attachments: dict[str, str]


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1] / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


class Writer:
    """What a template can ask for while it writes one page."""

    def __init__(self, site: Site, path: str) -> None:
        self.site = site
        self.to = Destinations(site, path)
        self.renderer = Renderer(self.to)

    def page(
        self, template: str, title: str, headings: list[Heading] | None = None, **values: Any
    ) -> Page:
        html = (
            _templates()
            .get_template(template)
            .render(w=self, title=title, counted=counted, **values)
        )
        return Page(self.to.view.page, title, html, headings or [], self.to.attachments)

    def url(self, page: str) -> str:
        return self.to.view.to(page)

    def tag_url(self, tag: str) -> str:
        return self.to.group("tags", fold(tag))

    def summary(self, note: Note) -> str:
        return self.renderer.plain(note, self.site.workspace.store.detail(note).summary, _SUMMARY)

    def lesson(self, told: Told) -> dict[str, Any]:
        """A lesson for a list: its opening, and the way to each place that tells it."""
        lesson, workspace = told.lesson, self.site.workspace
        sources = [
            (note, self.to.note(note, self.site.lesson_anchors(note)[source.line]))
            for source in lesson.sources[:5]
            for note in [workspace.store[source.id]]
        ]
        cut = lesson.text.find("\n\n", _LESSON_EXCERPT)
        excerpt = lesson.text[: cut if cut > 0 else None][: 4 * _LESSON_EXCERPT]
        return {
            "title": lesson.title,
            "kind": lesson.kind,
            "html": self.renderer.fragment(told.tellings[0].note, excerpt),
            "is_cut": len(excerpt) < len(lesson.text),
            "sources": sources,
            "tags": sorted({fold(tag) for note in told.notes for tag in note.tags}),
        }
