"""Cutting a file that is being imported into the notes that it will become."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from kb.errors import KbError, UnreadableError
from kb.model import Note
from kb.parse import front_matter, outline
from kb.parse.definitions import Definitions, without_definitions
from kb.settings import Settings
from kb.store.store import Store
from kb.system import files
from kb.text import secrets
from kb.text.lines import Lines, decode, digest_of, read_bytes
from kb.text.names import file_stem, is_legal_on_windows, is_markdown, name_of, stem_of
from kb.write.edits import applied
from kb.write.importing import pasted
from kb.write.keys import Keys, Value

_MASKED = re.compile(f" ?{secrets.MASK}{{2,}}")


class Original(NamedTuple):
    """A file as Markdown, and the settings under which it has the right entries."""

    path: str  # from the root
    text: str
    settings: Settings


@dataclass(frozen=True)
class Piece:
    """A future note. `data` is its text as the original has it, before kb adds `fields`."""

    original: str  # the file's path from the root
    part: int
    id: str
    stem: str
    type: str
    fields: dict[str, Value]
    data: bytes
    source: str = ""  # tells apart the files outside the root that have one name
    is_private: bool = False  # git ignores the original, so the copy is a draft

    @property
    def digest(self) -> str:
        """The same however the text is wrapped in blank lines or line ends."""
        return digest_of(" ".join(decode(self.data).split()).encode())[:16]

    @property
    def origin(self) -> str:
        """No folder outside the root goes into a note, since it may tell of someone's machine."""
        return name_of(self.original) if self.original.startswith("../") else self.original

    def written(self, note_id: str) -> bytes:
        keys = Keys(self.original, decode(self.data))
        fields = {
            "id": note_id,
            **{key: _less_masks(value) for key, value in self.fields.items()},
            **({"draft": True} if self.is_private else {}),
            "imported_from": self.origin,
            "import_hash": f"{self.digest}-{self.source}".rstrip("-"),
        }
        if secrets.masked(keys.front.text(*front_matter.ID_KEYS)) == note_id:
            del fields["id"]
        return applied(self.data, keys.set({key: value for key, value in fields.items() if value}))


def _less_masks(value: Value) -> Value:
    """A field that kb derived from masked text. The secret itself is still in the note's body."""
    if isinstance(value, str):
        return _MASKED.sub("", value).strip()
    if isinstance(value, bool):
        return value
    return [item for item in value if not _MASKED.search(str(item))]


def cut(base: Store, file: Path) -> tuple[Original, list[Piece]]:
    """The file as kb reads it, and its pieces."""
    original, pieces = _cut(base, file)
    if original.path.startswith("../"):
        source = digest_of(bytes(file.resolve()))[:6]
        pieces = [replace(piece, source=source) for piece in pieces]
    return original, pieces


def _cut(base: Store, file: Path) -> tuple[Original, list[Piece]]:
    settings = base.settings
    path = files.relative(file.resolve(), settings.root)
    try:
        data = read_bytes(file)
        text = decode(data)
    except UnreadableError as error:
        raise KbError(f"{file}: {error}.") from None
    if not text.strip():
        raise KbError(f"{file}: is empty.")
    converted = pasted.convert(text, settings.vocabulary) if pasted.is_plain(path, text) else None
    if converted:
        text, data = converted.markdown, converted.markdown.encode()
        settings = replace(settings, journals=(".",) if converted.type == "journal" else ())
    original, store = Original(path, text, settings), base
    if converted or path not in base.files:
        store = base.overlaid(dict.fromkeys(base.files) | {path: text}, settings)
    notes = store.notes_in(path)
    if not notes:
        raise KbError(f"{file}: {store.problems()[path][0].message}.")
    if len(notes) > 1:
        for problem in store.problems().get(path, ()):
            if problem.rule == "ambiguous-date":  # a wrong or missing date would be fixed in the id
                raise KbError(f"{file}:{problem.line}: {problem.message}, then import again.")
        return original, list(_of_journal(store, notes, Lines(text)))
    note = notes[0]
    if converted:
        name = file_stem(converted.title, "card")
        fields: dict[str, Value] = {"title": converted.title, "type": converted.type}
        return original, [Piece(path, 0, name, name, converted.type, fields, data)]
    stem = stem_of(path) if is_markdown(path) else Path(path).stem
    stem = stem if is_legal_on_windows(stem) else file_stem(stem)
    stated = front_matter.read(text.split("\n")).key("type")
    fields = {} if stated else {"type": note.type}
    note_id = note.id if is_markdown(path) or store.head(note).id else stem
    return original, [Piece(path, 0, note_id, stem, note.type, fields, data)]


def _without_rules(text: str) -> str:
    rules = {block.line for block in outline.read(text, {}) if block.kind == "rule"}
    return "\n".join(line for at, line in enumerate(text.split("\n"), 1) if at not in rules)


def _of_journal(store: Store, notes: list[Note], lines: Lines) -> Iterator[Piece]:
    definitions = Definitions(lines.text)
    whole, around = notes[0], store.detail(notes[0])
    used = []
    for part, note in enumerate(notes[1:], 1):
        text = outline.without_last_rule(lines.between(*store.detail(note).spans[0]))
        text = definitions.completed(text)
        used.append(text)
        fields: dict[str, Value] = {
            "title": note.title,
            "type": "journal",
            "date": note.date.isoformat() if note.date else "",
            "branch": note.branch or "",
            "tags": note.tags,
            "draft": note.draft,
            "journal": whole.title if around.title_line else "",
            "triggers": [one.written for one in around.triggers if one.is_dismissal],
        }
        yield Piece(whole.path, part, note.id, note.id, "journal", fields, f"{text}\n".encode())

    # An introduction, or anything else between the entries, becomes a note of its own.
    spans = [range(first, last + 1) for first, last in around.spans]
    rest = "\n".join(lines.all[n - 1] for span in spans for n in span if n != around.title_line)
    carried = set("\n".join(used).split("\n"))
    unused = any(line not in carried for line in _without_rules(rest).split("\n") if line.strip())
    # The entries get the journal's title without any secret that is in it.
    unused |= bool(around.title_line and secrets.find(lines.all[around.title_line - 1]))
    if around.meta or unused or _without_rules(without_definitions(rest)).strip():
        front = front_matter.read(lines.all)
        block = lines.between(front.first, front.last) + "\n" if front.last else ""
        text = block + "\n".join(lines.all[n - 1] for span in spans for n in span).rstrip() + "\n"
        stem = file_stem(stem_of(whole.path))
        yield Piece(whole.path, 0, whole.id, stem, "note", {"type": "note"}, text.encode())
