"""The `regex` or the `pattern` of a check or a trigger."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from kb.checks.expressions import Expression
from kb.checks.patterns import Pattern
from kb.errors import KbError


@lru_cache(maxsize=4096)
def expression(source: str) -> Expression:
    _require_as_meant(source)
    return Expression(source)


def pattern(fields: Mapping[str, Any], *, by_ending: bool) -> Pattern:
    source, language = fields["pattern"], fields.get("language")
    if not (isinstance(source, str) or "context" in source):
        raise KbError("its regex or pattern must be text in single quotes")
    _require_as_meant(source)
    if not (isinstance(language, str) and language):
        raise KbError("a pattern needs a language, such as language: python")
    return Pattern(source, language, by_ending=by_ending)


def _require_as_meant(source: Any) -> None:
    from kb.text.secrets import MASK

    if MASK * 8 in str(source):
        raise KbError("it holds a secret, which kb masks. Match the secret's shape instead")
    if "\b" in source:
        raise KbError(
            "in double quotes, \\b is a backspace. Use single quotes, or in JSON write \\\\b"
        )
