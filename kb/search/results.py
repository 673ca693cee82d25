"""Search as a user sees it: hits with snippets."""

from functools import cached_property

from kb.model import Hit, Note
from kb.resolve.selection import newest_first
from kb.resolve.workspace import Workspace
from kb.search import blend, content, query, snippets, typos
from kb.search.index import Index
from kb.search.meaning import Meaning, Near
from kb.search.scoring import SECOND_LOOK, Ranker

_TELLING_SHARE = 0.5  # of the query's weight: with less, meaning chooses the snippet


class Searcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.meaning = Meaning(workspace)

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(Index(self._workspace))

    def read(self, typed: str) -> query.Query:
        def is_said(phrase: list[str]) -> bool:
            return self.ranker.is_said(phrase)  # a filter alone needs no index

        return query.parse(typed, query.true_filters(typed, self._workspace.store.notes, is_said))

    def search(self, typed: str, limit: int, *, words: bool = False) -> list[Hit]:
        """With `words`, meaning is left out."""
        asked, limit, store = self.read(typed), max(limit, 0), self._workspace.store
        if not asked.terms:
            notes = filter(asked.admits, store.notes if asked.filters else ())
            return [self._hit(note, 0, {}, None) for note in newest_first(notes)[:limit]]
        weights = {term: self.ranker.rarity(term) for term in asked.terms}
        scores = self.ranker.rank(asked, limit)
        near = {}
        if not (words or blend.is_literal(asked, bool(scores))):
            found = self.meaning.near(
                asked.text,
                max(limit, SECOND_LOOK),
                admits=lambda note_id: not asked.filters or asked.admits(store[note_id]),
                also=scores,
            )
            near = {item.id: item for item in found}
        if near:
            scores = blend.scores(scores, sum(weights.values()), near.values())
        best = sorted(scores, key=lambda note_id: (-scores[note_id], note_id))[:limit]
        return [self._hit(store[i], scores[i], weights, near.get(i)) for i in best]

    def taken_as_words(self, typed: str) -> list[str]:
        """What looks like a filter, but was searched for as text."""
        return query.lookalikes(self.read(typed).text)

    def did_you_mean(self, typed: str) -> str | None:
        return typos.did_you_mean(self.ranker, typed)

    def _hit(self, note: Note, score: float, weights: dict[str, float], near: Near | None) -> Hit:
        sections = content.sections(self._workspace, note) if weights else []
        found = snippets.best(sections, weights)
        if near and not (found and found.share >= _TELLING_SHARE):
            found = snippets.first_from(sections, near.line) or found
        summary = self._workspace.store.detail(note).summary or note.title
        line, section, text, _ = found or (note.line, "", snippets.shortened(summary), 0)
        return Hit(note.id, note.title, note.path, line, round(score, 3), text, section=section)
