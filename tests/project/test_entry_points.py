import json
import os

import pytest

import resumelint
from resumelint.errors import ConfigError
from resumelint.source.workspace import Workspace
from tests.project.layout import settings, write
from tests.project.toy import entries, found, run

HELPER = "def save(): x.save()  # related\n"
REAL = "model.load_state_dict(state)\nwhile x: loss.backward()\n"
RESUMES = "TRAIN()\nRESTORE()\n# hazard\n"


@pytest.mark.parametrize(
    ("helper", "script", "imports", "others"),
    [
        ("ckpt.py", "train.py", "import ckpt as c\nc.save()", {}),
        ("ckpt.py", "train.py", "def f():\r\n  from ckpt import (  # a)\r\n a,\r\n save)\r\n  save()\r\nf()", {}),
        ("ckpt.py", "train.py", "import os, \\\n ckpt; f'{ckpt.save()}'", {}),
        ("ckpt.py", "train.py", "import ckpt\nckpt.__dict__[name]()", {}),
        ("ckpt.py", "train.py", "from ckpt import *\nsave()", {}),
        ("util/ckpt.py", "train.py", "import util.ckpt\nutil.ckpt.save()", {}),
        ("lib/io/ckpt.py", "scripts/train.py", "from lib.io import ckpt\nckpt.save()", {}),
        ("src/p/ckpt.py", "a/b/c/d/train.py", "from p.ckpt import save\nsave()", {"setup.py": ""}),
        (
            "p/ckpt.py",
            "p/q/train.py",
            "from .. import keep\nkeep()",
            {"p/__init__.py": "from .ckpt import save as keep"},
        ),
        ("ckpt.py", "train.py", "import mid\nmid.go()", {"mid.py": "from ckpt import save\ndef go(): save()"}),
        (
            "p/u/ckpt.py",
            "train.py",
            "import p\np.u.save()",
            {"p/__init__.py": "from . import u", "p/u/__init__.py": "from .ckpt import *\nfrom p import *"},
        ),
        ("scratch/ckpt.py", "scratch/train.py", "import ckpt\nckpt.save()", {".git": "", ".gitignore": "scratch/"}),
    ],
)
def test_naming_a_helper_finds_the_scripts_that_use_it(tmp_path, helper, script, imports, others):
    root = write(
        tmp_path / "a-project", {helper: HELPER, script: f"{RESUMES}# follow: {helper}\n{imports}\n", **others}
    )
    chosen = settings(root=root) if "/" in helper and "setup.py" not in others else settings()
    assert found(run(root, helper, settings=chosen)) == ["train.py:3 from train.py"]
    run(root, helper)
    assert entries() == ["train.py"]


def test_a_module_that_only_passes_on_a_name_from_a_library_is_used(tmp_path):
    script = f"{RESUMES}from compat import Loader\nLoader()"
    run(write(tmp_path, {"compat.py": "from torchdata.nodes import Loader", "train.py": script}), "compat.py")
    assert entries() == ["train.py"]


def test_a_notebook_is_a_caller_and_its_outputs_are_not_code(tmp_path):
    def notebook(source, output):
        return json.dumps({"cells": [{"cell_type": "code", "source": source, "outputs": [output]}]})

    uses = "!ls\nimport ckpt\nckpt.save()\n"
    write(tmp_path, {"ckpt.py": HELPER, "a.ipynb": notebook(uses + RESUMES, ""), "b.ipynb": notebook(uses, RESUMES)})
    run(tmp_path, "ckpt.py")
    assert entries() == ["a.ipynb"]


