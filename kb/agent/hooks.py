"""Answering a hook. An answer adds context, and never approves or blocks a tool or a prompt."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from kb.agent import activity, adapters, project_root
from kb.agent.adapters.adapter import Adapter
from kb.agent.adapters.payload import Payload
from kb.agent.events import Event
from kb.agent.observing import Observer
from kb.agent.session import Memory, Session, tidy
from kb.errors import KbError, NotReadyError, warn
from kb.settings import Settings
from kb.store import caches
from kb.text import secrets
from kb.text.names import clipped

# Codex takes about 2,500 tokens, and Copilot 10 KB, in which a character may take three bytes.
_LONGEST_CONTEXT = 3000
_SECONDS_BETWEEN_INDEXINGS = 120


def answer(sent: bytes, root: str | None, agent: str | None, *, is_users: bool) -> str | None:
    """The JSON for stdout, if there is anything to say. `is_users` marks a hook from the home."""
    try:
        payload = Payload(json.loads(sent.decode("utf-8-sig", "replace")))
    except ValueError as error:
        raise KbError(f"stdin must hold an agent's event as JSON ({error}).") from None
    adapter = adapters.ADAPTERS[agent] if agent else adapters.sender(payload)
    event = adapter.event(payload)
    if not event:
        return None
    if is_users:
        from kb.agent.setup import installed

        if not (
            root := installed.root_for_subfolder(adapter, project_root.start_folder(event.cwd))
        ):
            return None
    home = project_root.project_settings(root, event.cwd)
    activity.note(home, adapter.name)
    name = f"{event.session}/{event.subagent}" if event.subagent else event.session
    session = Session(name)
    context = clipped(secrets.masked(_context(event, adapter, home, session)), _LONGEST_CONTEXT)
    session.record(context)
    if not context:
        return None
    if event.kind == "stop":
        session.tell(f"said {context}")
        return json.dumps(adapter.reply_at_stop(payload, context))
    return json.dumps(adapter.reply(payload, context))


def _context(event: Event, agent: Adapter, home: Settings, session: Session) -> str:
    if event.kind == "start":
        tidy()
    if event.is_cleared:
        session.forget()
    places = [Path(os.path.realpath(place)) for place in event.files or [event.cwd]]
    checkout = next(filter(None, (project_root.checkout_of(home, place) for place in places)), None)
    if event.files and not checkout:
        return ""
    checkout = checkout or home.top
    memory = Memory(event.session, home.top)
    observed = Observer(session, memory, checkout).of(event)
    if not any(observed):
        return ""

    # Many events need no answer, and should not pay for these imports.
    from kb.agent.briefing import Briefing
    from kb.api import KnowledgeBase
    from kb.resolve.workspace import Workspace

    for settings in project_root.settings_for(home, checkout):
        try:
            workspace = Workspace.open(settings, wait=False)
            if workspace.store.files or settings is home:
                briefing = Briefing(KnowledgeBase(workspace), agent, session, memory, checkout)
                return briefing.of(observed)
        except NotReadyError:
            _index_in_background(settings)
    return ""


def _index_in_background(settings: Settings) -> None:
    """A hook never waits for a first index. It starts one, which ends by itself."""
    started = caches.cache_folder(settings) / "indexing"
    if started.exists() and time.time() - started.stat().st_mtime < _SECONDS_BETWEEN_INDEXINGS:
        return
    with suppress(OSError):
        caches.prepare(started.parent)
        started.touch()
        # -P keeps a `kb` folder in the repository from being imported in place of this package.
        command = [sys.executable, "-P", "-m", "kb", "--root", str(settings.root), "index"]
        quiet = subprocess.DEVNULL
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
        warn("the hooks are silent until the notes are indexed.")
