"""Triggers, rule files and intent in the hooks."""

import json
from unittest import mock

import pytest

from kb.recall import Recaller
from tests.test_agent import edit, hook, read
from tests.test_agent import project as project
from tests.test_agent_shell import failed, ran

ADVICE = "Ask for every time with its zone"


def card(trigger):
    return {"cards/naive.md": f"---\ntriggers:\n  - {trigger}\n---\n# T\n\n## Lesson\n\n{ADVICE}."}


def before(base, command):
    return hook(base, "PreToolUse", tool_name="Bash", tool_input={"command": command})


def test_a_trigger_tells_a_known_lesson_again_on_its_line(project):
    project.write(card("{paths: [src/**], regex: utcnow}"))
    assert ADVICE in hook(project, "UserPromptSubmit", prompt=ADVICE)
    said = edit(project, "return 7", "x = 1\n    return utcnow()")
    assert f"- src/pool.py:39: {ADVICE}." in said
    assert "[[naive#ask-every-time-zone]]" in said
    assert "Why: its trigger `utcnow` matches src/pool.py:39" in said
    assert edit(project, "return 6", "return utcnow(6)") == ""


def test_a_commands_lesson_comes_once_before_it_or_else_after_it(project):
    project.write(card("command: 'git push .*--force'"))
    assert before(project, "git push") == ""
    assert ADVICE in before(project, "git push origin --force")
    assert ran(project, "git push origin --force") == ""
    assert ADVICE in ran(project, "git push origin --force", session="with the hooks of 0.2")


def test_triggers_for_an_error_and_for_a_file_that_is_read(project):
    project.write(card("error: 'naive \\w+'\n  - paths: [README.md]"))
    assert ADVICE in read(project, "README.md")
    assert "its trigger `naive" in failed(project, "make", "cannot compare naive times")


def test_what_cannot_be_used_is_named_to_the_agent_once(project):
    def said(**event):
        event |= {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "ls"}}
        return project.ok("agent", "hook", stdin=json.dumps(event)).out

    project.write(card("command: '('") | {"cards/latin.md": b"caf\xe9"})
    assert "skipped cards/latin.md" in said(hook_event_name="SessionStart")
    assert "cards/naive.md:3: a trigger of naive cannot run" in said(hook_event_name="PreToolUse")
    assert said(hook_event_name="PreToolUse") == ""


@pytest.mark.parametrize(
    ("path", "scope", "is_told_to_claude"),
    [
        (".claude/rules/time.md", "paths: ['src/**']", False),
        (".cursor/rules/time.mdc", "globs: src/**", True),
        ("CLAUDE.md", "type: lessons", False),
    ],
)
def test_an_agent_is_not_told_its_own_rules(project, path, scope, is_told_to_claude):
    rule = f"---\n{scope}\n---\n# Lessons\n\n- Always ask for a zone, and never call `utcnow()`.\n"
    rule += '  <!-- kb-trigger: {"regex": "utcnow"} -->\n'
    project.write({path: rule, "kb.toml": f'sources = ["cards", "{path}"]'})
    assert ("utcnow" in edit(project, "return 7", "return utcnow()")) == is_told_to_claude
    event = {"hook_event_name": "postToolUse", "conversation_id": "c", "tool_name": "Write"}
    event["tool_input"] = {"file_path": "src/new.py", "content": "utcnow()\n"}
    said = project.ok("agent", "hook", stdin=json.dumps(event)).out
    assert ("utcnow" in said) != is_told_to_claude


def test_the_users_last_prompt_is_the_intent_of_an_edit(project):
    hook(project, "UserPromptSubmit", prompt="Speed up the shapes")
    hook(project, "UserPromptSubmit", prompt="<task-notification>Done</task-notification>")
    with mock.patch.object(Recaller, "recall", autospec=True, side_effect=Recaller.recall) as spy:
        edit(project, "return 7", "return 70")
    assert spy.call_args.args[1].about == "Speed up the shapes"
