"""The rule files of Cursor, Claude Code and Copilot, read as lessons."""

from pathlib import Path

import pytest

from kb import extract
from kb.settings import Settings
from kb.text.rule_files import loaded_by

CURSOR, CLAUDE = ".cursor/rules/web.mdc", ".claude/rules/db.md"
COPILOT = ".github/instructions/ops.instructions.md"
RULES = "- Never format a price in the browser.\n- Debounce each search field.\n"


def parsed(front, path=CURSOR, body=RULES):
    return extract.parse(path, f"---\n{front}\n---\n{body}", Settings(Path("nowhere")))


@pytest.mark.parametrize(
    ("front", "fence"),
    [
        ("globs: web/**/*.ts,web/**/*.tsx\nalwaysApply: false", ["web/**/*.ts", "web/**/*.tsx"]),
        ("description: Rules: all\nglobs: *.ts, *.tsx", ["*.ts", "*.tsx"]),
        ("globs: **/*.{ts,tsx}, docs/**", ["**/*.ts", "**/*.tsx", "docs/**"]),
        ("globs: {src,lib}/**/*.{c,h}", ["src/**/*.c", "src/**/*.h", "lib/**/*.c", "lib/**/*.h"]),
        ("globs: [*.{ts,tsx}, ./a/**]", ["*.ts", "*.tsx", "a/**"]),
        ("globs: [\"*.py\", 'b/**']", ["*.py", "b/**"]),
        ('globs: "*.py", "b/**"', ["*.py", "b/**"]),
        ("paths:\n  - **/*.py\n  - '!tests/**'\n  - !old/**", ["**/*.py", "!tests/**", "!old/**"]),
        ("paths: app/[id]/** # the pages", ["app/[id]/**"]),
        ("paths: '!tests/**'", ["**", "!tests/**"]),
        ("applyTo: 'ops/**,*.sh'", ["ops/**", "*.sh"]),
        ("description: \nglobs: \nalwaysApply: false", []),
        ("globs: []", []),
        ("globs: *.py\nalwaysApply: true", []),
    ],
)
def test_the_fence_as_people_write_it(front, fence):
    read = parsed(front)
    (detail,) = read.details
    assert [list(one.fence) for one in (*detail.lessons, detail.overview)] == [fence] * 3
    assert read.problems == []


def test_the_rules_of_a_package_stay_in_that_package():
    def fence(front):
        return parsed(front, f"api/{CURSOR}").details[0].overview.fence

    assert fence("globs: *.py, src/**, api/lib/**") == ["api/**/*.py", "api/src/**", "api/lib/**"]
    assert fence("alwaysApply: true") == ["api/**"]


def test_paths_in_an_ordinary_note_are_no_fence():
    assert not parsed("paths: [src/a.py]", "lessons.md").details[0].lessons[0].fence


def test_braces_cannot_multiply_without_end():
    assert len(parsed("globs: " + "{a,b}" * 40).details[0].overview.fence) == 200


@pytest.mark.parametrize(
    ("path", "front", "agent"),
    [
        (CLAUDE, {}, "claude"),
        (CURSOR, {"globs": "*.ts"}, "cursor"),
        (CURSOR, {"alwaysApply": "true"}, "cursor"),
        (CURSOR, {"description": "Prices", "globs": ""}, ""),
        (COPILOT, {"applyTo": "**"}, "copilot"),
        (COPILOT, {}, ""),
        ("docs/web.mdc", {"globs": "*.ts"}, ""),
        ("docs/rules/db.md", {}, ""),
    ],
)
def test_which_agent_loads_a_file(path, front, agent):
    assert loaded_by(path, front) == agent


def test_rules_are_told_from_what_surrounds_them():
    body = """# Shop

This file is for agents.

## Layout

- `src/` — the code of the shop and its jobs
- Redis

## Money

Prices come from the server. Always send them in cents.

The helpers live in one module.

- Rounding:
  - Round once, at the end.
  - 金额一律使用整数分来保存

Before a release, run:

- the price tests
- the tax tests

## Never cache a cart

It goes stale.

- Even for a second.

## Don't

- Use floats for totals
"""
    assert [one.headline for one in parsed("", CLAUDE, body).details[0].lessons] == [
        "Prices come from the server: Always send them in cents. (Shop: Money)",
        "Round once, at the end. (Shop: Money)",
        "金额一律使用整数分来保存 (Shop: Money)",
        "Before a release, run: the price tests; the tax tests (Shop: Money)",
        "Never cache a cart: It goes stale. (Shop)",
        "Avoid: Use floats for totals (Shop: Don't)",
    ]


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ("## Queue\n\n- The worker polls the broker twice a second.", []),
        ("## Conventions\n\n- Snake case for column names", ["Snake case for column names"]),
        ("## Modules\n\n- Named exports only\n- No barrel files", ["Named exports", "No barrel"]),
        ("## Tests\n\n- Colocate each test with its module", ["Colocate each test"]),
        ("## Queue\n\n- Jobs ran twice because the lease was short", ["Jobs ran twice"]),
        ("You are a senior engineer, and you must be thorough.", []),
        ("Read the block below, and stay in character:\n\n```\nname: Ada\n```", []),
        ("## Login flow\n\n1. The page never waits.\n2. The server answers only once.", []),
        ("## Release steps\n\n1. Run the tests.\n2. Set the version.", ["Release steps: Run"]),
    ],
)
def test_a_rule_prescribes(body, rules):
    found = [one.headline for one in parsed("", CLAUDE, f"# Shop\n\n{body}\n").details[0].lessons]
    assert len(found) == len(rules)
    assert all(map(str.startswith, found, rules))


def test_init_finds_rule_files_and_they_take_no_name_from_a_note(repo):
    repo.write(dict.fromkeys((CURSOR, CLAUDE, COPILOT, f"tests/fixtures/{CLAUDE}"), RULES))
    repo.write({"cards/web.md": "# The shop\n", ".github/SUPPORT.md": "Ask us.\n"})
    folders = [path.rpartition("/")[0] for path in (CLAUDE, CURSOR, COPILOT)]
    assert repo.json("init")["sources"] == ["journal", "cards", *folders]
    assert {note["id"] for note in repo.json("list")} == {
        "web",
        "web.mdc",
        "db",
        "ops.instructions",
    }
    assert "Debounce" in repo.ok("show", "web.mdc#debounce-each-search-field").out


def test_no_writer_changes_a_rule_file_unasked(base):
    rule = "---\npaths: **/*.py\n---\n- Follow [[pool]] and [this](../../cards/pool.md).\n"
    base.write({CLAUDE: rule, "cards/pool.md": "# Sockets\n"})
    base.ok("lint", "--fix")
    base.ok("new-card", "pool", "--type", "debug", "-m", "Another.")
    said = base.ok("mv", "cards/pool.md", "cards/leak.md").err
    assert f"{CLAUDE}:4: kb edits no rule file. Change ../../cards/pool.md to" in said
    assert base.read(CLAUDE) == rule
