"""The markdown-it rules that kb adds, one syntax a file."""
