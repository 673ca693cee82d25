"""Nothing that an author wrote is lost or changed on its page."""

import pytest
from bs4 import BeautifulSoup

from kb.site.render import formulas
from tests import writing_notes
from tests.driving import Base
from tests.reading_pages import PNG, Html, body_of, built, dead_links

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in __init__\nKeyError: x'
RENDERED = {
    "Text:\n- a\n  - b": "<ul>\n<li>a\n<ul>\n<li>b</li>",
    "| a |\n|--:|\n| b |": '<td style="text-align:right">b</td>',
    "| a |\n|-|\n| `b|c` |": "<td><code>b|c</code></td>",
    "- [x] done": 'aria-label="Done" checked> done',
    "- [/] begun": 'aria-label="In progress">/</span> begun',
    "a[^n]\n\n[^n]: Foot.": '<li id="fn1" class="footnote-item"><p>Foot.',
    "a^[See [[loop]].]": 'class="footnote-item"><p>See <a class="kb-link"',
    "^[a-z]+ and x^[1]": "<p>^[a-z]+ and x^[1]</p>",
    "a\n\n[^n]: Unused.": "[n]<p>Unused.</p>",
    "```python\ndef f(): ...\n```": '<span class="k">def</span>',
    '```python title="a.py"\n```': '<span class="filename">a.py</span>',
    "> [!warning] Mind\n> it": '"admonition warning">\n<p class="admonition-title">Mind</p>',
    "> [!info|wide] Mind": '"admonition info">\n<p class="admonition-title">Mind</p>',
    "> [!faq]- Why\n> so": '<details class="question">\n<summary>Why</summary>',
    '!!! tip "Try"\n    it': '<p class="admonition-title">Try</p>',
    "??? why is it slow": "<p>??? why is it slow</p>",
    "Vec<Source>, Box<B>, <std::map>\n\n<tool_call>": (
        "Vec&lt;Source&gt;, Box&lt;B&gt;, &lt;std::map&gt;</p>\n<p>&lt;tool_call&gt;"
    ),
    "<details><summary>More</summary>\n\n*x*\n\n</details>": "</summary>\n<p><em>x</em></p>",
    "<details>\n<Table> from <table>\n</details>\n\nAfter": (
        "&lt;Table&gt; from &lt;table&gt;\n</details>\n<p>After</p>"
    ),
    "One<p/>two": "One</p><p>two",
    "Red</span> and blue </span> ones</b>.": "<p>Red and blue  ones.</p>",
    "A missing </div> and <Table/>.": "<p>A missing &lt;/div&gt; and &lt;Table/&gt;.</p>",
    "<code>a</b> <iframe src=x></code>": "<code>a&lt;/b&gt; &lt;iframe src=x&gt;</code>",
    '<iframe src="https://v.example/1?a&amp;b"\n title="A talk"><p>No.</p></iframe> #x': (
        '<a href="https://v.example/1?a&amp;b">A talk</a> <a class="kb-tag"'
    ),
    "<iframe src=https://v.example/2>\n\nAfter": "https://v.example/2</a></p>\n<p>After</p>",
    '<iframe src="javascript:x()"></iframe>': "<a>javascript:x()</a>",
    "An <iframe> is a page.": "<p>An &lt;iframe&gt; is a page.</p>",
    "[the *cycle*]([[loop]])": 'notes/loop/">the <em>cycle</em></a>',
    "<code>Vec<T></code>": "<code>Vec&lt;T&gt;</code>",
    f"It said:\n{TRACEBACK}\nSo.": f"{TRACEBACK}\n</code></pre></div>\n<p>So.</p>",
    "TypeError: x\n    at __f__ (a.js:1:2)": ">TypeError: x\n    at __f__ (a.js:1:2)\n</code>",
    "==hot== ~~old~~ %%secret%% a == b": "<mark>hot</mark> <s>old</s>  a == b",
    "$x^*+y^*$ <b>b</b>": "<msup><mi>y</mi><mo>∗</mo></msup>",
    "So\n$$\na\n=\nb\n$$": '"a = b" display="block"><semantics><mrow><mi>a</mi><mo>=</mo>',
    "$$a \\\\ b \\tag{7}$$": "<mtext>(7)</mtext>",
    "$\\unknown{*a*}$": '<span class="kb-maths">$\\unknown{*a*}$</span>',
    "$$" + "\\sqrt" * 20_000 + "\nx$$": '<span class="kb-maths">$$\\sqrt',
    "$5 or $10, $HOME/$USER, $a and $b": "<p>$5 or $10, $HOME/$USER, $a and $b</p>",
    "At https://example.com/__a__(b).": '<a href="https://example.com/__a__(b)">',
    "<b>b</b> [it](vscode://file/a.py:3)": '<a href="vscode://file/a.py:3">it</a>',
    "[it](ms-msdt:/id)": "<p>it (<code>ms-msdt:/id</code>)</p>",
    "![](https://example.com/watch?v=1)": '<a href="https://example.com/watch?v=1"><img',
    "[[gone]]": '<span class="kb-broken" title="Nothing has this name">gone</span>',
    "[[other-note#Part]]": 'href="../../notes/other-note/#part">Other › Part</a>',
    "[[other-note#^b|`it`]]": '#block-b"><code>it</code></a>',
    "[a](other-note.md#in-html)": 'href="../../notes/other-note/#in-html">a</a>',
    "![[other-note#Part]]": "<p><strong>Part</strong></p>\n<p>Inside.</p>",
    "![[other-note#^b]]": "</p>\n<p>Inside.</p>\n</div>",
    "![[other-note#^callout]]": "<p>First.</p>\n<p>Last.</p>",
    "![[other-note#^table]]": "<td>cell</td>\n</tr>\n</tbody>",
    "![](other-note.md)": "<p>Outside.</p>",
    "- a\n- b\n\n^list\n\nAfter": '<span class="kb-anchor" id="block-list"></span><ul>',
    "| a |\n|-|\n^table": 'id="block-table"></span><div class="kb-table"',
    "- a\n- b ^item": '<li><span class="kb-anchor" id="block-item"></span>b</li>',
    "![[p.png|200]]": 'alt="p.png" width="200"',
    "![[loop]]": "it would embed itself, in a cycle",
    "![[chain0]]": "the limit on embeds is reached",
    "## Lesson: Add jitter\n\nBoxed.\n\n## After": 'id="kb-lesson-add-jitter">\n<h2 id="lesson-add',
}
OTHER = """# Other

Outside.

## Part

Inside. ^b

<h2>In HTML</h2>

> [!note]
> First.
>
> Last. ^callout

| head |
|-|
| cell |
^table
"""


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    base = Base(tmp_path_factory.mktemp("rendered") / "notes")
    base.write({f"case{n}.md": text for n, text in enumerate(RENDERED)})
    base.write({f"chain{n}.md": f"![[chain{n + 1}]]\n\n" * 4 for n in range(12)})
    return built(base.write({"other-note.md": OTHER, "loop.md": "![[loop]]", "p.png": PNG}))


