"""Cursor, which cannot be run here, and Claude Code where a test needs another shell or folder.

Each reads its own hook file, runs the matching commands in a shell with its own JSON on stdin, and
takes context only from the events and the keys that its maker's reference names.
"""

import json
import os
import re
import subprocess

TAKE_CONTEXT = ("sessionStart", "postToolUse", "postToolUseFailure")


class Agent:
    hook_file = ""

    def __init__(self, project, session="s", hook_files=None):
        self.project = self.cwd = project
        self.session = session
        self.hook_files = hook_files or [self.hook_file]
        self.environment = {}
        self.shell = ["sh", "-c"]
        self.stderr = ""

    def commands(self, file, event, tool):
        hooks = json.loads((self.project / file).read_text(encoding="utf-8-sig"))["hooks"]
        for entry in hooks.get(event, ()):
            if re.fullmatch(entry.get("matcher", ".*"), tool):
                yield from (h["command"] for h in entry.get("hooks", [entry]))

    def run(self, file, event, tool, payload):
        """The JSON answers of the hooks in one file."""
        for command in self.commands(file, event, tool):
            done = subprocess.run(
                [*self.shell, command],
                input=json.dumps(payload),
                cwd=self.cwd,
                env=os.environ | self.environment,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, done
            self.stderr += done.stderr
            if done.stdout:
                yield json.loads(done.stdout)

    def send(self, event, **fields):
        """For the agents whose events and answers have Claude Code's shape."""
        payload = {"session_id": self.session, "transcript_path": "/t.jsonl", "cwd": str(self.cwd)}
        payload |= {"hook_event_name": event, **fields}
        said = []
        for answer in self.run(self.hook_file, event, fields.get("tool_name", ""), payload):
            assert answer.keys() == {"hookSpecificOutput"}
            specific = answer["hookSpecificOutput"]
            assert specific.keys() == {"hookEventName", "additionalContext"}
            assert specific["hookEventName"] == event
            said.append(specific["additionalContext"])
        return "\n".join(said)

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def replace(self, file, old, new):
        """Make the edit, and return the text that was there."""
        before = file.read_bytes().decode()
        if "\r\n" in before:
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        assert old in before
        file.write_bytes(before.replace(old, new, 1).encode())
        return before


class Claude(Agent):
    hook_file = ".claude/settings.json"

    def __init__(self, project, session="s"):
        super().__init__(project, session)
        self.environment = {"CLAUDE_PROJECT_DIR": str(project)}

    def use(self, tool, arguments, action=dict):
        said = self.send("PreToolUse", tool_name=tool, tool_input=arguments)
        result = action()
        return said + self.send(
            "PostToolUse", tool_name=tool, tool_input=arguments, tool_response=result
        )

    def read(self, file):
        return self.use("Read", {"file_path": str(file)})

    def edit(self, file, old, new):
        arguments = {"file_path": str(file), "old_string": old, "new_string": new}
        return self.use("Edit", arguments, lambda: {"originalFile": self.replace(file, old, new)})

    def command(self, output, status, tool="Bash"):
        if not status:
            return self.use(tool, {"command": "make"}, lambda: {"stdout": output})
        error = f"Exit code {status}\n{output}"
        return self.send("PostToolUseFailure", tool_name=tool, error=error, is_interrupt=False)


class Cursor(Agent):
    hook_file = ".cursor/hooks.json"

    def send(self, event, claudes_event, claudes_tool="", **fields):
        payload = {"conversation_id": self.session, "workspace_roots": [str(self.project)]}
        payload |= {"hook_event_name": event, "cwd": "", "cursor_version": "3.7", **fields}
        said = []
        for file in self.hook_files:
            own = (event, fields.get("tool_name", ""))
            names = own if file == self.hook_file else (claudes_event, claudes_tool)
            for answer in self.run(file, *names, payload):
                assert event in TAKE_CONTEXT, "Cursor would drop this"
                assert answer.keys() == {"additional_context"}
                said.append(answer["additional_context"])
        return "\n".join(said)

    def use(self, tool, claudes_tool, arguments, result):
        fields = {"tool_name": tool, "tool_input": arguments}
        self.send("preToolUse", "PreToolUse", claudes_tool, **fields)
        output = json.dumps(result)
        return self.send("postToolUse", "PostToolUse", claudes_tool, **fields, tool_output=output)

    def start(self):
        return self.send("sessionStart", "SessionStart")

    def prompt(self, text):
        return self.send("beforeSubmitPrompt", "UserPromptSubmit", prompt=text)

    def read(self, file):
        return self.use("Read", "Read", {"file_path": str(file)}, {})

    def edit(self, file, old, new):
        self.replace(file, old, new)
        return self.use("Write", "Write", {"file_path": str(file), "content": file.read_text()}, {})

    def command(self, output, status):
        if not status:
            return self.use("Shell", "Bash", {"command": "make"}, {"exitCode": 0, "output": output})
        fields = {"tool_name": "Shell", "tool_input": {"command": "make"}, "error_message": output}
        return self.send("postToolUseFailure", "PostToolUseFailure", "Bash", **fields)

    def stop(self, loop_count=0):
        payload = {"conversation_id": self.session, "workspace_roots": [str(self.project)]}
        payload |= {"hook_event_name": "stop", "status": "completed", "loop_count": loop_count}
        return "".join(a["followup_message"] for a in self.run(self.hook_file, "stop", "", payload))
