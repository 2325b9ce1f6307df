"""The summaries of a project's files. A file is summarised once for as long as its content stays."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from resumelint.libraries.models import Models
from resumelint.project.effects import Effects
from resumelint.project.summarise import summarise
from resumelint.project.summary import NOTHING, FileSummary, Summary
from resumelint.source.limits import UnreadableError
from resumelint.source.outline import TopStatement
from resumelint.source.syntax import ParsedFile, Piece, forget_outlines, keep_outline, known_outline
from resumelint.source.text import SourceText
from resumelint.source.workspace import Workspace, digest

if TYPE_CHECKING:
    import libcst as cst

KEPT_FILES = 3000
"""Summaries take several times the room of their source."""


class _Kept(NamedTuple):
    data: bytes
    effects: Effects
    summary: FileSummary


class Portable(NamedTuple):
    """What another process learnt of a file."""

    digest: str
    summary: FileSummary
    outline: list[TopStatement] | None


_kept: dict[Path, _Kept] = {}
"""Shared by all workspaces, as `--fix` makes one for each round."""
_effects: dict[int, Effects] = {}


def is_kept(path: Path) -> bool:
    return path in _kept


def forget() -> None:
    _kept.clear()
    forget_outlines()


class Summaries:
    def __init__(self, workspace: Workspace, models: Models) -> None:
        self.workspace = workspace
        if id(models) not in _effects:
            _effects[id(models)] = Effects(models)
        self.effects = _effects[id(models)]

    def file(self, file: Path | ParsedFile) -> FileSummary:
        """Empty but for its `error`, if the file cannot be read."""
        path = file if isinstance(file, Path) else file.path
        try:
            data = self.workspace.read_bytes(file) if isinstance(file, Path) else file.source.data
        except UnreadableError as error:
            return FileSummary(error=error)
        kept = _kept.get(path)
        if kept is None or kept.data != data or kept.effects is not self.effects:
            return self._keep(path, data, self._summarise(file, data))
        return kept.summary

    def portable(self, path: Path) -> Portable | None:
        summary = self.file(path)
        if summary.error:
            return None
        data = self.workspace.read_bytes(path)
        return Portable(digest(data), summary, known_outline(path, data))

    def adopt(self, path: Path, made: Portable) -> bool:
        """False if the file changed between the other process's reading and ours."""
        if self.workspace.answer("content", str(path)) != made.digest:
            return False
        data = self.workspace.read_bytes(path)
        self._keep(path, data, made.summary)
        if made.outline:
            keep_outline(path, data, made.outline)
        return True

    def function(self, piece: Piece, node: cst.FunctionDef) -> Summary:
        found = self.file(piece.file).functions.get(node.name.value, [])
        if len(found) > 1:
            row = piece.row(node)
            found = [each for each in found if each.first_row <= row <= each.last_row]
        return found[0].summary if found else NOTHING

    def _keep(self, path: Path, data: bytes, summary: FileSummary) -> FileSummary:
        if len(_kept) >= KEPT_FILES:
            del _kept[next(iter(_kept))]
        _kept[path] = _Kept(data, self.effects, summary)
        return summary

    def _summarise(self, file: Path | ParsedFile, data: bytes) -> FileSummary:
        try:
            parsed = ParsedFile(SourceText(file, data)) if isinstance(file, Path) else file
        except UnreadableError as error:
            return FileSummary(error=error.with_traceback(None))
        return summarise(parsed.tree(), self.effects)
