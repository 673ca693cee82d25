"""Running MkDocs for people who have no `mkdocs.yml`."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from kb.errors import KbError
from kb.resolve.workspace import Workspace
from kb.site import output, theme
from kb.site.privacy.published import Published

# Material's notice about MkDocs 2 is for those who chose MkDocs. kb pins version 1.
os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")


class _Relay(logging.Handler):
    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__()
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        self._tell(record.getMessage())


@contextmanager
def _project(workspace: Workspace, tell: Callable[[str], None], level: int) -> Iterator[str]:
    """A throwaway MkDocs project, with MkDocs' messages passed on to `tell`."""
    from mkdocs.exceptions import MkDocsException

    logger, relay = logging.getLogger("mkdocs"), _Relay(tell)
    logger.addHandler(relay)
    logger.setLevel(level)
    try:
        with tempfile.TemporaryDirectory(prefix="kb-site-") as folder:
            plugins = [{"kb": {"root": str(workspace.settings.root)}}]
            file = Path(folder, "mkdocs.yml")
            file.write_text(
                yaml.safe_dump({**theme.mkdocs_settings(workspace.settings), "plugins": plugins})
            )
            Path(folder, "docs").mkdir()
            yield str(file)
    except MkDocsException as error:
        raise KbError(f"MkDocs stopped: {error.message}") from None
    finally:
        logger.removeHandler(relay)


def build(published: Published, folder: Path) -> None:
    from mkdocs.commands.build import build as build_site
    from mkdocs.config import load_config

    from kb.site.mkdocs.plugin import KbPlugin

    problems: list[str] = []
    with output.staged(published.workspace, folder, "build") as out:
        try:
            with _project(published.workspace, problems.append, logging.ERROR) as file:
                config = load_config(file, site_dir=str(out))
                plugin = config.plugins["kb"]
                assert isinstance(plugin, KbPlugin)
                plugin.published = published
                build_site(config)
        except KbError as error:
            raise KbError(problems[-1].removeprefix("kb: ") if problems else str(error)) from None


def serve(workspace: Workspace, host: str, port: int, tell: Callable[[str], None]) -> None:
    from mkdocs.commands.serve import serve as serve_site

    with _project(workspace, tell, logging.INFO) as file:
        try:
            serve_site(file, livereload=True, dev_addr=f"{host}:{port}")
        except OSError as error:
            raise KbError(
                f"cannot serve on {host}:{port}: {error.strerror}. Try another --port."
            ) from None
