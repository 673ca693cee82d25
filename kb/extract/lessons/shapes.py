"""Telling a list of lessons from the details of one, by the shape of the parts."""

from collections.abc import Container

from kb.extract.lessons import prose
from kb.extract.tree.parts import Part
from kb.extract.unfilled import PLACEHOLDER_TITLE
from kb.text.words import gathers_lessons

MARKED = ("lesson", "dead-end")
TELLING = ("problem", "fix", "root-cause", "lesson", "summary", "decision")
HEADED = ("section", "titled", "group", "callout")
LISTED = ("item", "row")
_NEVER_TOPICS = ("status", "date", "source", "tags", "related", "purpose", "metadata", "reference")
_LONGEST_INTRODUCTION = 120  # characters


def substance(part: Part) -> list[Part]:
    """The children, less such things as `Date:`, `See also` and a blank form for new lessons."""
    return [
        child
        for child in part.children
        if (child.kind not in ("fact", "aside") and not PLACEHOLDER_TITLE.search(child.name))
        or _is_topic_after_all(child, part)
    ]


def _is_topic_after_all(part: Part, parent: Part) -> bool:
    """Whether a title such as `Dates` or `Templates` has advice below it, and so is a topic."""
    is_word = " " not in part.name and part.name.lower() not in _NEVER_TOPICS
    if part.shape == "item":
        is_plural = is_word and part.name.endswith("s")  # `Dates:` is a topic and `Date:` a field
        is_titled = part.title and not part.name.lower().startswith(_NEVER_TOPICS)
        return (is_plural and _advises(part, 4)) or bool(is_titled and prose.prescribes(part.text))
    said = [child for child in part.children if child.shape not in ("rule", "code")]
    is_named = part.shape == "section" and (is_word or len(parent.children) == 1)
    return is_named and bool(said) and all(_advises(c, 10) for c in said)


def _advises(part: Part, fewest_words: int) -> bool:
    return part.shape == "item" and prose.is_advice(part.text, fewest_words=fewest_words)


def opens_a_collection(part: Part) -> bool:
    """Whether a title such as `Known issues` stands over several lessons."""
    is_bare = part.shape != "item" or (part.children and part.children[0].shape == "item")
    return bool(part.name and is_bare) and part.kind != "next" and gathers_lessons(part.name)


def is_story(part: Part) -> bool:
    """Whether a part has a title, and a cause, a fix or a lesson of its own."""
    is_titled = part.shape == "group" or (bool(part.title) and part.shape != "label")
    return is_titled and part.first("fix", "lesson", "root-cause") is not None


def is_subject(part: Part) -> bool:
    """Whether a part such as `Problem: port is taken` is a subject of its own, not a field."""
    stands_alone = part.kind in MARKED or part.has_peers or not part.kind
    return (bool(part.title) and part.shape != "label" and stands_alone) or is_story(part)


def is_explained(part: Part) -> bool:
    """Whether a part opens with prose, code or fields, as one lesson does."""
    children = substance(part)
    is_plain = bool(children) and children[0].shape in ("paragraph", "label", "code")
    return is_plain and all(child.shape != "section" for child in children)


def is_bare_data(part: Part, text: str) -> bool:
    """Whether a part is only a topic over a table, or over code that warns of nothing."""
    has_words = not part.children or any(
        child.shape not in ("code", "rule") for child in part.children
    )
    return not (has_words or prose.is_statement(part.title) or prose.is_worked_example(text))


def are_alike(parts: list[Part]) -> bool:
    """Whether these are several of one kind, as in a list of rules."""
    return len(parts) > 1 and len({part.kind for part in parts}) == 1 and parts[0].shape != "label"


def tell_one_story(parts: list[Part]) -> bool:
    kinds = {part.kind for part in parts if not is_subject(part)}
    return "fix" in kinds and not kinds.isdisjoint(("problem", "root-cause"))


def has_subtopics(part: Part, repeated: Container[str]) -> bool:
    """Whether a part is all labels such as `**Mocks:**`, each over a list of its own."""
    children = [child for child in substance(part) if child.shape != "rule"]
    is_topical = len(children) > 1 and not prose.is_statement(part.title)
    return is_topical and all(_is_subtopic(c) and c.name not in repeated for c in children)


def _is_subtopic(part: Part) -> bool:
    is_bare = part.shape == "label" and not part.text and part.kind in ("", "lesson")
    return is_bare and sum(child.shape == "item" for child in part.children) > 1


def is_topic(part: Part, repeated: Container[str], *, singly: bool) -> bool:
    """Whether a part holds several lessons. With `singly`, untitled bullets are one lesson."""
    children = [child for child in substance(part) if child.shape != "rule"]
    if len({c.name for c in children if c.name in repeated and not is_story(c)}) > 1:
        return False  # labels that recur in the file are fields, even if kb does not know them
    opening = children[0].text if children and children[0].shape == "paragraph" else ""
    says = prose.is_statement(part.title)
    if any(child.shape == "section" for child in children):
        return not (says and opening)
    parallel = [c for c in children if c.shape in (*LISTED, *HEADED) and c.kind != "generic"]
    if parallel and all(is_story(c) or c.kind in MARKED for c in parallel):
        has_own_subjects = any(c.title or c.first("problem") for c in parallel)
        return len(parallel) > 1 and (has_own_subjects or not says)
    titled = sum(prose.is_statement(child.title) for child in parallel)
    if says or not parallel or prose.are_steps(parallel) or prose.names_a_procedure(part.title):
        return False
    if not opening:
        is_bare = 2 * titled <= len(parallel)
        if is_bare and (len(parallel) < 2 or singly or prose.are_checks(parallel)):
            return False
        return children[0].shape != "code"
    if part.shape == "item":
        return len(parallel) > 1 and not part.title and prose.is_heading_like(opening)
    is_brief = len(opening) < _LONGEST_INTRODUCTION
    return len(parallel) > 1 and (prose.is_preamble(opening) or (is_brief and titled > 2))


def headed_and_loose(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """The parts that have a title of their own, and the rest."""
    # A label such as `**Caching:**` is a title if no `Fix:` or section stands beside it.
    labels_title = sum(part.shape == "label" for part in parts) > 1 and not any(
        (part.kind in TELLING and not _is_subtopic(part)) or part.shape == "section"
        for part in parts
    )
    headed: list[Part] = []
    loose: list[Part] = []
    for part in parts:
        is_title = part.shape == "label" and (part.kind in MARKED or (labels_title and part.title))
        announces = prose.speaks_of_the_file if part.children else prose.is_preamble
        if not (part.shape == "titled" and announces(part.name)):
            (headed if part.shape in HEADED or is_title else loose).append(part)
    return headed, loose
