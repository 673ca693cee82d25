"""Cards that already say what a new one is about to say."""

from collections.abc import Iterator
from itertools import islice

from kb.api import KnowledgeBase
from kb.model import Note
from kb.store.store import Store
from kb.text.names import fold
from kb.text.terms import subject

_ALIKE = 0.6  # the share of the shorter title's words that both titles have
_SAME_MEANING = 0.6  # a cosine
_MOST_SIMILAR = 3


def similar_cards(base: KnowledgeBase, title: str, text: str) -> list[Note]:
    """The cards with a similar title and then, if a model is set, those with a similar meaning."""
    store = base.workspace.store

    def is_card(note_id: str) -> bool:
        return store[note_id].type != "journal"

    found = list(islice(filter(is_card, _by_title(store, title)), _MOST_SIMILAR))
    if base.workspace.settings.meaning:
        near = base.searcher.meaning.near(f"{title}\n{text}", _MOST_SIMILAR, admits=is_card)
        found += [note.id for note in near if note.similarity >= _SAME_MEANING]
    return [store[note_id] for note_id in dict.fromkeys(found)][:_MOST_SIMILAR]


def _by_title(store: Store, title: str) -> Iterator[str]:
    """The ids of the notes whose titles have much the same words, the most alike first."""
    wanted, scored = subject(title), []
    for other in set(store.names("title")):
        words = subject(other)
        shared = len(wanted & words)
        if other == fold(title) or (shared > 1 and shared >= _ALIKE * min(len(wanted), len(words))):
            scored.append((-shared / (len(wanted | words) or 1), other))
    for _, other in sorted(scored):
        yield from store.named("title", other)
