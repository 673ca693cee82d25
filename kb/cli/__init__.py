"""The command line: parse arguments, call the library, print.

Command modules import the library inside their functions, so that `--help` and shell completion
load little more than click.
"""

import gc
import io
import os
import sys
from importlib import import_module
from itertools import pairwise
from typing import NoReturn

import click

from kb import __version__
from kb.cli import output, values
from kb.errors import KbError

COMMANDS = (
    *("init", "new-entry", "new-card", "harvest", "import", "mv"),
    *("accept", "trigger", "dismiss", "retire"),
    *("list", "show", "links", "related", "graph"),
    *("lessons", "search", "recall", "todo", "lint", "check", "audit", "settle"),
    *("build", "serve", "export", "index", "agent", "mcp", "lsp"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name.replace("-", "_")
        command: click.Command = import_module(f"kb.cli.commands.{module}").command
        values.require_text(command)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--root",
    type=values.PATH,
    metavar="DIR",
    help="The knowledge base (default: KB_ROOT, or the nearest).",
)
@click.version_option(__version__, prog_name="kb")
def kb(root: str | None) -> None:
    """An engineering journal and QA cards that bring a lesson back when it applies.

    \b
    Example:
      kb new-entry "Fix the retry storm" --lesson "Back off with jitter"
    """


def run(arguments: list[str]) -> int:
    """The one place where an error becomes a message and an exit status."""
    is_out_of_memory = False
    try:
        if any("\0" in argument for argument in arguments):
            raise KbError("an argument holds a NUL character, which no name or text may have.")
        with output.warnings_as_remarks():
            status = kb.main(arguments, "kb", standalone_mode=False)
        return status if isinstance(status, int) else 0
    except click.ClickException as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt):
        return 130
    except output.ClosedPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KbError as error:
        output.remark(f"error: {error}")
    except MemoryError:
        is_out_of_memory = True  # reported below, after the exception has released its memory
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        output.remark(f"error: {where}{error.strerror or error}.")
    if is_out_of_memory:
        output.remark("error: out of memory. Split or exclude the largest notes, or allow kb more.")
    return 2


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Notes are many small objects that live until exit. Collecting often would rescan them all.
    gc.set_threshold(1_000_000)
    status = run(sys.argv[1:])
    gc.freeze()  # skips the last collection, at exit
    # To a coding agent, status 2 from a hook means "stop", and a usage error is status 2.
    sys.exit(0 if ("agent", "hook") in pairwise(sys.argv) else status)
