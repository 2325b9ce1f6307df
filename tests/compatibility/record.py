"""Record what a release offers and stores: `python -m tests.compatibility.record COMMIT`, at that commit."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.compatibility.surface import surface
from tests.fixture_cases import all_cases
from tests.rules.linting import copy

BASELINE = "fixtures-baseline.json"


def record(folder):
    folder.mkdir()
    (folder / "surface.txt").write_text("".join(f"{line}\n" for line in surface()))
    with TemporaryDirectory() as scratch:
        cases = [copy(case, Path(scratch, case.id)) for case in all_cases() if case.faulty]
        command = [sys.executable, "-m", "resumelint", "--no-cache", "--strict", "--write-baseline", BASELINE]
        subprocess.run([*command, *cases], cwd=scratch, check=True)
        shutil.copy(Path(scratch, BASELINE), folder)


if __name__ == "__main__":
    record(Path(__file__).parent / sys.argv[1])
