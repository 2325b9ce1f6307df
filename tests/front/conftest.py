import os

import pytest

from tests.front.project import Project


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """An empty project as the working directory, with no setting of the developer's to change the output."""
    for name in list(os.environ):
        if name in ("NO_COLOR", "FORCE_COLOR", "GITHUB_ACTIONS") or name.startswith("GIT_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TERM", "xterm")
    folder = tmp_path.resolve() / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder, capsys)
