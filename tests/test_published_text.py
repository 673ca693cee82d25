"""Exactly what is left of a note's text once everything private is taken out."""

import pytest

from kb.errors import KbWarning
from kb.site.privacy.comments import without_comments
from kb.site.privacy.published import published, summary

DRAFT = "---\ndraft: true\naliases: [Quux, 斑马]\n---\n# Zebra takeover\n\n## Money matters\n"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <!-- x --> b %%y%% c", "a  b  c"),
        ("a\n<!-- x -->\nb", "a\n%%%%\nb"),
        ("a\n\n<!-- x\ny -->\n\nb", "a\n\n<!---->\n<!---->\n\nb"),
        ("> - <!-- x\n>   y --> b", "> - %%%%\n>   b"),
        ("a %% x\n\ny %% b %%z%% c\n\n%% w", "a\n<!---->\nc\n\n<!---->"),
        ("a %% x\n\n%% y %% z\n\nw %% b", "a\n<!---->\n<!---->\n<!---->\nb"),
        ("a <!-- x\n\ny --> b <!-- z\n\nw --> c", "a\n<!---->\nb\n<!---->\nc"),
        ("a %% x\n\ny %%b\n\nc%%d", "a\n<!---->\n<!---->\n<!---->\nd"),
        ("a <!-- x\n\ny --><!-- z\n\nw -->b", "a\n<!---->\n<!---->\n<!---->\nb"),
        ("a\n%%x%%\nb <!-- y\n\nz --> c\n%%w%%\nd", "a\n%%%%\nb\n<!---->\nc\n%%%%\nd"),
        ("a <!-- kb-ignore secret\nx --> b", "a <!--kb-ignore secret-->\nb"),
        ("---\na: b\n---\n`<!-- c -->`", "---\na: b\n---\n`<!-- c -->`"),
        (
            "---\n# x\nb: |\n  y # b\n  #z\nc: 'a #d' # e\n---",
            "---\n\nb: |\n  y # b\n  #z\nc: 'a #d' \n---",
        ),
        ("---\n# x\ntitle: x\n---", "---\n\ntitle: x\n---"),
        ("- <!-- x\n\ny --> b", "- <!---->\n  <!---->\n  b"),
        ("%%time\n\na %%bash", "%%time\n\na %%bash"),
        ("100%% a\n\nb 50%%\n\n<!-- x", "100%% a\n\nb 50%%\n\n<!---->"),
        ("a <!-- kb-ignore secret: x -->", "a <!--kb-ignore secret-->"),
        ("| a <!-- kb-ignore-file secret --> |", "| a   <!--kb-ignore-file secret-->"),
        ("<!-- kb-ignore secret\nx -->\na", "<!---->\n<!--kb-ignore secret-->\na"),
        ("a <!-- kb-ignore broken-link -->", "a"),
        ("---\n# x\ntitle: a #1 # y\n---", "---\n\ntitle: a #1 \n---"),
        ("---\ntitle: a # kb-ignore secret, y\n---", "---\ntitle: a # kb-ignore secret\n---"),
        ("---\ntitle: a<!-- x\n  y -->b%%z%% 1%% 2%%\n---", "---\ntitle: a\nb 1%% 2%%\n---"),
        (
            "---\n# x\ntitle: |\n  a # !\n  # y z\nb: y\n---",
            "---\n\ntitle: |\n  a # !\n  # y z\nb: y\n---",
        ),
    ],
)
def test_without_comments(text, left):
    assert without_comments(text)[0] == left


def test_a_comment_that_is_never_closed_is_named(base):
    with pytest.warns(KbWarning, match="a.md:3: a comment is never closed"):
        published(base.write({"a.md": "a <!-- b -->\n\n%% c"}).open().workspace)


