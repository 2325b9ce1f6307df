"""Names for library objects, and the imports behind them."""

import libcst as cst
import pytest

from tests.edits.helpers import Script, ruff


@pytest.mark.parametrize(
    ("imports", "dotted", "expected"),
    [
        ("import torch", "torch.Generator", "torch.Generator"),
        ("import torch.nn", "torch.Generator", "torch.Generator"),
        ("import torch as th", "torch.Generator", "th.Generator"),
        ("from torch import Generator as G", "torch.Generator", "G"),
        ("from torch.utils import data", "torch.utils.data.Sampler", "data.Sampler"),
        ("import numpy as np", "numpy", "np"),
        ("import os.path", "os", "os"),
    ],
)
def test_an_import_is_reused(tmp_path, imports, dotted, expected):
    script = Script(tmp_path, f"{imports}\n\nf()\n")
    script.editor.add_argument(script.call("f"), script.editor.name_for(dotted, script.call("f")))
    assert script.result() == f"{imports}\n\nf({expected})\n"


@pytest.mark.parametrize(
    ("before", "wanted", "after"),
    [
        ("", ["os.replace"], "import os\n\n"),
        ('"""Doc."""\n\n', ["os", "torch"], '"""Doc."""\n\nimport os\n\nimport torch\n\n'),
        ("import torch\n\n", ["os.replace", "re"], "import os\nimport re\n\nimport torch\n\n"),
        ("import os\n\nimport local\n\n", ["torch"], "import os\n\nimport torch\n\nimport local\n\n"),
        ("import sys\nfrom glob import glob\n\n", ["os"], "import os\nimport sys\nfrom glob import glob\n\n"),
        ("import torch\n\n", ["torch.x.y.Z"], "import torch\nfrom torch.x.y import Z\n\n"),
        ("from a.b import K_K, seed\n\n", ["a.b.Config", "a.b.zed"], "from a.b import K_K, Config, seed, zed\n\n"),
        ("import os\n\n# why\nimport torch\n\n", ["a"], "import os\n\nimport a\n\n# why\nimport torch\n\n"),
        ("import a\n\n", ["a.b.g", "a.b.F"], "import a\nfrom a.b import F, g\n\n"),
        ("from a.b import S\n\n", ["c.d.S"], "from a.b import S\nfrom c.d import S as CS\n\n"),
        (f"from a.b import {'X' * 70}\n\n", ["a.b.Yy"], f"from a.b import (\n    {'X' * 70},\n    Yy,\n)\n\n"),
    ],
)
def test_an_import_is_added_in_order(tmp_path, before, wanted, after):
    (tmp_path / "local.py").touch()
    script = Script(tmp_path, before + "f()\n")
    names = ", ".join(script.editor.name_for(dotted, script.call("f")) for dotted in wanted)
    script.editor.add_argument(script.call("f"), f"[{names}]")
    assert script.result() == f"{after}f([{names}])\n"
    script.path.write_bytes(script.data())
    assert ruff(tmp_path, "check", "--select", "I").returncode == 0


@pytest.mark.parametrize(
    "code",
    [
        "import os\n\n\ndef g(os):\n    f()\n",
        "import os\n\nos = 1\nf()\n",
        "if a:\n    import os\nf()\n",
        "f()\nimport os\n",
    ],
)
def test_an_import_that_may_not_hold_is_not_relied_on(tmp_path, code):
    script = Script(tmp_path, code)
    script.editor.add_argument(script.call("f"), script.editor.name_for("os.replace", script.call("f")))
    assert "from os import replace\n" in script.result()
    assert "f(replace)" in script.result()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from a.b import Old, Z\n\nOld(Z)\n", "from a.b import Z\nfrom c.d import New\n\nNew(Z)\n"),
        ("from a.b import Old\n\nOld()\n", "from c.d import New\n\nNew()\n"),
        ("from c.d import Old\n\nOld()\n", "from c.d import New\n\nNew()\n"),
        ("from a.b import Old\n\nOld(Old)\n", "from a.b import Old\nfrom c.d import New\n\nNew(Old)\n"),
        ('from a.b import Old\n\nx: "Old" = Old()\n', 'from a.b import Old\nfrom c.d import New\n\nx: "Old" = New()\n'),
        ("from a.b import New, Z\n\nNew(Z)\n", "from a.b import Z\nfrom c.d import New\n\nNew(Z)\n"),
    ],
)
def test_replace_name(tmp_path, before, after):
    script = Script(tmp_path, before)
    script.editor.replace_name(script.node("", cst.Call).func, "c.d.New")
    assert script.result() == after


def test_only_the_import_that_the_edit_left_unused_is_dropped(tmp_path):
    script = Script(tmp_path, "from itertools import islice\n\nimport unused\n\nfor x in islice(a, 1):\n    pass\n")
    script.editor.replace(script.call("islice"), "a")
    assert script.result() == "import unused\n\nfor x in a:\n    pass\n"
