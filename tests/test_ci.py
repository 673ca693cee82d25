"""The ready workflows, with their scripts run by bash, and the pre-commit hooks."""

import json
import os
import subprocess

import pytest
import yaml

from tests.driving import PROJECT, Base, tool

URL = "https://example.com/t/kb.git@v1"
CARD = """\
---
forbid:
  - regex: 'nap\\('
---
# Naps

## Lesson

Never call `nap()` in `src/handler.py`, since `retry_handler` blocks the loop.
"""
NO_COMMIT = "0" * 40


def github(repo):
    repo.ok("init", "--ci", "github", "--install-url", URL)
    return yaml.safe_load(repo.read(".github/workflows/kb.yml"))


def gitlab(repo):
    repo.ok("init", "--ci", "gitlab", "--install-url", URL)
    return yaml.safe_load(repo.read(".gitlab-ci.yml"))


def step(workflow, name):
    return next(step for step in workflow["jobs"]["notes"]["steps"] if step.get("name") == name)


def bash(base, script, **variables):
    script = script if isinstance(script, str) else "\n".join(script)
    command = [tool("bash"), "-eo", "pipefail", "-c", script]
    return subprocess.run(
        command, cwd=base.root, env=os.environ | variables, capture_output=True, text=True
    )


@pytest.fixture
def change(repo, tmp_path):
    """A clone on a branch that adds one forbidden line beside an old one."""
    old = "def retry_handler():\n    nap(1)\n"
    repo.commit("Start", {"cards/naps.md": CARD, "src/handler.py": old})
    repo.git("clone", "-q", ".", tmp_path / "clone")
    clone = Base(tmp_path / "clone")
    clone.git("switch", "-qc", "work")
    clone.commit("Nap", {"src/handler.py": old + "    nap(2)\n"})
    return clone


