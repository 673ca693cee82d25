"""Recall: the lessons that apply to a change, a file, an error, a command or a question."""

from typing import TYPE_CHECKING

from kb.system import lazy

if TYPE_CHECKING:
    from kb.recall.budget import LIMIT, most_notes, within
    from kb.recall.choosing import chosen, distinct
    from kb.recall.formats import advice_of, as_github, as_markdown, as_text, headline_of
    from kb.recall.guessing.model import FLOOR, WEIGHTS_FILE, Model
    from kb.recall.matches import Match, ordered
    from kb.recall.recaller import Recaller
    from kb.recall.situation import Situation
else:
    __getattr__ = lazy.exports(__name__)
