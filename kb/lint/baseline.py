"""The findings that a team has accepted for now.

A finding is recorded by file, rule and target, with a count and no line, so edits around it and
merges of the baseline itself leave it recorded.
"""

import json
from collections import Counter
from typing import NamedTuple

from kb.errors import KbError
from kb.model import Finding
from kb.settings import Settings
from kb.text.lines import read_text
from kb.text.names import nfc

VERSION = 1


class Key(NamedTuple):
    path: str
    rule: str
    target: str

    @classmethod
    def of(cls, finding: Finding) -> "Key":
        return cls(nfc(finding.path), finding.rule, nfc(finding.target or ""))


class Sifted(NamedTuple):
    new: list[Finding]
    known: int
    removable: list[Key]  # recorded, and since mended


def record(findings: list[Finding]) -> Counter[Key]:
    return Counter(Key.of(finding) for finding in findings if finding.severity != "info")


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


def sift(findings: list[Finding], accepted: Counter[Key]) -> Sifted:
    left = accepted.copy()
    new = []
    for finding in findings:
        key = Key.of(finding)
        if left[key] > 0:
            left[key] -= 1
        else:
            new.append(finding)
    return Sifted(new, len(findings) - len(new), sorted(+left))
