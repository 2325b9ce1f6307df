"""Keeping the survey of a project from one call to the next, for a program that asks about one file at a time."""

from __future__ import annotations

import codecs
import os
import time
from itertools import islice
from pathlib import Path

from resumelint.config.settings import Settings
from resumelint.lint.fingerprint import settings_key
from resumelint.project import summaries
from resumelint.project.survey import Survey
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Observations, Workspace, read_file

_Stamp = tuple[int, ...]
_SETTLED_NS = 2_000_000_000
"""Two changes within one tick of the file system's clock get one timestamp, so a fresh one proves nothing."""


class Surveys:
    """The surveys of one workspace, one for each set of settings."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._surveys: dict[Settings, tuple[str, Survey]] = {}
        self._watched: dict[str, tuple[_Stamp | None, Observations]] = {}
        self._watched_count = 0

    def __getitem__(self, settings: Settings) -> Survey:
        if settings not in self._surveys:
            survey = Survey(self.workspace, settings)
            self._surveys[settings] = (settings_key(settings), survey)
        return self._surveys[settings][1]

    def forget(self) -> None:
        """Free all that was read. What is asked for afterwards is worked out again."""
        self._surveys.clear()
        self.workspace.forget()
        summaries.forget()

    def is_current(self) -> bool:
        """Whether the disk still gives the same answers. It costs a `stat` for each file and folder."""
        if any(key != settings_key(settings) for settings, (key, _) in self._surveys.items()):
            return False
        self._watch_new_answers()
        disk = Workspace()
        for path, (known, answers) in self._watched.items():
            stamp = _stamp(path)
            if stamp is None or stamp != known:
                if not disk.agrees_with(answers):
                    return False
                self._watched[path] = (stamp, answers)
        return True

    def _watch_new_answers(self) -> None:
        observations = self.workspace.observations
        for (question, path), answer in islice(observations.items(), self._watched_count, None):
            # Whether a name exists is a matter of its folder, and one look at that answers for all its names.
            watched = os.path.dirname(path) if question in ("kind", "real") else path
            answers = self._watched.get(watched, (None, {}))[1]
            answers[question, path] = answer
            self._watched[watched] = (None, answers)
        self._watched_count = len(observations)


_last: Surveys | None = None


def remembered(workspace: Workspace) -> tuple[Surveys, bool]:
    """Surveys that hold for this workspace, and whether an earlier call made them."""
    global _last
    if not all(_is_saved(path, data) for path, data in workspace.overlay.items()):
        return Surveys(workspace), False
    if _last is not None and _last.is_current():
        return _last, True
    _last = Surveys(Workspace())
    return _last, False


def _is_saved(path: Path, data: bytes) -> bool:
    """Whether the file on disk says the same. flake8 hands it over without its byte order mark and with LF."""
    try:
        return read_file(path).removeprefix(codecs.BOM_UTF8).splitlines() == data.splitlines()
    except UnreadableError:
        return False


def _stamp(path: str) -> _Stamp | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    if time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) < _SETTLED_NS:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
