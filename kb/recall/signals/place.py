"""Place: the lesson cites the file or the lines. A file that many notes cite says little."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kb.git import Hunk
from kb.model import LineRange
from kb.recall.citers import Citer, Citers, count
from kb.recall.reasons import FLOOR, Reason
from kb.recall.situation import Situation
from kb.recall.stories import Stories

_FILE_WEIGHT = 0.15
_LINES_WEIGHT = 0.5  # half of it for touching the lines, half by their share of the change
_DRIFT = 3  # lines by which the code may have moved since it was cited
_MOST_RANGES = 20
_SHORT_FILE = 30  # lines; to cite a file this short is nearly to cite its lines
_SHORT_FILE_WEIGHT = 0.2
_LONG_STORY = 60  # lines; one mention in more is only an example
_FEW_CITERS, _FEW_FILES = 2, 4
_MOST_NOTES = 30  # that are read for a changed file, since more say nothing anyway


def of_change(stories: Stories, citers: Citers, situation: Situation) -> Iterator[Reason]:
    files = defaultdict(list)
    for hunk in situation.hunks:
        files[hunk.place.path].append(hunk)
    total = sum(hunk.size for hunk in situation.hunks) or 1
    for path, hunks in files.items():
        found = citers.of(path, _MOST_NOTES)
        citing, share = count(found), sum(hunk.size for hunk in hunks) / total
        is_short = (
            path in situation.new_texts and situation.new_texts[path].count("\n") <= _SHORT_FILE
        )
        for citer in found:
            if met := _met(citer, hunks):
                sizes = {hunk.place: hunk.size for _, hunk in met}
                weight = _LINES_WEIGHT * (1 + sum(sizes.values()) / total) / 2
                yield _reason(citer, weight, met[0][0], list(sizes))
            elif path not in situation.paths:
                weight = _FILE_WEIGHT / math.sqrt(citing)
                weight += _SHORT_FILE_WEIGHT if is_short and _is_rare(stories, citer, citing) else 0
                yield _reason(citer, weight * share, "", [hunks[0].place])._replace(kind="file")


def of_path(stories: Stories, citers: Sequence[Citer]) -> Iterator[Reason]:
    """Whoever names a file wants all that cites it, so each reason is above the floor."""
    for citer in citers:
        # A note about this one file says more than one that lists it among twenty.
        focus = (1 + math.log(len(citer.cited)) / 3) / math.sqrt(len(stories.files(citer.story)))
        lines = _spelled(*citer.ranges[0]) if citer.ranges else ""
        yield _reason(citer, FLOOR + focus / 10, lines)._replace(kind="path")


def of_cited_lines(citers: Sequence[Citer], path: str, length: int) -> Iterator[Reason]:
    """For the file at `path`, which has `length` lines."""
    for citer in citers:
        ranges = [(first, last) for first, last in citer.ranges if 0 < first <= length]
        if places := [LineRange(path, first, min(last, length)) for first, last in ranges]:
            yield _reason(citer, _LINES_WEIGHT, _spelled(*ranges[0]), places)


def of_failure(stories: Stories, citers: Sequence[Citer]) -> Iterator[Reason]:
    """For the file in which a traceback broke."""
    citing = count(citers)
    return (_reason(c, FLOOR, ", where it failed") for c in citers if _is_rare(stories, c, citing))


def is_about(stories: Stories, citer: Citer, citing: int) -> bool:
    """Whether the file is the subject of the story. `citing` stories cite it in all."""
    story, files = citer.story, len(stories.files(citer.story))
    lines = [item.citation.line for item in citer.cited]
    is_in_lesson = any(x.line <= line <= x.last for x in story.lessons for line in lines[:10])
    if sum(last - first for first, last in story.stretches) <= _LONG_STORY:
        is_stressed = is_in_lesson or len(lines) > 1 or bool(citer.ranges)
        return files <= (3 if citing <= 10 else 1) or (is_stressed and files <= 8 and citing <= 5)
    is_stressed = len(lines) > 1 or lines[0] < stories.body_line(story)
    return is_stressed and files <= 8 and citing <= 10


def _is_rare(stories: Stories, citer: Citer, citing: int) -> bool:
    return citing <= _FEW_CITERS and len(stories.files(citer.story)) <= _FEW_FILES


def _reason(citer: Citer, weight: float, ending: str, places: Sequence[LineRange] = ()) -> Reason:
    only = citer.story.holding(citer.cited)
    return Reason(citer.story, "lines", weight, f"cites {citer.file}{ending}", places, only)


def _spelled(first: int, last: int) -> str:
    return f":{first}-{last}" if last > first else f":{first}"


def _met(citer: Citer, hunks: Sequence[Hunk]) -> list[tuple[str, Hunk]]:
    """The cited lines that a hunk touches, each with that hunk."""
    return [
        (_spelled(first, last), hunk)
        for first, last in citer.ranges[:_MOST_RANGES]
        for hunk in hunks
        if hunk.old_path and first - _DRIFT <= hunk.old_end and hunk.old_line <= last + _DRIFT
    ]
