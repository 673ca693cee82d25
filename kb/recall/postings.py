"""Which stories hold which terms. It lives in the catalogue, and follows the notes."""

import json
import math
import sqlite3
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from kb.errors import NotReadyError
from kb.recall import vocabulary
from kb.recall.stories import Stories, Story
from kb.resolve.workspace import Workspace
from kb.store import caches
from kb.store.catalogue import ONE_OF, Tables
from kb.system import workers
from kb.text import terms

_SCHEMA = {
    "recall_notes": "(number INTEGER PRIMARY KEY, id TEXT UNIQUE, digest TEXT, stories INTEGER)",
    "recall_note_terms": "(number INTEGER PRIMARY KEY, terms TEXT)",
    "recall_postings": "(term TEXT PRIMARY KEY, postings BLOB, checksum INTEGER)",
}
_SIBLINGS = [Path(__file__).with_name(name) for name in ("stories.py", "vocabulary.py")]
_POSTINGS_OF = (
    f"SELECT term, CAST(postings AS BLOB), checksum FROM recall_postings WHERE term {ONE_OF}"
)
# A posting is one integer: the note's number, the story's number in it, and the term's weight.
_NOTE_SHIFT, _WEIGHT_BITS = 36, 12
_FULL_WEIGHT = (1 << _WEIGHT_BITS) - 1
_MOST_WITHOUT_WAITING = 50  # notes that a hook reads by itself
_EXAMPLE_WEIGHT = 0.5  # of a term that only a code block has, as code resembles any code
_PRESENCE = 10  # times a term's greatest weight, so that weights only break ties
_BATCH = 300
_MOST_HOLDERS = 500  # a term in more stories says too little to be worth adding up
# Rarity and length are worked out as if there were ten more stories, each with thirty more terms.
# Else one shared word would look like a strong match in a small base or a one-line lesson.
_UNSEEN_STORIES, _UNSEEN_TERMS = 10, 30

Postings = dict[str, list[int]]


class _DamagedError(Exception):
    """A term's postings no longer match their checksum."""


def _unpacked(rows: Iterable[tuple[str, bytes, int]]) -> "defaultdict[str, array[int]]":
    found: defaultdict[str, array[int]] = defaultdict(partial(array, "Q"))
    for term, packed, checksum in rows:
        if zlib.crc32(packed) != checksum:
            raise _DamagedError
        found[term].frombytes(packed)
    return found


