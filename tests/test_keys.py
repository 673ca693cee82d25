"""The one editor of front-matter keys."""

import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kb.errors import KbError
from kb.write.edits import applied
from kb.write.keys import Keys, line

ITEM = {"paths": ["a/**"], "regex": r"\bx"}
BLOCK = """- paths: ["a/**"]\n@  regex: '\\bx'"""
FLOW = """{paths: ["a/**"], regex: '\\bx'}"""
TABLE = """{paths = ["a/**"], regex = '\\bx'}"""
SAVED = pytest.mark.parametrize(("bom", "end"), [("", "\n"), ("\ufeff", "\r\n")])


def saved(text, bom, end):
    return (bom + text.replace("\n", end)).encode()


@SAVED
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "---\nk: new\n---\n"),
        ("# T\n", "---\nk: new\n---\n\n# T\n"),
        ("---\n---\n# T\n", "---\nk: new\n---\n# T\n"),
        ("\n# T", "---\nk: new\n---\n\n# T"),
        ("---\na: [[x]]\n---", "---\na: [[x]]\nk: new\n---"),
        ("# T\n\n---\ntype: qa\n---\n", "# T\n\n---\ntype: qa\nk: new\n---\n"),
        ("---\n  a: 1\n---\n", "---\n  a: 1\n  k: new\n---\n"),
        ("---\nglobs: **/*.ts\n---\n", "---\nglobs: **/*.ts\nk: new\n---\n"),
        (
            "---\nK:   old  # why\n\n# on a\na: 1\n---\n",
            "---\nK:   new  # why\n\n# on a\na: 1\n---\n",
        ),
        ("---\nk: 'a # b'\n---\n", "---\nk: 'new'\n---\n"),
        ('---\n"k": "a \\" # b" # c\n---\n', '---\n"k": "new" # c\n---\n'),
        ("---\nk: see #12\n---\n", "---\nk: new\n---\n"),
        ("---\nk:\na: 1\n---\n", "---\nk: new\na: 1\n---\n"),
        ("---\nk: # why\n---\n", "---\nk: new # why\n---\n"),
        ("---\nk:\n- a\n\n- b\n# on a\na: 1\n---\n", "---\nk: new\n# on a\na: 1\n---\n"),
        ("---\nk: |\n  a\n  b\n---\n", "---\nk: new\n---\n"),
        ("---\nk: 1\nk: 2\n---\n", "---\nk: 1\nk: new\n---\n"),
        ("---\na:\n  k: 1\n---\n", "---\na:\n  k: 1\nk: new\n---\n"),
        ("+++\nk = 'old' # why\n+++\n", "+++\nk = 'new' # why\n+++\n"),
        ("+++\nk = [\n  1,\n]\n[t]\nk = 1\n+++\n", '+++\nk = "new"\n[t]\nk = 1\n+++\n'),
        ("+++\na = 1\n[t]\nk = 1\n+++\n", '+++\nk = "new"\na = 1\n[t]\nk = 1\n+++\n'),
    ],
)
def test_setting_a_key(before, after, bom, end):
    end = end if "\n" in before else "\n"
    edits = Keys("a.md", before).set({"k": "new"})
    assert applied(saved(before, bom, end), edits) == saved(after, bom, end)


@SAVED
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# T\n", f"---\nk:\n  {BLOCK.replace('@', '  ')}\n---\n\n# T\n"),
        ("---\nk: # why\n---\n", f"---\nk: # why\n  {BLOCK.replace('@', '  ')}\n---\n"),
        (
            "---\nK:\n- a: 1 # one\n\n# on b\nb: 2\n---\n",
            f"---\nK:\n- a: 1 # one\n{BLOCK.replace('@', '')}\n\n# on b\nb: 2\n---\n",
        ),
        (
            "---\nk:\n    - a:\n        - 1\n---\n",
            f"---\nk:\n    - a:\n        - 1\n    {BLOCK.replace('@', '    ')}\n---\n",
        ),
        ("---\nk: []\n---\n", f"---\nk: [{FLOW}]\n---\n"),
        ("---\nk: [{a: 1}] # [c]\n---\n", f"---\nk: [{{a: 1}}, {FLOW}] # [c]\n---\n"),
        ("---\nk: [\n  {a: 1},\n  ]\n---\n", f"---\nk: [\n  {{a: 1}}, {FLOW}\n  ]\n---\n"),
        ("+++\na = 1\n+++\n", f"+++\nk = [{TABLE}]\na = 1\n+++\n"),
        ("+++\nk = [{a = 1}]\n+++\n", f"+++\nk = [{{a = 1}}, {TABLE}]\n+++\n"),
        ("+++\nk = [\n{a = 1}, # c\n]\n+++\n", f"+++\nk = [\n{{a = 1}}, # c\n {TABLE}]\n+++\n"),
        (
            "+++\n[[k]]\na = 1\n+++\n",
            """+++\n[[k]]\na = 1\n[[k]]\npaths = ["a/**"]\nregex = '\\bx'\n+++\n""",
        ),
    ],
)
def test_adding_to_a_list(before, after, bom, end):
    edits = Keys("a.md", before).append("k", ITEM)
    assert applied(saved(before, bom, end), edits) == saved(after, bom, end)


def test_what_cannot_be_edited_is_refused():
    with pytest.raises(KbError, match=r"a\.md:2: K is not a list"):
        Keys("a.md", "---\nK: cold starts\n---\n").append("k", ITEM)
    with pytest.raises(KbError, match=r"a\.md:1: kb cannot write k into"):
        Keys("a.md", "---\nk: &x old\nb: *x\n---\n").set({"k": "new"})
    with pytest.raises(KbError, match=r"a\.md: .* limit of 256 KB"):
        Keys("a.md", "---\na: 1\n---\n").set({"k": "x" * 300_000})


@given(st.text(), st.booleans())
def test_any_text_means_the_same_to_other_readers(text, is_toml):
    note, load = ("+++\na = 1\n+++\n", tomllib.loads) if is_toml else ("", yaml.safe_load)
    note = applied(note.encode(), Keys("a.md", note).set({"v": text, "b": False})).decode()
    note = applied(note.encode(), Keys("a.md", note).append("k", {"v": [text]})).decode()
    values = load(note[4:-4])
    assert (values["v"], values["b"], values["k"]) == (text, False, [{"v": [text]}])


def test_how_values_are_spelled():
    values = {"draft": True, "date": "2024-01-02", "title": "2024-01-02", "created": "a: b"}
    assert [line(*pair) for pair in (values | {"id": "1E3"}).items()] == [
        "draft: true",
        "date: 2024-01-02",
        'title: "2024-01-02"',
        'created: "a: b"',
        'id: "1E3"',
    ]
