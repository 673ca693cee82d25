"""Trying only the rules that can start at a given character, which halves the time to parse.

markdown-it tries every rule at every line. The rules and their order stay as they are.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

# A rule that is not listed may start anywhere.
_BLOCK_STARTS = {
    "admonition": "!?",
    "fence": "`~",
    "blockquote": ">",
    "hr": "*-_",
    "list": "*-+0123456789",
    "simple_list": "*-0123456789",
    "footnote_def": "[",
    "reference": "[",
    "comment": "%",
    "html_block": "<",
    "heading": "#",
}
_INLINE_STARTS = {
    "escape": "\\",
    "backticks": "`",
    "wiki_link": "[!",
    "link": "[",
    "image": "!",
    "footnote_ref": "[",
    "autolink": "<",
    "html_inline": "<",
    "comment": "%",
    "tag": "#",
}
_UNDERLINED = ("table", "lheading")  # these need a second line

Rule = Callable[..., bool]


def _named(ruler: Any, chain: str) -> list[tuple[str, Rule]]:
    names = dict(zip(ruler.getRules(""), ruler.get_active_rules(), strict=True))
    return [(names[rule], rule) for rule in ruler.getRules(chain)]


def _block_rule(named: Sequence[tuple[str, Rule]]) -> Rule:
    @cache
    def rules_at(character: str, is_last: bool, is_indented: bool) -> list[Rule]:
        idle = (_UNDERLINED if is_last else ()) + (() if is_indented else ("code",))
        return [
            rule
            for name, rule in named
            if character in _BLOCK_STARTS.get(name, character) and name not in idle
        ]

    def dispatch(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        starts, shifts = state.bMarks, state.tShift
        at, below = starts[line] + shifts[line], line + 1
        is_last = below >= end or starts[below] + shifts[below] >= state.eMarks[below]
        for rule in rules_at(state.src[at : at + 1], is_last, state.sCount[line] > 3):
            if rule(state, line, end, silent):
                return True
        return False

    return dispatch


def speed_up_blocks(parser: MarkdownIt) -> MarkdownIt:
    ruler: Any = parser.block.ruler
    chains = ("", "paragraph", "reference", "blockquote", "list")
    ruler.getRules = {chain: [_block_rule(_named(ruler, chain))] for chain in chains}.__getitem__
    return parser


def speed_up_inlines(parser: MarkdownIt) -> MarkdownIt:
    ruler: Any = parser.inline.ruler
    named = _named(ruler, "")

    @cache
    def rules_at(character: str) -> list[Rule]:
        rules = [rule for name, rule in named if character in _INLINE_STARTS.get(name, character)]
        # The first rule takes plain text, and declines at any character that starts another.
        return rules[1:] if parser.inline.terminator_re.match(character) else rules

    def dispatch(state: StateInline, silent: bool) -> bool:
        for rule in rules_at(state.src[state.pos]):  # noqa: SIM110 (a generator is slower)
            if rule(state, silent):
                return True
        return False

    ruler.getRules = {"": [dispatch]}.__getitem__
    return parser
