"""Telling notes from the other Markdown of a repository, by what each file holds."""

from enum import Enum
from typing import NamedTuple

from kb.model import Note
from kb.parse.entries import is_named_like_journal
from kb.parse.records import WIKI
from kb.resolve.workspace import Workspace
from kb.text.names import fold, stem_of
from kb.text.rule_files import rules_folder
from kb.text.words import CARD_TYPES, FIXTURE_FOLDERS, FOLDER_TYPES, gathers_lessons


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_NOTE_FOLDERS = _names("""
    solutions notes lessons learnings til adr adrs decisions postmortems post-mortems incidents
    incident-reports retros retrospectives journals memory gotchas troubleshooting""")
# What lies in these belongs to a test or to someone else, however much it looks like notes.
_FOREIGN_FOLDERS = FIXTURE_FOLDERS | _names("test tests e2e template templates generated dist")
# These hold instructions for tools, or articles. Only what is named as notes counts in them.
_OTHER_FOLDERS = _names("""
    commands agents skills rules hooks plugins prompts workflows instructions .github
    .changeset blog posts changelogs""")
_PROJECT_PAGES = _names("""
    readme changelog changes history news releases release-notes contributing license security
    code-of-conduct skill""")
_AGENT_PAGES = _names("claude agents agent gemini memory copilot-instructions")
_STORY = ("problem", "root-cause", "fix")
_OPENING_LINES = 20  # a card comes to its problem or lesson within these
_LESSON_SHARE = 0.5  # of a card's lines


class FileKind(Enum):
    NOTE = "notes"
    RULES = "rules for coding agents"
    LOOKS_LIKE = "dated pages, or guides with some lessons"
    FOREIGN = "tests, examples or others' files"
    OTHER = "instructions or project pages"


class SurveyedFile(NamedTuple):
    """`verdict` is None where nothing suggests notes. `barred` is the folder that rules it out."""

    path: str
    verdict: FileKind | None
    lessons: int
    is_dated: bool
    is_linked: bool
    barred: str
    is_draft: bool


def is_note_folder(name: str) -> bool:
    plain = fold(name).strip(".-")
    return plain in _NOTE_FOLDERS or name.lower() in FOLDER_TYPES or gathers_lessons(plain)


def is_project_page(stem: str) -> bool:
    return stem in _PROJECT_PAGES or "changelog" in stem


def survey(workspace: Workspace) -> list[SurveyedFile]:
    store = workspace.store
    linked: set[str] = set()
    for note in store.everything:
        for link, target in workspace.resolver.targets(note):
            if link.form == WIKI and target.note and target.note.path != note.path:
                linked.update((note.path, target.note.path))
    notes = (store.notes_in(path) for path in store.files)
    return [_file(workspace, own, own[0].path in linked) for own in notes if own]


def _file(workspace: Workspace, notes: list[Note], is_linked: bool) -> SurveyedFile:
    path, has_entries, is_dated = notes[0].path, len(notes) > 1, notes[0].date is not None
    stem = fold(stem_of(path))
    lessons = sum(len(workspace.store.detail(note).lessons) for note in notes)
    is_named = gathers_lessons(stem) or is_named_like_journal(path)
    barred, reason = _bar(path, is_named)
    says_so = lessons > 0 and (is_named or stem in _AGENT_PAGES)
    is_note = has_entries or is_linked or says_so or _is_card(workspace, notes[0])
    verdict: FileKind | None
    if rules_folder(path) and reason is not FileKind.FOREIGN:
        verdict = FileKind.RULES
    elif is_project_page(stem):
        verdict = (reason or FileKind.OTHER) if lessons else None
    elif is_note or lessons or is_dated:
        verdict = reason or (FileKind.NOTE if is_note else FileKind.LOOKS_LIKE)
    else:
        verdict = None
    return SurveyedFile(path, verdict, lessons, is_dated, is_linked, barred, notes[0].draft)


def _bar(path: str, is_named: bool) -> tuple[str, FileKind | None]:
    """The outermost folder that rules a file out, and why."""
    folders = path.split("/")[:-1]
    found: tuple[str, FileKind | None] = "", None
    for depth, name in enumerate(folders, 1):
        plain = fold(name).strip("-")
        if is_note_folder(name):
            return "", None  # below it, `tests` or `hooks` is the subject of the notes
        if plain in _FOREIGN_FOLDERS or plain.endswith("-fixtures"):
            return "/".join(folders[:depth]), FileKind.FOREIGN
        is_excused = is_named and "references" not in folders  # a skill's own manual is there
        if plain in _OTHER_FOLDERS and not (is_excused or found[1]):
            found = "/".join(folders[:depth]), FileKind.OTHER
    return found


def _is_card(workspace: Workspace, note: Note) -> bool:
    """Whether the note has a date or a type, or is mostly lessons, unlike a guide with tips."""
    detail = workspace.store.detail(note)
    if str(detail.meta.get("type", "")).lower() in (*CARD_TYPES, "journal"):
        return True
    if not detail.lessons:
        return False
    if note.date or gathers_lessons(note.title):
        return True
    if any(passage.kind == "decision" for passage in detail.passages):
        return True
    # From the first problem or lesson to the last, a card tells one story.
    parts = [(lesson.line, lesson.last) for lesson in detail.lessons]
    parts += [(part.line, part.last) for part in detail.passages if part.kind in _STORY]
    (start, _), (_, end) = detail.spans[0], detail.spans[-1]
    merged = max(last for _, last in parts) - min(first for first, _ in parts)
    is_opening = min(first for first, _ in parts) - start <= _OPENING_LINES
    return is_opening and merged >= _LESSON_SHARE * (end - start)
