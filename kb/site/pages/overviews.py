"""The pages that list notes. Long lists are cut into pages, so that no page grows with the base."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from kb.lessons.recurring import Trouble, recurring
from kb.lessons.todo import Task, open_work
from kb.model import Note
from kb.resolve.selection import newest_first
from kb.site.addresses import HOME
from kb.site.model import Group, Site
from kb.site.pages.pages import Page, Writer
from kb.site.render.render import Heading
from kb.text.names import fold, slug

NAVIGATION = {
    HOME: "Home",
    "journal": "Journal",
    "lessons": "Lessons",
    "cards": "Cards",
    "tags": "Tags and topics",
    "files": "Files",
    "todo": "Open work",
    "wanted": "Wanted cards",
    "graph": "Graph",
}
_PER_PAGE = 250
_ON_HOME = 6
_LESSONS_OF_A_FILE = 10
_TYPE_TITLES = {"qa": "QA"}

Job = Callable[[], Page]


def jobs(site: Site) -> Iterator[Job]:
    """Each page as work that can be done on any core."""
    tasks = list(open_work(site.workspace))
    cards = newest_first(note for note in site.workspace.store.notes if note.type != "journal")
    sizes = Counter(map(_type_of, cards))
    cards.sort(key=lambda note: (-sizes[_type_of(note)], _type_of(note)))
    tags = sorted(site.tags)
    yield partial(_home, site, tasks)
    yield from _listing(site, "journal", "timeline.html", site.entries, _month_of)
    yield from _listing(site, "lessons", "lessons.html", site.lessons, tags=tags)
    yield from _listing(site, "cards", "notes.html", cards, _type_of)
    names = [("Tags", "tags", key) for key in tags] + [
        ("Topics", "topics", key) for key in sorted(site.topics)
    ]
    yield from _listing(
        site, "tags", "tags.html", names, lambda name: name[0], per_page=8 * _PER_PAGE
    )
    yield from _listing(site, "files", "files.html", list(site.files.values()))
    yield from _listing(site, "todo", "todo.html", tasks)
    yield from _listing(site, "wanted", "wanted.html", site.wanted())
    yield lambda: Writer(site, "graph").page("graph.html", "Graph", best=_best_connected(site))
    for folder, groups, lead in (("tags", site.tags, "#"), ("topics", site.topics, "Topic: ")):
        for key, group in groups.items():
            path = site.addresses[folder][key]
            yield from _listing(site, path, "notes.html", group.notes, title=lead + group.name)
    for group in site.files.values():
        yield partial(_file_page, site, group)


def _month_of(note: Note) -> str:
    return f"{note.date:%B} {note.date.year}" if note.date else "Undated"


def _type_of(note: Note) -> str:
    return _TYPE_TITLES.get(note.type) or note.type.capitalize()


def _listing(
    site: Site,
    path: str,
    template: str,
    items: Sequence[Any],
    heading_of: Callable[[Any], str] = lambda item: "",
    *,
    title: str = "",
    per_page: int = _PER_PAGE,
    **values: Any,
) -> Iterator[Job]:
    starts = range(0, max(len(items), 1), per_page)
    paths = [path, *(f"{path}/page_{number}" for number in range(2, len(starts) + 1))]

    def page(own: str, start: int) -> Page:
        groups = [
            (Heading(2, f"kb-{slug(text) or number}", text), list(members))
            for number, (text, members) in enumerate(
                groupby(items[start : start + per_page], heading_of)
            )
        ]
        headings = [heading for heading, _ in groups if heading.text]
        return Writer(site, own).page(
            template,
            title or NAVIGATION[path],
            headings,
            groups=groups,
            total=len(items),
            pages=paths,
            **values,
        )

    return (partial(page, own, start) for own, start in zip(paths, starts, strict=True))


def _home(site: Site, tasks: list[Task]) -> Page:
    writer = Writer(site, HOME)

    def url(trouble: Trouble) -> str:
        if trouble.kind == "file":
            return writer.to.group("files", trouble.name)
        return writer.tag_url(trouble.name) or writer.to.group("topics", fold(trouble.name))

    troubles = [
        (trouble, found) for trouble in recurring(site.workspace) if (found := url(trouble))
    ]
    # One note may teach several things, but the home page should show the range.
    by_note = {told.tellings[0].note.id: told for told in reversed(site.lessons[: 20 * _ON_HOME])}
    best = [
        told for told in site.lessons[: 20 * _ON_HOME] if by_note[told.tellings[0].note.id] is told
    ]
    return writer.page(
        "home.html",
        site.name,
        lessons=best[:_ON_HOME],
        entries=site.entries[:_ON_HOME],
        cards=newest_first(site.workspace.store.notes)[:_ON_HOME],
        tasks=tasks[:_ON_HOME],
        task_count=len(tasks),
        troubles=troubles[: _ON_HOME + 2],
    )


def _best_connected(site: Site) -> list[tuple[Note, int]]:
    counts = [
        (note, len({e.source for e in site.incoming.get(note.id, ())}))
        for note in site.workspace.store.notes
    ]
    return sorted((pair for pair in counts if pair[1]), key=lambda pair: -pair[1])[:10]


def _file_page(site: Site, group: Group) -> Page:
    ranked = dict(pair for note in group.notes for pair in site.lessons_by_note.get(note.id, ()))
    lessons = [ranked[rank] for rank in sorted(ranked)]
    headings = [Heading(2, "kb-lessons", "Lessons")] * bool(lessons) + [
        Heading(2, "kb-history", "History")
    ]
    return Writer(site, site.addresses["files"][group.name]).page(
        "file.html",
        group.name,
        headings,
        group=group,
        lessons=lessons[:_LESSONS_OF_A_FILE],
        fate=site.workspace.history.fate(group.name),
    )
