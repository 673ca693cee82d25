"""The lessons that bear on a change, a file, an error or a question."""
