"""A checkpoint is followed into the project's other files."""

import pytest

from tests.analysis.scripts import IMPORTS, RESTORE, SAVE, block, script, without
from tests.rules.linting import codes

HELPERS = f"""{IMPORTS}
def save(model, optimizer, scheduler, epoch):
{block(SAVE, 1)}
def load(model, optimizer, scheduler):
{block(RESTORE, 1)}
    return start
"""


def caller(imports, prefix=""):
    arguments = "model, optimizer, scheduler"
    return script(imports, restore=f"start = {prefix}load({arguments})", save=f"{prefix}save({arguments}, epoch)")


PACKAGE = {"lib/__init__.py": "", "lib/io.py": HELPERS}
LAYOUTS = {
    "sibling": {"scripts/train.py": caller("import keep", "keep."), "scripts/keep.py": HELPERS},
    "package": {**PACKAGE, "train.py": caller("import lib.io", "lib.io.")},
    "alias": {**PACKAGE, "train.py": caller("from lib import io as disk", "disk.")},
    "relative": {**PACKAGE, "lib/run/__init__.py": "", "lib/run/train.py": caller("from ..io import load, save")},
    "re-export": {**PACKAGE, "lib/__init__.py": "from .io import load, save", "train.py": caller("import lib", "lib.")},
    "star": {**PACKAGE, "lib/__init__.py": "from .io import *", "train.py": caller("from lib import *")},
    "namespace package": {"lib/io.py": HELPERS, "train.py": caller("from lib.io import load, save")},
    "src": {"src/lib/__init__.py": "", "src/lib/io.py": HELPERS, "bin/train.py": caller("from lib import io", "io.")},
    "cycle": {"keep.py": "import train\n" + HELPERS, "train.py": caller("from keep import load, save")},
    "fallback": {
        "keep.py": HELPERS,
        "train.py": caller(
            "try:\n    from .keep import load, save\nexcept ImportError:\n    from keep import load, save"
        ),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(layout, understand):
    understand(LAYOUTS[layout])


@pytest.mark.parametrize("named", ["", "train.py", "lib", "lib/io.py"])
def test_a_finding_does_not_depend_on_what_was_named(named, understand):
    report = understand.report(without("scheduler", LAYOUTS["package"]), named)
    assert codes(report) == ["RSM302"]
    assert report.findings[0].location.path.name == "io.py"


def test_nothing_is_imported(understand, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
    understand({name: trap + text for name, text in LAYOUTS["package"].items()})
    assert not (tmp_path / "ran").exists()
