"""Writing a checkpoint under another name first."""

import pytest

from resumelint import fix
from tests.repairs.state_scripts import SGD, script
from tests.rules.linting import options, write

SETUP = f'import argparse\n{SGD}\nargs = argparse.ArgumentParser().parse_args()\ngroups = {{"files": args}}'


@pytest.mark.parametrize(
    ("path", "written"),
    [("args.path", 'f"{args.path}.tmp"'), ('groups["files"].path', 'f"{checkpoint_path}.tmp"')],
)
def test_the_other_name_needs_no_newer_python(tmp_path, path, written):
    fix(write(tmp_path, {"train.py": script(setup=SETUP, path=path)}), options(select=["RSM503"]))
    assert f"os.replace({written}, " in (tmp_path / "train.py").read_text(encoding="utf-8")
