"""Search as a user sees it: hits with snippets."""

from functools import cached_property

from kb.model import Hit, Note
from kb.resolve.selection import newest_first
from kb.resolve.workspace import Workspace
from kb.search import blend, content, query, snippets, spelling, terms
from kb.search.index import Index
from kb.search.meaning import Meaning
from kb.search.ranking import SECOND_LOOK, Ranker, Scored

_TELLING_SHARE = 0.5


class Searcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.meaning = Meaning(workspace)

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(Index(self._workspace))

    def search(self, typed: str, limit: int, *, words: bool = False) -> list[Hit]:
        asked, limit = query.parse(typed), max(limit, 0)
        if not asked.terms:
            notes = filter(asked.admits, self._workspace.store.notes if asked.filters else ())
            return [self._hit(note, 0, {}) for note in newest_first(notes)[:limit]]
        weights = {term: self.ranker.rarity(term) for term in asked.terms}
        found = self._by_words(asked, max(limit, SECOND_LOOK))
        scores, store = {note.id: score for note, score, _ in found}, self._workspace.store
        lines: dict[str, int] = {}
        if not (words or blend.is_literal(asked, bool(found))):
            near = self.meaning.near(
                asked.text,
                max(limit, SECOND_LOOK),
                admits=lambda note_id: asked.admits(store[note_id]),
                also=scores,
            )
            if near:
                similarities = {note_id: similarity for note_id, similarity, _ in near}
                scores = blend.scores(scores, sum(weights.values()), similarities)
                lines = {note_id: line for note_id, _, line in near}
        best = sorted(scores, key=lambda note_id: (-scores[note_id], note_id))[:limit]
        return [self._hit(store[i], scores[i], weights, lines.get(i)) for i in best]

    def did_you_mean(self, typed: str) -> str | None:
        return spelling.did_you_mean(self.ranker, typed)

    def _by_words(self, asked: query.Query, limit: int) -> list[Scored]:
        found = self.ranker.rank(asked, limit)
        if len(words := terms.words(asked.text)) == 1 and words[0].isascii():
            # Someone who types `use_gitignore` does not want every note that says "use".
            parts, wholes = terms.word_terms(words[0])
            whole = self.ranker.holders(wholes[0]) if wholes else {}
            spelled = f" {' '.join(parts)} "
            return [f for f in found if f.note.id in whole or spelled in f.sequence] or found
        return found

    def _hit(
        self, note: Note, score: float, weights: dict[str, float], nearest: int | None = None
    ) -> Hit:
        """`nearest` is the line that is nearest in meaning."""
        sections = content.sections(self._workspace, note) if weights else []
        found = snippets.best(sections, weights)
        # A word or two in common say less about where the answer is than meaning does.
        if nearest and not (found and found.share >= _TELLING_SHARE):
            found = snippets.first_from(sections, nearest) or found
        summary = self._workspace.store.detail(note).summary or note.title
        line, section, text, _ = found or (note.line, "", snippets.shortened(summary), 0)
        return Hit(note.id, note.title, note.path, line, round(score, 3), text, section=section)
