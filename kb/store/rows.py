"""The rows that the catalogue holds for one file. Nothing in them depends on another file."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from kb.parse.records import WIKI, Parsed
from kb.store import caches
from kb.store.catalogue import ONE_OF, Tables
from kb.store.sieve import sieves_of
from kb.text.names import fold, name_of, nfc, without_suffix

SCHEMA = {
    "files": "(path TEXT PRIMARY KEY, stamp TEXT, digest TEXT, whole INTEGER, ids TEXT,"
    " checksum INTEGER) WITHOUT ROWID",
    "notes": "(path TEXT, part INTEGER, type TEXT, date TEXT, digest TEXT, head TEXT,"
    " PRIMARY KEY (path, part)) WITHOUT ROWID",
    "contents": "(path TEXT, part INTEGER, links TEXT, places TEXT, citations TEXT, detail TEXT,"
    " PRIMARY KEY (path, part))",
    # `kind` is `title`, `alias`, `link`, `citation`, `trait` or `trigger`.
    # `name` is the key to `written`.
    "names": "(path TEXT, part INTEGER, kind TEXT, name TEXT, written TEXT,"
    " PRIMARY KEY (kind, name, path, part, written)) WITHOUT ROWID",
    # What lint needs to pass a file without decoding its links.
    "outlines": "(path TEXT PRIMARY KEY, wanted TEXT, headings TEXT, problems TEXT, silences TEXT)",
}
_CHECKED = [table for table in SCHEMA if table != "files"]
NEEDS_RESOLVING = "\t"  # stands in `wanted` for a link that is more than a plain wiki-link

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class File(NamedTuple):
    """`ids` has a line for each note: the id that the file declares, then each entry's own."""

    path: str
    stamp: str  # empty where the file must be compared by content
    digest: str
    whole: bool  # False if it was read for its links alone
    ids: str | None  # None if it is unreadable


class FileRows(NamedTuple):
    file: File
    checksum: int
    tables: dict[str, list[tuple[Any, ...]]]


def link_key(name: str) -> str:
    """A key that is equal for a link and for the name of the note that it leads to."""
    return fold(without_suffix(name_of(name.rstrip("/"))))


def citation_key(kind: str, text: str) -> str:
    """A key that is equal for all spellings of one file, commit or issue."""
    return text[:7] if kind == "commit" else name_of(text)


def of(path: str, digest: str, parsed: Parsed, whole: bool) -> FileRows:
    places: list[list[object]] = [[] for _ in parsed.heads]
    for place in parsed.places:
        places[place.part].append(place)
    tables: dict[str, list[tuple[Any, ...]]] = {table: [] for table in _CHECKED}
    for part, head in enumerate(parsed.heads):
        tables["notes"].append((path, part, head.type, head.date, head.digest, _encode(head)))
        rest = (parsed.citations[part], parsed.details[part]) if whole else ([], None)
        contents = map(_encode, (parsed.links[part], places[part], *rest))
        tables["contents"].append((path, part, *contents))
        if whole:
            tables["names"] += {(path, part, *name) for name in _references(parsed, part)}
        named = {("title", head.title), *(("alias", alias) for alias in head.aliases)}
        tables["names"] += {(path, part, kind, fold(name), nfc(name)) for kind, name in named}
    wanted = {
        link.written if link.form == WIKI and link.name else NEEDS_RESOLVING
        for links in parsed.links
        for link in links
    }
    headings = "".join(f"\n{place.text}\n" for place in parsed.places if place.level)
    problems = _encode(parsed.problems) if parsed.problems else ""
    tables["outlines"] = [(path, "\n".join(wanted), headings, problems, _encode(parsed.silences))]
    ids = "\n".join(head.id.replace("\n", " ") for head in parsed.heads) if parsed.heads else None
    checksum = _checksum((path, digest, int(whole), ids))
    checksum += sum(_checksum(row) for rows in tables.values() for row in rows)
    return FileRows(File(path, "", digest, whole, ids), checksum, tables)


def _references(parsed: Parsed, part: int) -> Iterator[tuple[str, str, str]]:
    for link in parsed.links[part]:
        yield "link", link_key(link.name), ""
        if link.key.startswith("supersede"):
            yield "trait", "succession", ""
    for citation in parsed.citations[part]:
        yield "citation", citation_key(citation.kind, citation.text), citation.text
        if citation.lines:
            yield "trait", f"lines:{name_of(citation.text)}", ""
    for trait in parsed.details[part].traits():
        yield "trait", trait, ""
    for lesson in parsed.details[part].with_overview:
        for kind, sieve in sieves_of(lesson):
            yield "trigger", kind, _encode(sieve)


def _checksum(row: Sequence[object]) -> int:
    return caches.checksum("\0".join(map(str, row)).encode())


def replace(connection: sqlite3.Connection, new: Sequence[FileRows], gone: Collection[str]) -> None:
    paths = json.dumps([*gone, *(rows.file.path for rows in new)])
    for table in SCHEMA:
        query = f"DELETE FROM {table} WHERE path {ONE_OF}"
        connection.execute(query, [paths])
    for table in SCHEMA:
        if table == "files":
            added = [(*rows.file, rows.checksum) for rows in new]
        else:
            added = [row for rows in new for row in rows.tables[table]]
        if added:
            marks = ", ".join("?" * len(added[0]))
            connection.executemany(f"INSERT INTO {table} VALUES ({marks})", added)


def are_intact(tables: Tables) -> bool:
    """Whether every file's rows still add up to its checksum."""
    left: Counter[str] = Counter()
    try:
        for *row, checksum in tables.rows("SELECT path, digest, whole, ids, checksum FROM files"):
            left[row[0]] = checksum - _checksum(row)
        for table in _CHECKED:
            for row in tables.rows(f"SELECT * FROM {table}"):
                left[row[0]] -= _checksum(row)
    except (sqlite3.Error, TypeError):
        return False
    return not any(left.values())


def shares_files(paths: Collection[str], other: sqlite3.Connection) -> bool:
    """Whether another catalogue has at least half of these files."""
    return 2 * sum(path in paths for (path,) in other.execute("SELECT path FROM files")) >= max(
        len(paths), 1
    )
