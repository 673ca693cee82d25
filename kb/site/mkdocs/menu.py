"""Putting kb's overview pages into a site's navigation."""

from typing import Any

from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page

_SECTION = "Knowledge base"


def add(nav: Navigation, written: Any, pages: list[Page], *, at_top: bool) -> None:
    """`written` is the `nav` setting, and the first of `pages` is kb's home.

    A page that the setting lists keeps its place and its label. The others join kb's home, in
    one section unless the site has nothing else.
    """
    named, home = labels(written), pages[0]
    unlisted = [page for page in pages if page not in nav.pages]
    if at_top:
        nav.homepage = home
    if home in unlisted:
        own = [_section(_SECTION, unlisted, None)] if nav.items or not at_top else unlisted
        nav.items[:] = [*own, *nav.items] if at_top else [*nav.items, *own]
    elif unlisted:
        siblings = home.parent.children if home.parent else nav.items
        index = siblings.index(home)
        if home.parent and not named.get(home.file.src_uri):  # the team made a section for them
            siblings[index + 1 : index + 1] = unlisted
            for page in unlisted:
                page.parent = home.parent
        else:
            title = named.pop(home.file.src_uri, "") or _SECTION
            siblings[index] = _section(title, [home, *unlisted], home.parent)
    for page in pages:
        if label := named.get(page.file.src_uri):  # MkDocs labels only the pages that it made
            page.title = label
    nav.pages.extend(unlisted)


def _section(title: str, pages: list[Page], parent: Section | None) -> Section:
    section = Section(title, list(pages))
    section.parent = parent
    for page in pages:
        page.parent = section
    return section


def labels(written: Any, label: str = "") -> dict[str, str]:
    """Each path in the `nav` setting, with its label if it has one."""
    if isinstance(written, str):
        return {written.lstrip("/"): label}
    pairs = written.items() if isinstance(written, dict) else (("", one) for one in written or ())
    return {path: own for name, value in pairs for path, own in labels(value, name).items()}
