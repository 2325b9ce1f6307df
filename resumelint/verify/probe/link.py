"""The connection to `verify`: one JSON object to a line."""

from __future__ import annotations

import json
import os
import signal
import socket
import threading
from typing import Any


class Link:
    def __init__(self, address: str) -> None:
        self._address = address
        self._forget()
        os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        self._socket: socket.socket | None = None
        self._sending, self._asking = threading.RLock(), threading.RLock()

    def tell(self, event: str, **fields: Any) -> socket.socket:
        line = json.dumps({"event": event, **fields}).encode() + b"\n"
        with self._sending:
            try:
                if self._socket is None:
                    self._socket = socket.socket(socket.AF_UNIX)
                    self._socket.settimeout(None)
                    self._socket.connect(self._address)
                self._socket.sendall(line)
            except OSError:
                _die()
            assert self._socket
            return self._socket

    def ask(self, event: str, **fields: Any) -> bool:
        """Stand still until `verify` answers yes or no."""
        with self._asking:
            answer = self.tell(event, waits=True, **fields).recv(1)
        if not answer:
            _die()
        return answer == b"y"


def _die() -> None:
    """`verify` is gone, and a job must not train on without it."""
    os.kill(os.getpid(), signal.SIGKILL)
