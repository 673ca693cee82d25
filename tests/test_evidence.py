import json
from xml.etree import ElementTree

import pytest


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("`src/a.py:11-42` and a.py", ["file:src/a.py"]),
        (
            "```\nsrc/ui/\n├── a.py\n└── sub/\n    └── b.ts  # new\n```",
            ["file:src/ui/a.py", "file:src/ui/sub/b.ts"],
        ),
        (
            "See **app/[id]/page.tsx** and src\\win\\b.cs.",
            ["file:app/[id]/page.tsx", "file:src/win/b.cs"],
        ),
        ("@docs/AGENTS.md and AGENTS.md/x/CLAUDE.md", ["file:docs/AGENTS.md", "file:x/CLAUDE.md"]),
        ("修改了src/a.py文件", ["file:src/a.py"]),
        ("---\npath: src/a.py\nissue: 7\nuuid: 0a1b2c3d\n---\n", ["file:src/a.py", "issue:7"]),
        (
            "Commit 1234567, `ad53e0b` and ad53e0b1c",
            ["commit:1234567", "commit:ad53e0b", "commit:ad53e0b1c"],
        ),
        ("Fixes #269 (#12), see owner/repo#3", ["issue:269", "issue:12", "issue:owner/repo#3"]),
        ("x/a.py, y/a.py and a bare a.py", ["file:x/a.py", "file:y/a.py"]),
        ("color: #333; #ff00aa #123456 #00112233 background #1234", []),
        ("953376a5-10a7-4d6b-8aee-c8468b4d267d 0xdeadbeef1 ed25519 defaced 20260101 1e10000", []),
        ("v1.21.0, self.c, response.json, np.sum(), os.path, Node.js, e.g. *.py", []),
        ("https://example.com/a/b.py#12 step #2 &#123; ~/.config/a.toml", []),
    ],
)
def test_what_is_evidence(base, text, cited):
    assert base.write({"a.md": text}).targets("a", "cites") == cited


@pytest.mark.parametrize(
    ("path", "written"),
    [
        ("src/routes/$id.tsx", "in src/routes/$id.tsx."),
        ("src/routes/users.$id.edit.tsx", "`routes/users.$id.edit.tsx:12`"),
        ("src/routes/$id.tsx", "`$id.tsx`"),
        ("src/routes/+page.svelte", "`+page.svelte`"),
        ("app/[[...slug]]/page.tsx", "`app/[[...slug]]/page.tsx`"),
        ("app/[[...slug]]/page.tsx", "`[[...slug]]/page.tsx`"),
        ("pages/[...slug].tsx", "(pages/[...slug].tsx)"),
        ("app/(shop)/(.)cart/page.tsx", "see app/(shop)/(.)cart/page.tsx"),
        ("src/Order Forms/form.py", "mind src/Order Forms/form.py here"),
        ("src/My Order Form.py", "`src/My Order Form.py`"),
        ("src/Order Forms/a.py", 'File "/Users/someone/shop/src/Order Forms/a.py", line 3'),
        ("src/a.py", "`/home/someone/code/shop/src/a.py`"),
        ("src/a.py", "C:\\Users\\someone\\shop\\src\\a.py"),
        ("src/a.py", "~/code/shop/src/a.py"),
        ("a.py", "/Users/someone/project/a.py"),
        ("src/a.py", "`cat src/a.py` or docs/b and src/a.py"),
    ],
)
def test_a_path_as_people_write_it_ties_a_note_to_that_file_alone(base, path, written):
    base.write(
        {path: "", "other/page.tsx": "", "a.md": f"# A\n\n## Lesson\n\nBe careful: {written}"}
    )
    assert set(base.targets("a", "cites")) == {f"file:{path}"}


def test_a_bare_name_takes_the_nearest_full_path(base):
    base.write(
        {
            "x/glob.py": "",
            "y/glob.py": "",
            "x/only.js": "",
            "card.md": "`y/glob.py`",
            "near.md": "glob.py, as card.md says",
            "far.md": "glob.py and only.js",
        }
    )
    assert base.targets("near", "cites") == ["file:y/glob.py"]
    assert base.targets("far", "cites") == ["file:x/only.js"]


def test_rare_evidence_counts_more(base):
    base.write({f"n{n}.md": "src/main.py" for n in range(8)})
    base.write(
        {
            "a.md": "src/main.py src/rare.py ad53e0b",
            "rare.md": "src/rare.py",
            "commit.md": "ad53e0b99",
            "link.md": "[[a]]",
        }
    )
    related = base.json("related", "a", "--limit", 4)
    assert [(other["id"], other["reasons"]) for other in related] == [
        ("link", ["it links to this note"]),
        ("commit", ["both cite commit ad53e0b"]),
        ("rare", ["both cite src/rare.py"]),
        ("n0", ["both cite src/main.py"]),
    ]


def test_graph_formats_keep_titles_as_text(base):
    title = 'A "b" <c> \\ --> ]'
    base.write(
        {
            "a.md": (
                f"---\ntitle: {json.dumps(title)}\naffects: [[ui]]\n---\n[[ui]] src/a.py #7 ad53e0b"
            )
        }
    )
    graph = base.json("graph")
    assert [node["id"] for node in graph["nodes"]] == [
        "a",
        "topic:ui",
        "missing:ui",
        "file:src/a.py",
        "commit:ad53e0b",
        "issue:7",
    ]
    assert [edge["kind"] for edge in graph["edges"]] == [
        "affects",
        "link",
        "cites",
        "cites",
        "cites",
    ]
    assert (
        r'"a" [label="A \"b\" <c> \\ --> ]", shape=box];' in base.ok("graph", "--format", "dot").out
    )
    assert (
        'n0["A #34;b#34; #60;c#62; #92; --#62; #93;"]'
        in base.ok("graph", "--format", "mermaid").out
    )
    assert title in ElementTree.fromstring(base.ok("graph", "--format", "graphml").out).itertext()


@pytest.mark.parametrize(
    ("files", "text", "cited"),
    [
        (["pkg/testdata/store.go"], "store.go", []),
        (["pkg/__fixtures__/grep.py"], "grep.py", []),
        (["pkg/testdata/store.go", "db/store.go"], "store.go", ["db/store.go"]),
        (["pkg/testdata/store.go"], "testdata/store.go", ["pkg/testdata/store.go"]),
        (["ui/grep.py", "tools/grep.py"], "grep.py", []),
        (["ui/grep.py", "tools/grep.py"], "tools/a.py, grep.py", ["tools/a.py", "tools/grep.py"]),
        ([], "grep.py", ["grep.py"]),
        ([], "ui/grep.py", ["src/ui/grep.py"]),
    ],
)
def test_a_short_path_is_right_or_absent(base, files, text, cited):
    base.write(dict.fromkeys(files, "") | {"a.md": text, "stranger.md": "src/ui/grep.py"})
    assert base.targets("a", "cites") == [f"file:{path}" for path in cited]


def test_a_bare_name_is_not_pinned_on_the_survivor_of_two(repo):
    repo.commit("one", {"a.md": "grep.py", "ui/grep.py": "a", "tools/grep.py": "b"})
    repo.git("rm", "-q", "tools/grep.py")
    assert repo.targets("a", "cites") == []
