"""Finding a heading or a block in a file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from kb.parse.records import AnchorPlace
from kb.text.names import fold, github_slug

# Obsidian leaves these out when it writes a link to a heading.
_DROPPED = re.compile(r"[:#|^\\%\[\]]")
_MARKS = re.compile(r"[`*]")


def heading_slugs(places: Iterable[AnchorPlace]) -> dict[AnchorPlace, str]:
    """GitHub's anchors: a repeat takes `-1`, `-2`…"""
    seen: Counter[str] = Counter()
    slugs = {}
    for place in places:
        if place.level:
            slug = base = github_slug(place.text)
            while slug in seen:
                slug = f"{base}-{seen[base]}"
                seen[base] += 1
            seen[slug] += 1
            slugs[place] = slug
    return slugs


def _as_typed_on_github(anchor: str) -> str:
    """GitHub puts a prefix on its ids, and keeps the invisible selector that follows an emoji."""
    return anchor.lower().removeprefix("user-content-").replace("\ufe0f", "")


class Anchors:
    """The places of one file, or of one entry."""

    def __init__(self, places: list[AnchorPlace]) -> None:
        self.places = places
        self._by_text = {place.text: place for place in reversed(places) if place.level}

    def find(self, anchor: str) -> AnchorPlace | None:
        if place := self._by_text.get(anchor) or next(iter(self._matches(anchor)), None):
            return place
        parts = [part for part in anchor.split("#") if part.strip()]
        return self._nested(parts) if len(parts) > 1 else None

    def _matches(self, anchor: str) -> list[AnchorPlace]:
        return (
            self._by_key.get(anchor.lower())
            or self._by_key.get(fold(anchor))
            or self._by_key.get(fold(_MARKS.sub("", anchor)))
            or self._by_key.get(_as_typed_on_github(anchor), [])
        )

    def _nested(self, parts: list[str]) -> AnchorPlace | None:
        """`A#B` is a heading B somewhere under a heading A."""
        reached = set(self._matches(parts[0]))
        for part in parts[1:]:
            reached = {p for p in self._matches(part) if not reached.isdisjoint(self._above[p])}
        return min(reached, key=lambda place: place.line, default=None)

    @cached_property
    def _above(self) -> dict[AnchorPlace, list[AnchorPlace]]:
        above = {}
        trail: list[AnchorPlace] = []
        for place in self.places:
            trail = [outer for outer in trail if not place.level or outer.level < place.level]
            above[place] = trail
            trail = [*trail, place] if place.level else trail
        return above

    @cached_property
    def _by_key(self) -> dict[str, list[AnchorPlace]]:
        table = defaultdict(list)
        for place, slug in heading_slugs(self.places).items():
            table[slug].append(place)
        for place in self.places:
            for key in {fold(place.name), fold(place.text), fold(_DROPPED.sub(" ", place.text))}:
                if key:
                    table[key].append(place)
        return table
