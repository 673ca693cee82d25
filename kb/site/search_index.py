"""The site's search index, made by Pagefind from the finished note pages."""

import subprocess
from pathlib import Path

from kb import parallel
from kb.errors import KbError


def build(folder: Path) -> None:
    from pagefind.service import get_executable

    program = get_executable()
    if program is None:
        raise KbError("Pagefind's program is missing. Install it with: pip install 'pagefind[bin]'")
    command = [str(program), "--site", ".", "--glob", "notes/**/*.html", "--quiet"]
    # Pagefind reads a configuration from the folder that it runs in, and the site's has none.
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        said = None
        while said is None:
            parallel.report("Indexing the site", 0, 1)
            try:
                said = process.communicate(timeout=parallel.TICK)[0]
            except subprocess.TimeoutExpired:
                continue
    parallel.report("Indexing the site", 1, 1)
    if process.returncode:
        raise KbError(f"Pagefind failed: {said.decode(errors='replace').strip()[-500:]}")
    for unused in (folder / "pagefind").glob("pagefind-*ui*"):  # kb brings its own interface
        unused.unlink()
