"""The syntax of one file: front matter, blocks, entries, fields, links and citations."""
