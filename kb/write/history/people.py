"""Taking people's names and addresses out of a commit message."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from kb.git import Commit
from kb.write.history.commits import is_bot

_SOMEONE = "a contributor"
# A trailer that credits people. "Generated-by" and the like credit a tool.
_CREDIT = re.compile(
    r"(?im)^\W{0,8}(?!generated|assisted|made|created|caused|blocked|superseded|replaced)"
    r"(?:[\w-]{1,30}[- ]by|cc|(?:co-?)?authors?|from|reviewers?|thanks(?:[- ]to)?|credits?): *(.+)"
)
_ADDRESS = (
    r"(?<![\w.+'-])(?!git@)[\w.+'-]{1,64}@(?!\d+\.\d)(?:[^\W_][\w-]{0,62}\.){1,8}"
    r"(?!(?:png|jpe?g|svg|service)\b)[^\W\d_]{2,24}"
)
# `scheme://user@host` is a server, `git@host` a repository, and `action@1.2.beta` a version.
_ADDRESS_IN_TEXT = re.compile(rf"(?P<server>://[^\s/]*)|(?:mailto:)?<?{_ADDRESS}>?")
_PERSON = re.compile(rf"\s*(?P<name>.*?)[\s<(]*(?P<address>{_ADDRESS}|(?<=<)[^<>\s]+(?=>)|$)")
_NO_REPLY = re.compile(r"(?i)no-?reply@")  # as a coding agent signs
_NAME = re.compile(r"[^\W\d_][\w.'’-]*(?: [\w.'’-]+){0,3}")
_HANDLE = re.compile(
    r"(?i)(\b(?:by|thanks|thanks to|cc|per|user) )?(?<![\w`/])@([\w-]{2,39})(?![\w/(-])"
)


class _Person(NamedTuple):
    name: str
    address: str


def _in(text: str) -> Iterator[_Person]:
    """The people in a list such as `Ann Lee <ann@example.com>, Bo Chen and @cy`."""
    for item in re.split(r",|;| and ", text[:1000]):
        found = _PERSON.match(item)
        assert found is not None
        name = re.sub(r"\s*[(\[#].*", "", found["name"]).strip(" \"'@.")
        is_name = _NAME.fullmatch(name) and not (" " in name and name.split()[-1].islower())
        is_tool = is_bot(f"{name} <{found['address']}>") or _NO_REPLY.match(found["address"])
        if (found["address"] or is_name) and not is_tool:
            yield _Person(name, found["address"])


def _credited(commit: Commit) -> Iterator[_Person]:
    return (person for listed in _CREDIT.findall(commit.body) for person in _in(listed))


class People:
    """Those who wrote some commits, or whom their trailers name."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        self._commits = commits
        people = {person for author in {c.author for c in commits} for person in _in(author)}
        people.update(person for commit in commits for person in _credited(commit))
        self._names = sorted({name for name, _ in people if name}, key=len, reverse=True)
        logins = (address.partition("@")[0].rpartition("+")[2] for _, address in people)
        self._handles = {handle.lower() for handle in (*logins, *self._names)}

    def left_out(self, commit: Commit) -> str:
        """The commit's message without people."""
        text = _ADDRESS_IN_TEXT.sub(lambda m: m["server"] or "(address removed)", commit.message)
        text = _HANDLE.sub(
            lambda m: (m[1] or "") + _SOMEONE if m[1] or m[2].lower() in self._handles else m[0],
            text,
        )
        folded = text.casefold()
        for name in self._names:
            if name.split()[0].casefold() in folded:
                text = re.sub(_pattern_for(name), _SOMEONE, text)
        # Those who took part in this commit also go by one part of their name.
        for name, _ in (*_in(commit.author), *_credited(commit)):
            for part in name.split() if " " in name or name not in commit.author else ():
                if len(part) > 2 and part.istitle() and part in text and self._is_no_word(part):
                    text = re.sub(
                        rf"(?<![\w`/.-]){re.escape(part)}(?![\w`/-]|\.\w| the\b)", _SOMEONE, text
                    )
        return text

    def _is_no_word(self, part: str) -> bool:
        """Mark and Page are words too, which shows where any message has them in small letters."""
        return part.lower() not in self._words

    @cached_property
    def _words(self) -> set[str]:
        return {word.strip(".,:;") for commit in self._commits for word in commit.message.split()}


def _pattern_for(name: str) -> str:
    """A name of one word may be any word, so it counts only after "by"."""
    spelled = r"\s+".join(map(re.escape, name.split()))
    if name.isalpha() and name.lower() == name.upper():  # Chinese has no capitals, and no spaces
        return spelled if name[1:] else r"(?!)"
    return rf"(?i)(?<!\w){spelled}(?!\w)" if " " in name else rf"(?<=\bby ){spelled}(?!\w)"
