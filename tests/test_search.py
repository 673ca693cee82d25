import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.driving import Base

NOTES = {
    "snake.md": "# One\n\nFirst line.\n\nThe `use_gitignore` flag.",
    "camel.md": "Call parseHTTPResponse once. We use it.",
    "cpp.md": "Templates in C++.",
    "c.md": "Pointers in C.",
    "path.md": "See src/net/client.py for it.",
    "accent.md": "Le café naïve.",
    "zh.md": "我们修复了缓存失效的问题。",
    "ja.md": "キャッシュの無効化に失敗しました。",
    "order.md": (
        "---\ntags: [net/tcp]\ntype: debug\nbranch: fix/a\nsymptoms: [sockets linger]\n---\n"
        "The retry storm came back."
    ),
    "stems.md": "It dropped what was validated.",
    "pull.md": "`manifest for shop tag:latest not found`, mended in 9fceb02 and 1a410efbd1359.",
    "cast.md": "It said: wanted type:debug, got none.",
    "reverse.md": "A storm made us retry.",
}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    return Base(tmp_path_factory.mktemp("search")).write(NOTES)


QUERIES = [
    ("use_gitignore", ["snake"]),
    ("useGitignore", ["snake"]),
    ("gitignore", ["snake"]),
    ("parse_http_response", ["camel"]),
    ("drop", ["stems"]),
    ("validation", ["stems"]),
    ("C++", ["cpp"]),
    ("net/client.py", ["path", "order"]),
    ("CAFE naive", ["accent"]),
    ("缓存失效", ["zh"]),
    ("存", ["zh"]),
    ("キャッシュ", ["ja"]),
    ("why do retry storms happen?", ["order", "reverse"]),
    ('"retry storm"', ["order"]),
    ('"storm retry"', []),
    ("lingering socket", ["order"]),
    ("storm tag:net", ["order"]),
    ("storm type:note", ["reverse"]),
    ("branch:fix/a", ["order"]),
    ("manifest for shop tag:latest not found", ["pull"]),
    ("manifest tag:v2 unknown to shop", ["pull"]),
    ("unknown manifest for shop tag:v2", ["pull"]),
    ("why do retry storms happen tag:nothing type:debug", []),
    ("tag:latest", ["pull"]),
    ("wanted type:debug", ["cast"]),
    ("type:debug", ["order"]),
    ("storm tag:nothing", []),
    ("shop tag:latest type:debug", []),
    ("9fceb02d0ae598e95dc970b74767f19372d61af8", ["pull"]),
    ("9FCEB02D0A", ["pull"]),
    ("1a410ef", ["pull"]),
    ("1a410efbd", ["pull"]),
    ("9fceb03d0a", []),
    ('--error: ("no such thing") pointers AND [dangling*', ["c"]),
]


@pytest.mark.parametrize(("query", "ids"), QUERIES)
def test_queries(notes, query, ids):
    assert [hit["id"] for hit in notes.json("search", query)] == ids


def test_a_hit_points_at_its_snippet(notes):
    (hit,) = notes.json("search", "gitignore")
    assert (hit["path"], hit["line"], hit["snippet"]) == (
        "snake.md",
        5,
        "The `use_gitignore` flag.",
    )
    assert len(notes.json("search", "storm", "--limit", 1)) == 1


def test_it_says_when_a_filter_was_taken_as_text(notes):
    assert "tag:nte as text" in notes.ok("search", "retry tag:nte storm came").err
    assert notes.ok("search", "retry storm came tag:net").err == ""


def test_did_you_mean(notes):
    assert "did you mean: retry templates" in notes.ok("search", "retry tempaltes").err
    assert notes.ok("search", "templates").err == ""


@settings(max_examples=150)
@given(st.text(max_size=30) | st.text('"():*?[]{}~^\\ tag:AND_-+#retry', max_size=30))
def test_no_input_is_a_syntax_error(notes, query):
    query = query.replace("\0", " ")  # no command line can hold one
    assert notes.run("search", "--", query).status == 0


TROUBLES = """# Troubleshooting

## The upload stalls

The socket closes after a timeout.

## The login loops

A socket is refused.

The proxy drops the cookie.

Raise its timeout.
"""


def test_a_hit_points_to_the_section_that_holds_most_of_the_query(base):
    base.write({"troubles.md": TROUBLES})
    hit = base.json("search", "socket timeout proxy")[0]
    assert hit["section"] == "The login loops"
    assert hit["line"] > 7
    assert "Troubleshooting › The upload stalls  troubles.md:5" in base.ok("search", "closes").out
    assert base.json("search", "troubleshooting")[0]["section"] == ""


def test_a_snippet_is_a_line_of_text_rather_than_its_heading(base):
    base.write({"a.md": "# A\n\n## Kettle\n\nThe kettle leaks."})
    assert base.json("search", "kettle")[0]["snippet"] == "The kettle leaks."


def test_a_section_that_nobody_filled_is_not_searched(base):
    base.write(
        {"a.md": "# A\n\n## Problem\n\nIt leaks.\n\n## Solution\n\n<!-- What mended it? -->"}
    )
    assert [hit["id"] for hit in base.json("search", "problem")] == ["a"]
    assert base.json("search", "solution mended") == []


def test_a_secret_is_neither_found_nor_shown(base):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    base.write({"a.md": f"The login used {token} once."})
    assert base.json("search", token.removeprefix("ghp_")) == []
    assert token[8:] not in base.json("search", "login")[0]["snippet"]


BLOCKS = """# Deploys

1. Check the kettle.

   ~~~toml
   # drain the boiler
   --force-with-lease
   ~~~

> - The gasket
>   perishes.

Valves
------
"""


@pytest.mark.parametrize(
    ("query", "line", "snippet"),
    [
        ("kettle", 3, "Check the kettle."),
        ("boiler", 6, "# drain the boiler"),
        ("lease", 7, "--force-with-lease"),
        ("gasket", 10, "The gasket"),
        ("perishes", 11, "perishes."),
        ("valves", 13, "Valves"),
    ],
)
def test_a_snippet_loses_the_marks_of_its_block_and_no_others(base, query, line, snippet):
    (hit,) = base.write({"a.md": BLOCKS}).json("search", query)
    assert (hit["line"], hit["snippet"]) == (line, snippet)
    assert base.json("search", "toml") == []
