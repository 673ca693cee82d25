"""Properties of the parsers: they never raise, and each position points at its text."""

import re
from pathlib import Path
from unittest import mock
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.extract import parse
from kb.parse import markdown, outline, skim
from kb.parse.records import DEFINITION, MARKDOWN, RELATION, WIKI
from kb.settings import Settings
from kb.text.names import fold, fold_all
from kb.write.importing import pasted

SETTINGS = Settings(Path("unused"))
DENDRON = Settings(Path("unused"), dialect="dendron")
PIECES = [
    *["[[a]]", "[[b c#H|l]]", "![[d]]", "[t](e.md)", "![i](<f g.png> 't')", "[r]", "[r]: h.md"],
    *["[^1]", "[^1]: ", "\n", "\n", "\n", "\n\n", "\n\n", " ", "    ", "\t", "> ", "- ", "- x\n"],
    *["* `c`\n", "1. ", "2. y\n", "# ", "## ", "---", "===", "| ", "|-|-|", "\\|", "\\", "`"],
    *["```", "[", "]", "[[", "]]", "(", ")", "**", "%%", "!!! note", "<!--", "-->", "<div>", "<b>"],
    *["</b>", "</pre>", "<h2>H</h2>", '<img src="j.png">', "$", "$$", "\n  at f (a.js:1:2)"],
    *["Traceback (most recent call last):", "é", "缓存", "word", "#tag", " ^id", "2026-01-02"],
    *["3/4/26", "**Rule:**", "Next", "- [ ] ", "•", "src/k.py", " #12", " ad53e0b ", "├── ", ": "],
    *["'", '"', "&x ", "*x", "{", "\u2028", "\x0c", "\xa0"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
STARTS = [
    *["", "", "word ", "word ", "- ", "- x", "1. y ", "# ", "## ", "## 2026-01-02 ", "  ", "    "],
    *["> ", "```", "~~~", "%%", "$$", "<!--", "<pre>", "!!! note", "[^1]: ", "[r]:", "=", "-"],
    *["|-|", "|a|\n|-|\n|"],
]
short_lines = st.tuples(
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(PIECES), max_size=3).map("".join),
    st.sampled_from(["\n", "\n\n", " [[a]]\n\n"]),
)
documents = st.lists(short_lines.map("".join), max_size=8).map("".join)
keys = st.sampled_from(
    ["title", "tags", "related", "date", "id", "  - fixes", "supersedes", "path"]
)
blocks = st.lists(
    st.tuples(keys, st.lists(st.sampled_from(PIECES), max_size=5).map("".join)), max_size=4
)
files = (
    texts
    | documents
    | st.text(max_size=60)
    | blocks.map(lambda b: "---\n" + "".join(f"{k}: {v}\n" for k, v in b) + "---\n")
)


@settings(max_examples=1500)
@given(files, st.sampled_from(["a.md", "JOURNAL.md"]), st.sampled_from([SETTINGS, DENDRON]))
def test_positions_point_at_their_text(text, name, chosen):
    text = text.replace("\r", "").replace("\0", "")  # decoding sees to these
    parsed, lines = parse(name, text, chosen), text.split("\n")
    for link in (link for part in parsed.links for link in part):
        at, typed = lines[link.line - 1][link.column - 1 :], text[link.start : link.end]
        if link.form in (WIKI, MARKDOWN, DEFINITION):
            assert at.startswith(("[[", "![[") if link.form == WIKI else ("[", "!["))
        if link.form in (WIKI, RELATION) and not {"\n", "|"} & set(typed):
            assert typed == link.name
        elif link.start and link.name in ("e.md", "f g.png", "h.md", "j.png"):
            assert unquote(typed) == link.name
    for citation in (citation for part in parsed.citations for citation in part):
        if citation.text in ("src/k.py", "ad53e0b", "12"):
            assert (
                lines[citation.line - 1][citation.column - 1 :]
                .lstrip("#-+\\")
                .startswith(citation.text)
            )
    for detail in parsed.details:
        assert all(1 <= passage.line <= passage.last <= len(lines) for passage in detail.passages)


@settings(max_examples=1500)
@given(texts | documents, st.sampled_from(["a.md", "JOURNAL.md"]))
def test_the_quick_reads_equal_a_read_by_the_whole_grammar(text, name):
    grammar = markdown.new_parser()

    def for_lint(parsed):
        return parsed.heads, parsed.links, parsed.places, parsed.silences, parsed.problems

    quick, links_only = parse(name, text, SETTINGS), parse(name, text, SETTINGS, whole=False)
    with (
        mock.patch.object(skim, "read", outline.read),
        mock.patch.multiple(
            markdown,
            linking_part=lambda content: (0, content),
            link_tokens=lambda content, env: grammar.inline.parse(content, grammar, env, []),
        ),
    ):
        assert parse(name, text, SETTINGS) == quick
    assert for_lint(links_only) == for_lint(quick)


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*PIECES, *["`", "`a_b`", "` x `", "a "] * 20])).map("".join))
def test_plain_text_and_code_spans_are_the_same_with_and_without_the_parser(text):
    never = re.compile("(?!)")
    quick = markdown.plain_text(text), markdown.code_spans(text)
    with mock.patch.multiple(markdown, _WORDS_AND_CODE=never, _UNHIDDEN_CODE=never):
        assert markdown.plain_text(text) == quick[0]
        assert markdown.code_spans(text) == quick[1]


