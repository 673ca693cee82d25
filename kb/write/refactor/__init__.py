"""Changing notes that exist."""
