"""The text of the notes: from the files, or from an overlay that stands in for them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial

from kb.errors import UnreadableError
from kb.model import Note
from kb.store.store import Store
from kb.text.lines import decode, digest_of, read_bytes
from kb.text.spans import filled


class Texts:
    """With `masked`, secrets are hidden. Only text that is written back needs them."""

    def __init__(self, store: Store, overlay: Mapping[str, str | None], masked: bool) -> None:
        self._store = store
        self.overlay = overlay
        self._read = lru_cache(maxsize=16)(partial(_read, store, overlay, masked))
        self.without_triggers = lru_cache(maxsize=16)(self._without_triggers)

    def lines(self, path: str) -> list[str]:
        return self._read(path)[0]

    def text(self, path: str) -> str:
        return "\n".join(self.lines(path))

    def _without_triggers(self, path: str) -> list[str]:
        """The lines, with spaces in place of triggers and of other comments that address kb."""
        own = self._store[self._store.ids.of_file[path]]
        if not (marks := self._store.detail(own).marks):
            return self.lines(path)
        return filled(self.text(path), marks, " ").split("\n")

    def is_unchanged(self, path: str) -> bool:
        """Whether `lines` is still the text that the store's rows were made from."""
        return self._read(path)[1]

    def numbered_body(self, note: Note) -> Iterator[tuple[int, str]]:
        lines = self.lines(note.path)
        for first, last in self._store.detail(note).spans:
            yield from enumerate(lines[first - 1 : last], first)

    def body(self, note: Note) -> str:
        """The note's Markdown without its front matter."""
        return "\n".join(line for _, line in self.numbered_body(note)).strip("\n")


def _read(
    store: Store, overlay: Mapping[str, str | None], masked: bool, path: str
) -> tuple[list[str], bool]:
    text, is_unchanged = overlay.get(path), True
    if text is None:
        try:
            data = read_bytes(store.settings.root / path)
            text, is_unchanged = decode(data), digest_of(data) == store.digest(path)
        except UnreadableError:
            return [], False
    if masked:
        from kb.parse import note_secrets  # slow to import, and most commands show no text

        text = note_secrets.masked(text)
    return text.split("\n"), is_unchanged
