"""One start of the user's command, with the probe in it, and the messages that come back."""

from __future__ import annotations

import json
import selectors
import signal
import socket
import subprocess
import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from resumelint.verify import environment, processes
from resumelint.verify.outcome import Inconclusive
from resumelint.verify.scratch import Scratch


@dataclass(frozen=True)
class Message:
    fields: dict[str, Any]
    sender: socket.socket

    def answer(self, yes: bool = True) -> None:
        """Let the process go on, if it waits."""
        if self.fields.get("waits"):
            with suppress(OSError):
                self.sender.send(b"y" if yes else b"n")


class Launch:
    """A context that starts the command, and kills whatever is left of it."""

    def __init__(self, command: Sequence[str], scratch: Scratch, log: Path) -> None:
        self._command, self._scratch, self._log = command, scratch, log
        self._selector = selectors.DefaultSelector()
        self._server = socket.socket(socket.AF_UNIX)
        self._inbox: deque[Message] = deque()

    def __enter__(self) -> Launch:
        address = self._scratch.root / "socket"
        address.unlink(missing_ok=True)
        with ExitStack() as on_failure, self._log.open("wb") as log:
            on_failure.enter_context(self._selector)
            on_failure.enter_context(self._server).bind(str(address))
            self._server.listen(128)
            self._selector.register(self._server, selectors.EVENT_READ)
            variables = environment.variables(self._scratch, address)
            try:
                self._process = subprocess.Popen(
                    environment.command(self._command, self._scratch),
                    cwd=self._scratch.cwd,
                    env=variables,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            except OSError as error:
                raise Inconclusive(f"`{self._command[0]}` cannot be started: {error.strerror or error}.") from error
            on_failure.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        processes.kill(str(self._scratch.root), self._process.pid)
        self._process.wait()
        for key in list(self._selector.get_map().values()):
            assert isinstance(key.fileobj, socket.socket)
            key.fileobj.close()
        self._selector.close()

    @property
    def status(self) -> int | None:
        return self._process.poll()

    def receive(self, seconds: float) -> Message | None:
        deadline = time.monotonic() + seconds
        while not self._inbox and (ready := self._selector.select(deadline - time.monotonic())):
            for key, _ in ready:
                assert isinstance(key.fileobj, socket.socket)
                self._read(key.fileobj, key.data)
        return self._inbox.popleft() if self._inbox else None

    def require_probe(self) -> None:
        if words := environment.unprobed(self._process.pid):
            raise Inconclusive(
                f"The command was stopped, as `{self._scratch.shown(words)}` cannot be watched. "
                "Add to PYTHONPATH instead of replacing it, and start Python without -E, -I or -S."
            )

    def terminate(self) -> None:
        """Send SIGTERM to every process, as a scheduler does."""
        for process in processes.family(str(self._scratch.root), self._process.pid):
            with suppress(psutil.Error):
                process.send_signal(signal.SIGTERM)

    def output(self, rows: int = 8) -> str:
        """The end of what it printed."""
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - 8000))
            lines = log.read().decode(errors="replace").splitlines()
        return self._scratch.shown("\n".join([line[:200] for line in lines if line.strip()][-rows:]))

    def _read(self, source: socket.socket, pending: bytearray) -> None:
        if source is self._server:
            self._selector.register(source.accept()[0], selectors.EVENT_READ, bytearray())
            return
        data = b""
        with suppress(ConnectionError):
            data = source.recv(1 << 20)
        if not data:
            self._selector.unregister(source)
            source.close()
        pending += data
        *lines, pending[:] = pending.split(b"\n")
        self._inbox += (Message(json.loads(line), source) for line in lines)
