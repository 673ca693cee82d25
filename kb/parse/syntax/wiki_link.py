"""`[[name#anchor|label]]` and `![[embed]]`.

Dendron writes `[[label|name#anchor]]`, and Logseq `[label]([[name]])`.
"""

import re

from markdown_it.rules_inline import StateInline

# A label may hold single pairs of brackets, as in [[card|`rows[0]`]]. A long link may wrap once.
_LINK = re.compile(
    r"!?\[\[(?P<inside>[^\[\]|]{1,500}+(?:\|(?:[^\[\]]|\[[^\[\]]{0,80}\]){0,500}+)?)\]\]"
)
_LABELLED = re.compile(r"\[(?P<label>[^\[\]]{1,500}+)\]\(\[\[(?P<inside>[^\[\]|\n]{1,500}+)\]\]\)")
_NOT_A_NAME = re.compile(r"\s.*\s|:[a-z]+:", re.DOTALL)  # `[[ -f x ]]` and `[[:space:]]`
_DESTINATION = re.compile(r"\([^\s()]{0,500}?[/.#][^\s]{0,2000}?(?: \"[^\"]{0,200}\")?\)")


def split_target(inside: str, dialect: str = "") -> tuple[str, str, str, int]:
    """The name, anchor and label, and how many characters precede the name."""
    if dialect == "dendron" and "|" in inside:
        label, _, target = inside.rpartition("|")
        name, anchor, _, lead = split_target(target)
        return name, anchor, label.removesuffix("\\").strip(), len(label) + 1 + lead
    target, bar, label = inside.partition("|")
    name, _, anchor = (target.removesuffix("\\") if bar else target).partition("#")
    if name and not anchor and target.rstrip("\\ ").endswith("#"):
        name += "#"  # [[C#]]
    return name.strip(), anchor.strip(), label.strip(), len(name) - len(name.lstrip())


def wiki_link(state: StateInline, silent: bool) -> bool:
    # Silent means that a Markdown link is measuring its label, where brackets are only text.
    if state.src[state.pos] not in "[!" or silent or state.linkLevel > 0:
        return False
    place = state.src, state.pos, state.posMax
    match = _LINK.match(*place) or _LABELLED.match(*place)
    if not match or _NOT_A_NAME.fullmatch(match["inside"]) or match["inside"].count("\n") > 1:
        return False
    if _DESTINATION.match(state.src, match.end(), state.posMax):
        return False  # [[1]](https://…) is a Markdown link
    name, anchor, label, lead = split_target(match["inside"], state.env.get("dialect", ""))
    if not (name or anchor) or "`" in name[1:-1]:
        return False
    start = match.start("inside")
    token = state.push("wiki_link", "a", 0)
    token.content = match[0]
    token.meta = {
        "name": name.replace("\n", " "),
        "anchor": anchor.replace("\n", " "),
        "label": match.groupdict().get("label", label),
        "embed": match[0][0] == "!",
        "at": match.start(),
        "end": match.end(),
        "span": (start + lead, start + lead + len(name)),
    }
    state.pos = match.end()
    return True
