"""Running the rules under a knowledge base's severities and ignore comments."""

from dataclasses import replace
from functools import cache

from kb import parallel
from kb.errors import KbError
from kb.lint import rules
from kb.model import Finding
from kb.resolve.catalog import Catalog
from kb.settings import unknown


def lint(catalog: Catalog) -> list[Finding]:
    """Every finding in file order, before any baseline."""
    catalog.require_notes()
    chosen = catalog.settings.lint
    for name in chosen.keys() - rules.RULES.keys():
        raise KbError(f"{catalog.settings.file}: {unknown('lint rule', name, rules.RULES)}")
    asks_git = chosen.get("stale-path") != "off"
    with parallel.meanwhile(lambda: asks_git and catalog.history.changes):
        found = [*rules.reading_problems(catalog), *rules.duplicate_ids(catalog)]
        found += rules.links(catalog)
    if asks_git:
        found += rules.stale_paths(catalog)

    @cache
    def silenced(path: str) -> set[tuple[str, int]]:
        document = catalog.documents.get(path)
        return set(document.silences() if document else ())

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
