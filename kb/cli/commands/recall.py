import click

from kb.cli import options, output, values


@click.command("recall")
@click.argument("paths", metavar="[PATH[:LINE[-LINE]]]...", nargs=-1, type=values.PATH)
@click.option("--diff", is_flag=True, help="For the uncommitted changes (the default).")
@click.option("--base", metavar="REV", help="For everything since the merge base with REV.")
@click.option(
    "--error",
    type=values.QUESTION,
    metavar="TEXT",
    help="For this error or traceback; - reads stdin.",
)
@click.option(
    "--about",
    type=values.QUESTION,
    metavar="TEXT",
    help="What the change is for, or alone a question; - reads stdin.",
)
@click.option(
    "--command",
    "shell_command",
    type=values.QUESTION,
    metavar="TEXT",
    help="For this shell command, which is not run.",
)
@options.limit_option("lessons", otherwise="3, and all for whole files and folders")
@click.option(
    "--budget", type=values.COUNT, metavar="CHARS", help="Say no more than this (default: 4000)."
)
@click.option(
    "--candidates",
    type=values.COUNT,
    metavar="N",
    help="The best N, whatever their confidence; 0 for all. With --full, their features too.",
)
@click.option("--full", is_flag=True, help="Give each lesson's whole text.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github", "markdown"]),
    default="text",
    help="github puts a notice on the changed lines; markdown suits a job summary.",
)
@options.json_option
def command(
    paths: tuple[str, ...],
    diff: bool,
    base: str | None,
    error: str | None,
    about: str | None,
    shell_command: str | None,
    limit: int | None,
    budget: int | None,
    candidates: int | None,
    full: bool,
    style: str,
    as_json: bool,
) -> None:
    """What did we learn that bears on this?

    Gives the lessons for a change, for files or lines, for an error, a command or a question.
    When nothing really applies it prints nothing.

    \b
    Example:
      kb recall --base main
    """
    from kb import recall

    error, about = (options.read_input("-") if text == "-" else text for text in (error, about))
    knowledge = options.open_base()
    found = knowledge.recall(
        paths,
        diff=diff,
        base=base,
        error=error,
        about=about,
        limit=limit,
        budget=budget,
        full=full,
        command=shell_command,
        candidates=candidates,
    )
    for remark in found.remarks:
        output.remark(remark)
    from_root = knowledge.workspace.repository.from_root
    if as_json or style == "json":
        output.as_json({"lessons": found.lessons, "omitted": found.omitted})
    elif style == "github":
        output.text(recall.as_github(found, from_root))
    elif style == "markdown":
        output.text(recall.as_markdown(found, from_root, full=full))
    else:
        output.text(recall.as_text(found, full=full, explained=candidates is not None))