def test_a_package_that_re_exports_everything_does_not_make_everything_an_entry(tmp_path):
    files = {
        "big/__init__.py": "from .ckpt import save\nfrom .loop import fit\nfrom .text import pad\n__all__ = ['fit']",
        "big/ckpt.py": HELPER,
        "big/loop.py": "def fit(): RESTORE()\nfrom big.step import step\nstep",
        "big/step.py": "def step(): TRAIN()",
        "big/text.py": "def pad(): pass",
        "saves.py": f"from big import save\nsave()\n{RESUMES}",
        "pads.py": f"import big\nbig.pad('big.save')  # big.save\n{RESUMES}",
        "tool.py": "from big import pad\npad()",
    }
    run(write(tmp_path, files), "big/ckpt.py")
    assert entries() == ["saves.py"]
    run(tmp_path)
    assert entries() == ["loop.py", "pads.py", "saves.py", "step.py"]


@pytest.mark.parametrize(
    ("text", "is_entry"),
    [
        ("from lib import fit\nfit()", True),
        ("from lib import fit\ndef main():\n    fit()\n\nif __name__ == '__main__':\n\n    main()", True),
        ("from lib import fit\n@cli.command()\ndef go():\n    fit()\n\x0c\ncli()", True),
        ("from lib import fit\ndef go(): return fit\ndef table(): pass\nTABLE = table()", False),
        ("import lib, fire\nfire.Fire(lib.fit)", True),
        ("from lib import fit\ndef later():\n    return fit\nlog = print('fit')", False),
        ("import lib\ndef later():\n    lib.Base().run()", True),
        ("from lib import Derived\nclass Mine(Derived): pass", True),
        ("from lib import fit\ndef later():\n    return fit  # TRAIN()", False),
        ("import lib\ngo = lib.fit\ngo()", True),
        ("import half\nprint(half.fit, RESTORE())", True),
        ("from half import fit\nfit()  # RESTORE()", False),
        ("from lib import fit\ndef go(fit): fit()\ngo()", False),
        ("TRAIN()", True),
        ("ALONE()", True),
        ("RESTORE()", False),
    ],
)
def test_which_named_files_are_analysed(tmp_path, text, is_entry):
    library = "def fit(): TRAIN()\nclass Base:\n    def run(self): TRAIN()\nclass Derived(Base): pass"
    write(tmp_path, {"a.py": text, "lib.py": library, "half.py": "def fit():\n    while x: loss.backward()"})
    run(tmp_path, "a.py")
    assert entries() == ["a.py"] * is_entry
    run(tmp_path, "a.py", surveyed=False)
    assert entries() == ["a.py"]


def test_only_findings_with_a_place_in_a_named_file_are_reported_and_each_once(tmp_path):
    script = f"import ckpt\nckpt.save()\n{RESUMES}# follow: ckpt.py"
    write(tmp_path, {"ckpt.py": "def save(): x.save()  # hazard", "a.py": script, "b.py": script})
    assert found(run(tmp_path, "ckpt.py")) == ["ckpt.py:1 from a.py"]
    assert found(run(tmp_path, "b.py")) == ["b.py:5 from b.py"]
    assert found(run(tmp_path)) == ["a.py:5 from a.py", "b.py:5 from b.py", "ckpt.py:1 from a.py"]


@pytest.mark.parametrize("named", [["lib.py"], ["lib.py", "main.py"]])
def test_a_trainer_is_judged_by_its_resuming_caller_unless_that_is_excluded(tmp_path, named):
    caller = "from lib import fit\nfit()\n# follow: lib.py\n"
    write(tmp_path, {"lib.py": f"{RESUMES}# trainer\ndef fit(): pass", "main.py": caller})
    outcome = run(tmp_path, *named)
    assert (found(outcome), len(outcome.runs)) == (["lib.py:3 from main.py"], 1)
    assert found(run(tmp_path, *named, settings=settings(root=tmp_path, exclude=("main.py",)))) == [
        "lib.py:3 from lib.py"
    ]


def test_trainers_that_reach_each_other_do_not_both_vanish(tmp_path):
    write(tmp_path, {f"{a}.py": f"{RESUMES}# trainer\n# follow: {b}.py\nimport {b}\n{b}" for a, b in ("ab", "ba")})
    assert found(run(tmp_path)) == ["a.py:3 from a.py", "b.py:3 from a.py"]


