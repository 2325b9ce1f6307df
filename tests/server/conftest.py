import os

import pytest_asyncio

from tests.front.project import ROOT
from tests.server.editor import Editor


@pytest_asyncio.fixture
async def unstarted(tmp_path, monkeypatch):
    folder = tmp_path / "my prøject 100%"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(tmp_path)]), prepend=os.pathsep)
    monkeypatch.delenv("RESUMELINT_CACHE_DIR", raising=False)
    monkeypatch.chdir(tmp_path)
    editor = Editor(folder)
    yield editor
    await editor.stop()


@pytest_asyncio.fixture
async def editor(unstarted):
    return await unstarted.start()
