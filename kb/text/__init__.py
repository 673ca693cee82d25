"""Names, word lists and limits: what works on plain text alone."""
