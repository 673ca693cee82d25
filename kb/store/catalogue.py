"""The catalogue: one SQLite file in the cache folder, which holds groups of tables.

Where the file is read-only, locked or full, a group carries on with a copy in memory.
"""

import os
import sqlite3
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from kb.errors import KbError
from kb.settings import Settings
from kb.store import caches

_NAME = "catalogue.sqlite"
_SECONDS_FOR_A_LOCK = {True: 10.0, False: 0.02}  # by whether the caller may wait
_MOST_LENDERS = 5

# SQL for "is in this list", which is given as JSON so that it may be of any length.
ONE_OF = "IN (SELECT value FROM json_each(?))"

Fits = Callable[[sqlite3.Connection], bool]
Schema = Mapping[str, str]  # for each table, what follows `CREATE TABLE name`


class Catalogue:
    """The file itself.

    SQLite has no checksums, so kb records the file's stamp when it closes it. A file whose stamp
    differs was copied or changed from outside: it is `suspect` until its rows have been checked.
    """

    def __init__(self, settings: Settings, fits: Fits, *, wait: bool) -> None:
        """`fits` says whether the catalogue of another folder is worth starting from."""
        self.wait = wait
        self.file: Path | None = None
        self.suspect = False
        self._connections: list[sqlite3.Connection] = []
        with suppress(OSError, sqlite3.Error):
            file = caches.cache_folder(settings) / _NAME
            caches.prepare(file.parent)
            if not file.exists():
                _borrow(file, fits)
            self.suspect = file.exists() and not _is_sealed(file)
            if self.suspect and not _is_sound(file):
                _remove(file)
            self.file = file

    def seal_on_close(self) -> None:
        """Call this once the rows are known to be right."""
        weakref.finalize(self, _close, self.file, self._connections, os.getpid())

    def connect(self) -> sqlite3.Connection:
        connection = _connect(self.file, _SECONDS_FOR_A_LOCK[self.wait])
        self._connections.append(connection)
        connection.execute("PRAGMA journal_mode = WAL")  # readers never wait for a writer
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection


class Tables:
    """A group of tables, which is emptied when its `version` changes.

    It shows the rows as they were when it was opened or last written, whatever other processes do.
    With no `catalogue` it lives in memory.
    """

    def __init__(
        self, catalogue: Catalogue | None, name: str, version: str, schema: Schema
    ) -> None:
        self._catalogue = catalogue
        self._name, self._version, self._schema = name, version, schema
        self._connection = self._in_memory()
        self._seen = 0
        with suppress(sqlite3.Error):
            if catalogue:
                self._connection = catalogue.connect()
        if not self._begin():
            self.write(lambda _: None)

    def rows(self, query: str, values: Sequence[object] | Mapping[str, object] = ()) -> list[Any]:
        try:
            return self._connection.execute(query, values).fetchall()
        except UnicodeEncodeError:
            return []  # no row holds a name that is not UTF-8
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR:
                raise  # a fault of the query, not of the file
            if self._catalogue and self._catalogue.file:
                _remove(self._catalogue.file)
            raise KbError(f"kb's cache was damaged ({error}). Run the command again.") from None

    def write(self, change: Callable[[sqlite3.Connection], object]) -> bool:
        """Make a change in one transaction. False if other processes' changes came in as well.

        `change` is called a second time, on a copy in memory, if the file cannot be written.
        """
        seen = self._seen
        try:
            self._commit(change)
        except sqlite3.DatabaseError:
            self.detach()
            self._commit(change)
        return self._seen == seen

    def clear(self) -> None:
        """Empty the tables, as after finding their rows damaged."""
        self.write(lambda _: self._create())

    def detach(self) -> None:
        """Carry on with a copy in memory, which no other process can change."""
        shared, self._connection = self._connection, self._in_memory()
        with suppress(sqlite3.Error):
            shared.rollback()
            shared.backup(self._connection)
        self._catalogue, self._seen = None, -1

    def _in_memory(self) -> sqlite3.Connection:
        connection = _connect(None)
        weakref.finalize(self, connection.close)
        return connection

    def _commit(self, change: Callable[[sqlite3.Connection], object]) -> None:
        connection = self._connection
        connection.rollback()
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if not self._is_current():
                self._create()
            change(connection)
        if not self._begin():
            raise sqlite3.OperationalError("another version of kb has replaced the tables")

    def _begin(self) -> bool:
        """Start a read transaction, which keeps the rows as they are now."""
        self._connection.execute("BEGIN")
        if not self._is_current():
            return False
        if self._catalogue:
            self._seen = self._connection.execute("PRAGMA data_version").fetchone()[0]
        return True

    def _is_current(self) -> bool:
        with suppress(sqlite3.DatabaseError):
            found = self._connection.execute(
                "SELECT version FROM versions WHERE name = ?", [self._name]
            )
            return found.fetchall() == [(self._version,)]
        return False

    def _create(self) -> None:
        run = self._connection.execute
        run("CREATE TABLE IF NOT EXISTS versions (name TEXT PRIMARY KEY, version TEXT)")
        run("REPLACE INTO versions VALUES (?, ?)", [self._name, self._version])
        for table, columns in self._schema.items():
            run(f"DROP TABLE IF EXISTS {table}")
            kind = "VIRTUAL TABLE" if columns.startswith("USING") else "TABLE"
            run(f"CREATE {kind} {table} {columns}")