@settings(max_examples=500)
@given(texts.filter(str.strip))
def test_pasted_text_keeps_its_words(text):
    converted = pasted.convert(text, SETTINGS.vocabulary).markdown
    assert all(
        word in converted for word in ("word", "缓存", "k.py", "Rule", "2026-01-02") if word in text
    )


@given(st.lists(st.text("aÉe\u0301ß _-\t\xa0./1", max_size=6), min_size=1))
def test_names_fold_alike_together_and_alone(names):
    assert fold_all(names) == [fold(name) for name in names]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("$x[[1]]$ and $$y[[2]]$$\n\n$$\nz[[3]]\n=\n$$\n", []),
        ("$5 for [[a]] or $10, $HOME/[[b]]/$USER, $5 (or see [[c]] in US$)", ["a", "b", "c"]),
        ("$$\n\nA stray mark, then [[a]].\n\n$$\nx\n$$\n", ["a"]),
        (
            'See [[a]]:\nTraceback (most recent call last):\n  File "x.py", line 1\n'
            "    rows[[0]]\nKeyError: [[0]]\nThen [[b]].",
            ["a", "b"],
        ),
        ("| A | B |\n|-|-|\n| `x|y` | [[a]] |\n| z | [[b|label]] |", ["a", "b"]),
        ("<pre>\n\n[[a]]\n\n```\n[[b]]\n```", ["a"]),
    ],
)
def test_what_hides_a_link_and_what_does_not(text, names):
    links = parse("a.md", text, SETTINGS).links[0]
    assert [text[link.start : link.end] for link in links] == names


def test_dendron_puts_the_label_first():
    text = "# On [[the shop|shop]]\n\n| A |\n|-|\n| [[its data \\| shop.db#Keys]] |\n"
    parsed = parse("a.md", text, DENDRON)
    found = [(text[link.start : link.end], link.anchor) for link in parsed.links[0]]
    assert (parsed.heads[0].title, found) == ("On the shop", [("shop", ""), ("shop.db", "Keys")])


def test_places_beyond_markdown_headings():
    text = '<h2 align="center">In <b>HTML</b></h2>\n\n![[a.png]]^shot\n\n| a |\n|-|\n| b |\n^t\n'
    places = [(p.text or p.name, p.level, p.line) for p in parse("a.md", text, SETTINGS).places]
    assert places == [("In HTML", 2, 1), ("^shot", 0, 3), ("^t", 0, 8)]


def test_a_line_of_a_notes_source_is_no_anchor():
    links = parse("a.md", "[a](b.md?plain=1#L3) [b](b.md?x=1#L3)", SETTINGS).links[0]
    assert [link.written for link in links] == ["b.md", "b.md#L3"]


def test_colours_are_not_tags():
    text = "#e2e #2fa #b2b #fff #f00 #3a7 #a1b2c3 #abcdef"
    assert parse("a.md", text, SETTINGS).heads[0].tags == ["e2e", "2fa", "b2b"]
