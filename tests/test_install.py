"""Installing into a new environment. It needs a package index, so only `.ci/run` does it."""

import os
import subprocess
import sys

import pytest

from tests.driving import EVERYTHING, PROJECT, Base, tool

pytestmark = pytest.mark.skipif(not EVERYTHING, reason="set KB_TEST_EVERYTHING=1 to try installing")


@pytest.mark.parametrize(("python", "source"), [("this", "wheel"), ("3.13", "git")])
def test_an_installed_kb_does_the_main_job_without_warnings(repo, tmp_path, python, source):
    clone = Base(tmp_path / "clone")
    names = Base(PROJECT).git("ls-files", "-co", "--exclude-standard").splitlines()
    clone.write(
        {name: (PROJECT / name).read_bytes() for name in names if (PROJECT / name).is_file()}
    )
    clone.git("init", "-q")
    clone.commit("Everything")
    requirement = f"git+{clone.root.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "-q", "--wheel", clone.root], check=True)
        (requirement,) = clone.root.glob("dist/*.whl")
    interpreter = (
        sys.executable if python == "this" else tool("python3.13", ".tools/conda/bin/python3.13")
    )
    subprocess.run([interpreter, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "-q", requirement], check=True)

    def kb(*arguments):
        strict = os.environ | {"PYTHONWARNINGS": "default"}
        done = subprocess.run(
            [tmp_path / "venv/bin/kb", *arguments],
            env=strict,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert all(line.startswith("kb: ") for line in done.stderr.splitlines()), done.stderr
        return done

    for arguments in (
        ["init", "--ci", "github", "--install-url", "https://example.com/kb.git"],
        ["new-card", "Zebra", "--lesson", "Mind src/a.py."],
        ["new-entry", "Work", "--link", "zebra"],
        ["lint", "--strict"],
        ["related", "zebra"],
        ["agent", "install"],
        ["build"],
        ["export", "exported"],
    ):
        assert kb(*arguments).returncode == 0, arguments
    assert "cards/zebra.md" in kb("search", "zebra").stdout
    assert "Mind src/a.py." in kb("recall", "src/a.py").stdout
    assert {"site/assets/kb/kb.js", "site/assets/kb/search/stem.js"} <= repo.files().keys()
    assert "mcp extra" in kb("mcp").stderr
