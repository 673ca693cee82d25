"""Copying existing notes in."""
