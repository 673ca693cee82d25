import click

from kb.cli import options, output


@click.command("trigger")
@options.reference_argument
@click.option("--paths", multiple=True, metavar="GLOB", help="A changed file matches; repeatable.")
@click.option("--regex", metavar="R", help="A changed line, or the function around it, matches.")
@click.option("--pattern", metavar="CODE", help="Changed code matches this ast-grep pattern.")
@click.option("--language", metavar="NAME", help="The language of --pattern.")
@click.option("--error", metavar="R", help="An error's text matches.")
@click.option("--command", metavar="R", help="A shell command that an agent runs matches.")
@click.option("--except", "excepted", multiple=True, metavar="GLOB", help="But not in these files.")
@click.option("--replace", is_flag=True, help="Drop its other triggers. Dismissals stay.")
@options.dry_run_option
@options.json_option
def command(
    reference: str,
    paths: tuple[str, ...],
    excepted: tuple[str, ...],
    replace: bool,
    dry_run: bool,
    as_json: bool,
    **texts: str | None,
) -> None:
    """Say when a lesson applies, and try that on the history.

    REF is a note, or a lesson's id. The options make one trigger, and all of them must hold. With
    none, the triggers that REF has are tried. R is a regular expression.

    \b
    Example:
      kb trigger naive-times --paths 'src/**/*.py' --regex '\\butcnow\\('
    """
    from kb.cli import trials
    from kb.write import triggering

    workspace = options.open_base().workspace
    ordered = {key: texts[key] for key in ("regex", "pattern", "language", "error", "command")}
    mapping = triggering.as_mapping(workspace, paths, excepted, ordered)
    trial, rewrite = triggering.plan_trigger(workspace, reference, mapping, replace=replace)
    if rewrite and not dry_run:
        rewrite.write(workspace.settings)
    if as_json:
        output.as_json(trial)
    else:
        output.lines([output.safe(rewrite.diff()), ""] if rewrite and dry_run else [])
        output.lines(trials.in_words(trial))
    for warning in trial.warnings:
        output.remark(f"warning: {warning}")
    if mapping:
        summary = f"added the trigger to {trial.path}" if rewrite else f"{trial.id} has it already"
        output.remark(f"dry run: {trial.path} is unchanged" if dry_run else summary)
