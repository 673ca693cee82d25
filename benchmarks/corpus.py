"""A seeded knowledge base of any size: `python -m benchmarks.corpus FOLDER NOTES`.

A note is about 2.5 KB, with front matter, lists, code, a lesson, two cited files and five
wiki-links. One note in five is an entry, and one in a hundred has a broken link.
"""

import datetime
import random
import sys
from itertools import accumulate, product
from pathlib import Path

_FILLERS = [
    "the",
    "of",
    "to",
    "a",
    "in",
    "that",
    "is",
    "it",
    "for",
    "was",
    "on",
    "when",
    "with",
    "not",
    "as",
    "by",
    "this",
    "but",
    "from",
]
_CARD = """\
---
title: {title}
type: {type}
date: {date}
tags: [{tags}]
---

## Problem

{problem} It began with [[{links[0]}]].

## Root Cause

{cause}

```python
def {function}(rows):
    return rows[[0, 2]].{method}()
```

## Solution

1. {steps[0]}
2. **{stress}** {steps[1]}
3. {steps[2]} Compare [[{links[1]}#Solution|the earlier fix]].

## Prevention

{lesson}

## Files Changed

- `{files[0]}` - {remarks[0]}
- `{files[1]}` - {remarks[1]}

## Related

- [[{links[2]}]] - {remarks[2]}
- [[{links[3]}]] - {remarks[3]}
- [[{links[4]}]] - {remarks[4]}
"""


class Writer:
    """Pronounceable words whose frequencies follow Zipf's law, as real ones do."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        sounds = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
        made = (
            "".join(self.random.choices(sounds, k=self.random.randint(3, 5))) for _ in range(40_000)
        )
        self.words = _FILLERS + list(dict.fromkeys(made))
        self._weights = list(accumulate(1 / (rank + 1) for rank in range(len(self.words))))

    def phrase(self, length: int) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self._weights, k=length))

    def name(self, among: int = 3000) -> str:
        return self.words[self.random.randrange(len(_FILLERS), among)]

    def sentences(self, count: int) -> str:
        return " ".join(
            f"{self.phrase(8).capitalize()} `{self.name()}.{self.name()}()` {self.phrase(7)}."
            for _ in range(count)
        )


def write(folder: Path, count: int, seed: int = 7) -> None:
    writer = Writer(seed)
    chance = writer.random
    cards = [f"{writer.name()}-{writer.name()}-{number}" for number in range(count - count // 5)]
    fame = list(accumulate(1 / (rank + 25) for rank in range(len(cards))))
    for number in range(count):
        date = datetime.date(2022, 1, 1) + datetime.timedelta(chance.randrange(1500))
        links = chance.choices(cards, cum_weights=fame, k=5)
        if number % 100 == 50:
            links[-1] = f"not-written-yet-{number}"
        is_card = number < len(cards)
        path = f"cards/{cards[number]}" if is_card else f"journal/{date}-{writer.name()}-{number}"
        text = _CARD.format(
            title=f"{writer.name().capitalize()} {writer.phrase(4)} {number}",
            type="qa" if is_card else "journal",
            date=date,
            tags=", ".join(sorted({writer.name(120) for _ in range(3)})),
            problem=writer.sentences(4),
            cause=writer.sentences(4),
            function=writer.name(),
            method=writer.name(),
            stress=writer.phrase(3),
            steps=[writer.sentences(1) for _ in range(3)],
            lesson=writer.sentences(2),
            files=[f"src/{writer.name(40)}/{writer.name()}.py" for _ in range(2)],
            remarks=[writer.phrase(5) for _ in range(5)],
            links=links,
        )
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{path}.md").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3 or not sys.argv[2].isdigit():
        sys.exit(__doc__)
    write(Path(sys.argv[1]), int(sys.argv[2]))