LINKS = {
    "[[plan]][[plan]] [![x](secret.png) Quux](plan.md)": "private noteprivate note private note",
    "[[mine]] [Unread](bad.md) [a](bad.md)": "private note Unread a",
    "[[sub/deep]] [a.b](a.b.png) [a](a.b.png)": "private note private file private file",
    "见plan.md and gone.md, src/a.py": "见private note and gone.md, src/a.py",
    "[[plan]] ![[plan|a]] [[Quux]]": "private note private note private note",
    "[[plan|a *b*]], [a *b*](plan.md), [a][ref]": "a *b*, a *b*, a",
    "[Money matters](plan.md#money-matters) [见斑马书](plan.md)": "private note private note",
    "[planning](plan.md) [private](plan.md) [→](plan.md)": "planning private →",
    "<a href='plan.md' title='a>b'>c</a> <a href=plan.md>d": "c private noted",
    "![a](secret.png) [a](secret.png) [Secret](secret.png)": "private file a private file",
    "[[mine]] [a](mine.md) [Own alias](mine.md) [Own title](mine.md)": (
        "private note a private note private note"
    ),
    "see plan.md, `mine.md` and shown.md": "see private note, `private note` and shown.md",
    "[[shown]] [[missing]] ![](shown.png)": "[[shown]] [[missing]] ![](shown.png)",
    "[a](a.py)": "[a](a.py)",
    "a [[Zebra\ntakeover]] b": "a private note\n b",
    "[ref]: plan.md 'Zebra'": "",
}
FIELDS = {
    'blocks: [["plan", shown]]': 'blocks: [["", shown]]',
    "title: On [[plan]] and [a](plan.md)": "title: On private note and a",
    "supersedes: plan#Money matters": "supersedes: private note",
    "related: [[plan, shown]]": 'related: [["", shown]]',
    "depends_on: [['plan', shown]]": "depends_on: [['', shown]]",
    "summary: <a href=plan.md>Quux</a>": "summary: private note",
}


def test_without_private_names(repo):
    def text(fields, links):
        return "---\n{}\n---\n{}".format("\n".join(fields), "\n\n".join(links))

    files = {"plan.md": DRAFT, "shown.md": "", "shown.png": "", "a.py": "", "secret.png": ""}
    files |= {
        ".gitignore": "secret.png\nmine.md",
        "mine.md": "---\nalias: Own alias\n---\n# Own title",
    }
    files |= {"bad.md": b"\xff", "sub/deep.md": "", "a.b.png": "", "src/a.py": ""}
    files[".gitignore"] += "\nbad.md\ndeep.md\na.b.png"
    public = published(repo.write(files | {"a.md": text(FIELDS, LINKS)}).open().workspace)
    assert "\n".join(public.workspace.texts.lines("a.md")) == text(FIELDS.values(), LINKS.values())
    assert public.withheld == {"plan.md": "private"}
    assert [public.shows_file(name) for name in ("shown.png", "secret.png")] == [True, False]


def test_a_link_follows_a_title_that_held_a_private_name(base):
    links = "[[Talk on plan]] ![[Talk on plan#On plan]] [a talk](talk-on-plan.md#on-plan) [[b]]"
    files = {
        "plan.md": DRAFT,
        "talk-on-plan.md": "# Talk on [[plan]]\n\n## On [[plan]]",
        "b.md": "",
    }
    public = published(base.write(files | {"a.md": links}).open().workspace)
    assert public.workspace.texts.lines("a.md") == [
        "[[Talk on plan]] ![[talk-on-plan#On private note]] "
        "[[talk-on-plan#On private note\\|a talk]] [[b]]"
    ]
    assert public.public_names == {"talk-on-plan": "talk-on-private-note"}


@pytest.mark.parametrize(
    ("dialect", "link", "left"),
    [
        ({}, "[[Talk#On plan C|b]]", "[[2026-01-01-talk#On private note  C \\|b]]"),
        ({}, "[[2026-01-02-on-plan]]", "[[2026-01-02-on-private-note]]"),
        (
            {},
            "---\nrelated: 2026-01-02-on-plan\n---",
            "---\nrelated: 2026-01-02-on-private-note\n---",
        ),
        ({"dendron.yml": ""}, "[[b|2026-01-02-on-plan]]", "[[b\\|2026-01-02-on-private-note]]"),
    ],
)
def test_a_link_follows_an_entry_that_held_a_private_name(base, dialect, link, left):
    journal = "## 2026-01-01 Talk\n\n### On [[plan]] [C]\n\n## 2026-01-02 On [[plan]]\n\nx"
    base.write({"plan.md": DRAFT, "JOURNAL.md": journal, "a.md": link} | dialect)
    assert published(base.open().workspace).workspace.texts.lines("a.md") == left.split("\n")


def test_a_doubtful_value_is_named_with_its_line(base):
    base.write({"a.md": "---\ntitle: a\ndraft: maybe\ndraft: false\n---\n"})
    with pytest.warns(KbWarning, match="a.md:3: draft is neither true nor false"):
        assert published(base.open().workspace).withheld == {"a.md": "private"}


def test_what_the_caller_excludes_is_withheld(base):
    workspace = base.write({"a.md": "[[b]]", "b.md": ""}).open().workspace
    public = published(workspace, lambda path: path == "b.md")
    assert public.withheld == {"b.md": "hidden in mkdocs.yml"}
    assert public.workspace.texts.lines("a.md") == ["private note"]


def test_the_summary_names_three_files():
    assert summary(dict.fromkeys("abcde", "private")) == (
        "withheld 5 files: a (private), b (private), c (private) and 2 more"
    )
