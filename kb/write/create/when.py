"""The trigger that comes with a new entry or card."""

from collections.abc import Mapping
from typing import Any

from kb.errors import KbError
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.write.create.new_note import Content
from kb.write.drafts.saving import Created


def trigger_of(workspace: Workspace, when: Mapping[str, Any]) -> dict[str, Any]:
    """Raises `KbError` for a faulty one, so call it before anything is written."""
    if not when:
        return {}
    from kb.write import triggering

    texts = {key: when.get(key) for key in ("regex", "error", "command")}
    return triggering.as_mapping(workspace, when.get("paths", ()), (), texts)


def with_trigger(settings: Settings, created: Created, content: Content) -> Created:
    """Give the trigger to each lesson that the author typed, or else to the note, and try it."""
    if not content.when:
        return created
    from kb.write import triggering

    try:
        workspace = Workspace.open(settings)
        for reference in _owners(workspace, created, content):
            mapping = trigger_of(workspace, content.when)
            trial, rewrite = triggering.plan_trigger(workspace, reference, mapping)
            if rewrite:
                rewrite.write(settings)
                workspace = Workspace.open(settings)
            created = created._replace(trial=created.trial or trial)
    except KbError as error:
        created.remarks.append(f"warning: {error} The note is written, so use kb trigger for that")
    warnings = created.trial.warnings if created.trial else ()
    created.remarks.extend(f"warning: {warning}" for warning in warnings)
    return created


def _owners(workspace: Workspace, created: Created, content: Content) -> list[str]:
    typed = [" ".join(text.split()) for text in content.lessons if text.strip()]
    lessons = workspace.store.detail(workspace.references.note(created.id)).lessons
    own = [
        lesson.id
        for lesson in lessons
        if lesson.kind == "lesson" and any(text in " ".join(lesson.text.split()) for text in typed)
    ]
    return own or [created.id]
