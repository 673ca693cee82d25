import random

import pytest

NOTES = {
    "db/pool.md": (
        "---\nid: leak\naliases: [Old Pool]\n---\n# Draining pools\n\n## A\n\n### B\n\n"
        "x ^key\n\n## C\n\n### B\n"
    ),
    "web/setup.md": "x",
    "db/setup.md": "x",
    "2026-02-03-skew.md": "x",
    "cafe\u0301 v1.2.md": "x",
    "JOURNAL.md": "## 2026-04-01: Cold start\n\n### Why: really\n\nx\n",
    "img/shot.png": "",
    "src/app.py": "",
}


@pytest.mark.parametrize(
    ("written", "target"),
    [
        ("[[db/pool]]", "leak"),
        ("[[/db/pool.md]]", "leak"),
        ("[[../db/pool]]", "leak"),
        ("[[leak|the `rows[0]` one]]", "leak"),
        ("[[POOL]]", "leak"),
        ("[[old_pool]]", "leak"),
        ("[[draining pools]]", "leak"),
        ("[[pool#C#B]]", "leak"),
        ("![[pool#^key]]", "leak"),
        ("[[setup]]", "web/setup"),
        ("[[skew]]", "2026-02-03-skew"),
        ("[[Caf\u00e9 v1.2]]", "caf\u00e9 v1.2"),
        ("[[cold-start#Why really]]", "2026-04-01-cold-start"),
        ("[x](../JOURNAL.md#why-really)", "2026-04-01-cold-start"),
        ("[x](<../caf\u00e9 v1.2.md>)", "caf\u00e9 v1.2"),
        ("[x][ref]\n\n[ref]: /db/pool.md#b-1", "leak"),
        ("[[nick]]\n\n[nick]: ../db/pool 'Pools'", "leak"),
        ("<details>\n[[pool]]\n</details>", "leak"),
        ("<tool_call>\n[[pool]]", "leak"),
        ("!!! note\n    [[pool]]", "leak"),
        ("> [!tip]\n> [[pool]]", "leak"),
        ("x[^1]\n\n[^1]: [[pool]]", "leak"),
        ("![[shot.png|300]]", "file:img/shot.png"),
        ("[[app.py]]", "file:src/app.py"),
    ],
)
def test_what_a_link_reaches(base, written, target):
    base.write({**NOTES, "web/a.md": written})
    assert base.targets("web/a") == [target]
    assert base.findings() == []


@pytest.mark.parametrize("seed", range(12))
def test_the_quick_check_of_lint_agrees_with_the_resolver(base, seed):
    chance = random.Random(seed)
    names = ["a", "A", "a-b", "a_b", "c", "c.png", "d"]
    links = " ".join(f"[[{name}]] [[{name}#H]]" for name in names)
    for _ in range(5):
        path = f"{chance.choice(['', 'x/', 'y/'])}{chance.choice(names)}.md"
        front = chance.choice(["", f"---\nid: {chance.choice(names)}\n---\n"])
        base.write({path: f"{front}{links}\n\n{chance.choice(['', '## H'])}\n"})
    workspace = base.open().workspace
    for note in workspace.store.notes:
        faults = [
            (link, to)
            for link, to in workspace.resolver.targets(note)
            if to.broken_anchor or not to.found
        ]
        assert list(workspace.resolver.faults(note)) == faults


@pytest.mark.parametrize(
    "text",
    [
        "`[[x]]` ``a ` [[x]]``",
        "```\n[[x]]\n```",
        "- a\n\n  ~~~\n  [[x]]\n  ~~~",
        "p\n\n    [[x]]",
        "<!--\n[[x]]\n\n[[y]] -->",
        "<!--\n[[x]]\n\n[[y]]",
        "a %%[[x]]%% b",
        "%%\n[[x]]\n\n[[y]]\n%%",
        r"\[\[x]] and \[[x]]",
        "if [[ -f x ]] and [[:space:]] and [[1, 2], [3]]",
        "<code>[[x]]</code>\n\n<pre>\n[[x]]\n</pre>\n\n<script>a[[0]]</script>",
        "[[1]](https://example.com) [mail](mailto:a@example.com)",
    ],
)
def test_what_holds_no_link(base, text):
    assert base.write({"a.md": text}).targets("a") == []


@pytest.mark.parametrize(
    ("written", "rule", "suggestion"),
    [
        ("[[pol]]", "broken-link", "leak"),
        ("[[setup]]", "ambiguous-link", "db/setup"),
        ("[[pool#A#C]]", "broken-anchor", None),
        ("[[pool#Draining pool]]", "broken-anchor", "leak#Draining pools"),
        ("[[pool#^nope]]", "broken-anchor", None),
        ("[x](db/Pool.md)", "broken-path", "leak"),
        ("[x](db/pool)", "broken-path", "leak"),
        ("![x](shot.png)", "broken-path", None),
    ],
)
def test_what_is_reported(base, written, rule, suggestion):
    (finding,) = base.write({**NOTES, "a.md": written}).open().lint()
    assert (finding.rule, next(iter(finding.suggestions), None)) == (rule, suggestion)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff[[x]]",
        "a\r\n\r\n> - é `[[x]]`\r\n>   then [[x]]",
        "| a | b |\n|-|-|\n| `[[x]]` \\| y | z \\| [[x\\|l]] |",
        "1.\t`[[x]]`\n\t[[x]]",
        "## T [[x]] ##",
        "---\nsee_also: [[x]]\n---",
    ],
)
def test_position_is_in_the_file_as_saved(base, text):
    (finding,) = base.write({"a.md": text}).open().lint()
    lines = text.removeprefix("\ufeff").splitlines()
    assert (finding.line, finding.column) == max(
        (n, line.rindex("[[x") + 1) for n, line in enumerate(lines, 1) if "[[x" in line
    )


