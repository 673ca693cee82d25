"""Running the rules under a knowledge base's severities and ignore comments."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial

from kb.errors import KbError
from kb.lint import rules
from kb.model import Finding
from kb.resolve.workspace import Workspace
from kb.settings import unknown

RuleCheck = Callable[[Workspace], Iterable[Finding]]
# These cost the project a lesson or a check. The rest is for the shared checkout's own lint.
_ALSO_IN_SHARED_NOTES = ("unreadable-note", "invalid-check")


def lint(workspace: Workspace, more: Mapping[str, RuleCheck], path: str = "") -> list[Finding]:
    """The findings in file order, before any baseline: all, or those of the file at `path`.

    `more` has the checks of further rules, by name.
    """
    workspace.require_notes()
    chosen = workspace.settings.lint
    for name in chosen.keys() - rules.RULES.keys():
        raise KbError(f"{workspace.settings.file}: {unknown('lint rule', name, rules.RULES)}")
    notes = workspace.store.notes_in(path) if path else None
    found = [*rules.reading_problems(workspace), *rules.duplicate_ids(workspace)]
    with nullcontext() if path else workspace.suggestions.remembered():
        found += rules.links(workspace, notes)
    checks: dict[str, RuleCheck] = {"stale-path": partial(rules.stale_paths, notes=notes), **more}
    for name, check in checks.items():
        if chosen.get(name) != "off":
            found += check(workspace)
    if chosen.get("stale-path") in ("error", "warning") and workspace.history.failure:
        raise workspace.history.failure  # a rule that can fail the build must not pass unchecked
    is_shared = workspace.store.found.checkout_of
    found = [finding for finding in found if path in ("", finding.path)]
    found = [f for f in found if f.rule in _ALSO_IN_SHARED_NOTES or not is_shared(f.path)]

    @cache
    def silenced(path: str) -> set[tuple[str, int]]:
        return set(workspace.store.silences(path))

    kept = []
    for finding in found:
        severity = chosen.get(finding.rule, finding.severity)
        ways = [(rule, line) for rule in (finding.rule, "") for line in (finding.line, 0)]
        if severity != "off" and silenced(finding.path).isdisjoint(ways):
            kept.append(replace(finding, severity=severity))
    return sorted(kept, key=lambda finding: (finding.path, finding.line, finding.column))


def fails(findings: list[Finding], *, strict: bool) -> bool:
    failing = ("error", "warning") if strict else ("error",)
    return any(finding.severity in failing for finding in findings)
