"""Search as a user sees it: hits with snippets."""

from functools import cached_property

from kb.model import Hit, Note
from kb.resolve.selection import newest_first
from kb.resolve.workspace import Workspace
from kb.search import content, query, snippets, spelling, terms
from kb.search.index import Index
from kb.search.ranking import Ranker, Scored


class Searcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(Index(self._workspace))

    def search(self, typed: str, limit: int, *, words: bool = False) -> list[Hit]:
        asked, limit = query.parse(typed), max(limit, 0)
        if not asked.terms:
            notes = filter(asked.admits, self._workspace.store.notes if asked.filters else ())
            return [self._hit(note, 0, {}) for note in newest_first(notes)[:limit]]
        weights = {term: self.ranker.rarity(term) for term in asked.terms}
        found = self._by_words(asked, limit)
        return [self._hit(note, score, weights) for note, score, _ in found]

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

    def _hit(self, note: Note, score: float, weights: dict[str, float]) -> Hit:
        found = weights and snippets.best(content.sections(self._workspace, note), weights)
        summary = self._workspace.store.detail(note).summary or note.title
        line, section, text = found or (note.line, "", snippets.shortened(summary))
        return Hit(note.id, note.title, note.path, line, round(score, 3), text, section=section)
