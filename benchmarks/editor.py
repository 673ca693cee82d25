"""The language server's answer to a key, beside lychee."""

import asyncio
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.measure import once
from benchmarks.table import KB, Row, lychee, row


def rows(notes: Path, count: int, rounds: int) -> Iterator[Row]:
    timed = asyncio.run(_type_a_link(notes, 2 * rounds))
    theirs = statistics.median(once(lychee(notes)).seconds for _ in range(rounds))
    for name, seconds in zip(("diagnostics", "diagnostics and completion"), timed, strict=True):
        ours = statistics.median(seconds)
        yield row(
            f"`lsp`, {name} after a key, {count:,} notes",
            1000 * ours,
            "lychee",
            1000 * theirs,
            0.1,
            "ms",
        )


async def _type_a_link(notes: Path, keys: int) -> tuple[list[float], list[float]]:
    """Seconds from each key to its diagnostics, and to its completions. The link stays broken."""
    card, *_, other = sorted((notes / "cards").iterdir())
    text, uri = card.read_text(encoding="utf-8") + "\n", card.as_uri()
    published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
    client = LanguageClient("benchmark", "1")
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda sent: published.put_nowait(sent))
    await client.start_io(str(KB), "lsp")
    await client.initialize_async(
        types.InitializeParams(types.ClientCapabilities(), root_uri=notes.as_uri())
    )
    client.initialized(types.InitializedParams())
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "markdown", 0, text))
    )
    await published.get()
    timed: tuple[list[float], list[float]] = [], []
    for key in range(keys):
        typed = "[[" + other.stem[: 1 + key % (len(other.stem) - 1)]
        change = types.TextDocumentContentChangeWholeDocument(f"{text}{typed}]]")
        document, started = types.VersionedTextDocumentIdentifier(key + 1, uri), time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        found = (await published.get()).diagnostics
        timed[0].append(time.perf_counter() - started)
        at = types.Position(text.count("\n"), len(typed))
        offered = await client.text_document_completion_async(
            types.CompletionParams(types.TextDocumentIdentifier(uri), at)
        )
        timed[1].append(time.perf_counter() - started)
        if not (found and isinstance(offered, types.CompletionList) and offered.items):
            raise RuntimeError(f"{typed} drew {found} and {offered}")
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    return timed
