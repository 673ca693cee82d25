"""Lint with every rule: those about links, and those that need to understand lessons."""

from kb import checks
from kb.lessons.stale.lint_rule import gone_symbols
from kb.lint import run
from kb.model import Finding
from kb.resolve.workspace import Workspace


def lint(workspace: Workspace, path: str = "") -> list[Finding]:
    """The findings before any baseline: all, or those of the file at `path`."""
    more: dict[str, run.RuleCheck] = {"invalid-check": checks.invalid_checks}
    if workspace.store.having("trait", ["triggers"]):
        more["invalid-trigger"] = checks.invalid_triggers
    if not workspace.texts.overlay:  # this rule searches git's history, which knows only saved text
        more["stale-symbol"] = gone_symbols
    return run.lint(workspace, more, path)
