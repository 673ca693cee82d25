"""Adding entries to a journal that is one file, without changing a byte of what it holds."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from kb.errors import KbError, UnreadableError
from kb.extract import UNREVIEWED
from kb.model import Note
from kb.parse.records import NoteHead, Parsed
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store.loading import parsed
from kb.system import files
from kb.text.lines import Lines, decode
from kb.write.drafts.compose import Draft
from kb.write.drafts.heading_style import HeadingStyle
from kb.write.edits import Edit, applied, readable
from kb.write.markup import closed, code, escaped, fenced, with_headings_from, with_labels
from kb.write.turns import turn

_RULE = re.compile(r"\n\n((?:[-*_] ?){3,})\n+$")


def add(
    workspace: Workspace, path: str, drafts: Sequence[Draft], *, dry_run: bool
) -> tuple[Workspace, list[Note]]:
    """The workspace with the entries added, and the new entry for each draft."""
    file = workspace.settings.root / path
    try:
        if dry_run:
            data, parts = _with_entries(workspace.settings, path, files.current(file), drafts)
        else:
            real = Path(os.path.realpath(file))
            with turn(real.with_name(f".{real.name}.lock"), f"writing to {file}"):
                before = files.current(file)
                data, parts = _with_entries(workspace.settings, path, before, drafts)
                files.replace(file, before, data)
    except UnreadableError as error:
        raise KbError(f"{path}: {error}.") from None
    for draft in drafts:
        if draft.id or draft.stated.keys() - {"title", "tags"}:
            draft.remarks.append(
                f"an entry in {path} has no front matter, so yours is kept as text"
            )
    after = workspace.changed({path: decode(data)})
    return after, [after.store[after.store.ids.at(path, part)] for part in parts]


def _with_entries(
    settings: Settings, path: str, data: bytes | None, drafts: Sequence[Draft]
) -> tuple[bytes, list[int]]:
    """The file's new bytes, and the number of each new entry among the file's notes."""
    data = data or b""
    lines = Lines(decode(data))
    old = parsed(path, lines.text, settings)
    entries = old.heads[1:]
    style = HeadingStyle(lines, entries)
    forward = _runs_forward(entries)
    # Each new entry goes before the old one with this index.
    places = [_place(entries, str(draft.fields["date"]), forward) for draft in drafts]
    moments = [(draft.fields["date"], draft.fields["created_at"]) for draft in drafts]
    by_age = sorted(range(len(drafts)), key=moments.__getitem__)
    order = sorted(by_age if forward else reversed(by_age), key=places.__getitem__)
    parts = {index: places[index] + 1 + earlier for earlier, index in enumerate(order)}
    for pattern in style.patterns:
        headings = dict(
            zip(by_age, style.headings([drafts[i] for i in by_age], pattern), strict=True)
        )
        texts: dict[int, list[str]] = {}
        for index in order:
            text = _text(drafts[index], headings[index], style.level)
            texts.setdefault(places[index], []).append(text)
        after = readable(path, applied(data, _insertions(old, lines, texts)))
        heads = parsed(path, decode(after), settings, whole=False).heads
        new = set(parts.values())
        kept = [head.id for part, head in enumerate(heads) if part and part not in new]
        if len(heads) == len(old.heads) + len(drafts) and kept == [head.id for head in entries]:
            return after, [parts[index] for index in range(len(drafts))]
    raise KbError(
        f"an entry added to {path} would not be read as one. Check the file for an unclosed code "
        "block or comment, and give each entry a heading with a date."
    )


def _runs_forward(entries: Sequence[NoteHead]) -> bool:
    """Whether most entries are newer than the one above. Undated journals grow at the end."""
    dates = [head.date for head in entries if head.date]
    steps = Counter(above < below for above, below in pairwise(dates) if above != below)
    if steps[True] == steps[False]:
        return dates[0] < dates[-1] if dates else bool(entries)
    return steps[True] > steps[False]


def _place(entries: Sequence[NoteHead], date: str, forward: bool) -> int:
    """From the newest end of the file, the first place that the date fits."""
    if forward:
        older = (i + 1 for i in reversed(range(len(entries))) if entries[i].date <= date)
        return next(older, 0)
    return next((i for i, head in enumerate(entries) if head.date <= date), len(entries))


def _text(draft: Draft, heading: str, level: int) -> str:
    """An entry has no front matter here, so what matters of it opens the text."""
    branch = str(draft.fields.get("branch", ""))
    lead = [
        UNREVIEWED if draft.fields.get("reviewed") is False else "",
        "" if escaped(draft.title) in heading else f"**{escaped(draft.title)}**",
        f"Branch: {code(branch)}" if branch and escaped(branch) not in heading else "",
        f"Commit: {code(str(draft.fields['commit']))}" if "commit" in draft.fields else "",
        " ".join("#" + "-".join(tag.split()) for tag in draft.tag_names()),
    ]
    if others := [f"id: {draft.id}"] * bool(draft.id) + draft.others_lines():
        lead.append(fenced("\n".join(others)))
    body = with_headings_from(level + 1, draft.body) if level else with_labels(draft.body)
    text = "\n\n".join(filter(None, [*lead, closed(body)]))
    margin = "" if level else " " * (heading.index(" ") + 1)  # that of a list item's text
    return f"{heading}\n\n{textwrap.indent(text, margin)}".rstrip("\n")


def _insertions(old: Parsed, lines: Lines, texts: dict[int, list[str]]) -> Iterator[Edit]:
    """Edits that put each list of texts before the entry with that index, or after the last."""
    entries = old.heads[1:]
    starts = [lines.starts[head.line - 1] for head in entries]
    rules = [_RULE.search(lines.text, max(start - 200, 0), start) for start in starts[1:]]
    used = [rule[1] for rule in rules if rule]
    between = f"\n\n{used[0]}\n\n" if 2 * len(used) > len(rules) else "\n\n"
    for place, added in texts.items():
        text = between.join(added)
        if place < len(entries):
            at = starts[place]
            yield Edit(at, at, text + between)
            continue
        last_line = old.details[-1].spans[-1][1] if entries else len(lines.all)
        at = min(lines.starts[last_line], len(lines.text))
        above = lines.text[max(at - 200, 0) : at]
        blank = "\n" * (2 - min(len(above) - len(above.rstrip("\n")), 2)) if at else ""
        if _RULE.search(above + "\n"):  # each entry ends with a rule, the last one too
            text += between.rstrip("\n")
        else:
            text = between.lstrip("\n") + text
        yield Edit(at, at, blank + text + ("\n\n" if at < len(lines.text) else "\n"))
