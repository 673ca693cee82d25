"""Journal files: which headings open entries, and what those headings say."""

import re
from itertools import takewhile
from typing import NamedTuple

from kb.parse import dates, markdown
from kb.parse.outline import Block, section_ends
from kb.text.lines import Lines
from kb.text.names import clipped, fold, stem_of, without_leading_dash
from kb.text.words import JOURNAL_NAMES, Vocabulary

_WEEKDAY = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs)?|fri|sat|sun)\b\.?"
)
_TIME = (
    r"(?:\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]m\b)?|\d\d? ?[ap]m\b)(?:z\b|[+-]\d\d:?\d\d| utc)?"
)
_BEFORE = re.compile(rf"(?i)\b{_WEEKDAY},? $")
_AFTER = re.compile(
    rf"(?i)(?:(?:t|,? (?:at )?){_TIME}| \((?:{_WEEKDAY}|{_TIME})\)|,? {_WEEKDAY}(?! \w))*"
)
_RANGE = re.compile(r"(?i) ?(?:to|through|until|and|&|\.\.|[-–—→~/]) ?")
_BRANCH = re.compile(r"(?i)[(\[]branch:? ([^()\[\]]{1,200})[)\]]")
_LEAD_WORD = re.compile(r"(?i)\W*(?:session|entry|date|log|journal)?\W*")
_DAY_NUMBER = re.compile(r"(?i)\W*(?:day|session|week) \d+\b\W*")
TIMELINE = re.compile(r"(?i)[\W\d]*(?:\w+ )?(?:timeline|chronology|sequence of events)\b.{0,30}")
_ITEM_LEAD = re.compile(r"\*\*(.{1,300}?)\*\*|.{1,300}")
_MARKS = ":：-–—·•|,"
_SEPARATORS = f"{_MARKS} \t_"
_LONGEST_HEADING = 1000


class EntryHeading(NamedTuple):
    title: str
    date: dates.Spelled | None
    branch: str


class Entry(NamedTuple):
    first: int  # indexes of blocks, `end` exclusive
    end: int
    last_line: int
    heading: EntryHeading


def read_heading(text: str) -> EntryHeading:
    """Split `Session: May 5, 2026 - Cold start (Branch: perf)` into its parts."""
    branch = _BRANCH.search(text)
    if branch:
        text = f"{text[: branch.start()].rstrip()} {text[branch.end() :].lstrip()}"
    spelled = dates.find(text[:_LONGEST_HEADING])
    if spelled and spelled.date is None:
        # Without a year it has to stand where dates stand, and it stays in the title.
        lead = _BEFORE.sub("", text[: spelled.start])
        is_date = _LEAD_WORD.fullmatch(lead) or _DAY_NUMBER.fullmatch(lead)
        spelled = spelled if is_date else None
    elif spelled:
        text = _without_date(text, spelled)
    title = without_leading_dash(text).rstrip(_MARKS + " \t")
    return EntryHeading(title, spelled, branch[1].strip() if branch else "")


def _without_date(text: str, spelled: dates.Spelled) -> str:
    end = spelled.end
    if (joint := _RANGE.match(text, end)) and (until := dates.find(text, joint.end())):
        end = until.end if until.start == joint.end() else end
    trailer = _AFTER.match(text, end)
    before = _BEFORE.sub("", text[: spelled.start])
    after = text[trailer.end() if trailer else end :]
    if before[-1:] + after[:1] in ("()", "[]"):
        before, after = before[:-1], after[1:]
    elif before.count("(") > before.count(")") and after.startswith(")"):
        before, after = before.rstrip(_SEPARATORS) + ")", after[1:]
    before = "" if _LEAD_WORD.fullmatch(before) else before.rstrip(_SEPARATORS)
    joiner = ": " if after.lstrip()[:1] in tuple(":-–—") else " "
    after = without_leading_dash(after if after[:1] == " " else after.lstrip(_MARKS + "_"))
    return joiner.join(filter(None, (before, after)))


def is_named_like_journal(path: str) -> bool:
    return fold(stem_of(path)) in JOURNAL_NAMES


