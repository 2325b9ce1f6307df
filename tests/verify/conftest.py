import shutil
import sys
from pathlib import Path

import pytest

from resumelint import verify_resume


@pytest.fixture
def toy(tmp_path):
    """Verifies toy.py with some of its faults."""
    shutil.copy(Path(__file__).with_name("toy.py"), tmp_path)
    return lambda *faults, **options: verify_resume([sys.executable, "toy.py", *faults], cwd=tmp_path, **options)
