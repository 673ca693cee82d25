"""Notes that use every construct, nested at random, with words that each occur once."""

import itertools
import random
import re
import textwrap

# Each `@` becomes a new word.
INLINES = [
    *["@ @", "*@*", "**@**", "**@:** @", "~~@~~", "==@==", "`@`", "`@|@`", "@<br>@", "a*@*b"],
    *["Vec<Source> @<@>", "<Table>@", "<@>", "<b>@</b>", "<code>@<@></code>", "<kbd>@</kbd>"],
    *["<table> @", "@ </table>", "<@::@>", "$@^*+@^*$", "$\\@{@}$", "$5 or $10 @", "$@/$@"],
    *["[@](https://example.com)", "[@](other.md)", "[@](gone.md)", "[@](a.py:12)", "[](@.md)"],
    *["[[@]]", "[[other|@]]", "[@](obsidian://open?file=x)", "[@](odd://@)", "https://a.example/@"],
    *["![@](p.png)", "![[p.png|@|200]]", "![@](v.mp4)", "![](@.png)", "![@](other.md)", "$$@$$"],
    *["![@](https://example.com/watch)", "@^[@ @]", "^[a-z]+ @", "#@", "@ {@}", "@! [@](other.md)"],
    *["@ \\* @", "@ 1\\. @", "&amp;@", "[@]", "__@__", "@ | @", "![[other]]"],
]
LEAVES = [
    *["%", "%", "%\n%", "% ^block", "## @ %", "@ %\n===", "<h2>@</h2>", "[^unused]: @ %"],
    *["| % | % |\n|-|-|\n| % | % | @ |", "```sh @\n@\n```", "```mermaid\n@ --> @\n```", "***\n@"],
    *["$$\n@\n=\n@\n$$", "```math\n@\n```", "??? @ @", "!!!@", "<pre>@<@>\n@</pre>", "<pre>@"],
    *["<script>@</script>", "<table><caption>@</caption><tr><td>@<td><p>@<p>@</table>", "@ ^18"],
    'Traceback (most recent call last):\n  File "@.py", line 1, in __@__\n    @()\n@: @',
    "@: @\n    at @ (a.js:1:2)",
]
# The first line of each container, and the prefix of its other lines.
CONTAINERS = [
    *[("- ", "  "), ("1. ", "   "), ("- [ ] @\n\n  ", "  "), ("- [/] @\n  ", "  "), ("> ", "> ")],
    *[("> [!info|wide] @\n> ", "> "), ("> [!faq]- @\n>\n> ", "> "), ('!!! tip "@"\n    ', "    ")],
    ("## Lesson: @\n\n@\n\n", ""),
]
AROUND = {"other.md": "# Other\n\nText.\n", "p.png": b"\x89PNG\r\n\x1a\n", "v.mp4": b""}
WORD = re.compile(r"zq[a-j]+z")


def _blocks(chance, depth):
    return "\n\n".join(_block(chance, depth) for _ in range(chance.randint(1, 3)))


def _block(chance, depth):
    if depth == 0 or chance.random() < 0.5:
        return re.sub("%", lambda _: chance.choice(INLINES), chance.choice(LEAVES))
    if chance.random() < 0.15:
        inside = _blocks(chance, depth - 1)
        return f"<details><summary>@ <Table></summary>\n\n{inside}\n\n</details>"
    first, rest = chance.choice(CONTAINERS)
    return first + textwrap.indent(_blocks(chance, depth - 1), rest, bool).removeprefix(rest)


def note(seed):
    chance, numbers = random.Random(seed), itertools.count()
    letters = str.maketrans("0123456789", "abcdefghij")
    text = f"# Title\n\nUsed.[^used]\n\n{_blocks(chance, 3)}\n\n[^used]: @\n"
    return re.sub("@", lambda _: f"zq{next(numbers)}z".translate(letters), text)
