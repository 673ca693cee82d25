"""The text of a note file that is not on disk yet, as kb will read it."""

from collections.abc import Iterable

from kb.settings import Settings
from kb.store import loading


class Document:
    def __init__(self, path: str, text: str, settings: Settings) -> None:
        """Raises `UnreadableError` past a limit."""
        self.path = path
        self.text = text
        parsed = loading.parsed(path, text, settings)
        self.heads, self.links = parsed.heads, parsed.links
        self.details, self.problems = parsed.details, parsed.problems


def overlay(added: Iterable[Document], removed: Iterable[str] = ()) -> dict[str, str | None]:
    """The argument of `Workspace.changed` for these changes."""
    return {document.path: document.text for document in added} | dict.fromkeys(removed)
