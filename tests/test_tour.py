"""Every command, as a new user would run it, on real notes and on random ones."""

import json
import shlex
import socket
import time
import urllib.request
from contextlib import suppress

import pytest

from kb import cli, reports
from tests import random_bases
from tests.driving import Base, sample
from tests.reading_pages import dead_links

SAMPLES = ("tunacode", "foam", "plate", "journals", "pasted")
MOST_FILES = 20  # of one sample
FIX = "Fix the hang\n\nThe pool hung because the lock was taken twice, which led to a deadlock."


def some(items, count=3):
    return items[:: max(len(items) // count, 1)]


class Tour:
    """A method for each command, in the order in which they run. `_` stands for `-`."""

    def __init__(self, repo, outside):
        self.repo, self.outside = repo, outside

    def run(self, *arguments, stdin=""):
        """A finding is no failure, but a refusal is."""
        result = self.repo.run(*arguments, stdin=stdin)
        assert result.status in (0, 1), (arguments, result.err)
        return result

    def both(self, *arguments):
        self.run(*arguments)
        return self.repo.json(*arguments)

    def init(self):
        self.run("init")
        self.repo.write({"kb.toml": 'sources = ["."]\n'})  # so that no shape is left out

    def list(self):
        # Two notes may declare one id, which is then no name for either.
        self.notes = [note["id"] for note in some(self.both("list")) if note["id"] != "same"]
        assert self.notes
        self.run("list", "--since", "2026-01-01")

    def lessons(self):
        self.told = [x for x in some(self.both("lessons"), 4) if not x["id"].startswith("same#")]
        self.both("lessons", "--recurring")
        self.both("lessons", "closed lock", "--since", "1y")

    def show(self):
        for reference in self.notes + [lesson["id"] for lesson in self.told]:
            assert self.both("show", reference)["path"]

    def links(self):
        for note in self.notes:
            self.both("links", note)

    def related(self):
        self.both("related", self.notes[0])

    def graph(self):
        for form in ("json", "dot", "mermaid", "graphml"):
            assert self.run("graph", "--format", form).out

    def index(self):
        self.run("index")

    def search(self):
        for lesson in self.told:
            assert self.both("search", "--limit", 0, lesson["headline"].replace('"', " "))

    def recall(self):
        self.both("recall")
        self.both("recall", "src", *random_bases.CODE)
        self.both("recall", "--error", "ValueError: the lock is closed")
        for form in ("text", "github", "markdown"):
            self.run("recall", "--base", "HEAD~3", "--full", "--format", form)
        for lesson in self.told:
            for found in self.repo.json("recall", "--about", lesson["headline"])["lessons"]:
                self.run("show", found["id"])

    def todo(self):
        self.both("todo", "--all")

    def check(self):
        self.both("check")
        self.run("check", "--base", "HEAD~3", "--format", "sarif")

    def lint(self):
        self.both("lint")
        self.run("lint", "--fix")

    def new_entry(self):
        made = self.repo.json("new-entry", "A tour", "--since-rev", "HEAD~3", "--lesson", "Try it.")
        self.run("show", made["id"])

    def new_card(self):
        made = self.repo.json("new-card", "A card", "--from", self.notes[0], "-m", "Some text.")
        self.run("show", made["id"])

    def harvest(self):
        self.both("harvest", "--limit", 2)

    def import_(self):
        (self.outside / "old.md").write_text("# Old\n\n## 2026-01-02 - Start\n\nWe began.\n")
        assert self.repo.json("import", self.outside / "old.md")

    def agent(self):
        self.run("agent", "install")
        read = {"tool_name": "Read", "tool_input": {"file_path": random_bases.CODE[0]}}
        for event in (
            {"hook_event_name": "SessionStart"},
            {"hook_event_name": "PostToolUse"} | read,
        ):
            payload = json.dumps(event | {"cwd": str(self.repo.root), "session_id": "tour"})
            assert "Traceback" not in self.run("agent", "hook", stdin=payload).err
        self.run("agent", "status")
        self.run("agent", "uninstall")

    def trigger(self):
        for lesson in self.told:
            tried = self.repo.json("trigger", lesson["id"], "--regex", "a|b-->")
            assert {"regex": "a|b-->"} in tried["triggers"]

    def accept(self):
        said = "Always drain the queue before a restart."
        done = self.repo.run("accept", self.notes[0], "--lesson", said)
        texts = [lesson["text"] for lesson in self.repo.json("lessons")]
        assert any(said in text for text in texts) or done.status == 2, done.err

    def dismiss(self):
        for lesson in self.told:
            assert self.repo.json("dismiss", lesson["id"], "old/**")["paths"] == ["old/**"]

    def audit(self):
        """The command of each kind's first item settles that item."""
        self.run("audit")
        for kind in reports.AUDIT_KINDS:
            for item in self.repo.json("audit", "--kind", kind, "--limit", 1):
                self.settles(item, "next")

    def settle(self):
        for item in some(self.repo.json("audit"), 2):
            if item in self.repo.json("audit", "--kind", item["kind"]):
                self.settles(item, "otherwise")

    def settles(self, item, choice):
        self.run(*shlex.split(item[choice])[3:])  # after `kb --root DIR`
        left = self.repo.json("audit", "--kind", item["kind"])
        assert item["otherwise"] not in [one["otherwise"] for one in left]

    def retire(self):
        for lesson in self.told:
            done = self.repo.run("retire", lesson["id"], "--why", "It no longer holds.")
            in_force = {one["id"] for one in self.repo.json("lessons") if not one["retired"]}
            assert lesson["id"] not in in_force or "no place to mark" in done.err, done.err

    def mv(self):
        path = self.repo.json("show", self.notes[-1])["path"]
        assert (self.repo.root / self.repo.json("mv", path, "moved here")["path"]).is_file()

    def build(self):
        self.run("build", "--out", self.outside / "site")
        assert not dead_links(self.outside / "site")

    def export(self):
        assert self.repo.json("export", self.outside / "export")["notes"]

    def serve(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        direct, page = urllib.request.build_opener(urllib.request.ProxyHandler({})), b""
        with self.repo.spawn("serve", "--port", port) as server:
            while not page and server.poll() is None:
                with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/") as answer:
                    page = answer.read()
                time.sleep(0.1)
            server.terminate()
        assert b"<article" in page

    def mcp(self):
        client = {"name": "tour", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        assert "serverInfo" in self.repo.process("mcp", stdin=json.dumps(request) + "\n").out

    def lsp(self):
        hello = {"processId": None, "rootUri": self.repo.root.as_uri(), "capabilities": {}}
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
        framed = f"Content-Length: {len(request)}\r\n\r\n{request}"
        assert "capabilities" in self.repo.process("lsp", stdin=framed).out


STOPS = {
    name.strip("_").replace("_", "-"): stop
    for name, stop in vars(Tour).items()
    if not name.startswith("_") and name not in ("run", "both", "settles")
}
SERVERS = ("serve", "mcp", "lsp")  # each starts a process, so they are left out of most tours


def tour(repo, outside, notes, seed=0, left_out=SERVERS):
    """Gives the notes a history with a fix, a rename and an uncommitted change, and sets off."""
    repo.commit("Start", random_bases.code(seed))
    repo.commit("Write the notes", notes)
    repo.commit(FIX, random_bases.code(seed + 1))
    repo.git("mv", random_bases.CODE[-1], "moved.go")
    repo.commit("Move a file")
    repo.write(dict.fromkeys(random_bases.CODE[:2], "print(1)\n"))
    visitor = Tour(repo, outside)
    for name, stop in STOPS.items():
        if name not in left_out:
            stop(visitor)


def test_the_tour_has_every_command():
    assert set(STOPS) == set(cli.COMMANDS)


@pytest.mark.parametrize("seed", range(3))
def test_a_random_base(repo, tmp_path, seed):
    tour(repo, tmp_path, random_bases.notes(seed), seed, SERVERS if seed else ())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample(repo, tmp_path, name):
    files = dict(some(sorted(Base(sample(name)).files().items()), MOST_FILES))
    tour(repo, tmp_path, {path.replace(".txt", ".md"): data for path, data in files.items()})
