"""Finding the notes, and the SQLite catalogue that follows them."""
