"""A note's Markdown as HTML."""
