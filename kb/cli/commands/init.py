import click

from kb.cli import options, output
from kb.errors import KbError


@click.command("init")
@click.option("--ci", type=click.Choice(["github", "gitlab"]), help="Also write a CI workflow.")
@click.option("--install-url", metavar="URL", help="Where that workflow installs kb from.")
@options.json_option
def command(ci: str | None, install_url: str | None, as_json: bool) -> None:
    """Write the settings, and find existing notes.

    Files that exist are left alone, so it is safe to run again.

    \b
    Example:
      kb init
    """
    import os

    from kb.write.setup import ci as workflows
    from kb.write.setup import init

    if bool(ci) != bool(install_url):
        raise KbError(
            "--ci and --install-url go together: kb is not on PyPI, so the workflow needs the URL "
            "of your copy, such as --install-url git+https://HOST/TEAM/kb.git."
        )
    if root := options.given_root():
        os.makedirs(os.path.expanduser(root), exist_ok=True)
    settings = options.open_settings()
    workflow = workflows.plan(settings, ci, install_url) if ci and install_url else None
    done = init.run(settings)
    remarks = [f"{path} looks like notes but is not among the sources" for path in done.unlisted]
    if workflow and workflows.write(workflow, settings):
        done.created.append(
            os.path.relpath(settings.top / workflow.path, settings.root).replace(os.sep, "/")
        )
        remarks += workflow.remarks
    elif workflow:
        remarks.append(f"{workflow.path} exists and was left alone")
    if as_json:
        output.as_json({"created": done.created, "sources": done.sources})
    else:
        output.text(
            "\n".join(
                [
                    *(f"created {path}" for path in done.created),
                    f"sources: {', '.join(done.sources)}",
                ]
            )
        )
    for remark in remarks:
        output.remark(remark)
