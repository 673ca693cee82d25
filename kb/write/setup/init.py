"""Setting up a knowledge base around the notes that a repository already has."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from kb.parse.yaml_text import quoted
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store import discovery
from kb.system import files
from kb.text.globs import matcher
from kb.text.names import fold, name_of, stem_of
from kb.text.words import gathers_lessons
from kb.write.setup import picking, survey
from kb.write.setup.survey import FileKind, SurveyedFile

_SETTINGS = """\
# Where the notes are: files, folders and globs.
sources = [
{sources}]

# Files to leave out, written as in .gitignore.
exclude = [{exclude}]
{journal_file}
# For dates such as 03/04/2026: "day-first" or "month-first".
# date_order = "day-first"
"""
_JOURNAL_FILE = """
# kb new-entry adds to this file.
journal_file = {}
"""
_DEPTH_OF_LEFT = 2  # what is left out is summed up by folders of this depth


class Taken(NamedTuple):
    path: str
    notes: int
    lessons: int


class Left(NamedTuple):
    path: str
    files: int
    lessons: int
    verdict: FileKind


class Initialised(NamedTuple):
    created: list[str]
    sources: list[str]
    taken: list[Taken]
    left: list[Left]  # the likeliest notes first
    journal_file: str | None  # the team's one journal, whether or not the settings name it


def run(settings: Settings) -> Initialised:
    """Existing settings are left exactly as they are."""
    everything = Workspace.open(replace(settings, sources=()))
    found = survey.survey(everything)
    is_new = settings.file is None
    if is_new:
        picked, exclude = picking.choose(settings, found)
        own = [] if picked == ["."] else [settings.journal_dir, settings.cards_dir]
        sources = tuple(dict.fromkeys([*own, *picked]))
        settings = replace(settings, sources=sources, exclude=tuple(exclude))
    workspace = Workspace.open(settings)
    journal_file = settings.journal_file or _only_journal(workspace)

    created = []
    if is_new:
        settings = replace(settings, journal_file=journal_file)
        files.replace(settings.root / "kb.toml", None, _as_toml(settings).encode())
        created.append("kb.toml")
    for folder in ([] if journal_file else [settings.journal_dir]) + [settings.cards_dir]:
        if not (settings.root / folder).is_dir():
            (settings.root / folder).mkdir(parents=True)
            created.append(folder + "/")
    sources_now = list(settings.sources or ["."])
    left = _left([file for file in found if not discovery.is_source(settings, file.path)])
    return Initialised(created, sources_now, _taken(workspace, sources_now), left, journal_file)


def _as_toml(settings: Settings) -> str:
    def listed(patterns: tuple[str, ...]) -> str:
        return "".join(f"    {quoted(pattern)},\n" for pattern in patterns)

    journal = settings.journal_file
    return _SETTINGS.format(
        sources=listed(settings.sources),
        exclude="\n" + listed(settings.exclude) if settings.exclude else "",
        journal_file=_JOURNAL_FILE.format(quoted(journal)) if journal else "",
    )


def _only_journal(workspace: Workspace) -> str | None:
    """The one file of dated entries, where no entry has a file of its own."""
    store = workspace.store
    entries = [note for note in store.notes if note.type == "journal"]
    if not all(map(store.part, entries)):
        return None
    stems = {note.path: fold(stem_of(note.path)) for note in entries if note.date}
    # A list of lessons, tasks or releases may be dated too, but it is no place for an entry.
    journals = [
        path
        for path, stem in stems.items()
        if not (gathers_lessons(stem) or survey.is_project_page(stem) or "todo" in stem)
    ]
    return journals[0] if len(journals) == 1 else None


def _taken(workspace: Workspace, sources: list[str]) -> list[Taken]:
    store = workspace.store
    counts = {}
    for path in store.files:
        notes = store.notes_in(path)
        lessons = sum(len(store.detail(note).lessons) for note in notes)
        counts[path] = len(notes) - store.is_journal_file(path), lessons
    taken = []
    for source in sources:
        own = [counts.pop(path) for path in list(filter(matcher((source,), anchored=True), counts))]
        if own:
            taken.append(Taken(source, *map(sum, zip(*own, strict=True))))
    return taken


def _left(found: list[SurveyedFile]) -> list[Left]:
    groups: dict[tuple[str, FileKind], list[SurveyedFile]] = defaultdict(list)
    for file in found:
        if file.verdict:
            folder = file.barred or "/".join(file.path.split("/")[:-1][:_DEPTH_OF_LEFT])
            groups[folder or ".", file.verdict].append(file)
    left = []
    for (folder, verdict), own in groups.items():
        path = folder if len(own) > 1 or survey.is_note_folder(name_of(folder)) else own[0].path
        left.append(Left(path, len(own), sum(file.lessons for file in own), verdict))
    return sorted(
        left, key=lambda one: (list(FileKind).index(one.verdict), -one.lessons - one.files)
    )
