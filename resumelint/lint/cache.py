"""Results on disk, each with the questions about the disk that it rested on. A result is used if the answers hold.

The cache lies in the user's repository, so it is plain JSON. Whatever goes wrong with it is a miss.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from resumelint.config.settings import Settings
from resumelint.lint.fingerprint import tool_key
from resumelint.lint.plain import from_plain, to_plain
from resumelint.project.root import find_project, is_install_folder
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Observations, Workspace, digest, read_file

FOLDER_NAME = ".resumelint_cache"
FOLDER_VARIABLE = "RESUMELINT_CACHE_DIR"
_KEPT = {"run": 20, "file": 5000}
_MARKS = {".gitignore": "*\n", "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n"}


def cache_folder(workspace: Workspace, file: Path, settings: Settings) -> Path | None:
    """None for an installed library, which is not the user's to write in."""
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(os.path.abspath(chosen))
    root = find_project(workspace, file, settings).root
    return None if is_install_folder(root) else root / FOLDER_NAME


class Slot:
    """The place of one result: of `kind` "file" for an entry point, or "run" for a whole set of named files."""

    def __init__(self, folder: Path, kind: str, key: str) -> None:
        self._folder = folder
        self._kind = kind
        self._path = folder / f"{kind}-{digest(os.fsencode(key))}.json"

    def load(self, workspace: Workspace) -> tuple[Observations, Any] | None:
        try:
            header, _, body = read_file(self._path).partition(b"\n")
            if header != _header(body):
                return None
            asked, value = json.loads(b"[" + body)  # the header opens the array
            observations = {(question, path): answer for question, path, answer in asked}
            return (observations, from_plain(value)) if workspace.agrees_with(observations) else None
        except (UnreadableError, KeyError, TypeError, ValueError, RecursionError):
            return None

    def store(self, observations: Observations, value: Any) -> None:
        """Write aside and rename, so that another run sees the old result or the new one."""
        aside = self._path.with_suffix(f".{os.urandom(6).hex()}.tmp")
        try:
            asked = [(*key, answer) for key, answer in observations.items()]
            body = json.dumps([asked, to_plain(value)], separators=(",", ":")).encode()[1:]
            self._make_folder()
            with open(aside, "xb") as file:
                file.write(_header(body) + b"\n" + body)
            os.replace(aside, self._path)
        except (OSError, TypeError):
            pass
        finally:
            with suppress(OSError):
                aside.unlink()

    def prune(self) -> None:
        """Remove the oldest results of this kind, once there are too many."""
        with suppress(OSError):
            stored = list(self._folder.glob(f"{self._kind}-{'[0-9a-f]' * 24}.json"))
            if len(stored) > _KEPT[self._kind]:
                for path in sorted(stored, key=os.path.getmtime)[: -_KEPT[self._kind]]:
                    path.unlink()

    def _make_folder(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        # A folder that the user chose may hold their own files, which a `.gitignore` of ours would hide.
        if not (self._folder / ".gitignore").exists() and (
            self._folder.name == FOLDER_NAME or not os.listdir(self._folder)
        ):
            for name, text in _MARKS.items():
                with suppress(FileExistsError), open(self._folder / name, "x", encoding="ascii") as file:
                    file.write(text)


def _header(body: bytes) -> bytes:
    """The first row of the JSON array: which resumelint wrote the rest, and a digest that shows any damage."""
    return f'["{tool_key()}","{digest(body)}",'.encode()
