"""kb's pages as MkDocs takes them, and a quick way to put the theme around many of them."""

import re
from html import escape
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page as MkDocsPage
from mkdocs.structure.toc import get_toc

from kb.site.pages.overviews import NAVIGATION
from kb.site.pages.pages import Page
from kb.text.names import folder_of

_SLOT = re.compile(r"\0(\d+)\0")  # no note holds a NUL
_INDENT = re.compile(r"\s*\n\s*")
_START = '<div id="kb-content" tabindex="-1"></div>'
# kb's styles expect these two elements around a page.
_AS_IN_MATERIAL = '<div dir="auto" class="kb-other-theme"><div class="md-typeset">{}</div></div>'
_SKIP = '<a class="kb-skip" href="#kb-content">Skip to content</a>'
_MATERIALS_SKIP = re.compile(r'(?s)(<div data-md-component="skip">).*?(?=</div>)')
_BODY = re.compile(r"(<body\b[^>]*>)")


def with_skip_link(themed: str) -> str:
    """Material's own link is only on pages with headings, and skips all above the first."""
    place = _MATERIALS_SKIP if 'data-md-component="skip"' in themed else _BODY
    return place.sub(rf"\1{_SKIP}", themed, count=1)


class FinishedPage(MkDocsPage):
    """Skips Python-Markdown and front matter. Themes do not escape, so titles arrive escaped."""

    def __init__(self, page: Page, file: File, config: MkDocsConfig) -> None:
        super().__init__(escape(NAVIGATION.get(page.path, page.title)), file, config)
        self.own = page
        self.edit_url = None

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown = ""
        self.meta = {"title": escape(self.own.title)}

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.content = _START + self.own.html
        if config.theme.name != "material":
            self.content = _AS_IN_MATERIAL.format(self.content)
        top: list[Any] = []
        for level, anchor, text in self.own.headings:
            item = {"level": level, "id": escape(anchor), "name": escape(text), "children": []}
            if level <= 3:
                (top[-1]["children"] if top and top[-1]["level"] < level else top).append(item)
        self.toc = get_toc(top)


class Frames:
    """Applies the theme once for all the pages of a folder whose outlines have one shape.

    The theme takes longer than the page inside it. So the first such page goes through it with
    slots for its words, and the others fill the same slots. This suits kb's own settings only:
    a team's theme and plugins may treat each page differently.
    """

    def __init__(self) -> None:
        self._shapes: set[object] = set()
        self._frames: dict[object, list[str]] = {}
        self._words: dict[str, list[str]] = {}  # for each page, what fills its slots

    def with_slots(self, page: FinishedPage) -> str:
        """Puts slots in place of the page's words, and returns the content for the theme."""
        words = self._words[page.own.path] = []

        def slot(text: str) -> str:
            words.append(text)
            return f"\0{len(words) - 1}\0"

        page.title = page.meta["title"] = slot(page.meta["title"])
        for entry in (entry for top in page.toc for entry in (top, *top.children)):
            entry.id, entry.title = slot(entry.id), slot(entry.title)
        if _shape(page) in self._shapes:
            page.meta["template"] = "empty.html"
        self._shapes.add(_shape(page))
        # Material would add a heading to content that has no `<h1`.
        return f"<h1{slot(_START + page.own.html)}"

    def filled(self, page: FinishedPage, themed: str) -> str:
        words = self._words.pop(page.own.path)
        if themed:
            frame = _INDENT.sub("\n", themed).replace("<h1\0", "\0")
            if page.canonical_url:
                frame = frame.replace(f'"{page.canonical_url}"', f'"\0{len(words)}\0"')
            self._frames[_shape(page)] = _SLOT.split(frame)
        words.append(page.canonical_url or "")
        parts = list(self._frames[_shape(page)])
        parts[1::2] = [words[int(number)] for number in parts[1::2]]
        return "".join(parts)


def _shape(page: FinishedPage) -> object:
    return folder_of(page.own.path), *(len(top.children) for top in page.toc)
