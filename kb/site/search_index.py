"""The site's search index, made by Pagefind from the finished note pages."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from kb.errors import KbError
from kb.system import workers

# Pagefind needs about 0.2 MB of memory for each page that it indexes in one run, so a large site
# is indexed in parts, which the browser searches together.
PAGES_IN_A_PART = 4000
_LABEL = "Indexing the site"


def build(folder: Path) -> None:
    pages = sorted(page.relative_to(folder) for page in folder.glob("notes/**/*.html"))
    # A redirect has nothing to find, and a part of redirects alone would be indexed as pages.
    pages = [page for page in pages if b"data-pagefind-body" in (folder / page).read_bytes()]
    count = -(-len(pages) // PAGES_IN_A_PART)
    bundle = folder.resolve() / "pagefind"
    for number in range(count):
        with tempfile.TemporaryDirectory(prefix="kb-search-") as scratch:
            # Dealt out in turn, so that a word is about as rare in each part and scores compare.
            for page in pages[number::count]:
                Path(scratch, page).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(folder / page, Path(scratch, page))
            _index(scratch, bundle / str(number) if number else bundle, (number, count))
    workers.report(_LABEL, count, count)
    (bundle / "parts.json").write_text(str(count), encoding="utf-8")


def _index(pages: str, bundle: Path, progress: tuple[int, int]) -> None:
    from pagefind.service import get_executable

    program = get_executable()
    if program is None:
        raise KbError("Pagefind's program is missing. Install it with: pip install 'pagefind[bin]'")
    # Pagefind reads a configuration from the folder that it runs in, and this one has none.
    with subprocess.Popen(
        [str(program), "--site", ".", "--output-path", str(bundle), "--quiet"],
        cwd=pages,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        said = None
        while said is None:
            workers.report(_LABEL, *progress)
            try:
                said = process.communicate(timeout=workers.TICK)[0]
            except subprocess.TimeoutExpired:
                continue
    if process.returncode:
        raise KbError(f"Pagefind failed: {said.decode(errors='replace').strip()[-500:]}")
    for unused in bundle.glob("pagefind-*ui*"):  # kb brings its own interface
        unused.unlink()
