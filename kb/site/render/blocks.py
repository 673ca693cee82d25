"""Block tokens rearranged for reading: callouts, task lists, anchors and lessons set off."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it.token import Token

from kb.parse.outline import heading_parts
from kb.parse.records import Passage
from kb.parse.syntax import html
from kb.parse.syntax.obsidian import BLOCK_ID

_CALLOUT = re.compile(r"\[!([\w-]{1,30})\]([+-]?)[ \t]*(.*)\n?")
_TASK = re.compile(r"\[([ xX])\][ \t]+")
# Lines of a log, or of bold labels, are meant to stand under each other.
_OWN_LINE = re.compile(r"(?<![ \\])\n(?=\[\d{4}-\d\d-\d\d|\*\*[^*\n]{1,40}(?::\*\*|\*\*:))")
# Material's admonition styles, and the GitHub and Obsidian names that share each.
_STYLES = {
    name: names.split()[0]
    for names in (
        *("note", "abstract summary tldr", "info todo", "tip hint important", "success check done"),
        *("question help faq", "warning attention", "failure fail missing"),
        *("danger error caution", "bug", "example", "quote cite"),
    )
    for name in names.split()
}


def own_html(content: str, *, block: bool = True) -> Token:
    """Markup from kb itself, as opposed to `html_block` and `html_inline` from a note."""
    return Token("own_html", "", 0, content=content, block=block)


def _closing(tokens: Sequence[Token], index: int) -> Token:
    level = tokens[index].level
    return next(
        tokens[i]
        for i in range(index + 1, len(tokens))
        if tokens[i].level == level and tokens[i].nesting < 0
    )


def _admonition(opening: Token, closing: Token, kind: str, fold: str) -> tuple[Token, Token]:
    """Turn a pair of tokens into an admonition. Returns the pair that goes around its title."""
    style = _STYLES.get(kind.lower(), "note")
    opening.tag = closing.tag = "details" if fold else "div"
    opening.attrs = {"class": style if fold else f"admonition {style}"}
    if fold == "+":
        opening.attrs["open"] = ""
    tags = ("<summary>", "</summary>") if fold else ('<p class="admonition-title">', "</p>")
    return own_html(tags[0]), own_html(tags[1])


def arranged(tokens: list[Token]) -> list[Token]:
    out: list[Token] = []
    title_tags = own_html(""), own_html("")
    for index, token in enumerate(tokens):
        opens_text = index + 2 < len(tokens) and tokens[index + 1].type == "paragraph_open"
        text = tokens[index + 2] if opens_text else token
        out.append(token)
        if (
            token.type == "blockquote_open"
            and opens_text
            and (callout := _CALLOUT.match(text.content))
        ):
            before, after = _admonition(token, _closing(tokens, index), callout[1], callout[2])
            title = Token(
                "inline", "", 0, content=callout[3] or callout[1].capitalize(), children=[]
            )
            out += [before, title, after]
            text.content = text.content[callout.end() :]
            tokens[index + 1].hidden = tokens[index + 3].hidden = not text.content
        elif token.type == "admonition_open":
            fold = "" if token.markup[0] == "!" else "+" if token.markup.endswith("+") else "-"
            title_tags = _admonition(token, _closing(tokens, index), token.meta["tag"], fold)
        elif token.type.startswith("admonition_title"):
            out[-1] = title_tags[token.nesting < 0]
            if token.nesting > 0:
                tokens[index + 1].content = tokens[index + 1].content.strip('"')
        elif token.type == "list_item_open" and opens_text and (task := _TASK.match(text.content)):
            token.attrSet("class", "kb-task")
            state = 'aria-label="Open"' if task[1] == " " else 'aria-label="Done" checked'
            text.meta["lead"] = f'<input type="checkbox" disabled {state}> '
            text.content = text.content[task.end() :]
        elif token.type == "heading_open":
            tokens[index + 1].content = heading_parts(tokens[index + 1].content)[0]
        elif token.type == "paragraph_open":
            content = tokens[index + 1].content
            if "^" in content and (block_id := BLOCK_ID.search(content)):
                content = content[: block_id.start()]
            tokens[index + 1].content = _OWN_LINE.sub("  \n", content)
        elif token.type == "html_block":
            out[-1] = _html_block(token)
    return out


def _html_block(token: Token) -> Token:
    if html.tag_name(token.content) in html.CODE_TAGS:
        return token.copy(type="fence", info="html")
    if html.tag_name(token.content) == "pre" and not re.search(r"(?i)</pre>\s*\S", token.content):
        return token
    # Reading finds links inside HTML blocks, so they are parsed the same way here.
    return token.copy(type="inline", children=[], meta={"in_html": True})


def mark_lessons(
    tokens: list[Token], passages: Sequence[Passage], ids: dict[int, str], offset: int
) -> list[Token]:
    """Put a box around each lesson. `offset` turns a token's line index into a line number."""
    pending = sorted({p.line: p for p in reversed(passages)}.values(), key=lambda p: -p.line)
    out: list[Token] = []
    open_until = 0
    for token in tokens:
        if token.map and token.nesting >= 0:
            first, last = token.map[0] + offset, token.map[1] + offset - 1
            if token.level == 0 and open_until and (first > open_until or token.type == "hr"):
                out.append(own_html("</div>\n"))
                open_until = 0
            can_box = token.level == 0 and not open_until and not token.type.endswith("list_open")
            if pending and pending[-1].line <= last and can_box:
                passage = pending.pop()
                out.append(
                    own_html(
                        f'<div class="kb-lesson kb-lesson--{passage.kind}" '
                        f'id="{ids[passage.line]}">\n'
                    )
                )
                open_until = passage.last
            while token.type == "inline" and pending and pending[-1].line <= last:
                add_anchor(token, ids[pending.pop().line])
                item = next((t for t in out[-2:] if t.type == "list_item_open"), None)
                if item and not open_until:
                    item.attrJoin("class", "kb-lesson")
        out.append(token)
    return out + [own_html("</div>\n")] * bool(open_until)


def add_anchor(inline: Token, anchor: str) -> None:
    inline.meta["lead"] = (
        inline.meta.get("lead", "") + f'<span class="kb-anchor" id="{escape(anchor)}"></span>'
    )
