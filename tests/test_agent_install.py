import json
import os
import tomllib

import pytest

from kb.agent.adapters import ADAPTERS
from kb.cli.commands.agent import AGENTS as CHOICES
from tests.driving import Base

ALL = [word for name in ADAPTERS for word in ("--for", name)]
NOT_CODEX = [name for name in ADAPTERS if name != "codex"]
START, END = "<!-- kb:start -->", "<!-- kb:end -->"
THEIRS = {
    "CLAUDE.md": "\ufeff# Mine\r\nNo final line end",
    "AGENTS.md": "A\n",
    "GEMINI.md": "G\n\n\n",
    ".claude/settings.json": '\ufeff{\r\n\t"model":   "é",\r\n\t"hooks": {"PostToolUse": '
    '[{"matcher": "Bash", "hooks": [{"command": "uv run kb agent hook"}]}]}\r\n}',
    ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
    ".codex/config.toml": 'model = "m"  # mine\r\n[mcp_servers.db]\r\ncommand = "db"',
    ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"postToolUse": [{"command": "mine"}]}}',
    ".gemini/settings.json": '// mine\n{\n  /* "a": { */\n  "url": "http://x" // why\n}\n',
    ".github/hooks/mine.json": "{}",
}


def released(command="kb agent hook"):
    """What version 0.1.0 installed."""
    hooks = {"hooks": [{"type": "command", "command": command, "timeout": 10}]}
    events = {
        "SessionStart": [hooks],
        "PreToolUse": [{"matcher": "Read|Edit|MultiEdit|Write|NotebookEdit", **hooks}],
        "PostToolUseFailure": [{"matcher": "Bash", **hooks}],
    }
    return {
        ".claude/settings.json": json.dumps({"hooks": events}, indent=2) + "\n",
        "AGENTS.md": f"{START}\n## Knowledge base\n\nOld words.\n{END}\n",
    }


def data(repo, name):
    return json.loads(repo.read(name))


def marked(repo):
    return {name for name, content in repo.files().items() if b"kb new-entry" in content}


def test_every_agent_is_offered():
    assert list(CHOICES.choices) == list(ADAPTERS)


@pytest.mark.parametrize(
    ("agent", "written"),
    [
        ("claude", ["AGENTS.md", "CLAUDE.md", ".claude/settings.json", ".mcp.json"]),
        ("codex", ["AGENTS.md", ".codex/hooks.json", ".codex/config.toml"]),
        ("cursor", ["AGENTS.md", ".cursor/hooks.json", ".cursor/mcp.json"]),
        ("gemini", ["GEMINI.md", ".gemini/settings.json"]),
        ("copilot", ["AGENTS.md", ".github/hooks/kb.json", ".mcp.json"]),
    ],
)
def test_each_agent_gets_its_own_files_and_loses_them_again(repo, agent, written):
    assert repo.json("agent", "install", "--for", agent)["changed"] == written
    assert repo.json("agent", "install", "--for", agent)["changed"] == []
    if agent == "codex":
        server = tomllib.loads(repo.read(written[-1]))["mcp_servers"]["kb"]
    else:
        server = data(repo, written[-1])["mcpServers"]["kb"]
    assert (server["command"], server["args"]) == ("kb", ["mcp"])
    repo.ok("agent", "uninstall")
    assert [path.name for path in repo.root.iterdir()] == [".git"]


def test_each_hook_file_has_its_agents_shape(repo):
    repo.ok("agent", "install", *ALL)
    assert (
        data(repo, ".gemini/settings.json")["hooks"]["AfterTool"][0]["hooks"][0]["timeout"] == 1e4
    )
    assert data(repo, ".cursor/hooks.json")["version"] == 1
    copilot = data(repo, ".github/hooks/kb.json")
    assert copilot["version"] == 1
    assert copilot["hooks"]["sessionStart"][0].keys() == {
        "type",
        "bash",
        "powershell",
        "timeoutSec",
    }


def test_the_users_files_come_back_byte_for_byte(repo):
    before = repo.write(THEIRS).files()
    repo.ok("agent", "install", *ALL, "--remind")
    assert all(repo.read(name).startswith(THEIRS[name]) for name in THEIRS if ".json" not in name)
    assert repo.json("agent", "install", *ALL, "--remind")["changed"] == []
    assert repo.json("agent", "install")["changed"] == [".claude/settings.json"]
    repo.ok("agent", "uninstall")
    assert repo.files() == before


