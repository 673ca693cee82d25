"""Lint with every rule: those about links, and those that need to understand lessons."""

from kb.checks import cards
from kb.lint import run
from kb.model import Finding
from kb.recall import stale_symbols
from kb.resolve.workspace import Workspace


def lint(workspace: Workspace, path: str = "") -> list[Finding]:
    """The findings before any baseline: all, or those of the file at `path`."""
    more: dict[str, run.RuleCheck] = {"invalid-check": cards.invalid}
    if not workspace.texts.overlay:  # this rule searches git's history, which knows only saved text
        more["stale-symbol"] = stale_symbols.findings
    return run.lint(workspace, more, path)
