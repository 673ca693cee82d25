"""Bringing the catalogue in step with the files, parsing only those that changed."""

import json
import os
import re
import sqlite3
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kb import extract
from kb.errors import KbError, NotReadyError, UnreadableError
from kb.parse.records import Parsed, Problem
from kb.settings import Settings
from kb.store import caches, rows
from kb.store.catalogue import Catalogue, Tables
from kb.store.rows import File, FileRows
from kb.system import workers
from kb.text.lines import Lines, decode, digest_of, read_bytes

_BATCH = 100
_LINTED = re.compile(rb"""forbid|trigger(?:(?<=kb-trigger)|s["']?\s*[:=\]])""")  # checks, triggers
_BYTES_WITHOUT_WAITING = 1_000_000  # about half a second of parsing
_TRIES_IN_THE_FILE = 3
_PARSERS = ("markdown_it", "mdit_py_plugins", "frontmatter", "yaml")
# Some file systems count time in steps of two seconds. Within one step a second edit of the same
# size would leave the same stamp, so a file that young is compared by content instead.
SETTLING_NANOSECONDS = 2_100_000_000


def version(settings: Settings) -> str:
    """Everything besides a file's path and content that decides its rows."""
    package = Path(__file__).parents[1]
    names = "parse extract text settings.py store/rows.py store/sieve.py git/sources.py"
    own = [package / name for name in names.split()]
    # A package's `__init__.py` holds its version, and reading it is far quicker than importing it.
    parsers = [Path(spec.origin) for name in _PARSERS if (spec := find_spec(name)) and spec.origin]
    chosen = [settings.journals, settings.date_order, settings.words, settings.types_by_folder]
    chosen += [settings.journal_file, settings.link_dialect]
    return digest_of((caches.code_version(*own, *parsers) + json.dumps(chosen)).encode())


def parsed(path: str, text: str, settings: Settings, *, whole: bool = True) -> Parsed:
    """What a file with this text holds, secrets masked. Raises `UnreadableError` past a limit."""
    from kb.parse import note_secrets
    from kb.text import secrets

    found = note_secrets.find(text)
    read = extract.parse(path, secrets.masked(text, found), settings, whole=whole)
    lines = Lines(text if found else "")
    for kind, start, _ in found:
        message = f"this looks like a secret ({kind}). Revoke it, and take it out of the note"
        read.problems.append(Problem("secret", *lines.position(start), message))
    return read


def unreadable(path: str, digest: str, cause: str, line: int = 1) -> FileRows:
    problem = Problem("unreadable-note", line, 1, cause)
    return rows.of(path, digest, Parsed([], [], [], [], [], [], [problem]), True)


def of_texts(written: list[tuple[str, str]], settings: Settings) -> list[FileRows]:
    """The rows for each path and text."""
    return workers.spread("Reading notes", partial(_of_text, settings), written, _BATCH)


def _of_text(settings: Settings, written: tuple[str, str]) -> FileRows:
    path, text = written
    digest = digest_of(text.encode())
    try:
        return rows.of(path, digest, parsed(path, text, settings), True)
    except UnreadableError as error:
        return unreadable(path, digest, str(error), error.line)


def open_tables(catalogue: Catalogue, rows_version: str) -> Tables:
    tables = Tables(catalogue, "notes", rows_version, rows.SCHEMA)
    if catalogue.suspect and not rows.are_intact(tables):
        tables.clear()
    catalogue.seal_on_close()
    return tables


def update(
    tables: Tables, settings: Settings, on_disk: dict[str, str], *, wait: bool, whole: bool
) -> dict[str, File]:
    """Make `tables` hold the files that `on_disk` lists with their stamps, and no others."""
    read: dict[str, FileRows] = {}
    tries = 0
    while True:
        listed = tables.rows("SELECT path, stamp, digest, whole, ids FROM files")
        known = {row[0]: tuple.__new__(File, row) for row in listed}
        outdated, restamped = _compare(known, on_disk, settings, whole)
        gone = known.keys() - on_disk.keys()
        if not (outdated or restamped or gone):
            return known
        read |= _read_all([path for path in outdated if path not in read], settings, wait, whole)
        # A file that could not be opened gets no stamp, so that it is tried again next time.
        new = [read[path] for path in outdated]
        new = [r._replace(file=_stamped(r.file, on_disk)) for r in new]
        if tables.write(partial(_save, new, gone, restamped)):
            known |= {item.file.path: item.file for item in new}
            return {path: known[path] for path in sorted(on_disk)}
        if (tries := tries + 1) == _TRIES_IN_THE_FILE:  # other processes keep writing
            tables.detach()


def stamps(files: dict[str, os.stat_result], started: int) -> dict[str, str]:
    """`started` is a time before the files were looked at, in nanoseconds."""
    settled = started - SETTLING_NANOSECONDS
    return {
        path: caches.stamp(status) if status.st_mtime_ns < settled > status.st_ctime_ns else ""
        for path, status in files.items()
    }


def _stamped(file: File, on_disk: dict[str, str]) -> File:
    return file._replace(stamp=on_disk[file.path] if file.digest else "")


def _compare(
    known: dict[str, File], on_disk: dict[str, str], settings: Settings, whole: bool
) -> tuple[list[str], list[tuple[str, str, str]]]:
    """The files to parse, and the unchanged ones that have a new stamp."""
    outdated, restamped = [], []
    for path, stamp in on_disk.items():
        file = known.get(path)
        if file is None or (whole and not file.whole):
            outdated.append(path)
        elif not stamp or stamp != file.stamp:
            if file.digest != _digest(settings, path):
                outdated.append(path)
            elif stamp != file.stamp:
                restamped.append((stamp, path, file.digest))
    return sorted(outdated), restamped


def _save(
    new: list[FileRows],
    gone: set[str],
    restamped: list[tuple[str, str, str]],
    connection: sqlite3.Connection,
) -> None:
    if new or gone:
        rows.replace(connection, new, gone)
    connection.executemany("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", restamped)


def _digest(settings: Settings, path: str) -> str | None:
    try:
        return digest_of(read_bytes(os.path.join(settings.root, path)))
    except UnreadableError:
        return None


def _read_all(paths: list[str], settings: Settings, wait: bool, whole: bool) -> dict[str, FileRows]:
    if not wait and sum(os.path.getsize(settings.root / p) for p in paths) > _BYTES_WITHOUT_WAITING:
        raise NotReadyError("the notes have not been read yet")
    read = workers.spread("Reading notes", partial(_read, settings, whole), paths, _BATCH)
    return dict(zip(paths, read, strict=True))


def details_of(settings: Settings, file: File) -> list[Any]:
    """The detail of each note in a file whose rows lack them, as the catalogue would keep it."""
    read = _read(settings, True, file.path)
    if read.file.digest != file.digest:
        raise KbError(f"{file.path} changed while kb was working. Run the command again.")
    return [json.loads(row[-1]) for row in read.tables["contents"]]


def _read(settings: Settings, whole: bool, path: str) -> FileRows:
    digest = ""
    try:
        data = read_bytes(os.path.join(settings.root, path))
        digest = digest_of(data)
        whole = whole or bool(_LINTED.search(data.lower()))
        return rows.of(path, digest, parsed(path, decode(data), settings, whole=whole), whole)
    except UnreadableError as error:
        return unreadable(path, digest, str(error), error.line)
