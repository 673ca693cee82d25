"""The manual's examples run, and its references agree with the code."""

import dataclasses
import datetime
import doctest
import json
import os
import re
import subprocess

import click
import pytest

import kb
from kb import cli, settings
from kb.lint.rules import RULES
from kb.text import limits
from tests.driving import PROJECT

PAGES = [
    PROJECT / "README.md",
    *sorted(PROJECT.glob("docs/*.md")),
    *sorted(PROJECT.glob("cards/*.md")),
]
DAY_IN_EXAMPLES = "2026-03-14"
COMMIT_IN_EXAMPLES = "3f2a1c9"


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if examples(page, language)], ids=lambda page: page.name
    )


@having("console")
def test_shell_examples(repo, page):
    """A page's commands run in order in one new repository. Each line shown must be printed."""
    script = "".join(examples(page, "console")).replace(DAY_IN_EXAMPLES, str(datetime.date.today()))
    for step in re.split(r"(?m)^\$ ", script)[1:]:
        command, *shown = re.split(r"(?<!\\)\n", step.strip())
        done = subprocess.run(
            ["bash", "-ec", command], stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0, (command, done.stderr)
        for line in shown:
            pattern = re.escape(line).replace(COMMIT_IN_EXAMPLES, "[0-9a-f]{7}")
            assert re.search(pattern, done.stdout + done.stderr), (
                command,
                done.stdout,
                done.stderr,
            )


@having("pycon")
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(PROJECT)
    test = doctest.DocTestParser().get_doctest(
        "\n".join(examples(page, "pycon")), {}, page.name, None, 0
    )
    result = doctest.DocTestRunner().run(test)
    assert (result.failed, result.attempted > 0) == (0, True)


def commands(command=cli.kb, name="kb", parent=None):
    context = click.Context(command, parent, name, terminal_width=88, **command.context_settings)
    yield context.command_path, command.get_help(context)
    for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, inner), inner, context)


def recorded(name, text):
    if os.environ.get("KB_RECORD"):
        (PROJECT / "docs" / name).write_text(text, encoding="utf-8")
    return (PROJECT / "docs" / name).read_text(encoding="utf-8")


def test_the_command_reference():
    text = (
        "# Commands\n\nEach command's `--help`. The [JSON](python.md#json) has a page of its own.\n"
    )
    for name, words in commands():
        assert "Example:" in words, name
        text += f"\n## {name}\n\n```text\n{words}\n```\n"
    assert recorded("commands.md", text) == text


def test_the_rule_reference():
    text = (
        "# Rules\n\nThe `lint` [setting](settings.md) changes a rule's severity, or turns it "
        "off.\n\n"
    )
    text += "| Rule | Default | Meaning | What to do |\n|---|---|---|---|\n"
    text += "".join(f"| `{name}` | {' | '.join(rule)} |\n" for name, rule in RULES.items())
    assert recorded("rules.md", text) == text


def test_the_settings_reference(base):
    page = PROJECT / "docs/settings.md"
    rows = dict(re.findall(r"(?m)^\| `([a-z_]+)` \| (.*?) \|", page.read_text(encoding="utf-8")))
    assert list(rows) == [*settings.KEYS, *settings.SITE_KEYS]
    defaults = settings.load(base.root)
    for key in settings.KEYS:
        if key != "dialect":  # its default depends on the files in the root
            assert rows[key] == f"`{json.dumps(getattr(defaults, key))}`".replace("`null`", "none")
    base.write({"kb.toml": examples(page, "toml")[0], "docs/adr/a.md": "## Merke\n\nIt works."})
    assert (base.open().notes[0].type, base.open().lessons()[0].text) == ("decision", "It works.")


def test_the_limits_are_stated():
    text = (PROJECT / "docs/note-format.md").read_text(encoding="utf-8")
    stated = [
        int(number.replace(",", ""))
        for number in re.findall(r"\d[\d,]*\d|\d", text.split("## Limits")[1])
    ]
    assert stated == [
        limits.FILE_BYTES >> 20,
        limits.FRONT_MATTER_CHARACTERS >> 10,
        limits.FRONT_MATTER_DEPTH,
        limits.FRONT_MATTER_VALUES,
        limits.MARKDOWN_DEPTH,
        limits.EMBED_DEPTH,
        limits.EMBEDS_PER_PAGE,
    ]


@pytest.mark.parametrize("name", kb.__all__)
def test_the_public_names_and_their_fields_are_documented(name):
    text, public = (PROJECT / "docs/python.md").read_text(encoding="utf-8"), getattr(kb, name)
    assert f"`{name}`" in text
    for field in dataclasses.fields(public) if dataclasses.is_dataclass(public) else ():
        assert re.search(rf"\b{field.name}\b", text.split("## JSON")[1])
