"""Keeping the baseline's findings accepted while their files and the text of their links change."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from kb.lint import baseline, rules
from kb.lint.baseline import Key, hashed
from kb.resolve.workspace import Workspace
from kb.text.names import name_of, nfc
from kb.write import private
from kb.write.edits import Rewrite


def carried(
    before: Workspace, after: Workspace, homes: Mapping[str, Sequence[str]]
) -> list[Rewrite]:
    """The new baseline, if it changes. `homes` lists the files that each changed file becomes."""
    accepted = baseline.load(before.settings)
    affected = {key.path for key in accepted}
    homes = {old: new for old, new in homes.items() if affected & {nfc(old), hashed(nfc(old))}}
    if not homes:
        return []
    was, now = _keys(before, list(homes)), _keys(after, [p for new in homes.values() for p in new])
    hidden = set(map(nfc, private.among(after, (p for new in homes.values() for p in new))))
    left = accepted.copy()
    moved: Counter[Key] = Counter()
    for old, new in homes.items():
        for old_key, new_key in _pairs(was[old], [key for path in new for key in now[path]]):
            moved[new_key] += baseline.take(left, old_key)
    first_home = {nfc(old): nfc(new[0]) for old, new in homes.items()}
    first_home |= {hashed(old): hashed(new) for old, new in first_home.items()}
    for key, count in left.items():
        moved[key._replace(path=first_home.get(key.path, key.path))] += count
    updated: Counter[Key] = Counter()
    for key, count in (+moved).items():
        updated[key.hidden() if key.path in hidden else key] += count
    if updated == accepted:
        return []
    return [Rewrite.to(before.settings, before.settings.baseline, baseline.as_text(updated))]


def _keys(workspace: Workspace, paths: Sequence[str]) -> dict[str, list[Key]]:
    notes = [note for path in paths for note in workspace.store.notes_in(path)]
    found = [*rules.reading_problems(workspace), *rules.links(workspace, notes)]
    if workspace.settings.lint.get("stale-path") in ("error", "warning"):
        found += rules.stale_paths(workspace)
    by_path = defaultdict(list)
    for finding in sorted(found, key=lambda finding: (finding.line, finding.column)):
        by_path[finding.path].append(Key.of(finding))
    return by_path


def _pairs(old: list[Key], new: list[Key]) -> Iterator[tuple[Key, Key]]:
    """Pair each rule's old and new findings in order or, if their counts differ, by target."""
    for rule in {key.rule for key in old}:
        olds, news = ([key for key in keys if key.rule == rule] for keys in (old, new))
        if len(olds) == len(news):
            yield from zip(olds, news, strict=True)
            continue
        waiting = defaultdict(list)
        for key in reversed(news):
            waiting[name_of(key.target)].append(key)
        for key in olds:
            if same := waiting[name_of(key.target)]:
                yield key, same.pop()
