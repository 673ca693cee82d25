"""Bounds on input, far above real use. Past them kb refuses instead of slowing down."""

FILE_BYTES = 32 * 1024 * 1024
FRONT_MATTER_CHARACTERS = 256 * 1024
FRONT_MATTER_VALUES = 50_000  # counted after aliases are expanded
FRONT_MATTER_DEPTH = 32
MARKDOWN_DEPTH = 100  # a quote is one level and a list two
EMBED_DEPTH = 5
EMBEDS_PER_PAGE = 200