@pytest.mark.parametrize(
    ("agent", "files", "expected"),
    [
        ("claude", {"AGENTS.md": "A", "CLAUDE.md": "C"}, "CLAUDE.md"),
        ("claude", {"AGENTS.md": "A", ".claude/CLAUDE.md": "C"}, ".claude/CLAUDE.md"),
        ("claude", {"AGENTS.md": "A", "CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md"),
        ("claude", {"AGENTS.md": "A", "CLAUDE.md": "```\n@AGENTS.md\n```\n"}, "CLAUDE.md"),
        ("claude", {"AGENTS.md": "A", ".claude/CLAUDE.md": "See @../AGENTS.md."}, "AGENTS.md"),
        ("claude", {"AGENTS.md": "A", ".claude/CLAUDE.md": "@AGENTS.md"}, ".claude/CLAUDE.md"),
        ("claude", {"AGENTS.md": "A"}, "AGENTS.md"),
        ("codex", {"CLAUDE.md": "C"}, "AGENTS.md"),
        ("codex", {"AGENTS.md": "A", "AGENTS.override.md": "O"}, "AGENTS.override.md"),
        ("gemini", {"AGENTS.md": "A"}, "GEMINI.md"),
        (
            "gemini",
            {".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'},
            "AGENTS.md",
        ),
        ("copilot", {".github/copilot-instructions.md": "C"}, ".github/copilot-instructions.md"),
    ],
)
def test_the_instructions_go_where_the_agent_reads(repo, agent, files, expected):
    before = repo.write(files).files()
    repo.ok("agent", "install", "--for", agent)
    assert marked(repo) == {expected}
    repo.ok("agent", "uninstall")
    assert repo.files() == before


def test_files_that_git_checked_out_with_crlf_are_still_kbs(repo):
    repo.ok("agent", "install", *ALL)
    repo.write({name: text.replace(b"\n", b"\r\n") for name, text in repo.files().items()})
    assert repo.json("agent", "install", *ALL)["changed"] == []
    repo.ok("agent", "uninstall")
    assert repo.files() == {}


def test_uninstalling_one_agent_keeps_what_another_uses(repo):
    repo.ok("agent", "install", "--for", "copilot")
    before = repo.files()
    repo.ok("agent", "install", "--for", "claude", "--for", "gemini")
    repo.ok("agent", "uninstall", "--for", "claude", "--for", "gemini")
    assert repo.files() == before


@pytest.mark.parametrize(
    "command", ["kb agent hook", "kb --root \"$CLAUDE_PROJECT_DIR\"/'my notes' agent hook"]
)
def test_the_released_set_up_is_replaced_or_removed_cleanly(repo, command):
    repo.ok("agent", "install")
    fresh = data(repo, ".claude/settings.json"), repo.read("AGENTS.md")
    repo.write(released(command)).ok("agent", "install")
    assert (data(repo, ".claude/settings.json"), repo.read("AGENTS.md")) == fresh
    repo.write(released(command)).ok("agent", "uninstall")
    assert repo.files() == {}


def test_a_released_block_that_claude_code_missed_is_also_put_in_its_file(repo):
    repo.write({**released(), "CLAUDE.md": "C\n"}).ok("agent", "install")
    assert marked(repo) == {"AGENTS.md", "CLAUDE.md"}


def test_a_hook_that_the_user_put_beside_kbs_stays(repo):
    group = {"hooks": [{"command": "kb agent hook"}, {"command": "mine"}]}
    repo.write({".claude/settings.json": json.dumps({"hooks": {"Stop": [group]}})})
    repo.ok("agent", "uninstall")
    assert data(repo, ".claude/settings.json")["hooks"] == {
        "Stop": [{"hooks": [{"command": "mine"}]}]
    }


@pytest.mark.parametrize(
    "command",
    [
        "kb --root docs index && ./warm-up.sh && kb --root docs agent hook",
        "kb --root 'a b'; ./warm-up.sh; kb --root 'a b' agent hook",
        "kb --root $(./find-notes.sh) agent hook",
        "kb --root /srv/notes agent hook; exit 0",
        "kb --root ../notes agent hook",
        "kb agent hook | tee hook.log",
    ],
)
@pytest.mark.parametrize("name", ADAPTERS)
def test_a_command_that_the_user_wrote_stays(repo, name, command):
    agent = ADAPTERS[name]
    hook = {"bash" if name == "copilot" else "command": command}
    entry, event = {"hooks": [hook]} if agent.is_grouped else hook, next(iter(agent.matchers))
    before = repo.write({agent.hook_file: json.dumps({"version": 1, "hooks": {event: [entry]}})})
    before = before.files()
    repo.ok("agent", "install", "--for", name)
    assert data(repo, agent.hook_file)["hooks"][event][0] == entry
    repo.ok("agent", "uninstall")
    assert repo.files() == before


@pytest.mark.parametrize("folder", ["notes", "it's my notes", "\u7b14\u8bb0", ".notes", "a]b"])
def test_any_root_that_kb_wrote_is_known_as_its_own(repo, folder):
    Base(repo.root / folder).ok("agent", "install", *ALL)
    repo.ok("agent", "uninstall")
    assert repo.files() == {}


@pytest.mark.parametrize(
    ("in_hook", "options"),
    [
        (True, {"timeout": 45}),
        (True, {"env": {"KB_CACHE_DIR": "/cache"}}),
        (True, {"powershell": "./warm-up.ps1; kb agent hook"}),
        (False, {"matcher": "mine"}),
        (False, {"sequential": True}),
    ],
)
@pytest.mark.parametrize("name", ADAPTERS)
def test_options_in_kbs_own_hook_stay(repo, name, in_hook, options):
    file = ADAPTERS[name].hook_file
    repo.ok("agent", "install", "--for", name)
    settings = data(repo, file)
    event, (entry,) = next(iter(settings["hooks"].items()))
    (entry.get("hooks", [entry])[0] if in_hook else entry).update(options)
    repo.write({file: json.dumps(settings)})
    assert repo.json("agent", "install", "--for", name)["changed"] == []
    Base(repo.root / "notes").ok("agent", "install", "--for", name)
    updated = json.loads(json.dumps(entry).replace('"kb agent', '"kb --root notes agent'))
    assert data(repo, file)["hooks"][event] == [updated]
    assert f"hook on {event} stays" in repo.ok("agent", "uninstall").err
    assert data(repo, file)["hooks"] == {event: [updated]}


def test_an_old_hook_with_options_leaves_the_group_that_it_shares(repo):
    group = {"matcher": "Bash", "hooks": [{"command": "kb agent hook", "timeout": 45}, {"a": 1}]}
    repo.write({".claude/settings.json": json.dumps({"hooks": {"PostToolUseFailure": [group]}})})
    repo.ok("agent", "install")
    assert data(repo, ".claude/settings.json")["hooks"]["PostToolUseFailure"] == [
        {"matcher": "Bash", "hooks": [{"a": 1}]},
        {
            "matcher": "Bash|PowerShell",
            "hooks": [{"command": "kb agent hook; exit 0", "timeout": 45}],
        },
    ]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("codex", '["mcp"]\n', '["mcp"]\n[mcp_servers.kb.env]\nA = "b"\n'),
        ("codex", '["mcp"]\n', '["mcp"]\n[other]\n[mcp_servers.kb.tools.show]\na = 1\n'),
        ("codex", '["mcp"]', '["mcp"]  # see [1]'),
        *((name, '"mcp"', '"--root", "/srv/notes", "mcp"') for name in ADAPTERS),
        *((name, '"mcp"', '"--no-color", "mcp"') for name in ADAPTERS),
        *((name, '"type": "stdio"', '"type": "stdio", "trust": true') for name in NOT_CODEX),
    ],
)
def test_options_in_kbs_own_server_entry_stay(repo, name, old, new):
    file = ADAPTERS[name].mcp_file
    repo.ok("agent", "install", "--for", name)
    assert old in repo.read(file)
    repo.write({file: repo.read(file).replace(old, new)})
    assert repo.json("agent", "install", "--for", name)["changed"] == []
    assert "MCP server kb stays" in repo.ok("agent", "uninstall").err
    assert new in repo.read(file)


