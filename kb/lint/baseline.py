"""The findings that a team has accepted for now.

A finding is recorded by file, rule and target, with a count and no line, so edits around it and
merges of the baseline itself leave it recorded. The baseline is committed, so a private note's
findings are recorded under hashes.
"""

import json
from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from kb.errors import KbError
from kb.model import Finding
from kb.settings import Settings
from kb.text.lines import digest_of, read_text
from kb.text.names import nfc

VERSION = 1
_PRIVATE = "private:"


class Key(NamedTuple):
    path: str
    rule: str
    target: str

    @classmethod
    def of(cls, finding: Finding) -> "Key":
        return cls(nfc(finding.path), finding.rule, nfc(finding.target or ""))

    def hidden(self) -> "Key":
        return Key(hashed(self.path), self.rule, hashed(self.target))


def hashed(text: str) -> str:
    return text if text.startswith(_PRIVATE) else _PRIVATE + digest_of(text.encode())


class Sifted(NamedTuple):
    new: list[Finding]
    known: int
    removable: list[Key]  # recorded, and since mended


def record(findings: list[Finding], private: Container[str]) -> Counter[Key]:
    """`private` holds the paths of the private notes."""
    keys = ((Key.of(f), f.path in private) for f in findings if f.severity != "info")
    return Counter(key.hidden() if is_private else key for key, is_private in keys)


def as_text(counts: Counter[Key]) -> str:
    rows = [
        "\n    " + json.dumps({**key._asdict(), "count": count}, ensure_ascii=False)
        for key, count in sorted(counts.items())
    ]
    return f'{{\n  "version": {VERSION},\n  "findings": [{",".join(rows)}\n  ]\n}}\n'


def load(settings: Settings) -> Counter[Key]:
    file = settings.root / settings.baseline
    counts: Counter[Key] = Counter()
    if not file.exists():
        return counts
    try:
        saved = json.loads(read_text(file))
        if saved["version"] > VERSION:
            raise KbError(f"{file} was written by a newer kb. Upgrade kb to read it.")
        for row in saved["findings"]:
            counts[Key(*(str(row[name]) for name in Key._fields))] += int(row["count"])
    except (ValueError, TypeError, KeyError) as error:
        raise KbError(
            f"{file} is not a lint baseline ({error!r}). Mend it, or run kb lint --write-baseline."
        ) from None
    return counts


def take(accepted: Counter[Key], key: Key) -> bool:
    """Use up one record of this finding, plain or hashed. False if none is left."""
    for recorded in (key, key.hidden()) if accepted else ():
        if accepted[recorded] > 0:
            accepted[recorded] -= 1
            return True
    return False


def sift(findings: list[Finding], accepted: Counter[Key]) -> Sifted:
    left = accepted.copy()
    new = [finding for finding in findings if not take(left, Key.of(finding))]
    # A hashed finding may be that of a note which only a teammate has.
    removable = sorted(key for key in +left if not key.path.startswith(_PRIVATE))
    return Sifted(new, len(findings) - len(new), removable)
