"""Taking people's names and addresses out of a commit message."""

import re
from collections.abc import Sequence

from kb.git import Commit

_SOMEONE = "a contributor"
_PERSON = re.compile(r"(?im)^(?:[\w-]{1,30}-by: +)?([^<>:\n]{1,80}?) +<([^<>\s]{1,200})>$")
_PROGRAM = re.compile(r"(?i)\bbot\b|\bactions?\b|^no-?reply@")
# `git@host:path` is a repository, and `action@v1.2` a version.
_ADDRESS = re.compile(
    r"<?(?<![\w.+:/-])(?!git@)[\w.+-]{1,64}@(?:[a-zA-Z][\w-]{0,62}\.){1,8}"
    r"(?!png|jpe?g|svg|service)[a-zA-Z]{2,24}\b>?"
)
_HANDLE = re.compile(
    r"(?i)(\b(?:by|thanks|thanks to|cc|per|user) )?(?<![\w`/])@([\w-]{2,39})(?![\w/(-])"
)


class People:
    """Those who wrote some commits, or whom their trailers name."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        said = {commit.author for commit in commits}
        said.update(
            line
            for c in commits
            if "<" in c.body
            for line in c.body.split("\n")
            if line[-1:] == ">"
        )
        people = [m.groups() for m in map(_PERSON.match, said) if m and "@" in m[2]]
        people = [person for person in people if not any(map(_PROGRAM.search, person))]
        self._names = sorted({name for name, _ in people if name.strip()}, key=len, reverse=True)
        logins = (address.partition("@")[0].rpartition("+")[2] for _, address in people)
        self._handles = {handle.lower() for handle in (*logins, *self._names)}

    def left_out(self, text: str) -> str:
        """A name of one word may be any word, so it goes only after `by` or as an `@handle`."""
        text = _ADDRESS.sub("(address removed)", text)
        text = _HANDLE.sub(
            lambda m: (m[1] or "") + _SOMEONE if m[1] or m[2].lower() in self._handles else m[0],
            text,
        )
        for name in self._names:
            first, *others = name.split()
            if first in text:
                spelled = r"\s+".join(map(re.escape, [first, *others]))
                lead = r"(?<!\w)" if others else r"(?<=\bby )"
                text = re.sub(rf"{lead}{spelled}(?!\w)", _SOMEONE, text)
        return text
