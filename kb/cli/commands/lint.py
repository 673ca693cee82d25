from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from kb.cli import findings as printing
from kb.cli import options, output
from kb.errors import KbError

if TYPE_CHECKING:
    from kb.lint.baseline import Sifted
    from kb.model import Finding
    from kb.resolve.workspace import Workspace


@click.command("lint")
@printing.format_option
@printing.root_option
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--fix", is_flag=True, help="Mend what is certain. On a terminal, also offer near names."
)
@click.option("--dry-run", is_flag=True, help="With --fix, show the diff and change nothing.")
@click.option(
    "--write-baseline", is_flag=True, help="Accept today's findings, so that only new ones fail."
)
@options.json_option
def command(
    form: str, strict: bool, fix: bool, dry_run: bool, write_baseline: bool, as_json: bool
) -> int:
    """Check links, ids and front matter.

    Exits 1 with errors, and 2 if it could not check.

    \b
    Example:
      kb lint --strict
    """
    from kb.findings import lint
    from kb.lint import baseline, run
    from kb.text.names import counted

    form = "json" if as_json else form
    if dry_run and (write_baseline or not fix):
        raise KbError("--dry-run goes with --fix alone.")
    workspace = options.open_base(quiet=True, whole=False).workspace
    settings, findings = workspace.settings, lint(workspace)
    if fix and _fix(workspace, findings, dry_run, form):
        workspace = options.open_base(quiet=True).workspace
        findings = lint(workspace)
    if write_baseline:
        from kb.system import files
        from kb.write import private

        hidden = private.among(workspace, (finding.path for finding in findings))
        accepted, file = baseline.record(findings, hidden), settings.root / settings.baseline
        files.replace(file, files.current(file), baseline.as_text(accepted).encode())
        output.remark(f"recorded {counted(accepted.total(), 'finding')} in {settings.baseline}")
    sifted = baseline.sift(findings, baseline.load(settings))
    if form != "text":
        printing.show(sifted.new, form, workspace.repository.from_root)
    elif not dry_run:
        _print_text(workspace, sifted)
    for path, rule, target in sifted.removable:
        output.remark(f"mended, so removable from the baseline: {path} {rule} {target}")
    if sifted.removable:
        output.remark("kb lint --write-baseline removes them")
    return int(run.fails(sifted.new, strict=strict))


def _fix(workspace: Workspace, findings: list[Finding], dry_run: bool, form: str) -> bool:
    from kb.text.names import counted
    from kb.write import transaction
    from kb.write.refactor import fix

    def confirm(finding: Finding, name: str) -> bool:
        question = f"{finding.path}:{finding.line}: change [[{finding.target}]] to [[{name}]]?"
        return click.confirm(output.styled(question), err=True)

    can_ask = not dry_run and bool(sys.stdin) and sys.stdin.isatty()
    changes = fix.plan(workspace, findings, confirm if can_ask else None)
    if not dry_run:
        transaction.carry_out(workspace.settings, changes)
    for change in changes if dry_run else ():
        if form == "text":
            output.text(change.diff())
        else:
            output.remark(f"\n{change.diff()}")
    output.remark(f"{'would fix' if dry_run else 'fixed'} {counted(len(changes), 'file')}")
    return bool(changes) and not dry_run


def _print_text(workspace: Workspace, sifted: Sifted) -> None:
    from kb.text.names import counted

    shown = [f for f in sifted.new if (f.rule, f.severity) != ("unresolved-relation", "info")]
    printing.show(shown, "text", workspace.repository.from_root)
    if topics := len(sifted.new) - len(shown):
        counted_topics = counted(topics, "relation names", "relations name")
        output.text(f"info unresolved-relation: {counted_topics} a topic, not a note")
    tally = [counted(sum(f.severity == kind for f in shown), kind) for kind in ("error", "warning")]
    known = f" ({sifted.known} more in the baseline)" if sifted.known else ""
    output.remark(f"{' and '.join(tally)} in {counted(len(workspace.store), 'note')}{known}")
