"""Findings are data. Rules find them, a baseline filters them, and formats only print them."""
