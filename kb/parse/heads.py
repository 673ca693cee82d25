"""A note's fields, each from the first source that has it: front matter, heading, file name."""

import re
from collections.abc import Iterable

from kb.parse import dates, entries, markdown
from kb.parse.front_matter import DATE_KEYS, ID_KEYS, FrontMatter
from kb.parse.outline import Block
from kb.parse.records import Head, Problem
from kb.settings import Settings
from kb.text.names import folder_of, nfc, shortened, slug, stem_of
from kb.text.words import CARD_TYPES

_TRUE = ("true", "yes", "on", "y", "1")
_FIELD = re.compile(r"(?im)^\W{0,4}(status|branch)\W{0,2}:[*_ ]*([^\n]{1,80})$")


def opening_heading(blocks: list[Block], settings: Settings) -> Block | None:
    """The heading that titles a note, as opposed to its first section."""
    headings = [block for block in blocks if block.level > 0]
    if not headings:
        return None
    first = headings[0]
    if first.level == 1 and all(other.level > 1 for other in headings[1:]):
        return first
    at_top = all(block.kind in ("html", "comment") for block in blocks[: blocks.index(first)])
    marker = settings.vocabulary.marker(first.text)
    return first if at_top and (marker is None or (first.level == 1 and marker.subtitle)) else None


def declared_type(front: FrontMatter) -> str:
    written = front.text("type")
    return written.lower() if written.lower() in ("journal", "note", *CARD_TYPES) else written


class Fields:
    """Makes the heads of one file, whose dates share one order of day and month."""

    def __init__(
        self, path: str, front: FrontMatter, settings: Settings, headings: Iterable[str]
    ) -> None:
        self.path = path
        self.stem = nfc(stem_of(path))
        self.front = front
        self.settings = settings
        self.problem: Problem | None = None
        self._headings = headings
        self._order: list[str | None] = []

    def of_file(self, role: str, title: Block | None, blocks: list[Block], tags: list[str]) -> Head:
        front = self.front
        kind = "journal" if role == "journal" else declared_type(front) or self._folder_type()
        heading = entries.read_heading(title.text if title else "")
        date = (
            self._date(dates.find(front.text(*DATE_KEYS)), front.line(*DATE_KEYS))
            or self._date(heading.date, title.line if title else 1)
            or self._date(dates.find(self.stem), 1)
        )
        headed = "" if title is None else (kind == "journal" and heading.title) or title.text
        stated = _stated(blocks)
        return Head(
            role,
            nfc(front.text(*ID_KEYS) if "://" not in front.text(*ID_KEYS) else ""),
            front.line(*ID_KEYS),
            front.text("title") or headed or self.stem,
            kind,
            date,
            self._tags(tags),
            front.items("aliases", "alias"),
            front.text("branch") or heading.branch or stated.get("branch", ""),
            front.text("status") or stated.get("status", ""),
            front.text("draft").lower() in _TRUE,
            1,
        )

    def of_entry(self, heading: entries.EntryHeading, blocks: list[Block], tags: list[str]) -> Head:
        date = self._date(heading.date, blocks[0].line)
        title = heading.title if date else heading.title or blocks[0].text
        name = "-".join(filter(None, (date or slug(self.stem), slug(title))))
        stated = _stated(blocks[1:])
        return Head(
            "entry",
            shortened(name) or "entry",
            0,
            title or date,
            "journal",
            date,
            self._tags(tags),
            [],
            heading.branch or stated.get("branch", ""),
            stated.get("status", ""),
            self.front.text("draft").lower() in _TRUE,
            blocks[0].line,
        )

    def _tags(self, inline: list[str]) -> list[str]:
        words = [
            word.lstrip("#")
            for item in self.front.items("tags", "tag")
            for word in (item.split() if item.startswith("#") else [item])
        ]
        return list({tag.casefold(): tag for tag in reversed([*words, *inline]) if tag}.values())[
            ::-1
        ]

    def _folder_type(self) -> str:
        table = self.settings.types_by_folder
        folder = folder_of(self.path).lower()
        while folder:
            if kind := table.get(folder) or table.get(folder.rpartition("/")[2]):
                return kind
            folder = folder_of(folder)
        return "note"

    def _date(self, spelled: dates.Spelled | None, line: int) -> str:
        if spelled is None:
            return ""
        if spelled.either and not self._order:
            texts = [
                *self._headings,
                *(v for v in self.front.values.values() if isinstance(v, str)),
            ]
            shown = dates.order_shown(filter(None, map(dates.find, texts)))
            self._order.append(shown or self.settings.date_order)
        date = spelled.read(self._order[0] if self._order else None)
        if date is None and spelled.either and self.problem is None:
            message = (
                f"this date may be {spelled.date} or {spelled.either}, so it is left unread. "
                'Set date_order = "day-first" or "month-first" in kb.toml'
            )
            self.problem = Problem("ambiguous-date", line, 1, message)
        return date.isoformat() if date else ""


def _stated(blocks: list[Block]) -> dict[str, str]:
    """`## Status: done` or `**Branch:** x` in the first few blocks."""
    stated: dict[str, str] = {}
    for block in blocks[:4]:
        if block.kind in ("heading", "paragraph") and ":" in block.content:
            for key, value in _FIELD.findall(block.content):
                stated.setdefault(key.lower(), markdown.plain_text(value).strip("* "))
    return stated