@pytest.mark.parametrize(("number", "expected"), list(enumerate(RENDERED.values())))
def test_rendering(rendered, number, expected):
    assert expected in body_of(rendered, f"case{number}")


def test_no_dead_links_and_navigation_lists_no_note(rendered):
    assert dead_links(rendered) == []
    assert "case2/" not in Html(rendered / "notes/loop/index.html").source


def test_every_word_of_a_generated_note_is_on_its_page(base):
    notes = {f"n{seed}": writing_notes.note(seed) for seed in range(200)}
    base.write(writing_notes.AROUND | {f"{name}.md": text for name, text in notes.items()})
    site = built(base)
    for name, text in notes.items():
        body = BeautifulSoup(body_of(site, name), "html.parser")
        shown = body.text + " ".join(picture["alt"] for picture in body.find_all("img"))
        assert [word for word in writing_notes.WORD.findall(text) if word not in shown] == [], text


@pytest.mark.parametrize(
    ("text", "excerpt"),
    [
        ("No. It **wraps\nto** [[a]] here. No.", "It wraps to a here."),
        ("> [!tip]- Mind\n> - [/] see [[a|`it`]][^1] ^id\n\n[^1]: x", "see it"),
        ("> [!tip] Mind [[a]]", "Mind a"),
        ("| x | y |\n|-|-|\n| *one* | [[a\\|two]] |", "one · two"),
        ("## On [[a]] ##", "On a"),
        ("[One][r] ![[p.png|200]] $x^2$ <b>[[a]]</b>\n\n[r]: https://a.example", "One p.png x^2 a"),
    ],
)
def test_a_backlink_shows_its_sentence_without_markup(base, text, excerpt):
    base.write({"a.md": "x", "b.md": f"# B\n\n{text}"}).ok("export", "out")
    assert f"md)<br>{excerpt}\n" in base.read("out/docs/notes/a.md")


