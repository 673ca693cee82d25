"""Bounds on input, far above real use. Past them kb refuses instead of slowing down."""

from kb.errors import UnreadableError

FILE_BYTES = 32 * 1024 * 1024
FRONT_MATTER_CHARACTERS = 256 * 1024
FRONT_MATTER_VALUES = 50_000  # counted after aliases are expanded
FRONT_MATTER_DEPTH = 32
MARKDOWN_DEPTH = 100  # a quote is one level and a list two
EMBED_DEPTH = 5
EMBEDS_PER_PAGE = 200
FORMULA_CHARACTERS = 3000  # the converter recurses, and has no limit of its own
ALL = 10**9  # more results than any base has, and a number that `islice` and SQLite still take


def check_file(size: int) -> None:
    if size > FILE_BYTES:
        raise UnreadableError(
            f"larger than the limit of {FILE_BYTES >> 20} MB. Split it or exclude it"
        )


def check_front_matter(*, characters: int = 0, values: int = 0, depth: int = 0) -> None:
    if characters > FRONT_MATTER_CHARACTERS:
        raise UnreadableError(
            f"front matter is longer than the limit of {FRONT_MATTER_CHARACTERS >> 10} KB"
        )
    if depth > FRONT_MATTER_DEPTH:
        raise UnreadableError(
            f"front matter is nested past the limit of {FRONT_MATTER_DEPTH} levels"
        )
    if values > FRONT_MATTER_VALUES:
        raise UnreadableError(
            f"front matter expands past the limit of {FRONT_MATTER_VALUES:,} values"
        )


def at_most(limit: int | None) -> int:
    """How many results a `limit` allows. 0 and None allow all."""
    return min(limit or ALL, ALL)
