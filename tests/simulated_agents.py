"""Coding agents, simulated from their makers' references.

Each reads its own hook file, runs the matching commands in a shell with its own JSON on stdin, and
takes context only from the events and the keys that the real one does.
"""

import json
import os
import re
import subprocess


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
                yield from (h.get("command") or h["bash"] for h in entry.get("hooks", [entry]))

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
        payload |= {"hook_event_name": event, **self.more_fields(), **fields}
        said = []
        for answer in self.run(self.hook_file, event, fields.get("tool_name", ""), payload):
            assert answer.keys() == {"hookSpecificOutput"}
            specific = answer["hookSpecificOutput"]
            assert specific.keys() == {"hookEventName", "additionalContext"}
            assert specific["hookEventName"] == event
            said.append(specific["additionalContext"])
        return "\n".join(said)

    def more_fields(self):
        return {}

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

    def __init__(self, project, session="s", subagent=None):
        super().__init__(project, session)
        self.environment = {"CLAUDE_PROJECT_DIR": str(project)}
        self.subagent = subagent

    def more_fields(self):
        return {"agent_id": self.subagent, "agent_type": "Explore"} if self.subagent else {}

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


class Codex(Agent):
    hook_file = ".codex/hooks.json"

    def more_fields(self):
        return {"model": "m", "permission_mode": "default"}

    def use(self, tool, command, output):
        return self.send(
            "PostToolUse",
            turn_id="1",
            tool_name=tool,
            tool_input={"command": command},
            tool_response=output,
        )

    def read(self, file):
        path = os.path.relpath(file, self.cwd)
        return self.use("Bash", f"sed -n '1,200p' {path}", file.read_text())

    def edit(self, file, old, new):
        self.replace(file, old, new)
        return self.use("apply_patch", patch(os.path.relpath(file, self.cwd), old, new), "Success.")

    def command(self, output, status):
        return self.use("Bash", "make", output)


def patch(path, old, new):
    lines = [sign + line for sign, text in (("-", old), ("+", new)) for line in text.splitlines()]
    return "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch"])


class Gemini(Agent):
    hook_file = ".gemini/settings.json"

    def more_fields(self):
        return {"timestamp": "2026-01-01T12:00:00.000Z"}

    def use(self, tool, arguments, output="Done."):
        response = {"llmContent": output, "returnDisplay": ""}
        return self.send("AfterTool", tool_name=tool, tool_input=arguments, tool_response=response)

    def prompt(self, text):
        return self.send("BeforeAgent", prompt=text)

    def read(self, file):
        return self.use("read_file", {"file_path": os.path.relpath(file, self.cwd)})

    def edit(self, file, old, new):
        self.replace(file, old, new)
        return self.use("replace", {"file_path": str(file), "old_string": old, "new_string": new})

    def command(self, output, status):
        code = f"\nExit Code: {status}" if status else ""
        text = f"Output: {output}{code}\nProcess Group PGID: 7"
        framed = f"<untrusted_context>\n{text}\n</untrusted_context>"
        return self.use("run_shell_command", {"command": "make"}, framed)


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
                assert event in ("sessionStart", "postToolUse"), "Cursor would drop this"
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
        result = {"exitCode": status, "output": output}
        return self.use("Shell", "Bash", {"command": "make"}, result)


class Copilot(Agent):
    hook_file = ".github/hooks/kb.json"

    def send(self, event, own, claudes):
        """`own` and `claudes` are the fields for the hooks in its file and in Claude Code's."""
        said, claudes_event = [], event[0].upper() + event[1:].removesuffix("ted")
        for file in self.hook_files:
            if file == self.hook_file:
                payload = {"sessionId": self.session, "timestamp": 1767268800000, **own}
                names = event, own.get("toolName", "")
            else:
                payload = {"session_id": self.session, "timestamp": "2026-01-01T12:00:00Z"}
                payload |= {"hook_event_name": claudes_event, **claudes}
                names = claudes_event, claudes.get("tool_name", "")
            for answer in self.run(file, *names, payload | {"cwd": str(self.cwd)}):
                assert event in ("sessionStart", "postToolUse"), "Copilot would drop this"
                said.append(answer["additionalContext"])
        return "\n".join(said)

    def use(self, tool, claudes_tool, arguments, output="Done."):
        own = {"toolName": tool, "toolArgs": json.dumps(arguments)}
        claudes = {"tool_name": claudes_tool, "tool_input": arguments}
        self.send("preToolUse", own, claudes)
        own["toolResult"] = {"resultType": "success", "textResultForLlm": output}
        claudes["tool_result"] = {"result_type": "success", "text_result_for_llm": output}
        return self.send("postToolUse", own, claudes)

    def start(self, prompt=None):
        own, claudes = {"initialPrompt": prompt}, {"initial_prompt": prompt}
        return self.send("sessionStart", own | {"source": "new"}, claudes | {"source": "new"})

    def prompt(self, text):
        return self.send("userPromptSubmitted", {"prompt": text}, {"prompt": text})

    def read(self, file):
        return self.use("view", "Read", {"path": str(file)})

    def edit(self, file, old, new):
        self.replace(file, old, new)
        return self.use("edit", "Edit", {"path": str(file), "old_str": old, "new_str": new})

    def command(self, output, status):
        framed = f"{output}\n<exited with exit code {status}>"
        return self.use("bash", "Bash", {"command": "make"}, framed)


AGENTS = {agent.__name__.lower(): agent for agent in (Claude, Codex, Cursor, Gemini, Copilot)}
