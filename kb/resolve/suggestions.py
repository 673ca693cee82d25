"""Near names. A near match is only ever a suggestion."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path

from kb.store import caches
from kb.store.memos import Memos
from kb.store.rows import link_key
from kb.store.store import Store
from kb.text.names import fold

_MOST = 3
_SIMILAR = 70  # out of 100
_SLIP = 2  # letters that a typo may change
_NEIGHBOURS = 100
_FEW = 3000  # up to this many names, all of them are compared


def closest(name: str, choices: Sequence[str], limit: int = _MOST) -> list[str]:
    """The choices that are spelled most like `name`, or that hold all of its words."""
    from rapidfuzz import fuzz, process

    wanted = fold(name)
    found = process.extract(
        wanted, choices, scorer=fuzz.ratio, processor=None, score_cutoff=_SIMILAR, limit=None
    )
    best_first = sorted(found, key=lambda item: (-item[1], item[0]))
    ranked = list(islice((c for c, _, _ in best_first if _is_a_slip_for(wanted, c)), limit))
    words = wanted.split("-")
    if len(ranked) < limit and len(words) > 1:
        rarest = max(words, key=len)
        holders = [c for c in choices if rarest in c and set(words) <= set(c.split("-"))]
        ranked += sorted(set(holders) - set(ranked), key=lambda choice: (len(choice), choice))
    return ranked[:limit]


def _is_a_slip_for(name: str, choice: str) -> bool:
    """One long word in common makes two names look alike, though they mean different things."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.fuzz import ratio

    words, others = ([w for w in text.split("-") if not w.isdigit()] for text in (name, choice))
    if len(words) == len(others) == 1 or OSA.distance(name, choice) <= _SLIP:
        return True
    return sum(any(ratio(word, other) >= _SIMILAR for other in others) for word in words) > 1


def closest_of(name: str, written: Iterable[str]) -> list[str]:
    spelling = {fold(text): text for text in written}
    return [spelling[choice] for choice in closest(name, list(spelling))]


class Suggestions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._source: Suggestions | None = None
        self._changed: list[str] = []
        self._known: dict[str, tuple[str, ...]] = {}

    def start_from(self, before: "Suggestions", changed: Iterable[str]) -> None:
        """Use the sorted names of `before`, from which only the `changed` files differ.

        Sorting them again would be felt at each key in an editor.
        """
        self._source = before._source or before
        self._changed = [*before._changed, *changed]

    @contextmanager
    def remembered(self) -> Iterator[None]:
        """Keep suggestions from one lint to the next. They hold while no note's name changes."""
        if len(self._store) <= _FEW or self._source:
            yield
            return
        memos = Memos(self._store.catalogue, "suggestions", caches.code_version(Path(__file__)))
        key = self._store.names_digest()
        kept = json.loads(memos.get(key) or "{}")
        self._known |= {name: tuple(ids) for name, ids in kept.items()}
        yield
        if len(self._known) > len(kept):
            memos.keep_only([])
            memos.put({key: json.dumps(self._known).encode()})

    def notes_like(self, name: str) -> tuple[str, ...]:
        """Note ids, best first."""
        if name not in self._known:
            wanted = link_key(name)[:200]
            notes = [note for path in self._changed for note in self._store.notes_in(path)]
            new = (fold(n) for note in notes for n in (note.id, note.title, *note.aliases))
            choices = list({*(self._source or self)._candidates(wanted), *new})
            names = closest(wanted, choices, limit=3 * _MOST)
            ids = dict.fromkeys(note_id for near in names for note_id in self._bearers(near))
            self._known[name] = tuple(ids)[:_MOST]
        return self._known[name]

    def _bearers(self, name: str) -> list[str]:
        store, ids = self._store, self._store.ids
        return (
            ids.by_id.folded.get(name)
            or ids.by_stem.folded.get(name)
            or store.named("alias", name)
            or ids.by_undated.folded.get(name)
            or store.named("title", name)
        )

    @cached_property
    def _names(self) -> set[str]:
        store, ids = self._store, self._store.ids
        tables = (ids.by_id, ids.by_stem, ids.by_undated)
        return {*store.names("title"), *store.names("alias")}.union(*(t.folded for t in tables))

    @cached_property
    def _sorted(self) -> tuple[list[str], list[str]]:
        return sorted(self._names), sorted([name[::-1] for name in self._names])

    def _candidates(self, wanted: str) -> list[str]:
        """A typo leaves the start or the end of a name intact, so the two sort close together."""
        if len(self._names) <= _FEW:
            return list(self._names)
        forward, backward = self._sorted
        ahead, behind = bisect_left(forward, wanted), bisect_left(backward, wanted[::-1])
        near = forward[max(ahead - _NEIGHBOURS, 0) : ahead + _NEIGHBOURS]
        near += [
            name[::-1] for name in backward[max(behind - _NEIGHBOURS, 0) : behind + _NEIGHBOURS]
        ]
        return list(set(near))
