"""The pages that list notes, lessons and tasks. Every count is the length of the list it opens."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from kb.lessons import todo
from kb.lessons.recurring import Trouble, recurring
from kb.lessons.standing import is_outdated
from kb.lessons.tellings import MergedLesson
from kb.model import Note
from kb.resolve.selection import newest_first
from kb.site.addresses import HOME
from kb.site.contents import Site
from kb.site.pages import file_pages
from kb.site.pages.listings import PER_PAGE, Job, listing
from kb.site.pages.pages import Page, Writer
from kb.text.names import fold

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
_OTHER_TITLES = {
    "journal/entries": "Journal entries",
    "trouble": "Recurring trouble",
    "todo/left-out": "Left out of open work",
}
_ON_HOME = 6
_TROUBLES_ON_HOME = 4
_TYPE_TITLES = {"qa": "QA"}


def jobs(site: Site) -> Iterator[Job]:
    """Each page as work that can be done on any core."""

    def listed(path: str, template: str, *arguments: Any, **values: Any) -> Iterator[Job]:
        title = NAVIGATION.get(path) or _OTHER_TITLES[path]
        return listing(site, path, f"{template}.html", title, *arguments, **values)

    cards = newest_first(note for note in site.workspace.store.notes if note.type != "journal")
    journal = newest_first([*site.entries, *(note for note in cards if note.date)])
    recent = journal or list(cards)
    sizes = Counter(map(_type_of, cards))
    cards.sort(key=lambda note: (-sizes[_type_of(note)], _type_of(note)))
    by_reason = sorted(todo.all_tasks(site.workspace), key=lambda pair: pair[1])
    tasks, left_out = [p for p in by_reason if not p[1]], [p for p in by_reason if p[1]]
    troubles = recurring(site.workspace)
    # Journal lists dated cards too, and Home counts no note twice.
    entries = "journal" if len(journal) == len(site.entries) else "journal/entries"
    totals = [
        (entries, len(site.entries), "journal entry", "journal entries"),
        ("cards", len(cards), "card", "cards"),
        ("lessons", len(site.lessons), "lesson", "lessons"),
        ("todo", len(tasks), "open task", "open tasks"),
    ]
    yield partial(_home, site, totals, recent, [task for task, _ in tasks], troubles)

    for path, notes in ({entries: site.entries} | {"journal": journal}).items():
        if notes or path == "journal":
            types = Counter(note.type for note in notes)
            yield from listed(path, "journal", notes, _month_of, types=types)
    yield from listed("lessons", "lessons", site.lessons, **_lesson_filters(site))
    yield from listed("cards", "cards", cards, _type_of)
    names = [("tags", key) for key in sorted(site.tags)]
    names += [("topics", key) for key in sorted(site.topics)]
    yield from listed("tags", "tags", names, lambda name: name[0].title(), per_page=8 * PER_PAGE)
    yield from file_pages.jobs(site, NAVIGATION["files"])
    yield from listed("todo", "todo", tasks, left_out=len(left_out))
    if left_out:
        yield from listed("todo/left-out", "todo", left_out, lambda pair: pair[1], left_out=None)
    if troubles[_TROUBLES_ON_HOME:]:
        yield from listed("trouble", "trouble", troubles, per_page=50)
    yield from listed("wanted", "wanted", site.wanted())
    yield lambda: Writer(site, "graph").page("graph.html", "Graph", best=_best_connected(site))

    for folder, groups, lead in (("tags", site.tags, "#"), ("topics", site.topics, "Topic: ")):
        for key, group in groups.items():
            path = site.addresses[folder][key]
            yield from listing(site, path, "notes.html", lead + group.name, group.notes)


def _month_of(note: Note) -> str:
    return f"{note.date:%B} {note.date.year}" if note.date else "Undated"


def _type_of(note: Note) -> str:
    return _TYPE_TITLES.get(note.type) or note.type.capitalize()


def _lesson_filters(site: Site) -> dict[str, Any]:
    """The filters offer only what some lesson has."""
    notes = (note for lesson in site.lessons for note in lesson.notes)
    folders: dict[MergedLesson, set[str]] = {lesson: set() for lesson in site.lessons}
    for file in site.files.values():
        if folder := file_pages.tree_folder(file):
            for lesson in file.lessons:
                folders[lesson].add(folder.removesuffix("/"))
    return {
        "tags": {fold(tag): tag for note in notes for tag in note.tags},
        "kinds": {lesson.tellings[0].kind for lesson in site.lessons},
        "folders": folders,
    }


def _home(
    site: Site,
    totals: list[tuple[str, int, str, str]],
    recent: list[Note],
    tasks: list[todo.Task],
    troubles: list[Trouble],
) -> Page:
    """Unreviewed text stays off this page, and so do lessons that no longer hold."""
    workspace = site.workspace
    # One note may teach several things, but the home page should show the range.
    best_of_note: dict[str, MergedLesson] = {}
    for lesson in site.lessons:
        first = lesson.tellings[0]
        if len(best_of_note) < _ON_HOME and first.reviewed and not is_outdated(workspace, first):
            best_of_note.setdefault(first.note.id, lesson)
    return Writer(site, HOME).page(
        "home.html",
        site.name,
        totals=totals,
        lessons=list(best_of_note.values()),
        recent=_first(recent, site.is_reviewed),
        tasks=_first(tasks, lambda task: site.is_reviewed(workspace.store[task.id])),
        troubles=troubles[:_TROUBLES_ON_HOME],
        trouble_count=len(troubles),
    )


def _first(items: Sequence[Any], is_wanted: Callable[[Any], bool]) -> list[Any]:
    return list(islice(filter(is_wanted, items), _ON_HOME))


def _best_connected(site: Site) -> list[tuple[Note, int]]:
    counts = [
        (note, len({e.source for e in site.incoming.get(note.id, ())}))
        for note in site.workspace.store.notes
    ]
    return sorted((pair for pair in counts if pair[1]), key=lambda pair: -pair[1])[:10]
