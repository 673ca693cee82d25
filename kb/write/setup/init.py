"""Setting up a knowledge base around the notes that a repository already has."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from kb.parse.entries import is_named_like_journal
from kb.parse.records import WIKI
from kb.parse.yaml_text import quoted
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store import discovery
from kb.system import files
from kb.text.names import fold, stem_of
from kb.text.words import FOLDER_TYPES, LESSON_KINDS

_NOTE_FOLDERS = frozenset(
    (
        *FOLDER_TYPES,
        *[
            "solutions",
            "notes",
            "lessons",
            "learnings",
            "til",
            "adr",
            "decisions",
            "postmortems",
            "journals",
        ],
    )
)
# Instructions for tools, and the pages that every project has, are not notes.
_TOOL_FOLDERS = frozenset(
    """
    commands agents skills rules hooks plugins prompts .github .changeset""".split()
)
_PROJECT_PAGES = frozenset(
    """
    readme changelog changes history news releases contributing license security
    agents claude""".split()
)
_SETTINGS = """\
# Where the notes are: files, folders and globs.
sources = [
{sources}]

# Files to leave out, written as in .gitignore.
exclude = []

# For dates such as 03/04/2026: "day-first" or "month-first".
# date_order = "day-first"
"""


class Initialised(NamedTuple):
    created: list[str]
    sources: list[str]
    unlisted: list[str]  # notes that existing settings leave out


def run(settings: Settings) -> Initialised:
    """Existing settings are left exactly as they are."""
    found = _existing_notes(settings)
    created = []
    for folder in (settings.journal_dir, settings.cards_dir):
        if not (settings.root / folder).is_dir():
            (settings.root / folder).mkdir(parents=True)
            created.append(folder + "/")
    if settings.file:
        probes = {path: path if "." in path[1:] else f"{path}/note.md" for path in found}
        unlisted = [p for p in found if p != "." and not discovery.is_source(settings, probes[p])]
        return Initialised(created, list(settings.sources or ["."]), unlisted)
    sources = (
        found
        if found == ["."]
        else list(dict.fromkeys([settings.journal_dir, settings.cards_dir, *found]))
    )
    text = _SETTINGS.format(sources="".join(f"    {quoted(source)},\n" for source in sources))
    files.replace(settings.root / "kb.toml", None, text.encode())
    return Initialised(["kb.toml", *created], sources, [])


def _existing_notes(settings: Settings) -> list[str]:
    workspace = Workspace.open(replace(settings, sources=()))
    linked, telling = set(), set()
    for note in workspace.store.everything:
        for link, target in workspace.resolver.targets(note):
            if link.form == WIKI:
                linked |= {note.path, (target.note or note).path}
        has_lesson = any(
            passage.kind in LESSON_KINDS for passage in workspace.store.detail(note).passages
        )
        if has_lesson or note.type != "note" or is_named_like_journal(note.path):
            telling.add(note.path)
    paths = [
        p for p in workspace.store.files if _TOOL_FOLDERS.isdisjoint(p.lower().split("/")[:-1])
    ]
    is_vault = any((settings.root / name).is_dir() for name in (".obsidian", ".foam"))
    in_view = [path for path in linked if not path.startswith(".")]
    tops = {path.split("/")[0] for path in in_view} - _NOTE_FOLDERS
    if is_vault or (len(tops) > 2 and 2 * len(in_view) > len(paths)):
        return ["."]
    notes = {path for path in linked | telling if fold(stem_of(path)) not in _PROJECT_PAGES}
    return list(_picked("", paths, notes))


def _picked(prefix: str, paths: list[str], notes: set[str]) -> Iterator[str]:
    """Whole folders where most files are notes, and single files elsewhere."""
    name = prefix.rstrip("/").rpartition("/")[2].lower()
    direct = [path for path in paths if "/" not in path[len(prefix) :]]

    def mostly_notes(some: list[str]) -> bool:
        return bool(some) and 2 * len(notes.intersection(some)) > len(some)

    is_hidden = name.startswith(".")
    if name in _NOTE_FOLDERS or (
        name and not is_hidden and len(paths) > 1 and mostly_notes(direct) and mostly_notes(paths)
    ):
        yield prefix.rstrip("/")
        return
    yield from (path for path in direct if path in notes)
    folders: dict[str, list[str]] = {}
    for path in paths:
        if (end := path.find("/", len(prefix))) >= 0:
            folders.setdefault(path[: end + 1], []).append(path)
    for folder, inside in folders.items():
        if is_hidden and mostly_notes(paths):  # an agent's memory, such as `.claude`
            yield folder.rstrip("/")
        else:
            yield from _picked(folder, inside, notes)
