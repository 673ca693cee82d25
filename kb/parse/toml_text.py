"""Loading TOML with every value kept as text, within the same limits as YAML."""

import re
import tomllib
from typing import Any

from frontmatter.default_handlers import BaseHandler

from kb.text import limits

_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
# tomllib takes quadratic time over a key of many parts, so such a key is refused beforehand.
_DEEP_KEY = re.compile(rf"(?m)(?:^|[\[{{,])(?:{_KEY_PART}){{{limits.FRONT_MATTER_DEPTH + 1}}}")


class _Handler(BaseHandler):
    """python-frontmatter's own handler for TOML needs a package that tomllib has replaced."""

    FM_BOUNDARY = re.compile(r"^\+{3}[ \t]*$", re.MULTILINE)

    def load(self, fm: str) -> dict[str, Any]:
        """Raises `ValueError` where `fm` is invalid."""
        try:
            values = None if _DEEP_KEY.search(fm) else tomllib.loads(fm, parse_float=str)
        except RecursionError:
            values = None
        if values is None:
            limits.check_front_matter(depth=limits.FRONT_MATTER_DEPTH + 1)
        count = 0

        def as_text(value: Any, depth: int) -> Any:
            nonlocal count
            count += 1
            limits.check_front_matter(values=count, depth=depth)
            if isinstance(value, dict):
                return {key: as_text(item, depth + 1) for key, item in value.items()}
            if isinstance(value, list):
                return [as_text(item, depth + 1) for item in value]
            return str(value).lower() if isinstance(value, bool) else str(value)

        return dict(as_text(values, 0))


HANDLER = _Handler()
