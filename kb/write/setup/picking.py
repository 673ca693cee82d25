"""Choosing sources that cover the notes, and will cover the ones that are written next."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kb.settings import Settings
from kb.text.globs import matcher
from kb.text.names import folder_of, is_inside, name_of
from kb.text.rule_files import rules_folder
from kb.write.setup.settings_file import literal
from kb.write.setup.survey import FileKind, SurveyedFile, is_note_folder

_MOST_LISTED = 3  # more files than this of one folder, or of one name, get a pattern
_MOST_LISTED_IF_RARE = 8  # the same, for notes among many other files or at the top
_VAULT_SIGNS = (".obsidian", ".foam")
_SURE_NAMES = ("notes", "til", "journal", "journals", "cards")


class Choice(NamedTuple):
    sources: list[str]
    exclude: list[str]


def choose(settings: Settings, files: list[SurveyedFile]) -> Choice:
    if _is_vault(settings, files):
        # Logseq keeps old copies of pages in its own folder.
        return Choice(["."], ["/logseq"] if settings.link_dialect == "logseq" else [])
    # The settings are committed, so they never name a draft.
    drafts = {literal(file.path) for file in files if file.is_draft}
    sources = _by_name([one for one in _picked(settings, "", files) if one not in drafts], files)
    is_taken = matcher(tuple(sources), anchored=True)
    rules = [f.path for f in files if f.verdict is FileKind.RULES and not is_taken(f.path)]
    sources += dict.fromkeys(literal(rules_folder(path)) for path in rules)
    unwanted = {
        file.barred or file.path
        for file in files
        if file.verdict in (FileKind.FOREIGN, FileKind.OTHER) and is_taken(file.path)
        if file.barred or not ("/" in file.path or file.is_draft)
    }
    kept = [file.path for file in files if file.verdict in (FileKind.NOTE, FileKind.RULES)]
    harmless = (u for u in sorted(unwanted) if not any(is_inside(p, u) for p in kept))
    return Choice(sources, [literal("/" + path) for path in harmless])


def _is_vault(settings: Settings, files: list[SurveyedFile]) -> bool:
    """By its tool's files, or else by wiki-links between most files of several folders."""
    if settings.link_dialect != "github" or _has_vault_sign(settings, ""):
        return True
    own = [file for file in files if not file.barred and not file.path.startswith(".")]
    linked = [file.path for file in own if file.is_linked]
    tops = {path.split("/")[0] for path in linked}
    return sum(not is_note_folder(top) for top in tops) > 2 and 2 * len(linked) > len(own)


def _has_vault_sign(settings: Settings, folder: str) -> bool:
    return any((settings.root / folder / sign).is_dir() for sign in _VAULT_SIGNS)


def _notes(files: list[SurveyedFile]) -> list[SurveyedFile]:
    return [file for file in files if file.verdict is FileKind.NOTE]


def _is_collection(
    settings: Settings, folder: str, files: list[SurveyedFile], direct: list[SurveyedFile]
) -> bool:
    own = [file for file in files if not file.barred]
    if not folder or not own:
        return False
    if _has_vault_sign(settings, folder) or name_of(folder).lower() in _SURE_NAMES:
        return True
    if is_note_folder(name_of(folder)):
        return any(file.verdict in (FileKind.NOTE, FileKind.LOOKS_LIKE) for file in own)
    # A folder with one collection below it, or with a tool's files in it, is not itself one.
    branches = {file.path[len(folder) + 1 :].split("/")[0] for file in _notes(own)}
    has_tools = any(file.barred for file in files) and name_of(folder).startswith(".")
    is_dense = 2 * len(_notes(own)) > len(own) and 2 * len(_notes(direct)) >= len(direct)
    return is_dense and len(branches) > (1 if direct else 2) and not has_tools


def _is_series(files: list[SurveyedFile]) -> bool:
    """Whether the next file that is written beside these is likely to be a note."""
    notes = len(_notes(files))
    if notes > _MOST_LISTED_IF_RARE or (notes > _MOST_LISTED and 5 * notes >= len(files)):
        return True
    return notes > 0 and len(files) > 2 and 2 * sum(file.is_dated for file in files) > len(files)


def _picked(settings: Settings, folder: str, files: list[SurveyedFile]) -> Iterator[str]:
    """Whole folders where most files are notes, and single files elsewhere."""
    below: dict[str, list[SurveyedFile]] = defaultdict(list)
    start = len(folder) + 1 if folder else 0
    for file in files:
        below[file.path[: file.path.find("/", start)] if "/" in file.path[start:] else ""].append(
            file
        )
    direct = below.pop("", [])
    notes = _notes(direct)
    is_many = _is_series(direct) if folder else len(notes) > _MOST_LISTED_IF_RARE
    if _is_collection(settings, folder, files, direct) or (is_many and folder and not below):
        yield literal(folder)
        return
    if is_many:
        yield posixpath.join(literal(folder), "*.md")
        notes = [file for file in notes if not file.path.endswith(".md")]
    yield from (literal(file.path) for file in notes)
    for inner, inside in below.items():
        yield from _picked(settings, inner, inside)


def _by_name(sources: list[str], files: list[SurveyedFile]) -> list[str]:
    """One pattern for a file that every package has, such as `packages/*/GOTCHAS.md`."""
    single = {literal(file.path) for file in files}
    namesakes = defaultdict(list)
    for source in sources:
        if source in single:
            namesakes[name_of(source)].append(source)
    patterns: dict[str, str] = {}
    for name, paths in namesakes.items():
        if len(paths) > _MOST_LISTED:
            shared = posixpath.commonpath([folder_of(path) for path in paths])
            patterns |= dict.fromkeys(paths, posixpath.join(shared, "**", name))
    return list(dict.fromkeys(patterns.get(source, source) for source in sources))
