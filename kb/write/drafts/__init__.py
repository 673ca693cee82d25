"""A note that is not on disk yet: its text, its name and its place."""
