"""Suggesting a query without its slips of the finger."""

import re

from kb.resolve.workspace import Workspace
from kb.search import content, query
from kb.search.scoring import Ranker
from kb.text import terms

_WORDS_WORTH_CORRECTING = 6


def did_you_mean(ranker: Ranker, typed: str) -> str | None:
    """The query with each word that no note has replaced by the nearest one that some do."""
    typed_words = terms.words(query.parse(typed).text)
    if len(typed_words) > _WORDS_WORTH_CORRECTING:
        return None
    better = typed
    for word in typed_words:
        parts, wholes = terms.word_terms(word)
        if len(word) > 3 and parts and not all(ranker.holders(part) for part in parts):
            if near := _nearest_word(ranker, word, (*wholes, *parts)[0]):
                better = re.sub(rf"\b{re.escape(word)}\b", near, better)
    return better if better != typed else None


def _nearest_word(ranker: Ranker, word: str, term: str) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    starts = {term[0], term[1:2] or term[0]}
    known = {t for start in starts for t in ranker.index.terms_from(start)}
    edits = 1 if len(word) < 6 else 2
    # A slip can hide the ending from the stemmer, so the word's start is compared as well.
    near = process.extract(term, known, scorer=OSA.distance, score_cutoff=edits, limit=None)
    choices = {choice for choice, _, _ in near}
    choices |= {choice for choice in known if len(choice) > 3 and term.startswith(choice)}
    options = []
    for choice in choices:
        if holders := ranker.holders(choice):
            for spelled in _spellings(ranker.index.workspace, min(holders), choice):
                distance = OSA.distance(terms.plain(word), terms.plain(spelled))
                options.append((distance, -len(holders), spelled))
    return min(options)[2] if options and min(options)[0] <= edits else None


def _spellings(workspace: Workspace, note_id: str, term: str) -> set[str]:
    note = workspace.store[note_id]
    words = set(terms.words(f"{content.names(note)}\n{content.text(workspace, note)}"))
    likely = [word for word in words if terms.plain(word).lstrip("_")[:1] == term[0]]
    return {
        word.lower() if word.istitle() else word
        for word in likely
        if ((term,), ()) == terms.word_terms(word) or term in terms.word_terms(word)[1]
    }
