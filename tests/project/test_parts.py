"""A vast tree is checked a part at a time, with the same outcome."""

import pytest

from resumelint.lint import parts
from resumelint.project import summaries
from resumelint.source.limits import UnreadableError
from resumelint.source.workspace import Workspace
from tests.analysis.scripts import IMPORTS, block, body, script, without
from tests.rules.linting import codes, lint, write

PROJECT = {
    ".git/HEAD": "",
    "a_launch.py": "from lib.z_loop import train\ntrain()\n",
    "lib/broken.py": "optimizer.step(\n",
    "lib/plain.py": "def add(a, b):\n    return a + b\n",
    "lib/script.py": script(),
    "lib/z_loop.py": f"{IMPORTS}def train():\n{block(body(), 1)}",
}


@pytest.mark.parametrize("named", ["", "lib"])
def test_parts_give_what_the_whole_gives(tmp_path, monkeypatch, named):
    root = write(tmp_path, without("scheduler", PROJECT))
    whole = lint(root / named)
    monkeypatch.setattr(summaries, "KEPT_FILES", 3)
    monkeypatch.setattr(parts, "_FILES_PER_PART", 2)
    forgotten, forget = [], summaries.forget
    monkeypatch.setattr(summaries, "forget", lambda: forgotten.append(forget()))
    assert lint(root / named) == whole
    assert sorted(codes(whole)) == ["RSM302", "RSM302", "RSM901"]
    assert len(forgotten) >= 2


def test_a_forgotten_file_is_read_again_only_if_it_is_the_same(tmp_path):
    same, changed = (write(tmp_path, {name: "x = 1\n"}) / name for name in ("same.py", "changed.py"))
    workspace = Workspace()
    assert workspace.read_bytes(same) == workspace.read_bytes(changed)
    workspace.forget()
    changed.write_text("x = 2\n")
    assert workspace.read_bytes(same) == b"x = 1\n"
    with pytest.raises(UnreadableError, match="changed while it was being checked"):
        workspace.read_bytes(changed)
