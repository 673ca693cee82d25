"""Lint with every rule: those about links, and those that need to understand lessons."""

from kb.lessons.checks import cards
from kb.lint import run
from kb.model import Finding
from kb.resolve.workspace import Workspace


def lint(workspace: Workspace, path: str = "") -> list[Finding]:
    """The findings before any baseline: all, or those of the file at `path`."""
    return run.lint(workspace, {"invalid-check": cards.invalid}, path)