def test_an_exact_name_beats_a_folded_one_and_an_earlier_step_a_later(base):
    base.write(
        {
            "x/a-b.md": "x",
            "y/a_b.md": "x",
            "z/other.md": "---\ntitle: a-b\naliases: [a_b]\n---\n",
            "a.md": "[[a-b]] [[a_b]]\n\n[[A B]]",
        }
    )
    assert base.targets("a") == ["a-b", "a_b", "missing:A B"]
    assert base.findings() == ["a.md:3 ambiguous-link"]


def test_a_duplicate_id_is_reported_at_each_and_nodes_stay_unique(base):
    base.write(
        {"a.md": "---\nid: same\n---\n", "b.md": "---\n\nlink: same\n---\n", "c.md": "[[same]]"}
    )
    assert base.findings() == [
        "a.md:2 duplicate-id",
        "b.md:3 duplicate-id",
        "c.md:1 ambiguous-link",
    ]
    assert len({note.id for note in base.open().notes}) == 3


def test_a_leading_slash_starts_at_the_top_of_the_repository(repo):
    repo.write(
        {
            "docs/kb.toml": "",
            "docs/a.md": "[s](/src/app.py) [b](/docs/b.md)",
            "docs/b.md": "x",
            "src/app.py": "",
        }
    )
    assert type(repo)(repo.root / "docs").targets("a") == ["file:src/app.py", "b"]


def test_show_and_backlinks(base):
    base.write({**NOTES, "a.md": "[[pool]] and db/pool.md", "b.md": "See `db/pool.md`."})
    assert base.json("show", "pool#A")["body"] == "## A\n\n### B\n\nx ^key"
    assert base.json("show", "[[pool#^key]]")["body"] == "x ^key"
    incoming = base.json("links", "leak")["incoming"]
    assert [(e["source"], e["kind"]) for e in incoming] == [("a", "link"), ("b", "mention")]
    assert "Did you mean leak" in base.refused("show", "laek")
    assert "db/setup, web/setup" in base.refused("show", "setup")


def test_an_alias_beats_a_title(base):
    base.write({"x.md": "# Pool", "y.md": "---\naliases: [Pool]\n---\n", "a.md": "[[Pool]]"})
    assert base.targets("a") == ["y"]


@pytest.mark.parametrize("seed", range(8))
def test_backlinks_are_those_of_the_whole_graph(base, seed):
    written = """[[leak]] [[Old Pool]] [[draining_pools#A]] [[db/pool]] [x](db/pool.md) db/pool.md
        [[skew]] [[cold-start]] [[JOURNAL#Why really]] [[Caf\u00e9 v1.2]] [[web/setup]] pool.md
        [[nick]]\n\n[nick]: db/pool""".split("  ")
    pieces = [piece for text in written for piece in text.replace("] [", "]|[").split("|")]
    chance = random.Random(seed)
    base.write(NOTES | {f"n{n}.md": " ".join(chance.sample(pieces, 2)).strip() for n in range(9)})
    edges = base.json("graph")["edges"]
    for note in base.open().notes:
        expected = {e["source"] for e in edges if e["target"] == note.id} - {note.id}
        assert {e["source"] for e in base.json("links", note.id)["incoming"]} == expected


@pytest.mark.parametrize(
    ("files", "written", "target"),
    [
        ({".obsidian/app.json": ""}, "[x](pool)", "leak"),
        ({".obsidian/app.json": ""}, "[x](db/pool.md#A)", "leak"),
        ({".obsidian/app.json": ""}, "![](shot.png)", "file:img/shot.png"),
        ({"kb.toml": 'dialect = "obsidian"'}, "[x](pool.md)", "leak"),
        ({".obsidian/a": "", "kb.toml": 'dialect = "github"'}, "[x](a2.md)", "missing:web/a2.md"),
        ({}, "[x](pool.md)", "missing:web/pool.md"),
        ({"dendron.yml": ""}, "[[dendron://vault/pool]]", "leak"),
        ({"logseq/config.edn": "", "j/2026_03_04.md": "x"}, "[[Mar 4th, 2026]]", "2026_03_04"),
        ({}, "[x](../db/pool.md#user-content-a)", "leak"),
        ({}, "[x](../db/pool.md#L3-L5)", "leak"),
        ({"w.md": "## \u26a0\ufe0f Mind"}, "[x](../w.md#%EF%B8%8F-mind)", "w"),
    ],
)
def test_a_link_is_judged_by_its_dialect(base, files, written, target):
    base.write({**NOTES, **files, "a2.md": "", "web/a.md": written})
    assert base.targets("web/a") == [target]
    assert bool(base.findings()) == target.startswith("missing:")


@pytest.mark.parametrize(
    ("written", "suggested"),
    [
        ("authentication-flow", []),
        ("authentication", []),
        ("2026-01-05-authentication-map", []),
        ("authentcation-bug", ["authentication-bug"]),
        ("authenticationbug", ["authentication-bug"]),
        ("tool-calls", ["dangling-tool-calls-abort"]),
    ],
)
def test_one_shared_word_makes_no_suggestion(base, written, suggested):
    names = ("authentication-bug", "dangling-tool-calls-abort", "2026-01-05-authentication-queue")
    base.write({f"{name}.md": "" for name in names} | {"a.md": f"[[{written}]]"})
    assert base.json("lint")[0]["suggestions"] == suggested
