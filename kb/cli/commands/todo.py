import click

from kb.cli import options, output


@click.command("todo")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Include reusable checklists and plans that went quiet.",
)
@options.json_option
def command(everything: bool, as_json: bool) -> None:
    """Gather open work from the notes, newest first.

    \b
    Example:
      kb todo
    """
    from itertools import groupby

    from kb.lessons.todo import open_work
    from kb.text.names import counted

    workspace = options.open_base().workspace
    tasks = list(open_work(workspace, everything=everything))
    if as_json:
        output.as_json(tasks)
        return
    for note_id, own in groupby(tasks, key=lambda task: task.id):
        output.lines([output.styled(workspace.store[note_id].title, bold=True)])
        output.lines(
            f"  - {output.styled(t.text)}  {output.styled(f'{t.path}:{t.line}', dim=True)}"
            for t in own
        )
    folded = 0 if everything else sum(1 for _ in open_work(workspace, everything=True)) - len(tasks)
    if folded:
        output.remark(f"{counted(folded, 'task')} in checklists and quiet plans; --all shows them")
    elif not tasks:
        output.remark("no open work")