def split(
    blocks: list[Block], lines: Lines, vocabulary: Vocabulary, *, named: bool, listed: bool
) -> list[Entry]:
    """The entries of a file, or none if it is no journal. `listed` means that a setting says so."""
    headings = {i: read_heading(block.text) for i, block in enumerate(blocks) if block.level > 0}
    dated = {i for i, heading in headings.items() if heading.date}
    if named or listed:
        dated |= {i for i in headings if _DAY_NUMBER.match(blocks[i].text)}
    elif not dated or _has_timeline(blocks, list(headings), dated):
        return []
    ends = section_ends(blocks, len(lines.all))
    openers = _openers(blocks, dated, ends) or (_undated(blocks) if listed else [])
    entries = _items(blocks, lines) if named or listed else []
    for first, limit in zip(openers, [*openers[1:], len(blocks)], strict=False):
        end, last = ends[first]
        # Some journals put `## Problem` at the level of the entry that it belongs to.
        while end < limit and _continues(blocks[end], blocks[first], vocabulary):
            end, last = ends[end]
        if end > limit:
            end = limit
            while end - 1 > first and 0 < blocks[end - 1].level < blocks[end].level:
                end -= 1  # a heading such as `Week 3` stands over the next entry
            last = blocks[end].line - 1
        entries.append(Entry(first, end, last, headings[first]))
    return entries if named or listed or _is_mostly(entries, blocks) else []


def _has_timeline(blocks: list[Block], headings: list[int], dated: set[int]) -> bool:
    """Whether the dated headings belong to a postmortem's timeline, which comes before them."""
    before = takewhile(lambda index: index not in dated, headings[1:])
    return any(TIMELINE.fullmatch(blocks[index].text) for index in before)


def _items(blocks: list[Block], lines: Lines) -> list[Entry]:
    """The entries of a journal that is a list, numbered or dated, right under its title."""
    sections = (i for i, block in enumerate(blocks) if block.level > 1 or (i and block.level > 0))
    top = blocks[: next(sections, len(blocks))]
    starts = [i for i, block in enumerate(top) if block.opens_item and block.depth == 1]
    found = []
    for first, limit in zip(starts, [*starts[1:], len(top)], strict=False):
        lead = _ITEM_LEAD.match(top[first].content)
        heading = read_heading(
            clipped(markdown.plain_text(lead[1] or lead[0]), 100) if lead else ""
        )
        is_numbered = lines.all[top[first].line - 1].lstrip()[:1].isdigit() and lead and lead[1]
        if is_numbered or (heading.date and heading.date.start <= 1):
            end = next((i for i in range(first, limit) if not top[i].depth), limit)
            found.append(Entry(first, end, top[end - 1].last, heading))
    return found if 2 * len(found) > len(starts) else []


def _continues(heading: Block, opener: Block, vocabulary: Vocabulary) -> bool:
    return heading.level == opener.level and vocabulary.marker(heading.text) is not None


def _openers(blocks: list[Block], dated: set[int], ends: dict[int, tuple[int, int]]) -> list[int]:
    """The dated headings that open entries. One that only groups dated headings is no entry.

    Within an entry, a dated heading opens another only at a depth where the file has entries.
    """
    openers: list[int] = []
    within: list[int] = []
    covered = 0
    titles = [index for index in ends if blocks[index].level == 1]
    for index in sorted(dated):
        end = ends[index][0]
        inner = [i for i in range(index + 1, end) if blocks[i].level > 0]
        children = [i for i in inner if blocks[i].level <= blocks[inner[0]].level]
        is_title = titles == [index] and sum(i in dated for i in inner) > 1
        is_group = bool(children) and children[0] == index + 1 and dated.issuperset(children)
        if is_title or is_group:
            continue
        (within if index < covered else openers).append(index)
        covered = max(covered, end)
    levels = {blocks[index].level for index in openers}
    return sorted(openers + [index for index in within if blocks[index].level in levels])


def _undated(blocks: list[Block]) -> list[int]:
    levels = [block.level for block in blocks if block.level > 0]
    level = min((n for n in set(levels) if n > 1 or levels.count(n) > 1), default=None)
    return [index for index, block in enumerate(blocks) if block.level == level]


def _is_mostly(entries: list[Entry], blocks: list[Block]) -> bool:
    if len(entries) == 1:
        # A journal on its first day, as opposed to a note with a dated title or one update.
        only = entries[0]
        leads = only.heading.date is not None and only.heading.date.start <= 1
        alone = all(b.level == 1 or b.kind == "rule" for b in blocks[: only.first])
        return leads and alone and blocks[only.first].level > 1 and only.end == len(blocks)
    sizes = [len(block.content) for block in blocks]
    return 2 * sum(sum(sizes[entry.first : entry.end]) for entry in entries) > sum(sizes)
