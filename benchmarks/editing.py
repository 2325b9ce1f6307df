"""Time the language server from an edit to its diagnostics, as an editor sees it."""

from __future__ import annotations

import asyncio
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.commands import BenchmarkError, Command

_PATIENCE_SECONDS = 300


def recheck_seconds(server: Command, file: Path, texts: list[str], expected: str) -> list[float]:
    """Open `file`, and put each of `texts` in its buffer. Every check must report the code `expected`."""
    try:
        return asyncio.run(asyncio.wait_for(_edit(server, file, texts, expected), _PATIENCE_SECONDS))
    except (asyncio.TimeoutError, RuntimeError) as error:
        raise BenchmarkError(f"the language server does not answer: {error}") from error


async def _edit(server: Command, file: Path, texts: list[str], expected: str) -> list[float]:
    client, uri = LanguageClient("benchmark", "1"), file.as_uri()
    published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(*map(str, server))
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=file.parent.as_uri()))
    client.initialized(types.InitializedParams())
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "python", 0, file.read_text()))
    )
    answers, seconds = [await published.get()], []
    for version, text in enumerate(texts, 1):
        document = types.VersionedTextDocumentIdentifier(version=version, uri=uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        start = time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        answers.append(await published.get())
        seconds.append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    for version, answer in enumerate(answers):
        if answer.version != version or expected not in [each.code for each in answer.diagnostics]:
            raise BenchmarkError(f"the language server did not report {expected} for version {version}")
    return seconds
