"""A note as a tree of parts: sections, labels, items and rows, each with what it announces."""
