"""Finding a file's front matter and reading its values, valid or not."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import frontmatter
import yaml
from frontmatter.default_handlers import BaseHandler

from kb.parse import toml_text, yaml_repair, yaml_text
from kb.parse.records import Problem
from kb.text import limits

ID_KEYS = ("id", "link", "slug")
DATE_KEYS = ("date", "created_at", "created")
# One of these makes a doubtful block front matter.
_KNOWN_KEYS = frozenset(
    (*ID_KEYS, *DATE_KEYS, "title", "type", "tags", "aliases", "draft", "private", "publish")
)
# Cursor does not read a rule's front matter as YAML, and takes quotes for part of a pattern.
_CURSOR_KEYS = frozenset(("globs", "alwaysApply"))
_FENCE = re.compile(r"(-{3,}|\+{3})[ \t]*")
_TOML_KEY = re.compile(r"""["']?([\w-]+)["']?[ \t]*=""")
_TITLE_LINES = 3  # lines of text that may stand above the block
_RULE = "invalid-front-matter"


def list_lines(lines: list[str], key: str, count: int) -> tuple[int, int, list[int]]:
    """For a list in a file's front matter: its first and last line, and the line of each item.

    Items that have no lines of their own get the key's.
    """
    opens = re.compile(rf"""(?i)(?:["']|\[\[)?{key}["']?\s*[:=\]]""").match
    first = last = next((number for number, line in enumerate(lines, 1) if opens(line)), 1)
    is_table = lines[first - 1].startswith("[[")  # in TOML
    marks = [(0, first)] if is_table else []
    for number, line in enumerate(islice(lines, first, None), first + 1):
        if _FENCE.fullmatch(line) or (line[:1] not in " \t#-]" and not is_table):
            break
        if line.lstrip().startswith("- ") or opens(line):
            marks.append((len(line) - len(line.lstrip()), number))
        last = number
    items = [number for indent, number in marks if indent == marks[0][0]]
    return first, last, items if len(items) == count else [first] * count


def canonical_key(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def as_text(value: Any) -> str:
    """A value as one line, whatever structure YAML saw in it."""
    if isinstance(value, str):
        return " ".join(value.split())
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(item)}" for key, item in value.items())
    return ", ".join(map(as_text, value))


@dataclass
class FrontMatter:
    """A block on lines `first` to `last`, fences included. With no block both are 0."""

    first: int = 0
    last: int = 0
    lines: list[str] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    key_lines: dict[str, int] = field(default_factory=dict)  # indexes into `lines`
    problem: Problem | None = None
    mended: list[str] | None = None  # `lines` as valid YAML, where quoting alone gives that
    is_toml: bool = False

    @cached_property
    def _spelling(self) -> dict[str, str]:
        return {canonical_key(key): key for key in self.values}

    def key(self, *names: str) -> str | None:
        """The first of `names` that has a value, as the file spells it."""
        for name in names:
            key = self._spelling.get(name)
            if key is not None and self.values[key] not in ("", "~", "null", []):
                return key
        return None

    def line(self, *names: str) -> int:
        key = self.key(*names)
        return 0 if key is None else self.first + 1 + self.key_lines.get(key, 0)

    def text(self, *names: str) -> str:
        key = self.key(*names)
        if key is None:
            return ""
        value = self.values[key]
        if not isinstance(value, str) and key in self.key_lines and not self.is_toml:
            # `title: [WIP]` is a list only to YAML.
            return self.lines[self.key_lines[key]].partition(":")[2].strip() or as_text(value)
        return as_text(value)

    def items(self, *names: str) -> list[str]:
        """A list, also where it was typed as one text with commas."""
        key = self.key(*names)
        if key is None:
            return []
        value = self.values[key]
        items = value if isinstance(value, list) else as_text(value).strip("[]").split(",")
        return [text for item in items if (text := as_text(item))]


def read(lines: list[str]) -> FrontMatter:
    opening = _opening(lines)
    if opening is None:
        return FrontMatter()
    text = "\n".join(lines[opening:])
    handler = frontmatter.detect_format(text, (yaml_text.HANDLER, toml_text.HANDLER))
    block = _between_fences(handler, text) if handler else []
    if handler is toml_text.HANDLER:
        return _read_toml(block, opening)
    # `...` ends a block too, and the library does not know that.
    if not opening and "..." not in block and (values := _well_formed("\n".join(block))):
        return FrontMatter(1, len(block) + 2, block, values, values.lines)
    return _read_irregular(lines, opening)


def _between_fences(handler: BaseHandler, text: str) -> list[str]:
    try:
        block, _ = handler.split(text)
    except ValueError:  # there is no closing fence
        return []
    # The library drops blank lines after the first fence, and every line has to keep its number.
    return text[: text.index(block, 3) + len(block)].split("\n")[1:-1]


def _well_formed(block: str) -> yaml_text.Mapping | None:
    fits = len(block) <= limits.FRONT_MATTER_CHARACTERS
    return yaml_text.try_mapping(block) if fits else None


def _read_irregular(lines: list[str], opening: int) -> FrontMatter:
    """A block under a title, unclosed or invalid, unless it is only prose between two rules."""
    end, closed = _end(lines, opening)
    block = lines[opening + 1 : end]
    keys = {canonical_key(key[2]) for line in block if (key := yaml_repair.KEY_LINE.match(line))}
    tight = (canonical_key(key[1]) for line in block if (key := yaml_repair.TIGHT_KEY.match(line)))
    keys |= _KNOWN_KEYS.intersection(tight)
    titled = any(line.strip() for line in lines[:opening])
    if (titled or not closed or not _looks_like_yaml(block)) and not keys & _KNOWN_KEYS:
        return FrontMatter()
    if titled and not (closed and _looks_like_yaml(block) and block[0].strip()):
        return FrontMatter()
    if not keys and (not block or yaml_text.try_mapping("\n".join(block)) is None):
        return FrontMatter()
    found = FrontMatter(opening + 1, end + closed, block)
    _read_yaml(found)
    if not closed:
        found.problem = Problem(_RULE, found.first, 1, "front matter has no closing --- line")
        found.mended = None
    return found


def _opening(lines: list[str]) -> int | None:
    above = 0
    for index, line in enumerate(lines):
        if _FENCE.fullmatch(line):
            return index
        above += bool(line.strip())
        if above > _TITLE_LINES or line.lstrip().startswith(("```", "~~~", "##")):
            break
    return None


def _end(lines: list[str], opening: int) -> tuple[int, bool]:
    """The index of the line after the block, and whether that line is a closing fence."""
    blank = None
    for index in range(opening + 1, len(lines)):
        line = lines[index].rstrip()
        if line == "..." or (line.startswith("---") and _FENCE.fullmatch(line)):
            # A rule far down the page does not close a block that ran into prose.
            if blank is None or _looks_like_yaml(lines[blank:index]):
                return index, True
            break
        if not line and blank is None and index > opening + 1:
            blank = index
    return blank or len(lines), False


def _looks_like_yaml(block: list[str]) -> bool:
    """Whether the first line, and most of those at the margin, are keys or list items."""
    margin = [line for line in block if line[:1].strip() and not line.startswith("# ")]
    keyed = [line[0] in "-]}#" or bool(yaml_repair.KEY_LINE.match(line)) for line in margin]
    if any(line.startswith(("## ", "### ", "```")) for line in margin) and not all(keyed):
        return False
    return not keyed or (keyed[0] and sum(keyed) * 2 > len(keyed))


def _read_yaml(found: FrontMatter) -> None:
    block = "\n".join(found.lines)
    limits.check_front_matter(characters=len(block))
    try:
        values = yaml_text.load(block)
        cause, at = "it is not a mapping of keys", 0
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        values, at = None, min(mark.line, len(found.lines) - 1) if mark else 0
        cause = getattr(error, "problem", None) or "it holds a control character"
    if not isinstance(values, yaml_text.Mapping):
        mended = yaml_repair.with_quotes(found.lines)
        values = yaml_text.try_mapping("\n".join(mended))
        if values is None:
            values = yaml_repair.salvage(found.lines)
            message = f"front matter is not valid YAML ({cause}); kb read what it could"
        else:
            found.mended = mended
            at = next(i for i, line in enumerate(mended) if line != found.lines[i])
            message = "front matter is not valid YAML: this value needs quotes (kb lint --fix)"
        if not (found.mended and _CURSOR_KEYS & values.keys()):
            found.problem = Problem(_RULE, found.first + 1 + at, 1, message)
    found.values, found.key_lines = values, values.lines


def _read_toml(block: list[str], opening: int) -> FrontMatter:
    keys = {key[1]: index for index, line in enumerate(block) if (key := _TOML_KEY.match(line))}
    if not keys:
        return FrontMatter()
    found = FrontMatter(opening + 1, opening + len(block) + 2, block, key_lines=keys, is_toml=True)
    text = "\n".join(block)
    limits.check_front_matter(characters=len(text))
    try:
        found.values = toml_text.HANDLER.load(text)
    except ValueError as error:
        cause = str(error).partition(";")[0]  # the rest is advice for programmers
        found.values = {key: block[i].partition("=")[2].strip(" \"'") for key, i in keys.items()}
        found.problem = Problem(_RULE, found.first, 1, f"front matter is not valid TOML ({cause})")
    return found
