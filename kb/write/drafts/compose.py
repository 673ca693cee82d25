"""The text of a new note: front matter that is valid for any title, and a body from a template."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from kb.errors import KbError
from kb.parse import dates, front_matter, outline
from kb.parse.comments import Comment, Comments
from kb.parse.front_matter import DATE_KEYS, FrontMatter, canonical_key
from kb.settings import Settings, unknown
from kb.text.lines import Lines, read_text
from kb.text.names import file_stem
from kb.text.words import Vocabulary
from kb.write import keys
from kb.write.keys import Value
from kb.write.markup import escaped

_PLACEHOLDER = re.compile(r"\{\{ *(title|date|type|branch) *\}\}")
_MERGED_KEYS = ("id", "title", "tags")
_BUILT_IN = Path(__file__).parents[1] / "templates"


@dataclass
class Draft:
    """A note that is not on disk yet."""

    title: str
    type: str
    fields: dict[str, Value] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    body: str = ""
    id: str = ""  # where the author chose one
    folder: str = ""  # empty for the usual folder of its type
    # Front matter as lines, by key. The author's outranks `fields`, and the template's does not.
    stated: dict[str, list[str]] = field(default_factory=dict)
    preset: dict[str, list[str]] = field(default_factory=dict)
    hints: set[str] = field(default_factory=set)  # the template's comments
    form: set[str] = field(default_factory=set)  # the template's headings
    remarks: list[str] = field(default_factory=list)

    def take_front_matter(self, text: str) -> str:
        """Keep the front matter of the author's text, and return the rest."""
        front, rest = _split(text)
        if front.problem and not front.mended:
            cause = front.problem.message.partition(";")[0]
            raise KbError(
                f"line {front.problem.line} of the text: {cause}. Mend it or take it out."
            )
        title = front.text("title")
        if title and self.title not in ("", title):
            self.remarks.append(f'the title is "{self.title}", not the front matter\'s "{title}"')
        self.title = self.title or title
        self.id = front.text("id") or self.id
        self.tags += front.items("tags", "tag")
        self.stated |= _lines_by_key(front)
        spelled = dates.find(front.text(*DATE_KEYS))
        if date := spelled and spelled.read(None):
            self.fields["date"] = date.isoformat()
            self.stated.pop("date", None)
        return rest

    def start_from_template(self, settings: Settings) -> None:
        text = _template(settings, self.type)
        front, rest = _split(text)
        if front.mended or not front.problem:
            text, self.preset = rest, _lines_by_key(front)
            self.tags += front.items("tags")
        self.hints = {comment.text for comment in _comments(text)}
        values = {"title": self.title, "type": self.type, **self.fields}
        self.body = _PLACEHOLDER.sub(lambda m: escaped(str(values.get(m[1], ""))), text).strip("\n")
        self.form = {block.text for block, _ in self.sections()}
        for key, lines in self.preset.items():
            if len(lines) == 1 and _PLACEHOLDER.search(lines[0]):
                typed = lines[0].partition(":")[2].strip(" \"'")
                filled = _PLACEHOLDER.sub(lambda m: str(values.get(m[1], "")), typed)
                self.preset[key] = [f"{key}: {keys.spelled(filled)}"]

    def heading_for(self, kind: str, vocabulary: Vocabulary) -> str | None:
        """The body's first heading that opens this kind of section."""
        markers = ((block.text, vocabulary.marker(block.text)) for block, _ in self.sections())
        return next((text for text, marker in markers if marker and marker.kind == kind), None)

    def sections(self) -> list[tuple[outline.Block, int]]:
        """Each heading of the body, with the last line of its section."""
        blocks = outline.read(self.body, {})
        ends = outline.section_ends(blocks, self.body.count("\n") + 1)
        return [(blocks[index], ends[index][1]) for index in sorted(ends)]

    def add(self, heading: str, text: str) -> None:
        """Put `text` at the end of the section with this heading, which is made if need be."""
        if not text.strip():
            return
        lines = self.body.split("\n")
        for block, last in self.sections():
            if block.text.casefold() == heading.casefold():
                above = self._without_hints("\n".join(lines[block.line - 1 : last])).rstrip()
                if f"\n{text}\n" in f"{above}\n":
                    return  # the text was kept from a run that failed, and has this already
                parts = [*lines[: block.line - 1], above, "", text, "", *lines[last:]]
                self.body = "\n".join(parts).strip("\n")
                return
        self.body = f"{self.body}\n\n## {heading}\n\n{text}".strip("\n")

    def _without_hints(self, text: str) -> str:
        for comment in reversed(_comments(text) if self.hints else []):
            if comment.text in self.hints:
                text = text[: comment.start] + text[comment.end :].removeprefix("\n")
        return text

    def drop_empty_sections(self) -> None:
        """Remove the template's hints, and those of its headings with nothing under them."""
        self.body = self._without_hints(self.body)
        lines: list[str | None] = [*self.body.split("\n")]
        for block, last in reversed(self.sections()):
            has_text = any(line and line.strip() for line in lines[block.last : last])
            if block.text in self.form and not has_text:
                lines[block.line - 1 : last] = [None] * (last - block.line + 1)
        self.body = "\n".join(line for line in lines if line is not None).strip("\n")

    def stem(self) -> str:
        is_entry = self.type == "journal"
        return file_stem(f"{self.fields['date']} {self.title}" if is_entry else self.title, "card")

    def tag_names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (tag.strip().lstrip("#") for tag in self.tags))))

    def others_lines(self) -> list[str]:
        """The front matter that the author and the template add to kb's own."""
        filled = {"type", *(key for key, value in self.fields.items() if value)}
        preset = {key: lines for key, lines in self.preset.items() if key not in filled}
        others = (preset | self.stated).items()
        return [line for key, lines in others if key not in _MERGED_KEYS for line in lines]

    def text(self, note_id: str) -> str:
        fields: dict[str, Value] = {"type": self.type, **self.fields}
        fields = {key: value for key, value in fields.items() if key not in self.stated}
        fields = {"id": note_id, "title": self.title, **fields, "tags": self.tag_names()}
        own = [keys.line(key, value) for key, value in fields.items() if value or value is False]
        front = "\n".join(["---", *own, *self.others_lines(), "---"])
        return f"{front}\n\n{self.body}".rstrip("\n") + "\n"


