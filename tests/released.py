"""What a program can rely on: flags, JSON keys and Python names.

`released.txt` lists those of every release, one to a line. Lines are added and never removed.
Run this file with a release's Python to print its lines.
"""

import dataclasses
import inspect
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import click

import kb
import kb.cli

FILES = {
    "kb.toml": 'sources = ["cards", "journal"]\n',
    "src/a.py": "",
    "old.md": "# Old\n",
    "cards/a.md": "# Jitter\n\n[[b]] [[gone]] src/a.py\n\n## Lesson\n\nAdd jitter in src/a.py.\n",
    "cards/b.md": "# B\n\n## Next\n\n- [ ] Measure it\n",
}
COMMANDS = """
    init | list | show a | links a | links b | related a | graph | lessons | search jitter | todo
    | recall src/a.py | lint | new-entry Done -m Text | new-card Jitter -m Text | import old.md
    | trigger a --regex jitter | dismiss a src/b.py | audit | check | retire old --why Old
    | mv b c | build | export exported | agent install | agent uninstall"""
METHODS = ("open", "root", "notes", "get", "body", "lint", "lessons", "search", "recall", "audit")


def flags(command=kb.cli.kb, name="kb"):
    yield name
    for parameter in command.params:
        is_option = isinstance(parameter, click.Option)
        for flag in (*parameter.opts, *parameter.secondary_opts) if is_option else ():
            yield f"{name} {flag}" + ("" if parameter.is_flag else " VALUE")
            yield from (f"{name} {flag} {c}" for c in getattr(parameter.type, "choices", ()))
    for inner in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from flags(command.get_command(None, inner), f"{name} {inner}")


def python_names():
    for name in kb.__all__:
        public = getattr(kb, name)
        yield f"kb.{name}"
        if dataclasses.is_dataclass(public) or inspect.isfunction(public):
            yield from arguments(f"kb.{name}", public)
    for name in METHODS:
        member = getattr(kb.KnowledgeBase, name)
        yield f"kb.KnowledgeBase.{name}"
        yield from arguments(f"kb.KnowledgeBase.{name}", member) if callable(member) else ()


def arguments(name, function):
    """One line names all that a call must give, so that a new required argument shows too."""
    parameters = inspect.signature(function).parameters.values()
    yield f"{name}({', '.join(p.name for p in parameters if p.default is p.empty)})"
    for place, parameter in enumerate(parameters):
        is_keyword = parameter.kind == parameter.KEYWORD_ONLY
        yield f"{name} takes {parameter.name}" + ("" if is_keyword else f" in place {place}")


def keys(value, trail):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{trail}.{key}"
            yield from keys(item, f"{trail}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys(item, f"{trail}[]")


def json_keys():
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        for words in map(str.split, COMMANDS.split("|")):
            command = [sys.executable, "-P", "-m", "kb", *words, "--json"]
            done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True)
            name = " ".join(words[: 2 if words[0] == "agent" else 1])
            yield from keys(json.loads(done.stdout), f"kb {name} --json: ")


def surface():
    return {*flags(), *python_names(), *json_keys()}


if __name__ == "__main__":
    sys.stdout.write("".join(f"{line}\n" for line in sorted(surface())))
