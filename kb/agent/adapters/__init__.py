"""One adapter for each agent: its files, the events that it sends, and the answer that it takes."""

from kb.agent.adapters import claude, codex, copilot, cursor, gemini
from kb.agent.adapters.adapter import Adapter
from kb.agent.adapters.payload import Payload

ADAPTERS = {
    module.ADAPTER.name: module.ADAPTER for module in (claude, codex, cursor, gemini, copilot)
}


def sender(payload: Payload) -> Adapter:
    """Which agent sent this. Cursor and Copilot also run the hooks in Claude Code's file."""
    if payload.has("conversation_id"):
        return cursor.ADAPTER
    is_stamped = payload.has("timestamp") and not payload.has("transcript_path")
    if is_stamped or payload.has("sessionId", "tool_result"):
        return copilot.ADAPTER
    return claude.ADAPTER
