"""Block tokens rearranged for reading: callouts, tasks, tables and blocks of HTML."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it.token import Token

from kb.parse.outline import heading_parts
from kb.parse.syntax import html
from kb.parse.syntax.obsidian import BLOCK_ID

_CALLOUT = re.compile(r"\[!([\w-]{1,30})(?:\|[^\]\n]{0,80})?\]([+-]?)[ \t]*(.*)\n?")
_TASK = re.compile(r"\[([^\w\[\]]|[xX])\](?:[ \t]+|$)")
_TASK_STATES = {" ": "Open", "x": "Done", "/": "In progress", "-": "Cancelled"}
_PROSE_CELL = 40  # characters, past which a cell's column is kept wide enough to read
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


def closing_of(tokens: Sequence[Token], index: int) -> Token:
    wanted = tokens[index].type.replace("_open", "_close"), tokens[index].level
    later = map(tokens.__getitem__, range(index + 1, len(tokens)))
    return next(token for token in later if (token.type, token.level) == wanted)


def _admonition(opening: Token, closing: Token, kind: str, fold: str) -> tuple[Token, Token]:
    """Turn a pair of tokens into an admonition. Returns the pair that goes around its title."""
    style = _STYLES.get(kind.lower(), "note")
    opening.tag = closing.tag = "details" if fold else "div"
    opening.attrs = {"class": style if fold else f"admonition {style}"}
    if fold == "+":
        opening.attrs["open"] = ""
    tags = ("<summary>", "</summary>") if fold else ('<p class="admonition-title">', "</p>")
    return own_html(tags[0]), own_html(tags[1])


def without_block_id(content: str) -> str:
    """`^18` after other words is more likely a version or a power, so it stays."""
    found = BLOCK_ID.search(content) if "^" in content else None
    if not found or (found.start() and found[1].isdigit() and len(found[1]) < 5):
        return content
    return content[: found.start()]


def without_marks(content: str) -> str:
    """A paragraph's Markdown, less the marks of a callout, a task and a block id."""
    if callout := _CALLOUT.match(content):
        content = f"{callout[3]}\n{content[callout.end() :]}"
    task = _TASK.match(content)
    return without_block_id(content[task.end() if task else 0 :])


def arranged(tokens: list[Token]) -> list[Token]:
    out: list[Token] = []
    title_tags = own_html(""), own_html("")
    for index, token in enumerate(tokens):
        opens_text = index + 2 < len(tokens) and tokens[index + 1].type == "paragraph_open"
        out.append(token)
        if token.type == "blockquote_open" and opens_text:
            out += _callout_title(tokens, index)
        elif token.type == "admonition_open":
            fold = "" if token.markup[0] == "!" else "+" if token.markup.endswith("+") else "-"
            title_tags = _admonition(token, closing_of(tokens, index), token.meta["tag"], fold)
        elif token.type.startswith("admonition_title"):
            out[-1] = title_tags[token.nesting < 0]
        elif token.type == "list_item_open" and opens_text:
            _mark_task(token, tokens[index + 2])
        elif token.type == "heading_open":
            tokens[index + 1].content = heading_parts(tokens[index + 1].content)[0]
        elif token.type == "paragraph_open":
            text = tokens[index + 1]
            text.content = _OWN_LINE.sub("  \n", without_block_id(text.content))
            if not text.content:
                token.hidden = tokens[index + 2].hidden = True
        elif token.type == "tr_open" and BLOCK_ID.fullmatch(tokens[index + 2].content):
            _hide_if_empty(tokens, index)
        elif token.type == "td_open" and len(tokens[index + 1].content) > _PROSE_CELL:
            token.attrSet("class", "kb-prose")
        elif token.type == "html_block":
            out[-1] = _html_block(token)
        elif token.type == "fence" and token.info.strip() == "math":
            out[-1] = token.copy(type="maths_block", content=f"$${token.content}$$")
    return out


def _callout_title(tokens: list[Token], index: int) -> list[Token]:
    """If the quote at `index` is a callout, make it one, and return the tokens of its title."""
    text = tokens[index + 2]
    callout = _CALLOUT.match(text.content)
    if not callout:
        return []
    before, after = _admonition(tokens[index], closing_of(tokens, index), callout[1], callout[2])
    words = without_block_id(callout[3]) or callout[1].capitalize()
    text.content = text.content[callout.end() :]
    return [before, Token("inline", "", 0, content=words, children=[]), after]


def _mark_task(item: Token, text: Token) -> None:
    task = _TASK.match(text.content)
    if not task:
        return
    mark = task[1].lower()
    label = f'aria-label="{escape(_TASK_STATES.get(mark, f"Marked {mark}"))}"'
    if mark in " x":
        box = f'<input type="checkbox" disabled {label}{" checked" * (mark == "x")}>'
    else:
        box = f'<span class="kb-box" role="img" {label}>{escape(mark)}</span>'
    item.attrSet("class", "kb-task")
    text.meta["lead"], text.content = box + " ", text.content[task.end() :]


def _hide_if_empty(tokens: list[Token], index: int) -> None:
    """A `^id` directly under a table is parsed as a row."""
    end = next(i for i in range(index, len(tokens)) if tokens[i].type == "tr_close")
    if not any(token.content for token in tokens[index + 3 : end]):
        for token in tokens[index : end + 1]:
            token.hidden, token.content = True, ""


def _html_block(token: Token) -> Token:
    if html.tag_name(token.content) in html.CODE_TAGS:
        return token.copy(type="fence", info="html")
    if re.match(r"(?i) *<pre\b", token.content) and not re.search(
        r"(?i)</pre>\s*\S", token.content
    ):
        return token
    # Reading finds links inside HTML blocks, so they are parsed the same way here.
    return token.copy(type="inline", children=[], meta={"in_html": True})
