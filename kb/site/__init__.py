"""The published site. Pages are data, so MkDocs is one way to write them and export another."""
