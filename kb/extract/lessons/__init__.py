"""Finding the lessons in a tree of parts, in whatever shape the note keeps them."""