def test_the_summary_is_shown_and_unfilled_sections_are_not(base):
    text = "---\nsummary: In *short*.\n---\n## Problem\n\nSlow.\n\n## Solution\n\n<!-- How? -->\n"
    site = built(base.write({"a.md": text, "b.md": "[[a#Solution|b]]"}))
    page = Html(site / "notes/a/index.html")
    assert "In short. Problem Slow." in page.text
    assert "Solution" not in page.text
    assert dead_links(site) == []


@pytest.mark.parametrize(
    ("dialect", "text", "html"),
    [
        ("dendron", "[[the label|b]]", 'href="../../notes/b/">the label</a>'),
        ("obsidian", "one\ntwo", "one<br />\ntwo"),
        ("github", "one\ntwo", "one\ntwo"),
    ],
)
def test_dialects(base, dialect, text, html):
    base.write({"kb.toml": f'dialect = "{dialect}"', "a.md": text, "b.md": "x"})
    assert html in body_of(built(base), "a")


def test_a_missing_mermaid_script_is_named(base):
    base.write({"a.md": "```mermaid\ngraph TD\n```", "kb.toml": 'site.mermaid = "gone.js"'})
    assert 'site.mermaid is "gone.js"' in base.refused("build", "--out", base.root.parent / "out")


def test_a_link_to_an_attachment_keeps_its_place(base):
    text = "[doc](a.pdf#page=3) [[a.pdf#page=4&zoom=50]] ![[v.mp4#t=10]]"
    html = body_of(built(base.write({"a.md": text, "a.pdf": "%PDF", "v.mp4": ""})), "a")
    for ending in ('a.pdf#page=3"', 'a.pdf#page=4&amp;zoom=50"', 'v.mp4#t=10"'):
        assert ending in html


@pytest.mark.parametrize("name", ["backoff", "Back off more"])
def test_a_link_shows_the_title_after_a_move(base, name):
    links = "[[Retry storms]] [[retries]] [the storm]([[retry-storms]])"
    base.write({"retry-storms.md": "---\naliases: [retries]\n---\n# Retry storms", "a.md": links})
    base.ok("mv", "retry-storms", name)
    assert f"[the storm]([[{name}]])" in base.read("a.md")
    shown = BeautifulSoup(body_of(built(base), "a"), "html.parser").find_all("a")
    assert [link.text for link in shown] == ["Retry storms", "retries", "the storm"]


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("printer", "## Setup\n\nPlug it in.", "printer"),
        ("docker-setup", "## Setup\n\nx\n\n## Use\n\ny", "docker-setup"),
        ("tools", "## 🔧\n\nx\n\n## Use\n\ny", "tools"),
        ("007-use-redis", "## Use Redis\n\nx\n\n## Costs\n\ny", "Use Redis"),
        ("pool", "## The pool leaks\n\nx", "The pool leaks"),
        ("2026-01-02", "## Upgrade\n\nx", "Upgrade"),
    ],
)
def test_a_first_section_is_no_title(base, name, text, title):
    assert base.write({f"{name}.md": text}).open().notes[0].title == title


@pytest.mark.parametrize(
    ("tex", "line"),
    [
        (r"x^2 + y_{i+1}", "x^2+y_(i+1)"),
        (r"\frac{a+b}{2} \le \sqrt{\alpha}", "(a+b)/2 ≤ √α"),
        (r"O(n \log n)", "O(n log n)"),
        (r"\sum_{i=1}^n i < 3", "∑_(i=1)^n i < 3"),
        (r"\unknown{x}", r"\unknown{x}"),
    ],
)
def test_a_formula_in_one_line(tex, line):
    assert formulas.in_one_line(f"${tex}$") == line


def test_a_formula_can_be_read_in_a_summary_and_a_headline(base):
    text = r"""# Sums

The cost grows as $\frac{n}{2} \alpha$ in the end.

## Lesson

Keep the load below $\frac{1}{3}$ of the pool."""
    site = built(base.write({"cards/sums.md": text}))
    assert "grows as n/2 α in the end" in Html(site / "cards/index.html").text
    assert "below 1/3 of the pool" in Html(site / "index.html").text
