"""One file's text to notes, links, citations and lessons. It knows no other file."""
