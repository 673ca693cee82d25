import os

import pytest
from hypothesis import HealthCheck, settings

from tests.driving import BIN, Base

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test sees the user's caches, editor, or settings for git and agents."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("KB_ROOT", "VISUAL", "EDITOR", "NO_COLOR", "GIT_DIR", "GIT_INDEX_FILE"):
            patch.delenv(name, raising=False)
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("KB_CACHE_DIR", str(home / "kb"))
        patch.setenv("XDG_CACHE_HOME", str(home / "xdg"))
        patch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
        patch.setenv("GEMINI_CLI_HOME", str(home / "gemini"))
        patch.setenv("TMPDIR", str(home))
        patch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
        yield


@pytest.fixture
def base(tmp_path, monkeypatch):
    """An empty folder that is the current one, with a cache of its own."""
    made = Base(tmp_path / "project")
    monkeypatch.chdir(made.root)
    monkeypatch.setenv("KB_CACHE_DIR", str(tmp_path / "cache"))
    return made


@pytest.fixture
def repo(base):
    base.git("init", "-q", "-b", "main")
    return base
