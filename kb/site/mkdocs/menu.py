"""Putting kb's overview pages into a site's navigation."""

from collections.abc import Iterator
from typing import Any

from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page

_SECTION = "Knowledge base"


def add(nav: Navigation, written: Any, pages: list[Page], *, at_top: bool) -> None:
    """`written` is the `nav` setting, and the first of `pages` is kb's home.

    A page that the setting lists keeps its place and its label. The others join kb's home.
    """
    labels, home = dict(_labels(written)), pages[0]
    unlisted = [page for page in pages if page not in nav.pages]
    if at_top:
        nav.homepage = home
    if home in unlisted:
        if at_top:
            nav.items[:0] = unlisted
        else:
            nav.items.append(_section(_SECTION, unlisted, None))
    else:
        siblings = home.parent.children if home.parent else nav.items
        index = siblings.index(home)
        if len(unlisted) == len(pages) - 1 and home.file.src_uri in labels:
            siblings[index] = _section(labels.pop(home.file.src_uri), pages, home.parent)
        else:
            siblings[index + 1 : index + 1] = unlisted
            for page in unlisted:
                page.parent = home.parent
    for page in pages:
        if label := labels.get(page.file.src_uri):  # MkDocs labels only the pages that it made
            page.title = label
    nav.pages.extend(unlisted)


def _section(title: str, pages: list[Page], parent: Section | None) -> Section:
    section = Section(title, list(pages))
    section.parent = parent
    for page in pages:
        page.parent = section
    return section


def _labels(written: Any) -> Iterator[tuple[str, str]]:
    """Each path that has a label in the `nav` setting, with that label."""
    if isinstance(written, list):
        for item in written:
            yield from _labels(item)
    elif isinstance(written, dict):
        for label, value in written.items():
            yield from [(value.lstrip("/"), label)] if isinstance(value, str) else _labels(value)
