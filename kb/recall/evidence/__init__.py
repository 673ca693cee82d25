"""Exact evidence: a broken check, an undone fix, a quoted error, a citation."""
