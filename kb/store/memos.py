"""Results that were slow to work out, kept in the catalogue under a key."""

import json
from collections.abc import Iterable, Mapping

from kb.store import caches
from kb.store.catalogue import ONE_OF, Catalogue, Tables


class Memos:
    """A table of bytes by key. A key names all that its value depends on, such as a commit."""

    def __init__(self, catalogue: Catalogue, name: str, version: str) -> None:
        self._table = f"memos_{name}"
        schema = {self._table: "(key TEXT PRIMARY KEY, value BLOB, checksum INTEGER)"}
        self._tables = Tables(catalogue, self._table, version, schema)

    def get(self, key: str) -> bytes | None:
        return self.get_all([key]).get(key)

    def get_all(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The values that are kept and undamaged."""
        found = self._tables.rows(
            f"SELECT key, CAST(value AS BLOB), checksum FROM {self._table} WHERE key {ONE_OF}",
            [json.dumps(list(keys))],
        )
        return {key: value for key, value, checksum in found if caches.checksum(value) == checksum}

    def put(self, values: Mapping[str, bytes]) -> None:
        rows = [(key, value, caches.checksum(value)) for key, value in values.items()]
        query = f"REPLACE INTO {self._table} VALUES (?, ?, ?)"
        self._tables.write(lambda connection: connection.executemany(query, rows))

    def keep_only(self, keys: Iterable[str]) -> None:
        query = f"DELETE FROM {self._table} WHERE key NOT {ONE_OF}"
        kept = [json.dumps(list(keys))]
        self._tables.write(lambda connection: connection.execute(query, kept))