def test_the_github_workflow_passes_actionlint(repo):
    github(repo)
    done = subprocess.run(
        [tool("actionlint", ".tools/conda/bin/actionlint")], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


def test_nothing_is_published_unless_asked_for(repo):
    said = repo.ok("init", "--ci", "github", "--install-url", URL).err
    assert "public even from a private repository" in said
    assert "KB_PUBLISH" in said
    jobs = github(repo)["jobs"]
    building = [s for s in jobs["notes"]["steps"] if "kb-site" in str(s)]
    assert [part["if"] for part in (*building, jobs["publish"])] == [
        "github.event_name == 'push' && vars.KB_PUBLISH == 'true'"
    ] * 3
    [rule] = gitlab(repo)["kb-pages"]["rules"]
    assert rule["if"].startswith('$KB_PUBLISH == "true" && ')


def test_the_token_goes_to_the_host_of_kb_alone(repo, tmp_path):
    # In place of pip: ask git for the login that it would send. That needs no network.
    asking = 'echo "$2"; echo "url=$ASKED" | GIT_TERMINAL_PROMPT=0 GIT_ASKPASS= git credential fill'
    Base(tmp_path / "bin").write({"pip": f"#!/bin/sh\n{asking}\n"})
    (tmp_path / "bin/pip").chmod(0o755)
    variables = {"KB_INSTALL_TOKEN": "t0ken", "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    for script in (step(github(repo), "Install kb")["run"], gitlab(repo)[".kb"]["before_script"]):
        given = bash(repo, script, ASKED="https://example.com/t/kb.git", **variables).stdout
        assert given.startswith(f"kb-journal[patterns] @ git+{URL}\n")
        assert "password=t0ken\n" in given
        assert "t0ken" not in bash(repo, script, ASKED="https://example.org/", **variables).stdout


@pytest.mark.parametrize("base_revision", ["origin/main", NO_COMMIT])
def test_github_checks_the_added_lines(change, base_revision):
    done = bash(change, step(github(change), "Check the added lines")["run"], KB_BASE=base_revision)
    assert (done.returncode, done.stdout.count("::error")) == (1, 1)
    assert done.stdout.startswith("::error file=src/handler.py,line=3,")


def test_github_recalls_and_never_fails(change, tmp_path):
    script, summary = step(github(change), "Recall lessons")["run"], tmp_path / "summary"
    done = bash(change, script, KB_BASE="origin/main", GITHUB_STEP_SUMMARY=str(summary))
    assert done.stdout.startswith("::notice file=src/handler.py,line=")
    assert "Never call" in summary.read_text()
    assert bash(change, script, KB_BASE="gone", GITHUB_STEP_SUMMARY=str(summary)).returncode == 0


def test_gitlab_checks_a_branch_and_builds_beside_a_public_folder(change):
    jobs = gitlab(change.write({"public/index.html": "Ours"}))
    variables = {"CI_COMMIT_BRANCH": "work", "CI_DEFAULT_BRANCH": "main"}
    done = bash(change, jobs["kb-check"]["script"], CI_COMMIT_BEFORE_SHA=NO_COMMIT, **variables)
    [issue] = json.loads(change.read("kb-code-quality.json"))
    assert (done.returncode, issue["location"]["lines"]) == (1, {"begin": 3})
    assert bash(change, jobs["kb-lint"]["script"]).returncode == 0
    assert bash(change, jobs["kb-pages"]["script"]).returncode == 0
    assert (change.root / jobs["kb-pages"]["pages"]["publish"] / "index.html").exists()
    assert change.read("public/index.html") == "Ours"


def test_github_checks_out_the_branch_whose_lines_it_annotates(repo):
    checkout = github(repo)["jobs"]["notes"]["steps"][0]
    assert checkout["with"]["ref"] == "${{ github.event.pull_request.head.sha }}"


def test_gitlab_runs_for_a_merge_request_against_its_base(change):
    jobs = gitlab(change)
    assert jobs[".kb"]["rules"][0] == {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}
    assert "rules" not in jobs["kb-lint"] | jobs["kb-check"]
    change.commit("More", {"src/later.py": "x = 1\n"})
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": change.git("rev-parse", "origin/main")}
    done = bash(change, jobs["kb-check"]["script"], CI_COMMIT_BEFORE_SHA=NO_COMMIT, **variables)
    [issue] = json.loads(change.read("kb-code-quality.json"))
    assert (done.returncode, issue["location"]["lines"]) == (1, {"begin": 3})


def test_an_included_gitlab_file_assumes_no_stage_and_no_job_name(repo):
    repo.write({".gitlab-ci.yml": "mine: 1"})
    repo.ok("init", "--ci", "gitlab", "--install-url", "https://example.com/kb.whl")
    assert repo.read(".gitlab-ci.yml") == "mine: 1"
    jobs = yaml.safe_load(repo.read(".gitlab/kb.yml"))
    assert [job["stage"] for job in jobs.values() if "stage" in job] == [".post"]
    assert all(name.lstrip(".").startswith("kb") for name in jobs)


@pytest.mark.parametrize(
    "url",
    [None, "kb-journal", "https://me:secret@example.com/kb.git", "https://example.com/${{x}}"],
)
def test_a_workflow_needs_a_plain_url(repo, url):
    assert "URL" in repo.refused("init", "--ci", "github", *(["--install-url", url] if url else []))


def test_the_pre_commit_hooks_take_a_root_after_their_entry(repo):
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    repo.write({"docs/a.md": CARD + "[[x]]", "kb.toml": 'sources = ["none"]', "a.py": "nap()"})
    for hook, output in zip(hooks, ("a.md:10:1: error", "a.py:1:1: error"), strict=True):
        names = ["a.py"] if hook.get("pass_filenames", True) else []
        result = repo.process(*hook["entry"].split()[1:], "--root", "docs", *names)
        assert (result.status, result.out[: len(output)]) == (1, output)
        assert "commit-msg" not in hook["stages"]