def _connect(file: Path | None, timeout: float = 0) -> sqlite3.Connection:
    connection = sqlite3.connect(
        file or ":memory:", timeout=timeout, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA trusted_schema = OFF")  # the file may come from the repository
    return connection


def _borrow(file: Path, fits: Fits) -> None:
    """Start from the catalogue of a checkout in another folder, as when CI restores the cache."""
    others = sorted(file.parents[1].glob(f"*/{_NAME}"), key=os.path.getmtime, reverse=True)
    for other in others[:_MOST_LENDERS]:
        with suppress(OSError, sqlite3.Error), closing(_connect(other)) as lender:
            lender.execute("BEGIN")
            if fits(lender):
                # A backup is one transaction, so other processes see all of it or nothing.
                with closing(_connect(file, _SECONDS_FOR_A_LOCK[False])) as own:
                    lender.backup(own, progress=_give_up_if_busy)
                return


def _give_up_if_busy(status: int, *_: int) -> None:
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("another process is filling the catalogue")


def _is_sealed(file: Path) -> bool:
    with suppress(OSError):
        return file.with_suffix(".seal").read_bytes() == caches.stamp(file.stat()).encode()
    return False


def _is_sound(file: Path) -> bool:
    try:
        with closing(_connect(file)) as connection:
            connection.text_factory = bytes
            found = connection.execute("PRAGMA integrity_check(1)").fetchall()
            code = connection.execute(
                "SELECT 1 FROM sqlite_master WHERE type IN ('view', 'trigger')"
            )
            if found != [(b"ok",)] or code.fetchall():
                return False
            indexes = "SELECT name FROM sqlite_master WHERE sql GLOB '* USING fts5(*'"
            for (name,) in connection.execute(indexes).fetchall():
                table = '"' + name.decode().replace('"', '""') + '"'
                connection.execute(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
            return True
    except sqlite3.OperationalError:
        return True  # locked or read-only, which is no sign of damage
    except (sqlite3.DatabaseError, UnicodeError):
        return False


def _remove(file: Path) -> None:
    for ending in ("-wal", "-shm", ""):
        with suppress(OSError):
            os.unlink(f"{file}{ending}")


def _close(file: Path | None, connections: list[sqlite3.Connection], owner: int) -> None:
    if os.getpid() == owner:  # a forked worker leaves its parent's connections alone
        with suppress(OSError, sqlite3.Error):
            for connection in connections:
                connection.close()
            if file and not _is_sealed(file):
                file.with_suffix(".seal").write_text(caches.stamp(file.stat()))
