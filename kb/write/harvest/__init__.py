"""Journal entries made from the history."""
