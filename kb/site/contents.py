"""Everything that the pages say about a knowledge base, worked out once."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from kb.graph.edges import Edge
from kb.graph.network import all_edges
from kb.graph.related import Relatedness
from kb.lessons.ordering import ranked
from kb.lessons.stale import lost_files
from kb.lessons.tellings import MergedLesson
from kb.model import Note
from kb.parse.records import RELATION, WIKI, AnchorPlace
from kb.resolve.anchors import heading_slugs
from kb.resolve.selection import latest_entries, newest_first
from kb.site import code_files, host, theme
from kb.site.addresses import Addresses, Style
from kb.site.privacy.published import Published
from kb.text.names import fold
from kb.text.words import STRICT_RELATIONS


class Group(NamedTuple):
    """A tag, topic or missing card, and its notes."""

    name: str
    notes: list[Note]


def _grouped(pairs: list[tuple[str, Note]]) -> dict[str, Group]:
    groups: dict[str, tuple[str, dict[str, Note]]] = {}
    for name, note in pairs:
        groups.setdefault(fold(name), (name, {}))[1][note.id] = note
    ordered = sorted(groups.items(), key=lambda item: (-len(item[1][1]), item[0]))
    return {key: Group(name, newest_first(notes.values())) for key, (name, notes) in ordered}


def _lessons(published: Published) -> list[MergedLesson]:
    """Best first. A note that answers to a trigger as a whole counts as a lesson."""
    store, found = published.workspace.store, ranked(published.workspace)
    told = {telling for lesson in found for telling in lesson.tellings}
    with_triggers = {path for path, _, kind in published.triggers if not kind}
    notes = (note for note in store.notes if note.path in with_triggers)
    return found + [
        MergedLesson((whole,))
        for whole in (store.detail(note).overview for note in notes)
        if whole not in told and not all(t.is_dismissal for t in published.triggers_of(whole))
    ]


class Site:
    def __init__(self, published: Published, style: Style) -> None:
        self.published = published
        self.workspace = workspace = published.workspace
        self.style = style
        store = workspace.store
        self.name = theme.site_name(workspace.settings)
        self.host = host.find(workspace.settings)
        edges = all_edges(workspace)
        self.relatedness = Relatedness(workspace, edges)
        self.outgoing: dict[str, dict[str, Edge]] = defaultdict(dict)  # then by target
        self.incoming: dict[str, list[Edge]] = defaultdict(list)
        for edge in edges:
            if edge.source != edge.target:
                self.outgoing[edge.source].setdefault(edge.target, edge)
                self.incoming[edge.target].append(edge)
        self.entries = latest_entries(workspace)
        self.lessons = _lessons(published)
        details = map(store.detail, store.notes if workspace.history.changes else ())
        self.stale = lost_files(workspace, [x for detail in details for x in detail.with_overview])
        self.summaries: dict[str, str] = {}  # by note, filled as pages ask for them
        types = Counter(note.type for note in workspace.store.everything).most_common()
        self.type_ranks = {kind: rank for rank, (kind, _) in enumerate(types)}
        self.tags = _grouped([(tag, note) for note in workspace.store.notes for tag in note.tags])
        topics = (edge for edge in edges if edge.target.startswith("topic:"))
        self.topics = _grouped([(e.target.removeprefix("topic:"), store[e.source]) for e in topics])
        self.files = code_files.gather(published, self.lessons, self.incoming)
        self.addresses = Addresses()
        self.addresses.assign("notes", map(self._name_of, workspace.store.everything))
        for folder, names in (("tags", self.tags), ("topics", self.topics), ("files", self.files)):
            self.addresses.assign(folder, names)
        self._anchors: dict[str, dict[AnchorPlace, str]] = {}
        self._lesson_anchors: dict[str, dict[int, str]] = {}

    def is_reviewed(self, note: Note) -> bool:
        return self.workspace.store.detail(note).overview.reviewed

    def _name_of(self, note: Note) -> str:
        return self.published.public_names.get(note.id, note.id)

    def page_of(self, note: Note) -> str:
        return self.addresses["notes"][self._name_of(note)]

    def anchors(self, note: Note) -> dict[AnchorPlace, str]:
        """The HTML id of each place on a note's page."""
        if note.id not in self._anchors:
            part = self.workspace.store.part(note)
            places = [p for p in self.workspace.resolver.anchors(note).places if p.part == part]
            slugs = heading_slugs(places)
            named = {
                p: slugs.get(p, "") if not p.name or (p.level and p.name[0] == "^") else p.name
                for p in places
            }
            self._anchors[note.id] = {place: html_id(name) for place, name in named.items()}
        return self._anchors[note.id]

    def lesson_anchors(self, note: Note) -> dict[int, str]:
        """The HTML id of each lesson on a note's page, by its first line."""
        if note.id not in self._lesson_anchors:
            detail = self.workspace.store.detail(note)
            lessons = (detail.overview, *reversed(detail.lessons))
            self._lesson_anchors[note.id] = {one.line: f"kb-lesson-{one.slug}" for one in lessons}
        return self._lesson_anchors[note.id]

    @cached_property
    def neighbours_in_time(self) -> dict[str, tuple[Note | None, Note | None]]:
        """The entry before and the entry after each entry."""
        padded = [None, *self.entries, None]
        return {note.id: (padded[i + 2], padded[i]) for i, note in enumerate(self.entries)}

    def wanted(self) -> list[Group]:
        """The names that wiki-links ask for and no note has, most wanted first."""
        pairs = [
            (link.name, note)
            for note in self.workspace.store.everything
            for link, target in self.workspace.resolver.targets(note)
            if not (target.found or target.candidates)
            if link.form == WIKI or (link.form == RELATION and link.key in STRICT_RELATIONS)
        ]
        return list(_grouped(pairs).values())


def html_id(name: str) -> str:
    """Ids that start like Material's or kb's own get a prefix, so that a note cannot take them."""
    name = name.replace("^", "block-", 1) if name.startswith("^") else "-".join(name.split())
    return f"user-{name}" if not name or name.startswith(("__", "kb-")) else name
