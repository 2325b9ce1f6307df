"""When to check, and what to tell the editor afterwards."""

from __future__ import annotations

import asyncio
import gc
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from resumelint import __version__
from resumelint.config.options import absolute
from resumelint.lint.linter import Progress
from resumelint.server.checking import Checked, check_buffers
from resumelint.server.diagnostics import diagnostic
from resumelint.server.documents import Snapshot

_T = TypeVar("_T")
_PAUSE_SECONDS = 0.03
"""Changes that come together, as from one fix in several files, get one check."""
_CHECKS_PER_COLLECTION = 5
"""The analysis never collects its old objects. Doing so takes about half as long as a check."""


class StaleError(BaseException):
    """Something changed under the work. It is no Exception, which the analysis would report as its own failure."""


class Session(LanguageServer):
    """Any change makes it check all open buffers again; the cache answers for the runs that the change left alone."""

    def __init__(self) -> None:
        # Whole texts, because pygls applies a partial change as if a form feed or U+2028 ended a line.
        super().__init__("resumelint", __version__, types.TextDocumentSyncKind.Full)
        self.was_shut_down = False
        # One thread, because analyses share their caches.
        self._worker = ThreadPoolExecutor(1)
        self._changes = self._checks = 0
        self._checking: asyncio.Task[Checked] | None = None
        self._last: Checked | None = None
        self._published: dict[str, types.PublishDiagnosticsParams] = {}
        self._has_shown_error = False

    @property
    def root(self) -> Path:
        return absolute(self.workspace.root_path or ".")

    def supports(self, capability: str) -> Any:
        """The value at a dotted name among the client's capabilities, or None."""
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def tell(self, message: str, kind: types.MessageType) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"resumelint: {message}"))

    def changed(self) -> asyncio.Task[Checked]:
        self._changes += 1
        if self._checking is None or self._checking.done():
            self._checking = asyncio.create_task(self._check())
        return self._checking

    async def current(self) -> Checked:
        """What holds for the buffers as they are now. Its diagnostics have been published."""
        checking = self._checking or self.changed()
        while True:
            # A request that is cancelled must not take the check with it.
            checked = await asyncio.shield(checking)
            if self._checking is not checking:
                checking = self._checking or checking
            elif checked.snapshot.agrees_with_disk():
                return checked
            else:  # not every editor watches files
                checking = self.changed()

    async def work(self, function: Callable[[Progress], _T]) -> _T:
        """Run it off the event loop. After a change it is stopped at its next file, and StaleError is raised."""
        changes = self._changes

        def progress(done: int = 0, total: int = 0) -> None:
            if self._changes != changes:
                raise StaleError

        def run() -> _T:
            progress()
            return function(progress)

        result = await asyncio.get_running_loop().run_in_executor(self._worker, run)
        progress()
        return result

    def stop_working(self) -> None:
        self._changes += 1
        if self._checking:
            self._checking.cancel()
        self._worker.shutdown(wait=False, cancel_futures=True)

    async def _check(self) -> Checked:
        while True:
            await asyncio.sleep(_PAUSE_SECONDS)
            snapshot = Snapshot(self.workspace.text_documents.values(), self.root, self.workspace.position_codec)
            try:
                checked = await self.work(partial(check_buffers, snapshot))
            except StaleError:
                continue
            except Exception:
                checked = Checked(snapshot, errors=[f"internal error\n{traceback.format_exc()}"])
            finally:
                self._checks += 1
                if self._checks % _CHECKS_PER_COLLECTION == 0:
                    asyncio.get_running_loop().call_soon(gc.collect)
            self._publish(checked)
            self._announce(checked)
            self._last = checked
            return checked

    def _publish(self, checked: Checked) -> None:
        snapshot, before = checked.snapshot, self._published
        self._published = {
            uri: types.PublishDiagnosticsParams(
                uri,
                [diagnostic(mark, snapshot) for mark in checked.marks.get(uri, ())],
                snapshot.buffers[uri].version if uri in snapshot.buffers else None,
            )
            for uri in (*checked.marks, *snapshot.buffers)
        }
        for uri in sorted(before.keys() - self._published.keys()):
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        for uri, params in self._published.items():
            if params != before.get(uri):
                self.text_document_publish_diagnostics(params)

    def _announce(self, checked: Checked) -> None:
        """A problem is shown when it appears, and not again at each keystroke."""
        last = self._last or Checked(checked.snapshot)
        for problem in dict.fromkeys(checked.problems):
            if problem not in last.problems:
                self.tell(problem, types.MessageType.Error)
        for error in dict.fromkeys(checked.errors):
            if error not in last.errors:
                self.window_log_message(types.LogMessageParams(types.MessageType.Error, error))
        if checked.errors and not self._has_shown_error:
            self._has_shown_error = True
            self.tell(f"{checked.errors[0].splitlines()[0]}; further errors go to the log", types.MessageType.Error)
        if checked.loops != last.loops and self.supports("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)
