"""The kinds of value that arguments have, and what each does with an odd one."""

import os
from typing import Any

import click
from click.types import StringParamType

from kb.text import limits


class _Text(StringParamType):
    """Text that kb may write into a note or hand to git."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            value.encode()
        except UnicodeEncodeError as error:
            self.fail(f"character {error.start + 1} is not UTF-8.", param, ctx)
        return str(value)


class _Question(StringParamType):
    """Text that is only compared with the notes. A pasted log may hold any bytes."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return os.fsencode(value).decode(errors="replace")


class _Count(click.IntRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return min(int(super().convert(value, param, ctx)), limits.ALL)


class _Limit(_Count):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return limits.at_most(super().convert(value, param, ctx))


QUESTION = _Question()
PATH = click.Path(readable=False)  # its name may be any bytes
COUNT = _Count(min=0)
LIMIT = _Limit(min=0)


def require_text(command: click.Command) -> None:
    """Make every argument that declares no type refuse bytes that are not UTF-8."""
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = _Text()
    for inner in getattr(command, "commands", {}).values():
        require_text(inner)
