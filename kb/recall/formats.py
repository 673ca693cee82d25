"""Recalled lessons as text, as GitHub's annotations, and as Markdown."""

import re
from collections.abc import Callable

from kb.model import LineRange, Recall, RecalledLesson
from kb.parse import sentences
from kb.text.names import as_words, clipped, counted


def headline_of(lesson: RecalledLesson) -> str:
    """The headline with its marks. That of a dead end says by itself that it did not work."""
    marks = ["root cause"] * (lesson.kind == "root-cause") + ["stale"] * lesson.stale
    marks += ["unreviewed"] * (not lesson.reviewed)
    return lesson.headline + (f" ({', '.join(marks)})" if marks else "")


def advice_of(lesson: RecalledLesson) -> str:
    """The advice, less the sentences that the headline or the fix has too."""
    told = f"{lesson.headline} {lesson.fix or ''}".replace("`", "")
    return " ".join(
        s for s in sentences.split(lesson.advice) if s.replace("`", "").rstrip(".") not in told
    )


def _details(lesson: RecalledLesson, explained: bool = False) -> dict[str, str]:
    """What every format says of a lesson below its advice."""
    features = ", ".join(f"{name} {value:g}" for name, value in lesson.features.items())
    found = {
        "Fix": lesson.fix or "",
        "Why": "; ".join(lesson.reasons),
        "Confidence": f"{lesson.confidence:.2f}" * explained,
        "Features": features,
    }
    return {label: text for label, text in found.items() if text}


def lesson_text(lesson: RecalledLesson, *, full: bool = False, explained: bool = False) -> str:
    said = lesson.text if full and lesson.text != lesson.headline else advice_of(lesson)
    sources = ", ".join(f"{source.path}:{source.line}" for source in lesson.sources[:3])
    details = _details(lesson, explained) | {"Source": sources, "Id": lesson.id}
    lines = [f"## {headline_of(lesson)}", said, *(f"{k}: {text}" for k, text in details.items())]
    return "\n".join(filter(None, lines))


def left_out(count: int) -> str:
    return f"\n\n({counted(count, 'more lesson')} left out)" if count else ""


def as_text(recall: Recall, *, full: bool = False, explained: bool = False) -> str:
    text = "\n\n".join(
        lesson_text(lesson, full=full, explained=explained) for lesson in recall.lessons
    )
    return (text + left_out(recall.omitted)).strip()


def as_github(recall: Recall, from_root: Callable[[str], str]) -> str:
    """A notice at each place. `from_root` turns a note's path into one from the repository's top.

    GitHub shows ten notices for a step, so every lesson's first place comes before any second.
    """
    from kb.lint.ci_formats import escaped_for_github

    notices = []
    for lesson in recall.lessons:
        source = lesson.sources[0]
        note = LineRange(from_root(source.path), source.line, source.line)
        details = _details(lesson) | {"Source": f"{note.path}:{note.line}", "Id": lesson.id}
        lines = [headline_of(lesson), advice_of(lesson), *(f"{k}: {v}" for k, v in details.items())]
        message = escaped_for_github("\n".join(filter(None, lines)))
        title = escaped_for_github(clipped(f"Lesson: {lesson.title}", 200), ":,")
        for rank, place in enumerate(lesson.places or [note]):
            file = escaped_for_github(place.path, ":,")
            where = f"file={file},line={place.line},endLine={place.end_line}"
            notices.append((rank, f"::notice {where},title={title}::{message}"))
    return "\n".join(notice for _, notice in sorted(notices, key=lambda pair: pair[0]))


def as_markdown(recall: Recall, from_root: Callable[[str], str], *, full: bool = False) -> str:
    """For a job summary or a comment. A note's words stay words there, and mention nobody."""
    items = []
    for lesson in recall.lessons:
        places = [
            f"{p.path}:{p.line}" + f"-{p.end_line}" * (p.end_line > p.line) for p in lesson.places
        ]
        sources = (f"{from_root(source.path)}:{source.line}" for source in lesson.sources[:3])
        details = {
            **{label: _inert(text) for label, text in _details(lesson).items()},
            "Where": ", ".join(map(_code, places[:5])),
            "Source": ", ".join(map(_code, sources)),
            "Id": _code(lesson.id),
        }
        lines = [f"- **{_inert(headline_of(lesson))}**"]
        lines += [f"  - {label}: {text}" for label, text in details.items() if text]
        if said := lesson.text if full else advice_of(lesson):
            lines.insert(1, f"  - {_inert(said)}")
        items.append("\n".join(lines))
    listed = "\n".join(items) + left_out(recall.omitted)
    return f"### Lessons that may apply\n\n{listed}" if items else ""


def _inert(text: str) -> str:
    """One line in which code spans stay code, and nothing else is markup."""
    pieces = re.split(r"((?<!`)`[^`]+`(?!`))", " ".join(text.split()))
    pieces[::2] = [as_words(piece).replace("@", "@&#8203;") for piece in pieces[::2]]
    return "".join(pieces)


def _code(text: str) -> str:
    return f"`{' '.join(text.replace('`', ' ').split())}`"
