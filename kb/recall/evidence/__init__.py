"""What can be shown to be so: a broken check, an undone fix, a quoted error, a citation."""
