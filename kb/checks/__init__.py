"""Checks: what a card's `forbid` list says must never be in the code again."""
