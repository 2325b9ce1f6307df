"""Runs an editor on files in a temporary folder, and real ruff on the result."""

import subprocess
from pathlib import Path
from textwrap import dedent

import libcst as cst
from ruff.__main__ import find_ruff_bin

from resumelint.edits.editor import Editor
from resumelint.source.workspace import Workspace


class Script:
    """A file and an editor. `at("f(")` is the `Location` of the first node whose code starts so."""

    def __init__(self, folder: Path, code: str | bytes, name: str = "train.py", editor: Editor | None = None):
        self.path = folder / name
        self.path.write_bytes(code if isinstance(code, bytes) else dedent(code).lstrip("\n").encode())
        self.editor = editor or Editor(Workspace())
        self.view = self.editor.view(self.path)

    def node(self, start: str, kind=(cst.BaseSmallStatement, cst.BaseCompoundStatement)):
        nodes = self.view.walk(self.view.module, kind)
        return next(node for node in nodes if self.view.slice(self.view.span(node)).startswith(start))

    def at(self, start: str, *kind):
        return self.view.location(self.node(start, *kind))

    def call(self, start: str):
        return self.at(start, cst.Call)

    def data(self) -> bytes:
        edits = self.editor.fix("Fix it", "safe").edits
        return self.view.source.apply(edit for edit in edits if edit.location.path == self.path)

    def result(self) -> str:
        return self.data().decode()


def ruff(folder: Path, *arguments: str) -> subprocess.CompletedProcess:
    command = [find_ruff_bin(), *arguments, "--no-cache"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
