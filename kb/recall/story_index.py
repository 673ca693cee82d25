"""Which stories hold which terms: a table of SQLite's FTS5 that follows the notes."""

import json
import math
import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from kb.errors import NotReadyError
from kb.recall import stories, vocabulary
from kb.recall.stories import Stories, Story
from kb.resolve.workspace import Workspace
from kb.store import caches
from kb.store.catalogue import ONE_OF, Tables
from kb.system import workers
from kb.text import terms
from kb.text.lines import digest_of

_SCHEMA = {
    "indexed_notes": "(id TEXT PRIMARY KEY, digest TEXT) WITHOUT ROWID",
    "indexed_state": "(digest TEXT)",  # of all notes, which spares comparing them one by one
    # `length` is that of the story's vector, and 0 for one that is shown on exact evidence alone.
    "stories": "(row INTEGER PRIMARY KEY, id TEXT, number INTEGER, length REAL)",
    "story_terms": "USING fts5(terms, detail=none, columnsize=0,"
    " tokenize=\"ascii tokenchars '+#'\")",
    "story_holders": "USING fts5vocab(story_terms, row)",
    "story_postings": "USING fts5vocab(story_terms, instance)",
}
_BEST = """
    WITH wanted AS (SELECT key AS term, value AS weight FROM json_each(:weights)),
    held AS (
        SELECT doc, sum(weight) AS weight FROM wanted CROSS JOIN story_postings USING (term)
        GROUP BY doc)
    SELECT row, id, number, round(weight / iif(:by_cosine, length, 1), 9) AS score
    FROM held JOIN stories ON row = doc WHERE length OR NOT :by_cosine
    ORDER BY score DESC, id, number LIMIT :count"""
_MOST_WITHOUT_WAITING = 50  # notes that a hook reads by itself
_MOST_POSTINGS = 20_000  # that are added up for one question, those of the rarest terms first
_BATCH = 300
# Rarity and length are worked out as if there were ten more stories, each with thirty more terms.
# Else one shared word would look like a strong match in a small base or a one-line lesson.
UNSEEN_STORIES, UNSEEN_TERMS = 10, 30


class _Entry(NamedTuple):
    terms: str
    length: float


class StoryIndex:
    def __init__(self, workspace: Workspace, told: Stories) -> None:
        """Raises `NotReadyError` where the workspace must not wait and many notes are new."""
        store = workspace.store
        self._workspace, self._stories = workspace, told
        code = caches.code_version(*map(Path, (__file__, stories.__file__, vocabulary.__file__)))
        version = store.version + code + terms.STEMMER_VERSION
        self._tables = Tables(store.catalogue, "stories", version, _SCHEMA)
        self._holders: dict[str, int] = {}
        self._rows: dict[Story, int] = {}
        self._update()
        self._size: int = self._tables.rows("SELECT count(*) FROM stories")[0][0]

    def load(self, wanted: Iterable[str]) -> None:
        """Count the holders of these terms in one query. The methods below need that."""
        missing = [term for term in set(wanted) if term not in self._holders]
        if missing:
            query = f"SELECT term, doc FROM story_holders WHERE term {ONE_OF}"
            self._holders |= dict.fromkeys(missing, 0)
            self._holders.update(self._tables.rows(query, [json.dumps(missing)]))

    def holders(self, term: str) -> int:
        return self._holders[term]

    def rarity(self, term: str) -> float:
        """From 0, for a term that every story has, to 1 for one that none has."""
        total = self._size + UNSEEN_STORIES
        return terms.rarity(self._holders[term], total) / terms.rarity(0, total)

    def best(
        self, weights: Mapping[str, float], count: int, *, by_cosine: bool
    ) -> dict[Story, float]:
        """The stories that hold most of the terms' weight.

        `by_cosine` minds their length, and leaves out those that need exact evidence.
        """
        room, used = _MOST_POSTINGS, {}
        for term in sorted(filter(self.holders, weights), key=lambda t: (self.holders(t), t)):
            if room > 0:
                room -= self.holders(term)
                used[term] = weights[term]
        values = {"weights": json.dumps(used), "by_cosine": by_cosine, "count": count}
        found, store = {}, self._workspace.store
        for row, note_id, number, score in self._tables.rows(_BEST, values):
            # A view of the store may hide a note, and another process may have indexed a newer one.
            known = (
                self._stories.of(note_id)
                if note_id in store and note_id not in store.hidden
                else []
            )
            for story in known[number : number + 1]:
                found[story], self._rows[story] = score, row
        return found

    def terms_of(self, story: Story) -> list[str]:
        """In reading order."""
        query = "SELECT terms FROM story_terms WHERE rowid = ?"
        kept = self._tables.rows(query, [self._rows[story]]) if story in self._rows else []
        return kept[0][0].split() if kept else vocabulary.terms_of(self._stories.text(story))

    def _update(self) -> None:
        store = self._workspace.store
        parts = [*(file.digest for file in store.files.values()), *store.ids.where, *store.hidden]
        state = digest_of("\n".join(parts).encode(errors="replace"))
        if self._tables.rows("SELECT digest FROM indexed_state") == [(state,)]:
            return
        indexed = dict(self._tables.rows("SELECT id, digest FROM indexed_notes"))
        digests = store.digests()
        new = [i for i, digest in digests.items() if indexed.get(i) != digest]
        gone = [note_id for note_id in indexed if note_id not in store]
        if len(new) > _MOST_WITHOUT_WAITING and not self._workspace.wait:
            raise NotReadyError("the lessons are not indexed yet")
        store.fetch(new)
        read = workers.spread("Indexing lessons", self._entries, new, _BATCH)

        def write(db: sqlite3.Connection) -> None:
            _replace(db, dict(zip(new, read, strict=True)), gone)
            db.executemany(
                "INSERT INTO indexed_notes VALUES (?, ?)", [(i, digests[i]) for i in new]
            )
            db.execute("DELETE FROM indexed_state")
            db.execute("INSERT INTO indexed_state VALUES (?)", [state])

        if not self._tables.write(write):  # another process indexed notes that may differ
            self._tables.write(lambda db: db.execute("DELETE FROM indexed_state"))

    def _entries(self, note_id: str) -> list[_Entry]:
        entries = []
        for story in self._stories.read(note_id):
            sequence = vocabulary.terms_of(self._stories.text(story))
            length = math.sqrt(len(set(sequence)) + UNSEEN_TERMS)
            entries.append(_Entry(" ".join(sequence), length * story.is_written))
        return entries


def _replace(db: sqlite3.Connection, new: dict[str, list[_Entry]], gone: list[str]) -> None:
    ids = [json.dumps([*new, *gone])]
    old = f"SELECT row FROM stories WHERE id {ONE_OF}"
    db.execute(f"DELETE FROM story_terms WHERE rowid IN ({old})", ids)
    for table in ("stories", "indexed_notes"):
        db.execute(f"DELETE FROM {table} WHERE id {ONE_OF}", ids)
    (last,) = db.execute("SELECT coalesce(max(row), 0) FROM stories").fetchone()
    listed = [(i, *pair) for i, entries in new.items() for pair in enumerate(entries)]
    rows = list(enumerate(listed, last + 1))
    db.executemany(
        "INSERT INTO stories VALUES (?, ?, ?, ?)",
        ((row, note_id, number, entry.length) for row, (note_id, number, entry) in rows),
    )
    db.executemany(
        "INSERT INTO story_terms (rowid, terms) VALUES (?, ?)",
        ((row, entry.terms) for row, (_, _, entry) in rows),
    )