def test_a_server_entry_that_the_user_wrote_or_changed_stays(repo):
    repo.write({".mcp.json": '{"mcpServers": {"kb": {"command": "kb", "args": ["mcp"]}}}'})
    repo.ok("agent", "install", "--for", "claude", "--for", "codex")
    repo.write({".codex/config.toml": repo.read(".codex/config.toml") + "\nenabled = false\n"})
    theirs = {name: repo.files()[name] for name in (".mcp.json", ".codex/config.toml")}
    assert repo.json("agent", "install", "--for", "codex")["changed"] == []
    repo.ok("agent", "uninstall")
    assert repo.files() == theirs


def test_what_the_user_added_later_stays(repo):
    repo.ok("agent", "install", "--for", "codex", "--for", "gemini")
    settings = repo.read(".gemini/settings.json").replace('"AfterTool"', '// why\n"AfterTool"')
    repo.write(
        {
            "AGENTS.md": f"Above\n{repo.read('AGENTS.md')}Below\n",
            ".codex/config.toml": f"a = 1\n{repo.read('.codex/config.toml')}[b]\n",
            ".gemini/settings.json": settings,
        }
    ).ok("agent", "uninstall")
    assert repo.read("AGENTS.md") == "Above\nBelow\n"
    assert repo.read(".codex/config.toml") == "a = 1\n[b]\n"
    assert repo.read(".gemini/settings.json").split() == [
        "{",
        '"hooks":',
        "{",
        "//",
        "why",
        "}",
        "}",
    ]