def _comments(text: str) -> list[Comment]:
    """The closed `<!-- -->` comments outside code."""
    env: dict[str, Any] = {}
    found = Comments(Lines(text), outline.read(text, env), env).found
    return [comment for comment in found if comment.is_closed and text[comment.start] == "<"]


def _split(text: str) -> tuple[FrontMatter, str]:
    lines = text.split("\n")
    front = front_matter.read(lines)
    return front, "\n".join(lines[: front.first - 1] + lines[front.last :]) if front.last else text


def _lines_by_key(front: FrontMatter) -> dict[str, list[str]]:
    """Each key's lines of YAML, as typed where that is possible."""
    if front.is_toml:
        dumped = {k: yaml.safe_dump({k: v}, allow_unicode=True) for k, v in front.values.items()}
        return {canonical_key(key): text.splitlines() for key, text in dumped.items()}
    lines = front.mended or front.lines
    return {key: lines[span.start : span.stop] for key, span in keys.spans(front).items()}


def template_names(settings: Settings) -> dict[str, Path]:
    """The built-in templates, and over them the team's own."""
    folders = (_BUILT_IN, settings.root / settings.templates_dir)
    return {file.stem.lower(): file for folder in folders for file in sorted(folder.glob("*.md"))}


def _template(settings: Settings, kind: str) -> str:
    known = template_names(settings)
    if kind not in known:
        advice = f"A template of your own goes in {settings.templates_dir}/."
        raise KbError(f"{unknown('type', kind, known)} {advice}")
    return read_text(known[kind])
