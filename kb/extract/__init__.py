"""Finding the lessons of one note, in whatever shape it keeps them."""
