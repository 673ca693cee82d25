"""A note's fields, each from the first source that has it: front matter, heading, file name."""

import re
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from urllib.parse import unquote

from kb.parse import dates, drafts, entries, markdown, status
from kb.parse.front_matter import DATE_KEYS, ID_KEYS, FrontMatter, as_text
from kb.parse.outline import Block
from kb.parse.records import NoteHead, Problem
from kb.settings import Settings
from kb.text.names import folder_of, nfc, shortened, slug, stem_of
from kb.text.words import CARD_TYPES, Vocabulary

_FIELD = re.compile(
    r"(?im)(?:^\W{0,4}|[|·] {0,2}\**)(status|branch|date)\W{0,2}:[*_ ]*([^\n]+?)(?= [|·] |$)"
)
_BOLD_TITLE = re.compile(r"\*\*[^*:\n]{12,}\*\*(?!:)")
_BLOCKS_AT_THE_TOP = 16
_PROPERTY = re.compile(
    r"(?im)^(alias|title|tags|type|date|status|draft|private|public|publish):: +(.*)"
)


def opening_heading(path: str, blocks: list[Block], settings: Settings) -> Block | None:
    """The heading that titles a note, as opposed to its first section."""
    headings = [block for block in blocks if block.level > 0]
    if not headings:
        return None
    first = headings[0]
    at_top = all(block.kind == "html" for block in blocks[: blocks.index(first)])
    has_peers = any(other.level <= first.level for other in headings[1:])
    marker = settings.vocabulary.marker(first.text)
    if first.level == 1 and not has_peers:
        return first if at_top or marker is None or marker.subtitle else None
    if first.level > 1 and _is_section(slug(first.text), slug(stem_of(path)), has_peers):
        return None
    return first if at_top and (marker is None or (first.level == 1 and marker.subtitle)) else None


def _is_section(heading: str, name: str, has_peers: bool) -> bool:
    """For the slugs of an opening `##` heading and of its file's name.

    A lone heading is a section too if it is as short as `Setup`, and says no more than the name.
    """
    said, named = ([w for w in text.split("-") if not w.isdigit()] for text in (heading, name))
    if said == named:
        return False
    return has_peers or (heading.isascii() and 0 < len(said) <= min(len(named), 2))


def declared_type(front: FrontMatter) -> str:
    nested = front.values.get("metadata")  # where Claude Code's memory files keep it
    written = front.text("type") or as_text(
        nested.get("type", "") if isinstance(nested, dict) else ""
    )
    return written.lower() if written.lower() in ("journal", "note", *CARD_TYPES) else written


def stated_in(blocks: list[Block], title_line: int, vocabulary: Vocabulary) -> dict[str, str]:
    """The Markdown of a note's own `status`, `branch` and `date`, where its text gives them."""
    stated: dict[str, str] = {}
    top = blocks[:_BLOCKS_AT_THE_TOP]
    for block, after in zip(top, [*top[1:], None], strict=False):
        if block.level > 0 and block.line != title_line:
            marker = vocabulary.marker(block.text)
            if marker is None or marker.kind not in ("fact", "summary", "generic"):
                break  # what follows speaks of a section
        elif block is not top[0] and _BOLD_TITLE.match(block.content):
            break
        if block.kind == "paragraph" and not block.depth and status.is_banner(block.content):
            stated.setdefault("status", block.content)
        elif block.kind == "cell" and after and after.line == block.line:
            name = block.content.strip("*: ").lower()
            is_value = after.content[:1] != "*" and vocabulary.marker(after.content) is None
            if (
                name in ("status", "date")
                and is_value
                and sum(b.line == block.line for b in top) == 2
            ):
                stated.setdefault(name, after.content)
        elif block.kind in ("heading", "paragraph") and block.depth < 2 and ":" in block.content:
            text = block.content.partition("\n")[0] if block.depth and title_line else block.content
            for key, value in _FIELD.findall(text):
                stated.setdefault(key.lower(), value)
    level = next((b.level for b in blocks if b.level > 0 and b.line != title_line), 0)
    for block, after in pairwise(blocks):
        if block.level == level > 0 and after.kind == "paragraph":
            if (name := block.text.lower()) in ("status", "date"):
                stated.setdefault(name, after.content)
    return stated


