"""Credentials that were pasted into a text: known token shapes, private keys, passwords in URLs."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

MASK = "•"  # means nothing in Markdown, YAML, HTML or a URL

# The detectors of detect-secrets that know a token by its shape. Its others fire on hashes and
# prose. Only their patterns are used, so nothing is ever verified over the network.
_DETECTORS = """
    aws.AWSKeyDetector azure_storage_key.AzureStorageKeyDetector discord.DiscordBotTokenDetector
    github_token.GitHubTokenDetector gitlab_token.GitLabTokenDetector jwt.JwtTokenDetector
    mailchimp.MailchimpDetector openai.OpenAIDetector pypi_token.PypiTokenDetector
    sendgrid.SendGridDetector slack.SlackDetector square_oauth.SquareOAuthDetector
    stripe.StripeDetector telegram_token.TelegramBotTokenDetector""".split()
_NEWER_SHAPES = {
    "GitHub Token": r"github_pat_\w{40}",
    "API Key": r"sk-(?:ant|proj|svcacct|or)-[\w-]{32}|sk-[A-Za-z0-9]{40}|AIza[\w-]{35}",
    "Hugging Face Token": r"hf_[A-Za-z0-9]{34}",
    "npm Token": r"npm_[A-Za-z0-9]{36}",
    "AWS Secret Key": r"(?i:aws_?secret_?(?:access_?)?key)[\"'`\s:=]{1,6}([A-Za-z0-9/+]{40})",
}
# The detectors are slow, so they see only the text around a sign that is quick to look for: 16
# letters and digits in a row, or one of `_SIGNS`, with an `_OPENING` near it.
_STRIDE = 100  # one look at a sign covers this many characters after it
_AS_RUNS = bytes(ord("a" if chr(byte).isalnum() else " ") for byte in range(256))
_RUN = b"a" * 16
_SIGNS = (b"AIza", b"github_pat_", b"glpat-", b"sk-ant-", b"sk-proj-", b"sq0csp-", b"xox", b":AA")
_OPENING = re.compile(
    r"A[3BCKS][TIC][A-Z0-9]{17}|AccountKey=|gh[pousr]_|github_pat_|GR1348941|eyJ|-us\d|pypi-AgE"
    r"|gl(?:pat|[dfr]t|soat|cbt|imt|ptt|agent|oas)-|sk-(?:ant|proj|svcacct|or)-|sk-\w{20}|T3BlbkFJ"
    r"|SG\.|xox.-|hooks\.slack|sq0csp|k_live_|\d{8}:[\w-]{35}|AIza|hf_\w{34}|npm_\w{36}"
    r"|\.[\w-]{6}\.[\w-]{27}|(?i:aws.{0,20}(?:key|pwd|pw|pass|token))"
)
_REST_OF_TOKEN = re.compile(r"(?:[A-Za-z0-9+=]|[_.-]+(?=[A-Za-z0-9]))*")
_PRIVATE_KEY = re.compile(
    r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,7}-*"
    r"((?:(?:[\s>\"',]|\\[nr]){0,40}+(?:[A-Z][\w-]{2,20}: .{1,80}+|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:(?:[\s>\"',]|\\[nr]){0,40}+[A-Za-z0-9+/=]{1,15}+){0,2}+(?=(?:[\s>\"',]|\\[nr])*+-+END)"
    r"|(?:(?:[\s>\"',]|\\[nr]){0,40}+[A-Za-z0-9+/=]{16,}+)++)"
)
_KEY_TEXT = re.compile(r"(?<!\\)[A-Za-z0-9+/=]+|(?<=\\[nr])[A-Za-z0-9+/=]+")
_URL_PASSWORD = re.compile(r"://([^\s:/?#@\[\]\"'`]{0,200}):([^\s/?#\"'`]{1,300})@(?=[\w\[])")
_STAND_IN_PASSWORD = re.compile(
    r"(?i:(?:my|your|the|some|db|test|dummy|fake)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|pat|key)"
    r"|changeme|redacted|test|bar|[px]|x+|x-oauth-basic|\d{1,5})|[A-Z]+(?:_[A-Z]+)*|\W+"
    r"|[$%<{\[(].*[>}\])%]|\$\w+|%s"
)
_STAND_IN_TOKEN = re.compile(r"(?i)example|your|redacted|placeholder|x{12}|0{16}")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find(text: str) -> list[Secret]:
    """The secrets in `text`, in order. For a note, use `parse.note_secrets`."""
    found = sorted({*_tokens(text), *_private_keys(text), *_passwords(text)}, key=lambda s: s[1:])
    apart: list[Secret] = []
    for secret in found:
        if apart and secret.start < apart[-1].end:
            apart[-1] = apart[-1]._replace(end=max(apart[-1].end, secret.end))
        else:
            apart.append(secret)
    return apart


def masked(text: str, found: list[Secret] | None = None) -> str:
    """`text` with each secret hidden. Every line and column stays where it was."""
    parts, done = [], 0
    for kind, start, end in find(text) if found is None else found:
        hidden = MASK * (end - start)
        if kind == "Private Key":
            hidden = _KEY_TEXT.sub(lambda match: MASK * len(match[0]), text[start:end])
        parts += [text[done:start], hidden]
        done = end
    return "".join([*parts, text[done:]])


@cache
def _shapes() -> list[tuple[str, re.Pattern[str]]]:
    shapes = [(kind, re.compile(pattern)) for kind, pattern in _NEWER_SHAPES.items()]
    for name in _DETECTORS:
        module, _, detector = name.partition(".")
        found = getattr(import_module(f"detect_secrets.plugins.{module}"), detector)
        shapes += [(found.secret_type, pattern) for pattern in found.denylist]
    return shapes


def _places_of(sign: bytes, data: bytes) -> Iterator[int]:
    found = data.find(sign)
    while found >= 0:
        yield found
        found = data.find(sign, found + _STRIDE)


def _tokens(text: str) -> Iterator[Secret]:
    data = text.encode("ascii", "replace")  # a byte for each character
    runs = data.translate(_AS_RUNS)
    signs = [*_places_of(_RUN, runs), *(at for sign in _SIGNS for at in _places_of(sign, data))]
    for sign in signs:
        # A window, so that the time stays linear in a line of any length.
        start, position = max(sign - 100, 0), sign + _STRIDE
        window = text[start : position + 1200]
        if not _OPENING.search(window, 0, position - start + 60):
            continue
        for kind, shape in _shapes():
            for match in shape.finditer(window):
                first = start + match.start(1 if "AWS" in kind and shape.groups else 0)
                rest = _REST_OF_TOKEN.match(text, start + match.end(), first + 10_000)
                end = rest.end() if rest else start + match.end()
                before = text[max(first - 2, 0) : first]
                is_inside_word = before[-1:].isalnum() and before.isascii() and "\\" not in before
                is_inside_word &= kind != "Telegram Bot Token"  # it follows `bot` in a URL
                if not is_inside_word and not _STAND_IN_TOKEN.search(text, first, end):
                    yield Secret(kind, first, end)


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text:
        for match in _PRIVATE_KEY.finditer(text):
            yield Secret("Private Key", *match.span(1))


def _passwords(text: str) -> Iterator[Secret]:
    for match in _URL_PASSWORD.finditer(text):
        if match[1] != match[2] and not _STAND_IN_PASSWORD.fullmatch(match[2]):
            yield Secret("Password in a URL", *match.span(2))
