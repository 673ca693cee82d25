"""The note or section that someone names on the command line or in a call."""

from pathlib import Path

from kb.errors import KbError
from kb.model import Note
from kb.parse.records import AnchorPlace, StoredLesson
from kb.resolve.resolver import Resolver, Target
from kb.resolve.suggestions import Suggestions
from kb.store.store import Store
from kb.store.texts import Texts


class References:
    def __init__(
        self, store: Store, resolver: Resolver, suggestions: Suggestions, texts: Texts
    ) -> None:
        self._store = store
        self._root = store.settings.root
        self._resolver = resolver
        self._suggestions = suggestions
        self._texts = texts

    def find(self, reference: str) -> Target:
        """`reference` is anything that a wiki-link accepts, or a path from the current folder."""
        text = reference.strip().removeprefix("!").removeprefix("[[").removesuffix("]]")
        if (whole := self._resolver.named(text)).step:
            return whole  # a title may hold `#` or `|`
        name, _, anchor = text.partition("|")[0].partition("#")
        target = self._resolver.named(name.strip()) if name.strip() else Target()
        if not target.step and "\0" not in name:
            file = Path.cwd() / name
            if file.is_relative_to(self._root):
                target = self._resolver.named("/" + file.relative_to(self._root).as_posix())
        if target.note and anchor.strip():
            return self._resolver.with_anchor(target, anchor.strip())
        return target

    def get(self, reference: str) -> Target:
        """Like `find`, but anything short of one note and its anchor is an error."""
        from difflib import get_close_matches

        target = self.find(reference)
        if target.candidates:
            names = (
                self.name_of(self._store[one]) if one in self._store else one
                for one in target.candidates
            )
            raise KbError(f'"{reference}" is ambiguous. Use one of: {", ".join(names)}.')
        if target.note is None:
            near = self._suggestions.notes_like(reference.strip("[] ").partition("#")[0])
            advice = f"Did you mean {', '.join(near)}?" if near else "kb list shows every note."
            raise KbError(f'no note is named "{reference}". {advice}')
        if target.broken_anchor:
            headings = [p.text for p in self._resolver.anchors(target.note).places if p.level]
            known = f" It has: {', '.join(headings[:12])}." if headings else ""
            slugs = [lesson.slug for lesson in self._store.detail(target.note).lessons]
            if close := get_close_matches(reference.strip("[] ").rpartition("#")[2], slugs):
                known += f" Did you mean {', '.join(f'{target.note.id}#{s}' for s in close)}?"
            what = "heading, block or lesson"
            raise KbError(f'"{reference}": {target.note.id} has no such {what}.{known}')
        return target

    def name_of(self, note: Note) -> str:
        """A reference that leads to `note`: its id, or its path if other notes claim that id."""
        return note.id if self.find(note.id).note == note else note.path

    def note(self, reference: str) -> Note:
        note = self.get(reference).note
        assert note is not None
        return note

    def section(self, note: Note, place: AnchorPlace | None) -> list[tuple[int, str]]:
        """The numbered lines of the section, block or lesson at `place`, or else of the body."""
        numbered = list(self._texts.numbered_body(note))
        if place is None:
            return numbered
        if place.last:
            return [pair for pair in numbered if place.line <= pair[0] <= place.last]
        from kb.parse import outline

        numbered = [(number, text) for number, text in numbered if number >= place.line]
        if place.level:
            places = self._resolver.anchors(note).places
            ends = (p.line for p in places if p.line > place.line and 0 < p.level <= place.level)
            end = next(ends, None)
            return [(number, text) for number, text in numbered if end is None or number < end]
        body = list(self._texts.numbered_body(note))
        index = len(body) - len(numbered) + 1
        blocks = outline.read("\n".join(text for _, text in body), {})
        first, last = outline.lines_named(blocks, index)
        return body[first - 1 : last]

    def untitled(self, note: Note, place: AnchorPlace | None) -> str:
        """The Markdown of `section`, without the heading that titles the note."""
        title_line = self._store.detail(note).title_line
        return "\n".join(text for number, text in self.section(note, place) if number != title_line)

    def lesson(self, reference: str) -> tuple[Note, StoredLesson] | None:
        """The lesson whose id is `reference`. Any name of its note will do before the `#`."""
        name, _, slug = reference.strip().strip("[]").rpartition("#")
        note = self.find(name).note if name else None
        lesson = self._store.detail(note).lesson(slug) if note else None
        return (note, lesson) if note and lesson else None

    def excerpt(self, reference: str) -> tuple[Note, str]:
        """The note that `reference` names, with its body, or one of its lessons or sections."""
        target = self.get(reference)
        assert target.note is not None
        note, lines = target.note, [text for _, text in self.section(target.note, target.place)]
        return note, "\n".join(lines).strip("\n")
