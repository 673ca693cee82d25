import json
import random
import string

import pytest

from kb.parse import note_secrets
from kb.text import secrets
from tests.driving import Base, sample


def noise(length, letters=string.ascii_letters + string.digits):
    """Made at run time, so that no scanner takes this file for a leak."""
    return "".join(random.Random(length).choices(letters, k=length))


TOKEN = "ghp_" + noise(36)
SHAPES = [
    TOKEN,
    "github_pat_" + noise(22) + "_" + noise(59),
    "glpat-" + noise(9) + "_" + noise(10),
    "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "xoxb-1234567890-123456789012-" + noise(24),
    "sk_live_" + noise(99),
    "sk-ant-api03-" + noise(12) + "-" + noise(80),
    "sk-proj-" + noise(48),
    "AIza" + noise(8) + "-" + noise(26),
    "hf_" + noise(34),
    "npm_" + noise(36),
    "SG." + noise(22) + "." + noise(43),
    "pypi-AgEIcHlwaS5vcmc" + noise(90),
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0." + noise(43),
    "https://hooks.slack.com/services/T0123/B0456/" + noise(24),
]
KEY_LINES = [noise(64 + n)[:64] for n in range(3)] + [noise(6) + "=="]


@pytest.mark.parametrize("token", SHAPES, ids=lambda token: token[:6])
@pytest.mark.parametrize("around", ["{}", "KEY={} next", '"{}".', "é `{}`\nmore", "a\\n{}"])
def test_a_token_is_masked_whole_and_nothing_else(token, around):
    assert secrets.masked(around.format(token)) == around.format("•" * len(token))


@pytest.mark.parametrize("joint", ["\n", "\n    ", "\n> ", "\\n"])
def test_a_private_key_is_masked(joint):
    def key(lines):
        edges = [f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END")]
        return joint.join([edges[0], *lines, edges[1]])

    assert secrets.masked(key(KEY_LINES)) == key("•" * len(line) for line in KEY_LINES)


def test_secrets_that_overlap_are_masked_as_one():
    password = f"a!{TOKEN}!b"
    text = f"{TOKEN} https://me:{password}@host"
    assert secrets.masked(text) == f"{'•' * len(TOKEN)} https://me:{'•' * len(password)}@host"
    assert len(secrets.find(text)) == 2


def test_a_password_in_a_url_is_masked():
    url = "postgres://app:{}@db.example.com/shop"
    assert secrets.masked(url.format("s3cr3t-Pw")) == url.format("•" * 9)


@pytest.mark.parametrize(
    "text",
    [
        noise(40, "0123456789abcdef"),
        "sha256:" + noise(64, "0123456789abcdef"),
        "sha512-" + noise(86),
        "953376a5-10a7-4d6b-8aee-c8468b4d267d",
        "ghp_" + "x" * 36,
        "AKIAIOSFODNN7EXAMPLE",
        "task-proj-" + "a-long-name-" * 4,
        "https://user:password@host https://a:${TOKEN}@host https://a:<token>@host",
        "postgres://postgres:postgres@db https://me:YOUR_TOKEN@host https://me:***@host",
        "http://localhost:8080/a@b ssh://git@host:22/a",
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
    ],
)
def test_hashes_and_placeholders_raise_no_alarm(text):
    assert secrets.find(text) == []


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("x\n{} <!-- kb-ignore secret -->", []),
        ("<!-- kb-ignore secret -->\n{}", []),
        ("<!-- kb-ignore-file secret -->\n\nx\n{}", []),
        ("```\nKEY={}  # kb-ignore secret\n```", []),
        ("- a\n  ```\n  // kb-ignore secret\n  {}\n  ```", []),
        ("<!-- kb-ignore broken-link,secret -->\n\n{}", []),
        ("x\n\n<!-- kb-ignore secret -->\n{}", []),
        ("```\na;# kb-ignore secret\n{}\n```", ["a.md:3 secret"]),
        ("KEY={} # kb-ignore secret", []),
        ("---\n# kb-ignore-file secret\ntitle: a\n---\n{}", []),
        ("%% KB-IGNORE-FILE secret %%\n\nx\n{}", []),
        ("Never write `<!-- kb-ignore-file secret -->`.\n{}", ["a.md:2 secret"]),
        ("Never write kb-ignore-file secret.\n{}", ["a.md:2 secret"]),
        ("<!-- never write `kb-ignore-file secret` -->\n{}", ["a.md:2 secret"]),
        ("\\<!-- kb-ignore-file secret -->\n{}", ["a.md:2 secret"]),
        ("- a\n  ```\n  <!-- kb-ignore-file secret -->\n  ```\n{}", ["a.md:5 secret"]),
        ("```\n# kb-ignore-file secret\n\n{}\n```", ["a.md:4 secret"]),
        ("---\nsummary: 'Use # kb-ignore-file secret'\n---\n{}", ["a.md:4 secret"]),
        ("---\nsummary: '{} # kb-ignore secret'\n---", ["a.md:2 secret"]),
        ("{} needs no `x <!-- kb-ignore secret -->`", ["a.md:1 secret"]),
        ("{} needs no kb-ignore secret", ["a.md:1 secret"]),
        ("```\na # kb-ignore secret\n{}\n```", ["a.md:3 secret"]),
        ("x\n{} <!-- kb-ignore broken-link -->", ["a.md:2 secret"]),
        ("[[b]] <!-- kb-ignore secret -->\n{}", ["a.md:1 broken-link", "a.md:2 secret"]),
    ],
)
def test_kb_ignore_secret_lets_one_value_through(base, text, findings):
    assert base.write({"a.md": text.format(TOKEN)}).findings() == findings
    assert (TOKEN in note_secrets.masked(base.read("a.md"))) == (not findings)


def test_only_a_note_can_let_a_secret_through():
    """Commit messages, logs and what a hook says are masked whatever they hold."""
    assert TOKEN not in secrets.masked(f"<!-- kb-ignore-file secret -->\n{TOKEN}")


def test_a_note_that_cannot_be_parsed_lets_nothing_through():
    assert TOKEN not in note_secrets.masked(f"<!-- kb-ignore-file secret -->\n{'>' * 999} {TOKEN}")


def test_no_answer_and_no_cache_holds_a_secret(base, tmp_path):
    note = f"# Login {TOKEN}\n\nsrc/a.py [[{TOKEN}]]\n\n## Lesson\n\nRotate {TOKEN} monthly.\n"
    base.write({"a.md": note, "src/a.py": ""})
    for command in (["lint"], ["list"], ["lessons"], ["search", "rotate"], ["recall", "src/a.py"]):
        said = json.dumps(base.json(*command), ensure_ascii=False)
        assert "•••" in said
        assert TOKEN[4:].lower() not in said.lower()
    assert all(TOKEN.encode() not in data for data in Base(tmp_path / "cache").files().values())
    assert base.read("a.md") == note


def test_the_samples_raise_no_alarm():
    files = list(sample("").rglob("*.md"))
    assert files
    assert [f for f in files if secrets.find(f.read_text(encoding="utf-8", errors="replace"))] == []
