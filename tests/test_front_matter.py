import datetime

import pytest
import yaml

CLEAN = "---\nid: one\ntitle: A title\ndate: 2026-03-04\ntags: [x, y]\n---\n\nText.\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN,
        "# A title\n\n" + CLEAN,
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("id:", "ID:").replace("title:", "Title:").replace("tags:", "TAGS:"),
        CLEAN.replace("2026-03-04", "March 4, 2026"),
        CLEAN.replace("2026-03-04", "2026/3/4"),
        CLEAN.replace("2026-03-04", "04.03.2026"),
        CLEAN.replace("date: 2026-03-04", "created_at: 2026-03-04T23:30:00-08:00"),
        CLEAN.replace("[x, y]", "x, y"),
        CLEAN.replace("[x, y]", "#x #y"),
        CLEAN.replace(" [x, y]", "\n- x\n- '#y'"),
        CLEAN.replace("\n---\n", "\n...\n"),
        '+++\nid = "one"\ntitle = "A title"\ndate = 2026-03-04\ntags = ["x", "y"]\n+++\nText.\n',
    ],
)
def test_spellings_of_one_card(base, text):
    note = base.note(text)
    assert (note.id, note.title, note.date, note.tags) == (
        "one",
        "A title",
        datetime.date(2026, 3, 4),
        ("x", "y"),
    )
    assert base.findings() == []


@pytest.mark.parametrize(
    "title", ["1.10", "no", "007", "Fix #269 crash", "[WIP]", "!important rule", "12:30"]
)
def test_values_are_text_as_typed(base, title):
    assert (
        base.note(
            f"---\ntitle: {title}  # a real comment\n---\n".replace("]  # a real comment", "]")
        ).title
        == title
    )


def test_list_items_keep_their_issue_numbers(base):
    base.write({"a.md": "---\nsymptoms:\n  - Lexical #7163 rows\ntags: [no, on]\n---\n"})
    assert base.json("show", "a")["front_matter"] == {
        "symptoms": ["Lexical #7163 rows"],
        "tags": ["no", "on"],
    }


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("about: `code` first", "`code` first"),
        ("about: Phase 6: cleanup", "Phase 6: cleanup"),
        ("about: [S] state", "[S] state"),
        ("about: @team said so", "@team said so"),
        ("about: *bold* move", "*bold* move"),
        ('about: "quoted" then not', '"quoted" then not'),
        ("about: 'tis \\ so", "'tis \\ so"),
        ("about: `wraps` onto\n  a second line", "`wraps` onto a second line"),
        ("about: [#a, #b]", ["#a", "#b"]),
        ("about:\n  - `a` broke\n  - Error: x: y", ["`a` broke", "Error: x: y"]),
    ],
)
def test_invalid_values_are_read_and_fixed(base, line, value):
    base.write({"a.md": f"---\r\nid: one\r\n{line}\nlast: kept\r\n---\r\nText.\r\n"})
    expected = {"id": "one", "about": value, "last": "kept"}
    assert base.json("show", "one")["front_matter"] == expected
    assert base.findings() == [
        f"a.md:{4 if line.startswith('about:' + chr(10)) else 3} invalid-front-matter"
    ]
    base.ok("lint", "--fix", "--strict")
    fixed = base.read("a.md")
    assert yaml.safe_load(fixed.split("---")[1]) == expected
    assert fixed.startswith("---\r\nid: one\r\nabout:")
    assert fixed.endswith("\nlast: kept\r\n---\r\nText.\r\n")


@pytest.mark.parametrize(
    "text",
    [
        "---\nid: one\ntags:\n\t- x\ndraft: true\n---\n",
        "---\nid: one\n  tags: [x]\ndraft: true\n---\n",
        "---\nid: one\ntags:[x]\ndraft: true\n---\n",
        "---\nid: one\nstray words\ntags: [x]\ndraft: true\n---\n",
        "---\nid: one\ntags: [x\ndraft: true\n---\n",
        "---\nid: one\ntags: [x]\ndraft: true\n\n## Problem\n\nNever closed.\n\n---\n",
    ],
)
def test_every_readable_key_survives_a_broken_block(base, text):
    note = base.note(text)
    assert (note.id, note.tags, note.draft) == ("one", ("x",), True)
    assert [finding.split()[1] for finding in base.findings()] == ["invalid-front-matter"]


@pytest.mark.parametrize(
    "text",
    ["---\n\nProse between rules.\n\n---\n", "Title\n---\n\nNote: this is prose.\n\nMore\n---\n"],
)
def test_rules_are_not_front_matter(base, text):
    base.write({"a.md": text})
    assert base.json("show", "a")["body"] == text.strip("\n")


def test_relations_are_typed_by_their_key(base):
    block = (
        'rel:\n  - fixes: [[b, c]]\n  - "about": "[[x, y]]"\nrelated:\n- b\n- just words\n'
        "supersedes: c\n"
    )
    base.write({"a.md": f"---\ntitle: On [[nothing]]\n{block}---\n", "b.md": "B", "c.md": "C"})
    edges = [(edge["kind"], edge["target"]) for edge in base.json("links", "a")["outgoing"]]
    assert edges == [
        ("fixes", "b"),
        ("fixes", "c"),
        ("about", "topic:x, y"),
        ("related", "b"),
        ("supersedes", "c"),
    ]


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("n = " + "1" * 5000, "invalid-front-matter"),
        ("n = 0x" + "f" * 5000, "invalid-front-matter"),
        ("n = '" + "x" * 300_000 + "'", "unreadable-note"),
        ("n = " + "[" * 40 + "]" * 40, "unreadable-note"),
        ("n = " + "[" * 5000 + "]" * 5000, "unreadable-note"),
        ("n." * 100_000 + "n = 1", "unreadable-note"),
        ("n = [" + "1," * 60_000 + "]", "unreadable-note"),
    ],
    ids=["integer", "hex", "long", "deep", "deeper", "dotted", "many"],
)
def test_toml_has_the_limits_of_yaml(base, line, rule):
    base.write({"a.md": f"+++\nid = 'a'\n{line}\n+++\n"})
    assert base.findings() == [f"a.md:1 {rule}"]


@pytest.mark.parametrize("line", ["draft:true", "draft:\xa0true", "private:true"])
def test_a_lone_key_without_its_space_still_withholds(base, line):
    assert base.note(f"---\n{line}\n---\nText.\n").draft
