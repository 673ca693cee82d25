"""Loading YAML through python-frontmatter with every value kept as the text that was typed."""

import re
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from kb.text import limits

# `- see #7163` and `tags: #a #b` are comments to YAML, but not to the person who typed them.
_NOT_A_COMMENT = re.compile(r"[ \t]+#[^\s#][^\n]*?(?=[ \t]#\s|\n|$)")
_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Mapping(dict[str, Any]):
    """A YAML mapping that knows the line of each key, counted from 0."""

    lines: dict[str, int]


class _TextLoader(_Parser):  # type: ignore[misc]
    """Builds values from parser events, where depth and alias expansion can be bounded."""

    def __init__(self, block: str) -> None:
        super().__init__(block)
        self.block = block
        self.size = 0
        self.named: dict[str, tuple[Any, int, int]] = {}
        self.deepest = 0

    def get_single_data(self) -> Any:
        self.get_event()
        if self.check_event(yaml.StreamEndEvent):
            return None
        self.get_event()
        value = self._value(self.get_event(), 0)
        self.get_event()
        self.get_event()  # raises if anything follows the value
        return value

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self.named:
                raise yaml.MarkedYAMLError(
                    problem="found an undefined alias", problem_mark=event.start_mark
                )
            value, size, height = self.named[event.anchor]
            self._count(size, depth + height)
            return value
        before = self.size
        self._count(1, depth)
        if kind is yaml.ScalarEvent:
            value = self._scalar(event)
        elif kind is yaml.SequenceStartEvent:
            value = []
            while type(item := self.get_event()) is not yaml.SequenceEndEvent:
                value.append(self._value(item, depth + 1))
        else:
            value = Mapping()
            value.lines = {}
            while type(item := self.get_event()) is not yaml.MappingEndEvent:
                key = str(self._value(item, depth + 1))
                value[key] = self._value(self.get_event(), depth + 1)
                value.lines[key] = item.start_mark.line
        if event.anchor:
            self.named[event.anchor] = value, self.size - before, self.deepest - depth
        return value

    def _scalar(self, event: Any) -> str:
        text: str = event.value
        self.size += len(text) // 100  # so that aliases of a long text are bounded too
        if event.style:
            return text
        if event.tag and not event.tag.startswith("tag:"):
            text = f"{event.tag} {text}"  # `!important` is a word, not a YAML tag
        rest = _NOT_A_COMMENT.match(self.block, event.end_mark.index)
        return (text + rest[0]).strip() if rest else text.strip()

    def _count(self, size: int, depth: int) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        limits.check_front_matter(values=self.size, depth=depth)


HANDLER = YAMLHandler()


def load(block: str) -> Any:
    """Texts, lists and `Mapping`s. Raises `yaml.YAMLError` where `block` is invalid."""
    return HANDLER.load(block, Loader=_TextLoader)


def try_mapping(block: str) -> Mapping | None:
    try:
        value = load(block)
    except yaml.YAMLError:
        return None
    return value if isinstance(value, Mapping) else None


_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")


def quoted(text: str) -> str:
    """`text` as a double-quoted YAML scalar on one line."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", escaped) + '"'
