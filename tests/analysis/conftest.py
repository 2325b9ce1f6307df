import pytest

from resumelint.run import loops
from tests.analysis.scripts import Understanding


@pytest.fixture
def understand(tmp_path):
    return Understanding(tmp_path)


@pytest.fixture
def runs(monkeypatch):
    """Every `Run` that linting makes during the test."""
    made, find = [], loops._runs_in

    def record(timeline, versions):
        found = find(timeline, versions)
        made.extend(found)
        return found

    monkeypatch.setattr(loops, "_runs_in", record)
    monkeypatch.setattr("resumelint.lint.engine.discard", lambda *_: None)
    return made
