"""Running MkDocs for people who have no `mkdocs.yml`."""

import io
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import yaml

from kb.errors import KbError
from kb.site import theme
from kb.site.privacy.published import Published

# Material's notice about MkDocs 2 is for those who chose MkDocs. kb pins version 1.
os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")

_OVERRIDES = str(Path(__file__).parent / "overrides")


class _Relay(logging.Handler):
    def __init__(self, tell: Callable[[str], None], level: int) -> None:
        super().__init__(level)
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        self._tell(record.getMessage())


@contextmanager
def relayed(name: str, level: int, tell: Callable[[str], None]) -> Iterator[None]:
    """Pass the messages of one of MkDocs' loggers on to `tell`."""
    logger, relay = logging.getLogger(name), _Relay(tell, level)
    logger.addHandler(relay)
    logger.setLevel(level)
    try:
        yield
    finally:
        logger.removeHandler(relay)


def build(
    published: Published,
    folder: Path,
    url: str | None = None,
    renamed: Mapping[str, str] | None = None,
) -> str:
    """Empty `folder` and write the site there. Returns advice for the user, if there is any.

    `renamed` has the ids that former ids lead to.
    """
    from mkdocs.commands.build import build as build_site
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    from kb.site.mkdocs.plugin import KbPlugin
    from kb.site.mkdocs.themed import Frames

    settings = theme.mkdocs_settings(published.workspace.settings)
    settings["theme"]["custom_dir"] = _OVERRIDES
    # MkDocs insists on a folder of documents, and this one adds none.
    settings |= {
        "docs_dir": _OVERRIDES,
        "exclude_docs": "/404.html\n/empty.html",
        "plugins": ["kb"],
    }
    problems: list[str] = []
    try:
        with relayed("mkdocs", logging.ERROR, problems.append):
            file = io.StringIO(yaml.safe_dump(settings))
            config = load_config(file, site_dir=str(folder), site_url=url)
            plugin = config.plugins["kb"]
            assert isinstance(plugin, KbPlugin)
            plugin.published, plugin.renamed = published, renamed
            plugin.frames = Frames()
            build_site(config)
    except MkDocsException as error:
        said = problems[-1].removeprefix("kb: ") if problems else f"MkDocs stopped: {error.message}"
        raise KbError(said) from None
    return plugin.advice
