"""How each agent is pointed at the scripted model, and how its tools are called."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

from tests.driving import BIN, PROJECT, Base, tool

PORT = 8400  # each run has a loopback of its own
URL, KEY = f"http://127.0.0.1:{PORT}", "dummy"
PACKAGES = ".tools/agents/node_modules"
# With a PID namespace, whatever the agent leaves running ends with the run.
UNSHARE = "unshare --map-root-user --net --mount --pid --mount-proc --fork --kill-child".split()


@cache
def has_namespaces():
    return shutil.which("unshare") and not subprocess.run([*UNSHARE, "true"]).returncode


def call(name, **arguments):
    return {"name": name, "input": arguments}


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


class Program:
    """Each run is a new session, with a new home and nothing of the caller's environment."""

    script = ""

    def __init__(self, project, scratch):
        # Only the pinned copy will do, and never one on the PATH.
        self.program = tool(str(PROJECT / PACKAGES / self.script), f"{PACKAGES}/{self.script}")
        self.node = tool("node")
        if not has_namespaces():
            pytest.skip("this machine does not let the tests make namespaces")
        self.project = self.cwd = project
        self.scratch = scratch
        self.has_kb = True
        self.home_files = {}

    def run(self, prompt, *steps):
        """What was new in each request to the model: the first, then one after each step."""
        home = Base(tempfile.mkdtemp(prefix="home", dir=self.scratch))
        home.write(self.settings() | self.home_files)
        environment = {
            "HOME": str(home.root),
            "TMPDIR": str(home.root),
            "PATH": os.pathsep.join(
                [str(BIN)] * self.has_kb + [os.path.dirname(self.node), os.defpath]
            ),
            "SHELL": "/bin/bash",
            **self.variables(),
        }
        job = {
            "command": [self.node, self.program, *self.arguments(prompt)],
            "environment": environment,
            "outer_namespaces": [os.readlink(f"/proc/self/ns/{n}") for n in ("net", "mnt")],
            "port": PORT,
            "script": steps,
            "seconds": 180,
        }
        done = subprocess.run(
            [*UNSHARE, sys.executable, Path(__file__).with_name("inside.py")],
            input=json.dumps(job),
            cwd=self.cwd,
            env={"PATH": os.defpath},
            capture_output=True,
            text=True,
        )
        self.home, self.output = home, done.stderr
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        assert result["status"] == 0, done.stderr
        self.requests = result["requests"]
        seen, news = set(), []
        for request in self.requests:
            news.append("\n".join(text for text in strings(request) if text not in seen))
            seen.update(strings(request))
        return news

    def settings(self):
        return {}


class Claude(Program):
    script = "@anthropic-ai/claude-code/cli-wrapper.cjs"

    def variables(self):
        return {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def arguments(self, prompt):
        allowed = "Bash,Read,Edit,Write,mcp__kb"
        options = ["--allowedTools", allowed, "--permission-mode", "acceptEdits"]
        # With this option Claude Code waits for the MCP server, which a script calls at once.
        servers = self.cwd / ".mcp.json"
        return ["-p", prompt, *options, *(["--mcp-config", str(servers)] * servers.exists())]

    def shell(self, command):
        return call("Bash", command=command)

    def read(self, path):
        return call("Read", file_path=str(self.project / path))

    def edit(self, path, old, new):
        return call("Edit", file_path=str(self.project / path), old_string=old, new_string=new)

    def create(self, path, text):
        return call("Write", file_path=str(self.project / path), content=text)

    def mcp(self, name, **arguments):
        return {"name": f"mcp__kb__{name}", "input": arguments}


class Codex(Program):
    script = "@openai/codex/bin/codex.js"

    def variables(self):
        return {"MOCK_KEY": KEY}

    def settings(self):
        config = f"""
            model = "gpt-5.5"
            model_provider = "mock"
            check_for_update_on_startup = false
            analytics.enabled = false
            [model_providers.mock]
            name = "mock"
            base_url = "{URL}/v1"
            env_key = "MOCK_KEY"
            wire_api = "responses"
            [projects.{json.dumps(str(self.project))}]
            trust_level = "trusted"
        """
        return {".codex/config.toml": config}

    def arguments(self, prompt):
        options = ["--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        # A script calls the MCP server sooner than a model would, so Codex must wait for it.
        waiting = ["-c", "mcp_servers.kb.required=true"] if self.has_kb else []
        return ["exec", *options, *waiting, prompt]

    def shell(self, command):
        return call("exec_command", cmd=command, login=False)

    def read(self, path):
        return self.shell(f"sed -n '1,200p' {path}")

    def edit(self, path, old, new):
        return self._patch(f"*** Update File: {path}\n@@\n{_signed('-', old)}{_signed('+', new)}")

    def create(self, path, text):
        return self._patch(f"*** Add File: {path}\n{_signed('+', text)}")

    def _patch(self, body):
        return {"name": "apply_patch", "input": f"*** Begin Patch\n{body}*** End Patch\n"}

    def mcp(self, name, **arguments):
        return {"name": name, "namespace": "mcp__kb", "input": arguments}


def _signed(sign, text):
    return "".join(f"{sign}{line}\n" for line in text.splitlines())


class Gemini(Program):
    script = "@google/gemini-cli/bundle/gemini.js"

    def variables(self):
        return {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY}

    def settings(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        return {
            ".gemini/settings.json": json.dumps(settings),
            ".gemini/trustedFolders.json": json.dumps({str(self.project): "TRUST_FOLDER"}),
        }

    def arguments(self, prompt):
        return ["--yolo", "--model", "gemini-2.5-pro", "-p", prompt]

    def shell(self, command):
        return call("run_shell_command", command=command)

    def read(self, path):
        return call("read_file", file_path=path)

    def edit(self, path, old, new):
        return call("replace", file_path=path, instruction="Edit", old_string=old, new_string=new)

    def create(self, path, text):
        return call("write_file", file_path=path, content=text)

    def mcp(self, name, **arguments):
        return {"name": f"mcp_kb_{name}", "input": arguments}


class Copilot(Program):
    script = "@github/copilot/npm-loader.js"

    def variables(self):
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def settings(self):
        return {".copilot/config.json": json.dumps({"trustedFolders": [str(self.project)]})}

    def arguments(self, prompt):
        return ["-p", prompt, "--allow-all-tools"]

    def shell(self, command, **more):
        return call("bash", command=command, description="Run it", **more)

    def read(self, path):
        return call("view", path=str(self.project / path))

    def edit(self, path, old, new):
        return call("edit", path=str(self.project / path), old_str=old, new_str=new)

    def create(self, path, text):
        return call("create", path=str(self.project / path), file_text=text)

    def mcp(self, name, **arguments):
        return {"name": f"kb-{name}", "input": arguments}


PROGRAMS = {program.__name__.lower(): program for program in (Claude, Codex, Gemini, Copilot)}
