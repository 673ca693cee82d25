"""What a shell command line does, as far as its words tell: what it shows, runs and may write."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

_LONGEST = 20_000  # characters that are read, after here-documents are left out
_HERE_DOCUMENT = re.compile(r"""(?ms)<<-?[ \t]*(['"]?)(\w++)\1([^\n]*+).*?(?:^[ \t]*+\2$|\Z)""")
_TOKEN = re.compile(
    r"""(?P<redirect>[\d&]?>[>|]?(?:&[\d-]|[ \t]*/dev/null)?|<+)|(?P<end>&&|\|[|&]?|[;&()\n])|#.*"""
    r"""|(?P<word>(?:'[^']*+'|"(?:\\.|[^"\\])*+"|\\.|[^\s;&|()<>'"\\])++)"""
)
# Words that stand before the program that matters, with their options, numbers and variables.
_LAUNCHER = re.compile(
    r"sudo|time|timeout|env|nice|nohup|xargs|command|exec|run|npx|bunx|uvx?|poetry|pipenv|bundle"
    r"|if|then|else|elif|while|until|do|[!{]|-.*|[\d.]+[smh]?|\w+=(?s:.*)"
)
_INTERPRETER = re.compile(r"python[\d.]*|py|node|ruby|(?:ba|z|da)?sh|npm|pnpm|yarn")
_SHOWS_FILES = frozenset("cat sed nl head tail less more bat awk tac get-content type".split())
# These programs only look around or pass text on, so an error that they print is a quotation.
_LOOKS_AROUND = _SHOWS_FILES | frozenset(
    """rg grep egrep fgrep ag ack select-string ls tree find fd wc cd pwd echo printf sort uniq cut
    tr jq diff stat file which journalctl sleep true false exit export set source . test [ [[
    for done fi } kb""".split()
)
_HANDLES_FILES = frozenset("cp mv rm mkdir touch chmod ln tee".split())
_SUBCOMMAND_LOOKS = frozenset("diff show log logs grep blame status view".split())
_MOVES_THE_TREE = frozenset("checkout switch pull merge rebase reset restore stash".split())
_WRITING_OPTION = re.compile(r"-[a-zA-Z]{0,2}i(?:\W.*)?|--in-place.*|inplace|-exec|-delete")


class Step(NamedTuple):
    """One program's part of the line. `folder` is where the `cd`s before it lead."""

    program: str
    arguments: list[str]
    folder: str
    ending: str  # the operator that follows it
    is_redirected: bool  # its output goes to a file

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @property
    def is_chore(self) -> bool:
        """It looks around or handles files, and runs none of the project's code or tools."""
        has_subcommands = self.program in ("git", "gh", "docker", "kubectl", "podman")
        return self.program in _LOOKS_AROUND | _HANDLES_FILES or (
            has_subcommands and not _SUBCOMMAND_LOOKS.isdisjoint(self.operands[:2])
        )

    @property
    def changes_files(self) -> bool:
        can_edit = self.program in ("sed", "awk", "find")
        return self.program in _HANDLES_FILES or (
            can_edit and any(map(_WRITING_OPTION.fullmatch, self.arguments))
        )

    @property
    def job(self) -> str:
        """The program and what it is run on, the same however it was launched."""
        words = [self.program, *self.operands]
        if _INTERPRETER.fullmatch(self.program) and words[1:]:
            words = list(dropwhile(_LAUNCHER.fullmatch, words[1:]))
        return " ".join(word.removeprefix("./") for word in words[:2])


class CommandLine:
    def __init__(self, text: str) -> None:
        self.steps = list(_steps(text))
        self.work = [step for step in self.steps if not step.is_chore]

    @property
    def may_write(self) -> bool:
        return bool(self.work) or any(s.is_redirected or s.changes_files for s in self.steps)

    @property
    def only_moves_the_tree(self) -> bool:
        """Whether git brings in other people's changes, which are not the agent's own edits."""
        named = {word for step in self.work if step.program == "git" for word in step.operands[:2]}
        is_all_git = all(step.program == "git" for step in self.work)
        writes = any(step.is_redirected or step.changes_files for step in self.steps)
        return bool(named & _MOVES_THE_TREE) and "commit" not in named and is_all_git and not writes

    @property
    def hides_status(self) -> bool:
        """Whether a program that does work can fail while the line as a whole succeeds."""
        after_work = dropwhile(lambda step: step.is_chore, self.steps[:-1])
        return any(step.ending != "&&" for step in after_work)

    def shown_files(self, cwd: Path) -> Iterator[Path]:
        """`cwd` may be the folder before the line's `cd`s or after them, as agents differ."""
        for step in self.steps:
            if step.program in _SHOWS_FILES and not (step.changes_files or step.is_redirected):
                for name in step.operands:
                    places = (cwd / step.folder / name, cwd / name)
                    if file := next(filter(os.path.isfile, places), None):
                        yield file


def is_same_job(one: str, other: str) -> bool:
    """`pytest` is the same job as `pytest tests/a.py`, and `npm test` is not `npm install`."""
    (program, _, target), (other_program, _, other_target) = (
        j.partition(" ") for j in (one, other)
    )
    return program == other_program and (
        target.startswith(other_target) or other_target.startswith(target)
    )


def _steps(text: str, folder: str = "") -> Iterator[Step]:
    text = _HERE_DOCUMENT.sub(r"\3", text).replace("\\\n", " ")[:_LONGEST]
    words: list[str] = []
    is_redirected = is_target = False
    for token in _TOKEN.finditer(text + "\n"):
        if redirect := token["redirect"]:
            is_target = redirect.endswith((">", ">|"))
            is_redirected |= is_target
        elif word := token["word"]:
            words += [] if is_target else shlex.split(word)
            is_target = False
        elif token["end"]:
            program, *arguments = [*dropwhile(_LAUNCHER.fullmatch, words)] or [""]
            step = Step(
                os.path.basename(program).lower(), arguments, folder, token[0], is_redirected
            )
            if step.program in ("sh", "bash", "zsh") and arguments[:1] in (["-c"], ["-lc"]):
                *inner, last = [*_steps("".join(arguments[1:2]), folder)] or [step]
                yield from (*inner, last._replace(ending=step.ending))
            elif program:
                yield step
            if step.program == "cd" and step.operands:
                folder = posixpath.join(folder, step.operands[0])
            words, is_redirected = [], False
