"""Long lists, cut into pages so that no page grows with the base."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from kb.site.contents import Site
from kb.site.pages.pages import Page, Writer
from kb.site.render.render import Heading
from kb.text.names import slug

PER_PAGE = 250
_LARGEST_WHOLE_GROUP = 4  # pages' worth; a larger one is cut all the same

Job = Callable[[], Page]
Groups = list[tuple[str, list[Any]]]


def listing(
    site: Site,
    path: str,
    template: str,
    title: str,
    items: Sequence[Any],
    heading_of: Callable[[Any], str] = lambda item: "",
    *,
    per_page: int = PER_PAGE,
    **values: Any,
) -> Iterator[Job]:
    """The items under one heading, such as a month, stay on one page."""
    pages = list(_pages(items, heading_of, per_page))
    paths = [path, *(f"{path}/page_{number}" for number in range(2, len(pages) + 1))]

    def page(own: str, members: Groups) -> Page:
        groups = [
            (Heading(2, f"kb-{slug(text) or number}", text), listed)
            for number, (text, listed) in enumerate(members)
        ]
        headings = [heading for heading, _ in groups if heading.text]
        return Writer(site, own).page(
            template, title, headings, groups=groups, total=len(items), pages=paths, **values
        )

    return (partial(page, own, members) for own, members in zip(paths, pages, strict=True))


def _pages(items: Sequence[Any], heading_of: Callable[[Any], str], size: int) -> Iterator[Groups]:
    page: Groups = []
    room = size
    for heading, group in groupby(items, heading_of):
        members = list(group)
        is_whole = heading and len(members) <= _LARGEST_WHOLE_GROUP * size
        step = len(members) if is_whole else size
        for start in range(0, len(members), step):
            piece = members[start : start + step]
            if page and len(piece) > room:
                yield page
                page, room = [], size
            page.append((heading, piece))
            room -= len(piece)
    yield page
