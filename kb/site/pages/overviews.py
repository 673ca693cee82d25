"""The pages that list notes. Long lists are cut into pages, so that no page grows with the base."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from kb.lessons.recurring import recurring
from kb.lessons.todo import Task, open_work
from kb.model import Lesson, Note
from kb.resolve.selection import newest_first
from kb.site.addresses import HOME
from kb.site.contents import Group, Site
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
_TROUBLES = 8
_LESSONS_OF_A_FILE = 10
_TYPE_TITLES = {"qa": "QA"}

Job = Callable[[], Page]


def jobs(site: Site) -> Iterator[Job]:
    """Each page as work that can be done on any core."""
    notes = site.workspace.store.notes
    tasks = list(open_work(site.workspace))
    cards = newest_first(note for note in notes if note.type != "journal")
    journal = newest_first([*site.entries, *(note for note in cards if note.date)])
    sizes = Counter(map(_type_of, cards))
    cards.sort(key=lambda note: (-sizes[_type_of(note)], _type_of(note)))
    troubles = _troubles(site)
    counts = {"journal": len(journal), "cards": len(cards), "tasks": len(tasks)}
    yield partial(_home, site, counts, tasks, troubles)

    types = Counter(note.type for note in journal)
    yield from _listing(site, "journal", "journal.html", journal, _month_of, types=types)
    yield from _lessons(site)
    yield from _listing(site, "cards", "cards.html", cards, _type_of)
    names = [("tags", key) for key in sorted(site.tags)]
    names += [("topics", key) for key in sorted(site.topics)]
    yield from _listing(
        site, "tags", "tags.html", names, lambda name: name[0].title(), per_page=8 * _PER_PAGE
    )
    files = list(site.files.values())
    yield from _listing(site, "files", "files.html", files, per_page=4 * _PER_PAGE)
    yield from _listing(site, "todo", "todo.html", tasks)
    yield from _listing(site, "wanted", "wanted.html", site.wanted())
    yield lambda: Writer(site, "graph").page("graph.html", "Graph", best=_best_connected(site))

    for folder, groups, lead in (("tags", site.tags, "#"), ("topics", site.topics, "Topic: ")):
        for key, group in groups.items():
            path = site.addresses[folder][key]
            yield from _listing(site, path, "notes.html", group.notes, title=lead + group.name)
    for path, group in troubles.items():
        if not path.startswith("files/"):
            title = f"Recurring trouble: {group.name}"
            yield from _listing(site, path, "notes.html", group.notes, title=title)
    for group in files:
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


def _lessons(site: Site) -> Iterator[Job]:
    """The filters offer only what some lesson has."""
    lessons, store = site.lessons, site.workspace.store
    notes = (store[source.id] for lesson in lessons for source in lesson.sources)
    tags = {fold(tag): tag for note in notes for tag in note.tags}
    kinds = {lesson.kind for lesson in lessons}
    return _listing(site, "lessons", "lessons.html", lessons, tags=tags, kinds=kinds)


def _troubles(site: Site) -> dict[str, Group]:
    """For the home page: the page of each trouble spot, and the very notes that the page lists."""
    spots = [t for t in recurring(site.workspace) if t.kind != "file" or t.name in site.files]
    site.addresses.assign("trouble", (t.name for t in spots[:_TROUBLES] if t.kind != "file"))
    found = {}
    for kind, name, notes in spots[:_TROUBLES]:
        if kind == "file":
            found[site.addresses["files"][name]] = site.files[name]
        else:
            found[site.addresses["trouble"][name]] = Group(name, notes)
    return dict(sorted(found.items(), key=lambda item: -len(item[1].notes)))


def _home(
    site: Site, counts: dict[str, int], tasks: list[Task], troubles: dict[str, Group]
) -> Page:
    # One note may teach several things, but the home page should show the range.
    best_of_note: dict[str, Lesson] = {}
    for lesson in site.lessons[: 20 * _ON_HOME]:
        best_of_note.setdefault(lesson.sources[0].id, lesson)
    return Writer(site, HOME).page(
        "home.html",
        site.name,
        counts=counts,
        lessons=list(best_of_note.values())[:_ON_HOME],
        entries=site.entries[:_ON_HOME],
        cards=newest_first(site.workspace.store.notes)[:_ON_HOME],
        tasks=tasks[:_ON_HOME],
        troubles=troubles,
    )


def _best_connected(site: Site) -> list[tuple[Note, int]]:
    counts = [
        (note, len({e.source for e in site.incoming.get(note.id, ())}))
        for note in site.workspace.store.notes
    ]
    return sorted((pair for pair in counts if pair[1]), key=lambda pair: -pair[1])[:10]


def _file_page(site: Site, group: Group) -> Page:
    recall = site.recaller.about_file(group.name, _LESSONS_OF_A_FILE)
    return Writer(site, site.addresses["files"][group.name]).page(
        "file.html",
        group.name,
        group=group,
        recall=recall,
        fate=site.workspace.history.fate(group.name),
    )
