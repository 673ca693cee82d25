"""New entries and cards."""
