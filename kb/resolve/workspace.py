"""The services that work on one snapshot of the notes."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from kb.errors import KbError
from kb.model import Note
from kb.parse.records import WIKI
from kb.resolve.evidence import Evidence
from kb.resolve.file_fates import History
from kb.resolve.references import References
from kb.resolve.repository import Repository
from kb.resolve.resolver import Resolver
from kb.resolve.suggestions import Suggestions
from kb.settings import Settings
from kb.store.privacy import Privacy
from kb.store.store import Store
from kb.store.texts import Texts

_MOST_NAMED = 10


class Workspace:
    """`store` has the rows, `texts` the Markdown, and `resolver` the meaning of links.

    Rows never hold a secret, and neither does `masked_texts`.
    """

    def __init__(self, store: Store, overlay: Mapping[str, str | None], history: History) -> None:
        self.settings = store.settings
        self.wait = store.catalogue.wait
        self.store = store
        self.texts = Texts(store, overlay, masked=False)
        self.masked_texts = Texts(store, overlay, masked=True)
        self.history = history
        self.repository = history.repository
        self.resolver = Resolver(store, self.repository)
        self.suggestions = Suggestions(store)
        self.references = References(store, self.resolver, self.suggestions, self.texts)
        self.evidence = Evidence(store, self.resolver, history)
        self.privacy = Privacy(store)

    @classmethod
    def open(cls, settings: Settings, *, wait: bool = True, whole: bool = True) -> "Workspace":
        """`Store` explains `wait` and `whole`."""
        store = Store(settings, wait=wait, whole=whole)
        return cls(store, {}, History(Repository(settings), store.catalogue))

    def whole(self) -> "Workspace":
        """This workspace with citations and details, if it was opened for its links alone."""
        if all(file.whole for file in self.store.files.values()):
            return self
        return Workspace(Store(self.settings), {}, self.history)

    def changed(self, texts: Mapping[str, str | None]) -> "Workspace":
        """The workspace as it would be if these files had these texts. None removes a file."""
        after = Workspace(self.store.overlaid(texts), {**self.texts.overlay, **texts}, self.history)
        after.suggestions.start_from(self.suggestions, texts)
        return after

    def without(self, ids: Iterable[str]) -> "Workspace":
        """A view in which these notes, and the links to them, do not appear."""
        return Workspace(self.store.without(ids), self.texts.overlay, self.history)

    def is_note(self, path: str) -> bool:
        """Whether the file at `path`, which starts at the top of the repository, is a note."""
        return self.repository.to_root(path) in self.store.files

    def skipped(self) -> list[str]:
        """Remarks on the files and the sources that could not be read."""
        unread = [file.path for file in self.store.files.values() if file.ids is None]
        problems = self.store.problems() if unread else {}
        named = [f"skipped {path}: {problems[path][0].message}" for path in unread[:_MOST_NAMED]]
        more = len(unread) - len(named)
        return named + [f"skipped {more} more files, which kb lint lists"] * bool(more)

    def require_notes(self) -> None:
        if not self.store.files:
            raise KbError(
                f"no notes found in {self.settings.root}. Check --root and the sources setting, "
                "or write one with kb new-entry."
            )

    @cached_property
    def successors(self) -> dict[str, Note]:
        """For the id of each superseded note, the newest note that stands in its place."""
        direct: dict[str, Note] = {}
        for note in self.store.with_trait("succession"):
            for link, target in self.resolver.targets(note):
                if link.form != WIKI and target.note and target.note is not note:
                    if link.key == "supersedes":
                        direct[target.note.id] = note
                    elif link.key == "superseded_by":
                        direct[note.id] = target.note
        final = {}
        for old, new in direct.items():
            seen = {old}
            while new.id in direct and new.id not in seen:
                seen.add(new.id)
                new = direct[new.id]
            if new.id not in seen:  # notes that supersede each other all stand
                final[old] = new
        return final
