import pytest

from tests.analysis.scripts import Understanding


@pytest.fixture
def understand(tmp_path):
    return Understanding(tmp_path)