@pytest.mark.parametrize(
    "quoted",
    [
        f"It starts at `{START}`.\n\nNEVER push.\n\nIt ends at `{END}`.\n",
        f"```\n{START}\nNEVER push.\n{END}\n```\n",
        f"Like this:\n\n    {START}\n    NEVER push.\n    {END}\n",
        f"> {START}\n> NEVER push.\n",
    ],
)
def test_quoted_markers_are_not_kbs_block(repo, quoted):
    repo.write({"AGENTS.md": quoted}).ok("agent", "install")
    assert repo.read("AGENTS.md").startswith(quoted + "\n" + START)
    assert repo.json("agent", "install")["changed"] == []
    repo.ok("agent", "uninstall")
    assert repo.read("AGENTS.md") == quoted


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({".gemini/settings.json": "{oops"}, "not valid JSON"),
        ({".mcp.json": "[]"}, "must hold a JSON object"),
        ({".cursor/hooks.json": '{"hooks": {"postToolUse": 1}}'}, "must be a list"),
        ({".claude/settings.json": '{"hooks": []}'}, "must be an object"),
        ({".codex/config.toml": "mcp_servers = {}"}, "cannot add [mcp_servers.kb]"),
        ({"AGENTS.md": f"A\n{START}\nMine\n"}, "AGENTS.md:2: the lines"),
        ({"AGENTS.md": f"{END}\nMine\n{START}\n"}, "AGENTS.md:1: the lines"),
        ({"GEMINI.md": "```\nunclosed\n"}, "ends inside a code block"),
        ({"AGENTS.md": b"caf\xe9"}, "not UTF-8"),
    ],
)
def test_install_changes_nothing_if_a_file_is_broken(repo, files, message):
    assert message in repo.write(files).refused("agent", "install", *ALL)


def test_uninstall_ignores_broken_files_that_kb_never_touched(repo):
    repo.ok("agent", "install")
    theirs = {
        ".gemini/settings.json": b"{oops",
        "GEMINI.md": b"caf\xe9",
        ".codex/config.toml": b"[",
    }
    repo.write(theirs).ok("agent", "uninstall")
    assert repo.files() == theirs


def test_claude_code_is_sent_to_agents_md_by_a_file_that_stays_once_it_is_the_users(repo):
    repo.write({"CLAUDE.local.md": "Mine"}).ok("agent", "install")
    assert repo.read("CLAUDE.md").startswith("@AGENTS.md\n")
    theirs = repo.read("CLAUDE.md") + "Ours\n"
    repo.write({"CLAUDE.md": theirs}).ok("agent", "uninstall")
    assert repo.read("CLAUDE.md") == theirs