class Fields:
    """Makes the heads of one file, whose dates share one order of day and month."""

    def __init__(
        self, path: str, front: FrontMatter, settings: Settings, blocks: list[Block]
    ) -> None:
        self.path = path
        self.stem = nfc(stem_of(path))
        self.front = _with_properties(front, blocks) if settings.link_dialect == "logseq" else front
        self.settings = settings
        self._blocks = blocks
        self._draft, doubt = drafts.read(self.front)
        self.problems: dict[str, Problem] = {doubt.rule: doubt} if doubt else {}

    def of_file(
        self, role: str, title: Block | None, blocks: list[Block], tags: list[str]
    ) -> NoteHead:
        front, line = self.front, title.line if title else 0
        kind = "journal" if role == "journal" else declared_type(front) or self._folder_type()
        heading = entries.read_heading(title.text if title else "")
        stated = stated_in(blocks, line, self.settings.vocabulary)
        date = self._date_of_file(heading.date, line or 1, stated.get("date", ""))
        headed, aliases = title.text if title else "", front.items("aliases", "alias")
        if kind == "journal":
            headed = heading.title or headed
        elif heading.date and heading.date.start <= 1 and heading.title and not front.text("title"):
            # The heading as written stays a name that links can use.
            headed, aliases = heading.title, [*aliases, headed]
        name = self.stem
        if self.settings.link_dialect == "logseq":
            name = unquote(name.replace("___", "/"))
            aliases += [name] if name != self.stem else []
        return NoteHead(
            role,
            nfc(front.text(*ID_KEYS) if "://" not in front.text(*ID_KEYS) else ""),
            front.line(*ID_KEYS),
            front.text("title") or headed or name,
            kind,
            date,
            self._tags(tags),
            aliases,
            front.text("branch") or heading.branch or _plain(stated.get("branch", "")),
            front.text("status") or _plain(stated.get("status", "")),
            self._draft,
            1,
        )

    def _date_of_file(self, headed: dates.Spelled | None, line: int, stated: str) -> str:
        """A tool may stamp `created_at` on many notes at once, so a `Date:` line wins over it."""
        front = self.front
        in_name = dates.find(re.sub(r"(?<=[a-z])\.(?=\d{4})", " ", self.stem))
        in_text = self.date(dates.of_value(stated.strip("* ")))
        is_stamped = front.key(*DATE_KEYS) and not front.key("date")
        return (
            (in_text if is_stamped else "")
            or self._date(dates.of_value(front.text(*DATE_KEYS)), front.line(*DATE_KEYS))
            or self._date(headed, line)
            or self._date(in_name, 1)
            or in_text
        )

    def of_entry(
        self, heading: entries.EntryHeading, blocks: list[Block], tags: list[str]
    ) -> NoteHead:
        line = blocks[0].line
        date = self._date(heading.date, line)
        title = heading.title if date else heading.title or blocks[0].text
        # An id holds only a date that the heading spells out, so that other entries cannot move it.
        name = "-".join(filter(None, (date or slug(self.stem), slug(title))))
        stated = stated_in(blocks, line if blocks[0].level else 0, self.settings.vocabulary)
        if heading.date and heading.date.date is None:
            date = dates.in_likely_year(heading.date, line, self._whole_dates)
        return NoteHead(
            "entry",
            shortened(name) or "entry",
            0,
            title or date,
            "journal",
            date or self.date(dates.find(stated.get("date", ""))),
            self._tags(tags),
            [],
            heading.branch or _plain(stated.get("branch", "")),
            _plain(stated.get("status", "")),
            self._draft,
            line,
        )

    def date(self, spelled: dates.Spelled | None) -> str:
        """The ISO form of a date in this file. Empty if its year or its order is unknown."""
        date = spelled.read(self._order if spelled.either else None) if spelled else None
        return date.isoformat() if date else ""

    def _date(self, spelled: dates.Spelled | None, line: int) -> str:
        """Like `date`, with a warning where a note goes undated for want of a setting."""
        date = self.date(spelled)
        if spelled and spelled.either and not date:
            message = (
                f"this date may be {spelled.date} or {spelled.either}, so it is left unread. "
                'Set date_order = "day-first" or "month-first" in kb.toml'
            )
            self.problems.setdefault("ambiguous-date", Problem("ambiguous-date", line, 1, message))
        return date

    @cached_property
    def _spelled(self) -> list[tuple[int, dates.Spelled]]:
        """The dates in front matter and in headings, each with its line."""
        texts = [(1, value) for value in self.front.values.values() if isinstance(value, str)]
        texts += [(block.line, block.text) for block in self._blocks if block.kind == "heading"]
        return [(line, spelled) for line, text in texts if (spelled := dates.find(text))]

    @cached_property
    def _order(self) -> str | None:
        shown = dates.order_shown(spelled for _, spelled in self._spelled)
        return shown or self.settings.date_order

    @cached_property
    def _whole_dates(self) -> list[tuple[int, str]]:
        """The dates with a year in headings or front matter; failing those, in `Date:` lines."""
        stated = (
            (block.line, dates.find(block.content[:80]))
            for block in self._blocks
            if block.kind == "paragraph"
            and re.match(r"(?i)[\W_]{0,4}\w* ?\w*\W{0,2}:", block.content)
        )
        for found in (self._spelled, stated):
            if whole := [(line, date) for line, spelled in found if (date := self.date(spelled))]:
                return whole
        return []

    def _tags(self, inline: list[str]) -> list[str]:
        key = self.front.key("tags", "tag")
        value = self.front.values[key] if key else None
        is_spaced = isinstance(value, str) and "," not in value and not value.startswith("[")
        words = [
            word.lstrip("#")
            for item in self.front.items("tags", "tag")
            for word in (item.split() if is_spaced or item.startswith("#") else [item])
        ]
        first_spelling: dict[str, str] = {}
        for tag in filter(None, (*words, *inline)):
            first_spelling.setdefault(tag.casefold(), tag)
        return list(first_spelling.values())

    def _folder_type(self) -> str:
        table, dialect = self.settings.types_by_folder, self.settings.link_dialect
        folder = folder_of(self.path).lower()
        while folder:
            if kind := table.get(folder) or table.get(folder.rpartition("/")[2]):
                return kind
            folder = folder_of(folder)
        is_daily = (dialect == "logseq" and self.path.startswith("journals/")) or (
            dialect == "dendron" and re.search(r"\bjournal\.\d{4}\.", self.stem)
        )
        return "journal" if is_daily else "note"


def _plain(value: str) -> str:
    return markdown.plain_text(value).strip("* ")


def _with_properties(front: FrontMatter, blocks: list[Block]) -> FrontMatter:
    """Logseq keeps a page's fields as `key:: value` lines in its first block."""
    opening = blocks[0].content if blocks and re.match(r"[\w-]+:: ", blocks[0].content) else ""
    values: dict[str, str | list[str]] = {}
    for key, value in _PROPERTY.findall(opening):
        names = [n.strip("[]# ") for n in re.split(r",|(?<=\]\]) +|(?<=\S) (?=#)", value)]
        values[key.lower()] = names if key.lower() in ("alias", "tags") else value.strip("[] ")
    return replace(front, values=values | front.values) if values else front
