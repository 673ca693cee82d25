"""Exactly what is left of a note's text once everything private is taken out."""

import pytest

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


LINKS = {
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


def test_the_summary_names_three_files():
    assert summary(dict.fromkeys("abcde", "private")) == (
        "withheld 5 files: a (private), b (private), c (private) and 2 more"
    )
