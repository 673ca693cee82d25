"""The lessons that cite a file or its lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kb.git import Hunk
from kb.model import LineRange
from kb.recall.evidence.citers import Citer, Citers, count
from kb.recall.reasons import Kind, Reason
from kb.recall.stories import Stories

_MOST_RANGES = 20
_LONG_STORY = 60  # lines; one mention in more is only an example
_FEW_CITERS, _FEW_FILES = 2, 4


def of_lines(citers: Citers, hunks: Sequence[Hunk]) -> Iterator[Reason]:
    """The lessons that cite these lines. Their places are the hunks, or else the cited lines."""
    files = defaultdict(list)
    for hunk in hunks:
        if hunk.old_path:
            files[hunk.place.path].append(hunk)
    for path, own in files.items():
        for citer in citers.of(path, with_lines=True):
            met = [
                (first, last, hunk)
                for first, last in citer.ranges[:_MOST_RANGES]
                for hunk in own
                if first <= hunk.old_end + (not hunk.removed) and hunk.old_line <= last
            ]
            places = [
                h.place if h.is_change else LineRange(path, max(a, h.old_line), min(b, h.old_end))
                for a, b, h in met
            ]
            if met:
                first, last, _ = met[0]  # the fewer lines are cited, the surer the match
                yield _reason(citer, "lines", 1 / (last - first + 1), _spelled(first, last), places)


def of_path(stories: Stories, citers: Sequence[Citer]) -> Iterator[Reason]:
    """A note about this one file says more than one that lists it among twenty."""
    for citer in citers:
        focus = len(citer.cited) / (len(citer.cited) + len(stories.files(citer.story)))
        lines = _spelled(*citer.ranges[0]) if citer.ranges else ""
        yield _reason(citer, "place", (1 + focus) / 2, lines)


def of_failure(stories: Stories, citers: Sequence[Citer]) -> Iterator[Reason]:
    """For the file in which a traceback broke."""
    for citer in citers if count(citers) <= _FEW_CITERS else ():
        if len(stories.files(citer.story)) <= _FEW_FILES:
            yield _reason(citer, "place", 0.5, ", where it failed")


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


def _reason(
    citer: Citer, kind: Kind, strength: float, ending: str, places: Sequence[LineRange] = ()
) -> Reason:
    return Reason(citer.lessons, kind, strength, f"cites {citer.file}{ending}", places)


def _spelled(first: int, last: int) -> str:
    return f":{first}-{last}" if last > first else f":{first}"
