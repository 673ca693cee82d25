"""Building and serving the pages with MkDocs."""