class LessonIndex:
    def __init__(self, workspace: Workspace, stories: Stories) -> None:
        """Raises `NotReadyError` where the workspace must not wait and many notes are new."""
        store = workspace.store
        self._workspace, self._stories = workspace, stories
        code = caches.code_version(*map(Path, (__file__, terms.__file__)), *_SIBLINGS)
        self._tables = Tables(store.catalogue, "recall", store.version + code, _SCHEMA)
        self._digests = store.digests()
        self._postings: dict[str, array[int]] = {}
        try:
            self._update()
        except _DamagedError:
            self._rebuild()
        (total,) = self._tables.rows("SELECT coalesce(sum(stories), 0) FROM recall_notes")
        self.size: int = total[0]

    def load(self, wanted: Iterable[str]) -> None:
        """Read the postings of these terms in one query. The methods below need them."""
        missing = [term for term in set(wanted) if term not in self._postings]
        try:
            found = _unpacked(self._tables.rows(_POSTINGS_OF, [json.dumps(missing)]))
        except _DamagedError:
            missing += self._postings  # the notes get new numbers
            self._rebuild()
            found = _unpacked(self._tables.rows(_POSTINGS_OF, [json.dumps(missing)]))
        self._postings |= {term: found[term] for term in missing}

    def _rebuild(self) -> None:
        self._tables.clear()
        self._update()

    def holders(self, term: str) -> int:
        return len(self._postings[term])

    def rarity(self, term: str) -> float:
        return math.log((self.size + _UNSEEN_STORIES + 1) / (self.holders(term) + 0.5))

    def best(self, weights: Mapping[str, float], count: int) -> dict[Story, float]:
        """The stories whose unit vectors have the greatest product with `weights`."""
        return self._best(weights, count, 0)

    def holding_most(self, weights: Mapping[str, float], count: int) -> dict[Story, float]:
        """The stories that have most of these terms, each with about the weight of those it has."""
        found = self._best(weights, count, _PRESENCE * _FULL_WEIGHT)
        return {story: product / _PRESENCE for story, product in found.items()}

    def _best(self, weights: Mapping[str, float], count: int, bonus: int) -> dict[Story, float]:
        known = sorted((t for t in weights if self.holders(t)), key=lambda t: (self.holders(t), t))
        products: defaultdict[int, float] = defaultdict(float)
        for rank, term in enumerate(known):
            if rank < 3 or self.holders(term) <= _MOST_HOLDERS:
                weight = weights[term] / _FULL_WEIGHT
                for posting in self._postings[term]:
                    products[posting >> _WEIGHT_BITS] += weight * (bonus + (posting & _FULL_WEIGHT))
        least = min(sorted(products.values())[-count:], default=0)
        return self._named({key: p for key, p in products.items() if p >= least}, count)

    def _named(self, products: dict[int, float], count: int) -> dict[Story, float]:
        """Ties go by id, since a note's number depends on when it was indexed."""
        shift = _NOTE_SHIFT - _WEIGHT_BITS
        query = f"SELECT number, id, digest FROM recall_notes WHERE number {ONE_OF}"
        rows = self._tables.rows(query, [json.dumps([key >> shift for key in products])])
        ids = {number: i for number, i, digest in rows if self._digests.get(i) == digest}
        ranked = sorted(
            (-product, ids[key >> shift], key % (1 << shift))
            for key, product in products.items()
            if key >> shift in ids
        )
        return {
            story: -negated
            for negated, note_id, number in ranked[:count]
            for story in self._stories.of(note_id)[number : number + 1]
        }

    def _update(self) -> None:
        store = self._workspace.store
        indexed = dict(self._tables.rows("SELECT id, digest FROM recall_notes"))
        if indexed == self._digests:
            return
        new = [i for i, digest in self._digests.items() if indexed.get(i) != digest]
        gone = [note_id for note_id in indexed if note_id not in store]
        if len(new) > _MOST_WITHOUT_WAITING and not self._workspace.wait:
            raise NotReadyError("the lessons are not indexed yet")
        stories = [
            self._stories.of(note_id) for note_id in new
        ]  # workers must not use the catalogue
        read = workers.spread("Indexing lessons", self._weighed, stories, _BATCH)
        if new or gone:
            self._tables.write(partial(self._replace, dict(zip(new, read, strict=True)), gone))

    def _weighed(self, stories: list[Story]) -> Postings:
        postings = defaultdict(list)
        for story in stories:
            prose, examples = self._stories.prose_and_examples(story)
            counts = Counter(vocabulary.terms_of(prose))
            weights = dict.fromkeys(vocabulary.terms_of(examples), _EXAMPLE_WEIGHT)
            weights |= {term: 1 + math.log(count) for term, count in counts.items()}
            length = math.sqrt(_UNSEEN_TERMS + sum(weight**2 for weight in weights.values()))
            for term, weight in weights.items():
                share = round(_FULL_WEIGHT * weight / length)
                postings[term].append(story.number << _WEIGHT_BITS | share)
        return postings

    def _replace(self, new: dict[str, Postings], gone: list[str], db: sqlite3.Connection) -> None:
        """It reads what it replaces, since another process may have written in the meantime."""
        query = "SELECT number, terms FROM recall_notes JOIN recall_note_terms USING (number)"
        old = dict(db.execute(f"{query} WHERE id {ONE_OF}", [json.dumps([*new, *gone])]))
        for table in ("recall_notes", "recall_note_terms"):
            db.execute(f"DELETE FROM {table} WHERE number {ONE_OF}", [json.dumps(list(old))])
        removed = {term for listed in old.values() for term in listed.split()}
        touched = json.dumps(list(removed.union(*new.values())))
        lists = _unpacked(db.execute(_POSTINGS_OF, [touched]))
        for term in removed:
            lists[term] = array("Q", [p for p in lists[term] if p >> _NOTE_SHIFT not in old])
        for note_id, postings in new.items():
            row = note_id, self._digests[note_id], len(self._stories.of(note_id))
            number = db.execute("INSERT INTO recall_notes VALUES (NULL, ?, ?, ?)", row).lastrowid
            db.execute("INSERT INTO recall_note_terms VALUES (?, ?)", [number, " ".join(postings)])
            offset = (number or 0) << _NOTE_SHIFT
            for term, own in postings.items():
                lists[term].extend([offset | posting for posting in own])
        rows = (
            (term, postings.tobytes(), zlib.crc32(postings)) for term, postings in lists.items()
        )
        db.executemany("REPLACE INTO recall_postings VALUES (?, ?, ?)", rows)
