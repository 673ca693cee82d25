"""Search as a user sees it: hits with snippets, and "did you mean"."""

import re
from functools import cached_property

from kb.model import Hit, Note
from kb.resolve.selection import newest_first
from kb.resolve.workspace import Workspace
from kb.search import content, query, terms
from kb.search.index import Index
from kb.search.ranking import Ranker
from kb.text.names import clipped

_SNIPPET = 200
_LEAD = 60
_WORDS_WORTH_CORRECTING = 6


class Searcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(Index(self._workspace))

    def search(self, typed: str, limit: int, *, words: bool = False) -> list[Hit]:
        asked = query.parse(typed)
        if not asked.terms:
            notes = [
                note for note in self._workspace.store.notes if asked.filters and asked.admits(note)
            ]
            return [self._hit(note, 0, {}) for note in newest_first(notes)[: max(limit, 0)]]
        found = self.ranker.rank(asked, max(limit, 0))
        if len(typed_words := terms.words(asked.text)) == 1 and typed_words[0].isascii():
            # Someone who types `use_gitignore` does not want every note that says "use".
            parts, wholes = terms.word_terms(typed_words[0])
            whole, spelled = (
                self.ranker.holders(wholes[0]) if wholes else {},
                f" {' '.join(parts)} ",
            )
            found = [f for f in found if f.note.id in whole or spelled in f.sequence] or found
        weights = {term: self.ranker.rarity(term) for term in asked.terms}
        return [self._hit(note, score, weights) for note, score, _ in found]

    def _hit(self, note: Note, score: float, weights: dict[str, float]) -> Hit:
        lines = content.lines(self._workspace, note)
        # Stemming every word of a note is slow, and most cannot match.
        openings = {term[: max(min(len(term) - 1, 4), 1)] for term in weights}
        best = 0.0, note.line, self._workspace.store.detail(note).summary or note.title, ""
        for number, text in lines if weights else ():
            if not any(opening in terms.plain(text) for opening in openings):
                continue
            found: dict[str, str] = {}
            for word in terms.words(text):
                if any(opening in terms.plain(word).replace("_", "") for opening in openings):
                    parts, wholes = terms.word_terms(word)
                    found |= {t: word for t in (*parts, *wholes) if t in weights and t not in found}
            weight = sum(weights[term] for term in found)
            weight *= 0.6 if text.startswith("#") else 1
            if weight > best[0]:
                best = weight, number, text, found[max(found, key=lambda term: weights[term])]
        _, number, text, word = best
        return Hit(note.id, note.title, note.path, number, round(score, 3), _around(text, word))

    def did_you_mean(self, typed: str) -> str | None:
        """The query with each word that no note has replaced by the nearest one that some do."""
        typed_words = terms.words(query.parse(typed).text)
        if len(typed_words) > _WORDS_WORTH_CORRECTING:
            return None
        better = typed
        for word in typed_words:
            parts, wholes = terms.word_terms(word)
            if len(word) > 3 and parts and not all(self.ranker.holders(part) for part in parts):
                if near := self._nearest_word(word, (*wholes, *parts)[0]):
                    better = re.sub(rf"\b{re.escape(word)}\b", near, better)
        return better if better != typed else None

    def _nearest_word(self, word: str, term: str) -> str | None:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        starts = {term[0], term[1:2] or term[0]}
        known = {t for start in starts for t in self.ranker.index.terms_from(start)}
        edits = 1 if len(word) < 6 else 2
        # A slip can hide the ending from the stemmer, so the word's start is compared as well.
        near = process.extract(term, known, scorer=OSA.distance, score_cutoff=edits, limit=None)
        choices = {choice for choice, _, _ in near}
        choices |= {choice for choice in known if len(choice) > 3 and term.startswith(choice)}
        options = []
        for choice in choices:
            if holders := self.ranker.holders(choice):
                for spelled in self._spellings(self._workspace.store[min(holders)], choice):
                    distance = OSA.distance(terms.plain(word), terms.plain(spelled))
                    options.append((distance, -len(holders), spelled))
        return min(options)[2] if options and min(options)[0] <= edits else None

    def _spellings(self, note: Note, term: str) -> set[str]:
        words = set(terms.words(f"{content.names(note)}\n{content.text(self._workspace, note)}"))
        likely = [word for word in words if terms.plain(word).lstrip("_")[:1] == term[0]]
        return {
            word.lower() if word.istitle() else word
            for word in likely
            if ((term,), ()) == terms.word_terms(word) or term in terms.word_terms(word)[1]
        }


def _around(text: str, word: str) -> str:
    text = " ".join(text.split()).lstrip("#>- ")
    start = text.find(word) - _LEAD
    if start <= 0 or len(text) <= _SNIPPET:
        return clipped(text, _SNIPPET)
    space = text.find(" ", start, start + _LEAD)
    return "…" + clipped(text[space + 1 if space > 0 else start :], _SNIPPET)
