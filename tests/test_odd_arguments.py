"""Every argument of every command takes an odd value without a traceback."""

import os

import click
import pytest

from kb import cli

NOT_UTF_8 = os.fsdecode(b"caf\xe9")
ODD = (
    *(NOT_UTF_8, "a\0b", "", " ", "\n", "-", "#", "c#", "[[", "(", "\\", "x" * 5000),
    *("9" * 30, "9" * 5000, "-1", "0", "²", "a.py:" + "9" * 5000, "a.py:0", "a.py:9-1"),
    *("0000-00-00", "9999-12-31", "0001年1月1日", "2026-02-30", "999999y"),
)
# These wait for a client.
NOT_RUN = {"serve", "mcp", "lsp"}
OUTPUT_FOLDERS = {"out", "folder"}  # a build for each odd value would take too long
USUAL = {"reference": "c", "new": "d", "query": "zebra", "files": "old.txt", "title": "A title"}
CARD = "# C\n\n## Lesson\n\nAlways feed the zebra in `a.py`.\n"


def commands(group=cli.kb, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        elif name not in NOT_RUN:
            yield " ".join((*path, name)), command


def with_value(command, odd_one, value):
    """The command's arguments: `value` for one of them, and usual values for the positional."""
    named = [f"{odd_one.opts[-1]}={value}"] if isinstance(odd_one, click.Option) else []
    positional = [
        value if parameter is odd_one else USUAL.get(parameter.name, "a.py")
        for parameter in command.params
        if isinstance(parameter, click.Argument)
    ]
    return [*named, "--", *positional]


@pytest.fixture
def notes(repo):
    repo.commit("Start", {"cards/c.md": CARD, "a.py": "one = 1\n", "old.txt": "Old\n\nText.\n"})
    return repo


@pytest.mark.parametrize("name", dict(commands()))
def test_no_value_ends_in_a_traceback_or_an_unreadable_note(notes, name):
    command, start = dict(commands())[name], notes.files()
    for parameter in command.params:
        if getattr(parameter, "is_flag", False):
            continue
        for value in ODD[:2] if parameter.name in OUTPUT_FOLDERS else ODD:
            result = notes.run(*name.split(), *with_value(command, parameter, value))
            assert result.status in (0, 1, 2)
            assert result.status != 2 or result.err.strip()
            if notes.files() != start:
                assert result.status != 2, (parameter.name, value, result.err)
                assert not [found for found in notes.findings() if "unreadable" in found]
                notes.git("reset", "-q", "--hard")
                notes.git("clean", "-qfdx")


def test_the_message_names_the_argument(notes):
    assert "'--why': character 4 is not UTF-8" in notes.refused("retire", "c", "--why", NOT_UTF_8)
    assert "'NEW': character 4 is not UTF-8" in notes.refused("mv", "c", NOT_UTF_8)
    assert "NUL" in notes.refused("new-card", "A\0card")


def test_a_question_may_hold_any_bytes(notes):
    assert notes.json("search", f"zebra {NOT_UTF_8}")[0]["id"] == "c"


@pytest.mark.parametrize("limit", [0, "9" * 30])
@pytest.mark.parametrize("command", ["search zebra", "lessons", "related n0"])
def test_no_limit_and_a_huge_one_give_all(base, command, limit):
    base.write(
        {f"n{n}.md": f"# N{n}\n\n[[n0]]\n\nLesson: Feed zebra number {n}.\n" for n in range(13)}
    )
    assert len(base.json(*command.split(), "--limit", limit)) == 13 - ("related" in command)


def test_limits_in_python(base):
    notes = base.write({f"n{n}.md": f"# N{n}\n\nA zebra.\n" for n in range(13)}).open()
    assert [len(notes.search("zebra", limit)) for limit in (None, 10**30, 0)] == [13, 13, 0]


def test_the_names_offered_for_an_ambiguous_id_work(base):
    base.write(dict.fromkeys(("a.md", "b.md"), "---\nid: same\n---\nText.\n"))
    offered = base.refused("show", "same").strip(".\n").rpartition(": ")[2].split(", ")
    assert sorted(base.json("show", name)["path"] for name in offered) == ["a.md", "b.md"]
