"""The text of a new note: front matter that is valid for any title, and a body from a template."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from kb.errors import KbError
from kb.parse import front_matter, outline
from kb.parse.front_matter import canonical_key
from kb.parse.yaml_text import quoted
from kb.settings import Settings, unknown
from kb.text.lines import read_text

_PLAIN = re.compile(r"[^\W_][\w ./()+-]*(?<! )")
_PLACEHOLDER = re.compile(r"\{\{ *(title|date|type|branch) *\}\}")
_HINT = re.compile(r"<!--.*?-->\n?", re.DOTALL)
_SPECIAL = re.compile(r"[\\\[\]<`*]|(?<!\w)_|_(?!\w)|(?<!\S)#(?=\d*[^\W\d])|%(?=%)|~(?=~)|=(?==)")
_BUILT_IN = Path(__file__).parents[1] / "templates"

Value = str | Sequence[str]


def scalar(text: str) -> str:
    """`text` in YAML, quoted unless every YAML reader takes it for that same text."""
    try:
        is_plain = _PLAIN.fullmatch(text) and yaml.safe_load(text) == text
    except ValueError:  # shaped like a date, but not one
        is_plain = False
    return text if is_plain and not re.fullmatch(r"[\d.eE+-]+", text) else quoted(text)


def front_lines(fields: Mapping[str, Value]) -> list[str]:
    def spelled(key: str, value: Value) -> str:
        if not isinstance(value, str):
            return f"[{', '.join(map(scalar, value))}]"
        return value if key in ("date", "created_at", "draft") else scalar(value)

    return [f"{key}: {spelled(key, value)}" for key, value in fields.items() if value]


def escaped(text: str) -> str:
    """Someone else's words, such as a commit's subject, as Markdown that is only text."""
    return _SPECIAL.sub(lambda match: "\\" + match[0], " ".join(text.split()))


def code(text: str) -> str:
    text = " ".join(text.splitlines())
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"


@dataclass
class Draft:
    """A note that is not on disk yet."""

    title: str
    type: str
    fields: dict[str, Value] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    kept: dict[str, list[str]] = field(default_factory=dict)  # front matter that others wrote
    body: str = ""
    hints: set[str] = field(default_factory=set)

    def take_front_matter(self, text: str) -> str:
        """Keep the front matter of a template or of given text, and return the rest."""
        lines = text.split("\n")
        front = front_matter.read(lines)
        if not front.last or front.is_toml or (front.problem and not front.mended):
            return text
        self.title = self.title or front.text("title")
        self.tags += front.items("tags")
        starts = sorted((index, key) for key, index in front.key_lines.items())
        for (start, key), (end, _) in zip(starts, [*starts[1:], (None, "")], strict=False):
            self.kept[canonical_key(key)] = (front.mended or front.lines)[start:end]
        return "\n".join(lines[: front.first - 1] + lines[front.last :])

    def start_from_template(self, settings: Settings) -> None:
        title = self.title
        self.body = self.take_front_matter(_template(settings, self.type)).strip("\n")
        self.title = title
        self.hints = {hint.strip() for hint in _HINT.findall(self.body)}
        values = {"title": title, "type": self.type, **self.fields}
        self.body = _PLACEHOLDER.sub(lambda m: escaped(str(values.get(m[1], ""))), self.body)
        for key, lines in self.kept.items():
            if len(lines) == 1 and _PLACEHOLDER.search(lines[0]):
                typed = lines[0].partition(":")[2].strip(" \"'")
                filled = _PLACEHOLDER.sub(lambda m: str(values.get(m[1], "")), typed)
                self.kept[key] = [f"{key}: {scalar(filled)}"]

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
                parts = [
                    "\n".join([*lines[: block.line - 1], above]),
                    text,
                    "\n".join(lines[last:]),
                ]
                self.body = "\n\n".join(parts).strip("\n")
                return
        self.body = f"{self.body}\n\n## {heading}\n\n{text}".strip("\n")

    def _without_hints(self, text: str) -> str:
        return _HINT.sub(lambda hint: "" if hint[0].strip() in self.hints else hint[0], text)

    def drop_empty_sections(self, form: set[str]) -> None:
        """Remove the template's hints, and those of its headings with nothing under them."""
        self.body = self._without_hints(self.body)
        lines: list[str | None] = [*self.body.split("\n")]
        for block, last in reversed(self.sections()):
            if block.text in form and not any(
                line and line.strip() for line in lines[block.last : last]
            ):
                lines[block.line - 1 : last] = [None] * (last - block.line + 1)
        self.body = "\n".join(line for line in lines if line is not None).strip("\n")

    def text(self, note_id: str) -> str:
        tags = list(dict.fromkeys(filter(None, (tag.strip().lstrip("#") for tag in self.tags))))
        fields = {
            "id": note_id,
            "title": self.title,
            "type": self.type,
            **self.fields,
            "tags": tags,
        }
        own = {"id", "title", "tags", *(key for key, value in fields.items() if value)}
        kept = [line for key, lines in self.kept.items() if key not in own for line in lines]
        front = "\n".join(["---", *front_lines(fields), *kept, "---"])
        return f"{front}\n\n{self.body}".rstrip("\n") + "\n"


def closed(text: str) -> str:
    """`text` with any open code fence closed, so that it does not swallow what follows."""
    last = outline.read(text + "\n\nend", {})[-1]
    fence = (
        re.match(r"\s*(`{3,}|~{3,})", text.split("\n")[last.line - 1])
        if last.kind == "code"
        else None
    )
    return f"{text}\n{fence[1]}" if fence else text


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
