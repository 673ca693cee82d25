"""A page's HTML as Markdown in the strict form that Python-Markdown and Zensical need.

They want a blank line before a list and four spaces for each level of nesting. Starting from the
rendered page, instead of from the note, gives that however it was written, with links resolved.
What Markdown cannot say, such as a formula or a player, stays HTML.
"""

import re
import textwrap
from html import escape
from itertools import count
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from kb.write.markup import fenced

_SPECIAL = re.compile(r"[\\`*_\[\]{}|]|!$")
_BLOCK_MARK = r"(?:[-+#=!?:~]|\d+(?=[.)]))"
_STARTS_LINE = re.compile(rf"(?<=\n){_BLOCK_MARK}")
_STARTS_TEXT = re.compile(rf"\A\s*+{_BLOCK_MARK}")
_BLOCK = re.compile(r"```|[-#>|]+ |\d+\. |[!?]{3}|---")
_INLINE_TAGS = ("a", "code", "em", "strong", "span")
_TABLE_PARTS = ("thead", "tbody", "tfoot", "tr")


def from_html(html: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    for element in page.find_all(class_=["kb-interactive", "kb-lesson__link"]):
        element.extract()
    try:
        return str(_Converter(heading_style="atx").convert_soup(page)).strip() + "\n"
    except RecursionError:  # a note's own HTML may nest without limit, and HTML is Markdown too
        return str(page)


def _as_entities(match: re.Match[str]) -> str:
    return "".join(c if c.isspace() else f"&#{ord(c)};" for c in match[0])


def _url(url: object) -> str:
    return re.sub(r"""[\s()<>"'`\\|{}]""", lambda match: f"%{ord(match[0]):02X}", str(url))


def _is(element: Tag, style: str) -> bool:
    return style in element.get_attribute_list("class")


def _as_html(element: Tag) -> str:
    """The element on one line, with nothing in it that Markdown would act on."""
    return re.sub(r"[\\`*_\[\]{}|]", _as_entities, str(element).replace("\n", " "))


def _block(text: str) -> str:
    return f"\n\n{text}\n\n"


def _indented(text: str) -> str:
    return textwrap.indent(text.strip(), "    ")


class _Converter(MarkdownConverter):
    """markdownify writes for GitHub. These methods replace what the stricter engines misread."""

    def process_tag(self, node: Tag, parent_tags: Any = None) -> str:
        text: str = super().process_tag(node, parent_tags)  # type: ignore[misc]
        name = escape(str(node.get("id", "")))
        if not name or "_noformat" in parent_tags or node.name in _TABLE_PARTS:
            return text
        anchor = f'<a id="{name}"></a>'
        if re.fullmatch(r"h\d", node.name) and (heading := re.fullmatch(r"\s*(#+) (.*)\s*", text)):
            is_simple = re.fullmatch(r"[\w-]+", name)
            words = f"{heading[2]} {{#{name}}}" if is_simple else anchor + heading[2]
            return _block(f"{heading[1]} {words}")
        if node.name == "li":
            return re.sub(r"\A\s*\S+ (?:\[[ x]\] )?", lambda mark: mark[0] + anchor, text)
        return _block(anchor) + text if text.startswith("\n") else anchor + text

    def process_text(self, el: Any, parent_tags: Any = None) -> str:
        text: str = super().process_text(el, parent_tags)  # type: ignore[misc]
        above = el.previous_sibling
        may_open_a_line = above is None or above.name not in _INLINE_TAGS or not above.text
        is_plain = may_open_a_line and "_noformat" not in parent_tags
        return _STARTS_TEXT.sub(_as_entities, text) if is_plain else text

    def escape(self, text: str, parent_tags: Any) -> str:
        text = _SPECIAL.sub(r"\\\g<0>", escape(text, quote=False))
        if "_inline" in parent_tags:
            return text.replace("#", "\\#")
        return _STARTS_LINE.sub(_as_entities, text)

    def _kept(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text if "_noformat" in parent_tags else f"<{el.name}>{text}</{el.name}>"

    convert_abbr = convert_del = convert_ins = convert_mark = convert_q = convert_s = _kept
    convert_small = convert_sub = convert_sup = convert_u = _kept

    def _emphasis(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Asterisks, where the neighbouring characters leave no doubt about them."""
        before, after = (n or " " for n in (el.previous_sibling, el.next_sibling))
        around = before[-1] + after[0] if isinstance(before, str) and isinstance(after, str) else ""
        is_clear = re.fullmatch(r"[\s(][\s.,:;)]", around) and text == text.strip(" \n*\\")
        if not (text and is_clear) or "*" in text or {"b", "em", "i", "strong"} & parent_tags:
            return self._kept(el, text, parent_tags)
        mark = "**" if el.name in ("strong", "b") else "*"
        return text if "_noformat" in parent_tags else mark + text + mark

    convert_b = convert_em = convert_i = convert_strong = _emphasis

    def _literal(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text if "_noformat" in parent_tags else f"<span>{_as_html(el)}</span>"

    convert_audio = convert_kbd = convert_math = convert_samp = convert_video = _literal

    def convert_code(self, el: Tag, text: str, parent_tags: Any) -> str:
        if "_noformat" in parent_tags:
            return text
        code = el.text.replace("\n", " ")
        is_simple = code == code.strip() and code and not re.search(r"[`|]|\\$", code)
        follows_code = getattr(el.previous_sibling, "name", None) == "code"
        return f"`{code}`" if is_simple and not follows_code else _as_html(el)

    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        if "_inline" in parent_tags:
            return f"<code>{self.escape(' '.join(el.text.split()), parent_tags)}</code>"
        styles = " ".join(el.parent.get_attribute_list("class") if el.parent else ())
        language = "".join(re.findall(r"language-(\S+)", styles)[:1])
        return _block(fenced(el.text.rstrip(), language))

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        is_link = el.has_attr("href") and "_noformat" not in parent_tags
        return f"[{' '.join(text.split())}]({_url(el['href'])})" if is_link else text

    def convert_img(self, el: Tag, text: str, parent_tags: Any) -> str:
        words = self.escape(" ".join(str(el.get("alt", "")).split()), parent_tags)
        sizes = (f'{key}="{el[key]}"' for key in ("width", "height") if el.has_attr(key))
        size = " ".join(item for item in sizes if re.fullmatch(r'\w+="[\w%;.]+"', item))
        picture = f"![{words}]({_url(el.get('src'))})" + (f"{{ {size} }}" if size else "")
        return picture if el.has_attr("src") else _as_html(el)

    def convert_br(self, el: Tag, text: str, parent_tags: Any) -> str:
        return "<br>"

    def convert_input(self, el: Tag, text: str, parent_tags: Any) -> str:
        return "[x]" if el.has_attr("checked") else "[ ]"

    def convert_span(self, el: Tag, text: str, parent_tags: Any) -> str:
        if _is(el, "kb-lesson__line") and el.previous_sibling:  # the site's CSS gives it a line
            return f"<br>{text}"
        return f"<u>{text}</u>" if _is(el, "kb-broken") else text

    def convert_dt(self, el: Tag, text: str, parent_tags: Any) -> str:
        return _block(f"**{text.strip()}**")

    def convert_dd(self, el: Tag, text: str, parent_tags: Any) -> str:
        return _block(text.strip())

    def convert_ul(self, el: Tag, text: str, parent_tags: Any) -> str:
        """The items arrive with dashes, and those of a numbered list are counted here."""
        if "_inline" in parent_tags:
            return text
        start = str(el.get("start", "1"))
        numbers = count(int(start) if re.fullmatch("[0-9]{1,9}", start) else 1)
        if el.name == "ol":
            text = re.sub(r"(?m)^- ", lambda _: f"{next(numbers)}. ", text)
        is_loose = "\n\n    " in text
        return _block(text.strip() if is_loose else text.strip().replace("\n\n", "\n"))

    convert_ol = convert_ul

    def convert_li(self, el: Tag, text: str, parent_tags: Any) -> str:
        text = text.strip()
        if "_inline" in parent_tags:
            return f"{text}<br>"
        if not text or _BLOCK.match(text):  # nothing but text may share the line of the item's mark
            text = f"&#8203;\n\n{text}"
        return _block(f"- {_indented(text).lstrip()}")

    def convert_blockquote(self, el: Tag, text: str, parent_tags: Any) -> str:
        quoted = textwrap.indent(text.strip(), "> ", lambda line: True)
        return f" {text} " if "_inline" in parent_tags else _block(quoted)

    def convert_div(self, el: Tag, text: str, parent_tags: Any) -> str:
        if _is(el, "kb-embed"):
            return self.convert_blockquote(el, text, parent_tags)
        if "_inline" in parent_tags:
            return f" {text.strip()} "
        if el.name == "div" and not _is(el, "admonition"):
            return _block(text.strip())
        first = el.find(True, recursive=False)
        is_titled = first and (first.name == "summary" or _is(first, "admonition-title"))
        title, _, body = text.strip().partition("\n\n") if is_titled else ("", "", text)
        title = " ".join(title.split())
        mark = "!!!" if el.name == "div" else "???+" if el.has_attr("open") else "???"
        styles = (name for name in el.get_attribute_list("class") if name != "admonition")
        return _block(f'{mark} {next(styles, "note")} "{title}"\n\n{_indented(body)}'.rstrip())

    convert_details = convert_div
    convert_summary = convert_dd

    def convert_td(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f" {' '.join(text.split())} |"

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text if "_inline" in parent_tags else f"|{text}\n"

    def convert_table(self, el: Tag, text: str, parent_tags: Any) -> str:
        """The header is as wide as the widest row, since the engines drop any cell beyond it."""
        rows = [line for line in text.split("\n") if line.startswith("|")]
        if "_inline" in parent_tags or not rows:
            return text.replace(" |", " ")
        caption = "\n".join(line for line in text.split("\n") if not line.startswith("|"))
        width = max(row.count(" |") for row in rows)
        styles = [str(cell.get("style")) for cell in el.find_all(["th", "td"], limit=width)]
        rule = [":-:" if "center" in s else "--:" if "right" in s else "---" for s in styles]
        header = rows[0] + " |" * (width - rows[0].count(" |"))
        return _block(caption.strip()) + _block(
            "\n".join([header, f"| {' | '.join(rule)} |", *rows[1:]])
        )