@pytest.mark.parametrize(
    ("name", "events"),
    [
        (
            "claude",
            {"UserPromptSubmit": "", "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit"},
        ),
        (
            "copilot",
            {"postToolUse": "view|edit|create|str_replace_editor|apply_patch|bash|powershell"},
        ),
    ],
)
def test_the_hooks_of_0_2_are_named_as_old_and_brought_up_to_date(repo, name, events):
    agent, file = ADAPTERS[name], ADAPTERS[name].hook_file
    repo.ok("agent", "install", "--for", name)
    fresh = data(repo, file)
    old = {
        event: [fresh["hooks"][event][0] | ({"matcher": matcher} if matcher else {})]
        for event, matcher in events.items()
    }
    repo.write({file: json.dumps(fresh | {"hooks": old})})
    (problem,) = repo.json("agent", "status", "--for", agent.name)[0]["problems"]
    assert list(events)[-1] + "," in problem
    repo.ok("agent", "install", "--for", name)
    assert data(repo, file) == fresh


def test_status_says_what_is_installed_what_has_run_and_what_may_be_wrong(repo, monkeypatch):
    repo.ok("agent", "install", "--for", "claude", "--for", "codex", "--remind")
    repo.ok("agent", "hook", "--for", "codex", stdin='{"hook_event_name": "SessionStart"}')
    said = repo.ok("agent", "status").out
    assert "claude: installed with --remind; no hook has run yet\n  if silent: Started in" in said
    assert "codex: installed with --remind; a hook last ran at 20" in said
    assert ("/hooks" in said, "cursor: not installed\n" in said) == (True, True)
    assert "problem" not in said
    repo.write({"src/a.py": "", ".codex/hooks.json": '{"kb agent hook'})
    monkeypatch.chdir(repo.root / "src")
    monkeypatch.setenv("PATH", os.defpath)
    claude, codex, *_ = repo.json("agent", "status")
    assert [text[:17] for text in claude["problems"]] == ["kb is not on the ", "This is a subfold"]
    assert "not valid JSON" in codex["problems"][0]


def test_hooks_for_the_user_answer_only_below_the_top_of_a_project_that_has_kb(
    repo, tmp_path, monkeypatch
):
    home = Base(tmp_path / "claude").write({"settings.json": '{"model": "mine"}'})
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.root))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    repo.write({"my notes/journal/2026-01-02-day.md": "# A day", "src/a.py": ""})

    def said(folder):
        event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(folder)})
        return Base(folder).process("agent", "hook", "--user", stdin=event).out

    assert repo.json("agent", "install", "--user")["changed"] == [f"{home.root}/settings.json"]
    assert said(repo.root / "src") == ""
    Base(repo.root / "my notes").ok("agent", "install")
    assert "kb --root 'my notes' show ID" in said(repo.root / "src")
    assert said(repo.root) == said(tmp_path) == ""
    assert "subfolder" not in repo.ok("agent", "status").out
    repo.ok("agent", "uninstall", "--user")
    assert home.files() == {"settings.json": b'{"model": "mine"}'}
    assert "only for claude and gemini" in repo.refused("agent", "install", "--user", *ALL)


@pytest.mark.parametrize(
    ("link", "target", "files"),
    [
        ("CLAUDE.md", "AGENTS.md", {"AGENTS.md": ""}),
        ("AGENTS.md", "docs/rules.md", {"docs/rules.md": "Rules\n"}),
        (".claude/settings.json", "../shared.json", {"shared.json": "{}\n", ".claude/a": ""}),
        (".claude", "shared", {"shared/a": ""}),
    ],
)
def test_symlinks_stay_and_their_targets_are_restored(repo, link, target, files):
    repo.write(files)
    (repo.root / link).symlink_to(target)
    before = repo.files()
    repo.ok("agent", "install", *ALL)
    assert all(text.count(START.encode()) < 2 for text in repo.files().values())
    repo.ok("agent", "uninstall")
    assert (repo.files(), (repo.root / link).is_symlink()) == (before, True)


def test_a_linked_folder_that_is_left_empty_stays(repo):
    (repo.root / "shared").mkdir()
    (repo.root / ".claude").symlink_to("shared")
    repo.ok("agent", "install")
    repo.ok("agent", "uninstall")
    assert list((repo.root / ".claude").iterdir()) == []
