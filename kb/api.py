"""The one object that programs and the outer layers talk to."""

import datetime
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kb import settings
from kb.model import Finding, Hit, Lesson, Note, Recall, StrPath
from kb.resolve.workspace import Workspace
from kb.text import limits

if TYPE_CHECKING:
    from kb.recall import Recaller
    from kb.reports import AuditItem
    from kb.search.results import Searcher


class KnowledgeBase:
    """The notes under one root, as they were when it was opened. It never changes them.

    `open`, `root`, `notes`, `get`, `body`, `lint`, `audit`, `lessons`, `search` and `recall` are
    public. `workspace`, `searcher` and `recaller` are the services that kb's own layers use.
    Each imports what it needs when called, so that no command pays for the others.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @classmethod
    def open(cls, root: StrPath | None = None) -> "KnowledgeBase":
        """Open the knowledge base at `root`, or else the one that the command line would find."""
        return cls(Workspace.open(settings.load(root)))

    @property
    def root(self) -> Path:
        return self.workspace.settings.root

    @property
    def notes(self) -> list[Note]:
        """Every note, in the order of its file and line."""
        return list(self.workspace.store.notes)

    def get(self, reference: str) -> Note:
        """The note that a wiki-link with this name leads to. Raises `KbError` if there is none."""
        return self.workspace.references.note(reference)

    def body(self, note: Note) -> str:
        """The note's Markdown, without front matter."""
        return self.workspace.texts.body(note)

    def lint(self) -> list[Finding]:
        """The findings that the baseline does not hold. Raises `KbError` if there are no notes."""
        from kb import findings
        from kb.lint import baseline

        found = findings.lint(self.workspace)
        return baseline.sift(found, baseline.load(self.workspace.settings)).new

    def audit(self, kind: str | None = None, limit: int | None = None) -> list["AuditItem"]:
        """What needs a hand, most useful first. A `limit` of 0 or None gives all."""
        from kb.audit import audit

        return audit(self.workspace, kind, limit)

    def lessons(
        self,
        query: str | None = None,
        limit: int | None = None,
        *,
        since: datetime.date | None = None,
    ) -> list[Lesson]:
        """Lessons, dead ends and root causes, best first. `since` leaves out older ones."""
        from kb.lessons.ordering import ranked
        from kb.lessons.tellings import as_lesson

        found = ranked(self.workspace, query or "", since)[:limit]
        return [as_lesson(self.workspace, merged) for merged in found]

    @cached_property
    def searcher(self) -> "Searcher":
        from kb.search.results import Searcher

        return Searcher(self.workspace)

    def search(self, query: str, limit: int | None = 10, *, words: bool = False) -> list[Hit]:
        """The notes that best match any words, quoted phrases, `tag:`, `type:` and `branch:`.

        With `words`, meaning is not used even if the settings name a model. A `limit` of None
        gives all.
        """
        most = limits.ALL if limit is None else min(limit, limits.ALL)
        return self.searcher.search(query, most, words=words)

    @cached_property
    def recaller(self) -> "Recaller":
        from kb.recall import Recaller

        return Recaller(self.workspace)

    def recall(
        self,
        paths: Iterable[StrPath] | StrPath = (),
        *,
        diff: bool = False,
        error: str | None = None,
        budget: int | None = None,
        base: str | None = None,
        about: str | None = None,
        limit: int | None = None,
        full: bool = False,
        command: str | None = None,
        candidates: int | None = None,
    ) -> Recall:
        """The lessons for paths or `PATH:LINE-LINE`, a change, an error, a command or a question.

        With nothing given, the uncommitted changes are meant; `base` adds the commits since the
        merge base with that revision. `limit` is 3 unless only whole files or folders are given,
        and 0 means all. `budget` counts the characters that `kb recall` would print, with whole
        texts if `full`. With a change, `about` describes it. `candidates` asks for that many of
        the best lessons whatever their confidence, and with `full` for their features.
        """
        from kb import recall

        given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        situation = self.recaller.situations.of_request(given, diff, base, error, about, command)
        if candidates is not None:
            found = self.recaller.candidates(situation, candidates, with_features=full)
            return found if budget is None else recall.within(found, 0, budget, full=full)
        if limit is None:
            limit = 0 if situation.is_only_paths else recall.LIMIT
        found = self.recaller.recall(situation, limit, recall.most_notes(budget))
        return recall.within(found, limit, budget, full=full)
