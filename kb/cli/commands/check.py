import click

from kb.cli import findings, options, output


@click.command("check")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option("--base", metavar="REV", help="Only the lines added since the merge base with REV.")
@findings.format_option
@findings.root_option
@options.json_option
def command(paths: tuple[str, ...], base: str | None, form: str, as_json: bool) -> int:
    """Find what the cards forbid in the code.

    Exits 1 with findings, and 2 if a check could not run.

    \b
    Example:
      kb check --base origin/main
    """
    from kb.checks import scan
    from kb.text.names import counted

    workspace = options.open_base().workspace
    workspace.require_notes()
    done = scan(workspace, paths, base)
    findings.show(done.findings, "json" if as_json else form, lambda path: path)
    for remark in done.remarks:
        output.remark(remark)
    for failure in done.failures:
        output.remark(f"error: {failure}")
    if not (done.checks or done.failures):
        output.remark("no card has a check. Add a forbid list to a card's front matter.")
    elif form == "text" and not as_json:
        found, checks = counted(len(done.findings), "error"), counted(done.checks, "check")
        output.remark(f"{found} from {checks} in {counted(done.files, 'file')}")
    return 2 if done.failures else int(bool(done.findings))
