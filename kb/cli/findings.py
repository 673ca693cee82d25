"""Printing findings, for `lint` and `check`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from kb.cli import output

if TYPE_CHECKING:
    from kb.model import Finding

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}

format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "github", "sarif", "gitlab"]),
    default="text",
    help="Default: text.",
)


def _set_root(context: click.Context, _: click.Parameter, root: str | None) -> None:
    if root:
        context.find_root().params["root"] = root


# pre-commit puts a hook's arguments after the command's name.
root_option = click.option(
    "--root", metavar="DIR", expose_value=False, callback=_set_root, help="As in kb --root."
)


def show(findings: list[Finding], form: str, from_top: Callable[[str], str]) -> None:
    """`from_top` turns a finding's path into one that starts at the top of the repository."""
    from kb.lint.rules import described

    if form == "json":
        output.as_json(findings)
    elif form == "text":
        output.lines(
            f"{output.styled(f'{f.path}:{f.line}:{f.column}:', bold=True)} "
            f"{output.styled(f.severity, _COLOURS[f.severity])} {f.rule}: "
            f"{output.styled(described(f))}"
            for f in findings
        )
    else:
        from kb.lint.ci_formats import FORMATS

        output.text(FORMATS[form](findings, from_top))