def test_a_run_that_does_not_resume_is_counted(tmp_path):
    assert [summary.resumes for summary in run(write(tmp_path, {"a.py": "TRAIN()"})).runs] == [False]


@pytest.mark.parametrize("surveyed", [True, False])
def test_unreadable_files_are_reported_only_where_they_matter(tmp_path, surveyed):
    files = {
        "state.py": "# torch.save\n(",
        "wide.py": "# torch.save".encode("utf-16"),
        "unrelated.py": "(",
        "imported.py": "\n\n(",
        "train.py": f"{RESUMES}# follow: imported.py",
        "fine.py": RESUMES,
    }
    write(tmp_path, files)
    outcome = run(tmp_path, *files, "gone.py", surveyed=surveyed)
    assert [(each.location.path.name, each.location.start.row, each.code) for each in outcome.findings] == [
        ("fine.py", 3, "RSM101"),
        ("gone.py", 1, "RSM901"),
        ("imported.py", 3, "RSM901"),
        ("state.py", 2, "RSM901"),
        ("wide.py", 1, "RSM901"),
    ]
    assert run(tmp_path, "state.py", settings=settings(codes=frozenset({"RSM101"}))).findings == ()


@pytest.fixture
def listed(monkeypatch):
    folders = []
    real = os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: folders.append(path) or real(path))
    return folders


def test_a_broken_configuration_counts_only_where_a_caller_is(tmp_path):
    other = f"{REAL}import ckpt\ndef unused(): ckpt.save()"
    root = write(tmp_path, {".git": "", "ckpt.py": HELPER, "a.py": f"{other}\nunused()", "old/b.py": other})
    helper, options = [root / "ckpt.py"], resumelint.Options()
    assert not resumelint.check(helper, options).errors
    write(root, {"old/pyproject.toml": "[tool.resumelint]\nselect = 3"})
    assert not resumelint.check(helper, options).errors
    write(root, {"old/b.py": f"{REAL}import ckpt\nckpt.save()"})
    with pytest.raises(ConfigError, match="select"):
        resumelint.check(helper, options)


def test_an_unrelated_file_costs_no_search(tmp_path, listed):
    run(write(tmp_path, {"a.py": "import os, b\nprint(b.x)", "b.py": "x = 1", ".git": ""}), "a.py")
    assert listed == []


def test_a_lone_script_in_the_home_folder_causes_no_search_below_it(tmp_path, monkeypatch, listed):
    monkeypatch.setenv("HOME", str(tmp_path))
    script = f"{RESUMES}import ckpt\nckpt.save()"
    run(write(tmp_path, {".git": "", "ckpt.py": HELPER, "train.py": script, "other/far.py": script}), "ckpt.py")
    assert (entries(), listed) == (["train.py"], [tmp_path])


def test_one_file_at_a_time_searches_once_but_sees_every_change(tmp_path, listed, monkeypatch):
    monkeypatch.setattr("resumelint.lint.memory._SETTLED_NS", -(10**9))
    monkeypatch.setattr("resumelint.lint.memory._last", None)  # what other tests left would be looked over too
    script = f"{RESUMES}import ckpt\nckpt.save()\n"
    root = write(tmp_path / "p", {".git": "", "ckpt.py": HELPER.replace("\n", "\r\n"), "a.py": script, "b.py": "#"})
    for _ in range(2):
        run(root, "ckpt.py", jobs=1)
    listed.clear()
    run(root, "ckpt.py", jobs=1, workspace=Workspace({root / "ckpt.py": HELPER.encode()}))
    assert (entries(), listed) == (["a.py"], [])
    run(write(root, {"b.py": script}), "ckpt.py", jobs=1)
    assert entries() == ["a.py", "b.py"]
    run(write(root, {"new/c.py": script}), "ckpt.py", jobs=1)
    assert entries() == ["a.py", "b.py", "c.py"]
    run(root, "ckpt.py", jobs=1, workspace=Workspace({root / "a.py": b""}))
    assert entries() == ["b.py", "c.py"]
