"""Code blocks, coloured by Pygments with the class names that Material styles."""

import re
from functools import cache
from html import escape

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_LONGEST_COLOURED = 50_000  # some lexers are slow on long input, and nobody reads a dump in colour
_INFO = re.compile(r"(?:([\w+#-]{1,30})(?:[\s:,{]+|$))?(.*)")
_TITLE = re.compile(r"""title=["']([^"']*)|^([^={}]+)$""")
_formatter: "HtmlFormatter[str]" = HtmlFormatter(nowrap=True)


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def code_block(code: str, info: str) -> str:
    word, rest = _INFO.findall(info.strip())[0]
    language = word.lower()
    lexer = _lexer(language) if language and len(code) <= _LONGEST_COLOURED else None
    body = highlight(code, lexer, _formatter) if lexer else escape(code, quote=False)
    classes = f"highlight language-{language}" if language else "highlight"
    title = "".join(next(iter(_TITLE.findall(rest)), ""))
    caption = f'<span class="filename">{escape(title)}</span>' if title else ""
    # A block that scrolls sideways has to be reachable by keyboard.
    return f'<div class="{classes}">{caption}<pre><code tabindex="0">{body}</code></pre></div>\n'
