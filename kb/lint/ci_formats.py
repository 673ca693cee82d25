"""Findings for CI services, whose paths start at the top of the repository."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from urllib.parse import quote

from kb import __version__
from kb.lint.baseline import Key
from kb.lint.rules import RULES, Rule, described
from kb.model import Finding
from kb.text.lines import digest_of

Locate = Callable[[str], str]

# `kb check` reports under this name. It is no lint rule, so the settings cannot switch it off.
FORBIDDEN = "forbidden"
_RULES = RULES | {
    FORBIDDEN: Rule(
        "error",
        "The code has what a card forbids.",
        "Read the card. To let this line pass, add `kb-allow: NOTE-ID` in a comment.",
    )
}


def escaped_for_github(text: str, also: str = "") -> str:
    for character in "%\r\n" + also:
        text = text.replace(character, f"%{ord(character):02X}")
    return text


def github(findings: Sequence[Finding], locate: Locate) -> str:
    return "\n".join(
        f"::{finding.severity.replace('info', 'notice')} "
        f"file={escaped_for_github(locate(finding.path), ':,')},"
        f"line={finding.line},col={finding.column},"
        f"title={finding.rule}::{escaped_for_github(described(finding))}"
        for finding in findings
    )


def _fingerprints(findings: Sequence[Finding]) -> list[str]:
    """Unique, and unchanged when lines shift, so that a service can tell old from new."""
    seen: Counter[Key] = Counter()
    prints = []
    for finding in findings:
        key = Key.of(finding)
        seen[key] += 1
        prints.append(digest_of(json.dumps([*key, seen[key]]).encode()))
    return prints


def sarif(findings: Sequence[Finding], locate: Locate) -> str:
    """Braces are doubled, as SARIF keeps single ones for placeholders.

    `primaryLocationLineHash` is the only fingerprint that GitHub reads.
    """
    rules = [
        {
            "id": name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": f"{rule.summary} {rule.advice}"},
            "help": {"text": rule.advice},
            "defaultConfiguration": {"level": rule.severity.replace("info", "note")},
        }
        for name, rule in _RULES.items()
    ]
    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": list(_RULES).index(finding.rule),
            "level": finding.severity.replace("info", "note"),
            "message": {"text": described(finding).replace("{", "{{").replace("}", "}}")},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(locate(finding.path))},
                        "region": {"startLine": finding.line, "startColumn": finding.column},
                    }
                }
            ],
            "partialFingerprints": {"kb/v1": fingerprint, "primaryLocationLineHash": fingerprint},
        }
        for finding, fingerprint in zip(findings, _fingerprints(findings), strict=True)
    ]
    run = {
        "tool": {"driver": {"name": "kb", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def gitlab(findings: Sequence[Finding], locate: Locate) -> str:
    severities = {"error": "major", "warning": "minor", "info": "info"}
    issues = [
        {
            "description": described(finding),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": severities[finding.severity],
            "location": {"path": locate(finding.path), "lines": {"begin": finding.line}},
        }
        for finding, fingerprint in zip(findings, _fingerprints(findings), strict=True)
    ]
    return json.dumps(issues, indent=2)


FORMATS = {"github": github, "sarif": sarif, "gitlab": gitlab}
