import json
import subprocess
import sys
from pathlib import Path

import pytest

from resumelint.lint import fingerprint
from resumelint.source.workspace import Workspace
from tests.project.layout import settings, write
from tests.project.toy import entries, found, run

SCRIPT = "TRAIN()\nRESTORE()\n# hazard\n# follow: ckpt.py\n# follow: later.py\nimport ckpt\nckpt.save()\n"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.delenv("RESUMELINT_CACHE_DIR", raising=False)
    return write(
        tmp_path, {".git": "", "ckpt.py": "def save(): x.save()  # related", "a.py": SCRIPT, "b.py": "TRAIN()"}
    )


def test_an_unchanged_run_is_not_even_planned(root, monkeypatch):
    first = run(root, cache=True)
    monkeypatch.setattr("resumelint.lint.plan.Plan", None)
    assert run(root, cache=True) == first


def test_a_second_run_analyses_nothing_and_gives_the_same(root):
    first = run(root, cache=True)
    assert (entries(), found(first)) == (["a.py", "b.py"], ["a.py:3 from a.py"])
    assert (run(root, cache=True), entries()) == (first, [])
    assert (run(root, "ckpt.py", cache=True).findings, entries()) == (first.findings, [])
    assert (root / ".resumelint_cache/.gitignore").read_text() == "*\n"
    assert {type(json.loads(path.read_bytes())) for path in root.glob(".resumelint_cache/*.json")} == {list}


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({"ckpt.py": "def save(): x.save()  # hazard "}, ["a.py"]),
        ({"later.py": "# related"}, ["a.py"]),
        ({"new/c.py": SCRIPT}, ["c.py"]),
        ({"b.py": SCRIPT}, ["b.py"]),
        ({".gitignore": "a.py"}, []),
        ({"ckpt/__init__.py": "def save(): x.save()"}, []),
    ],
)
def test_a_change_is_noticed_and_only_what_rests_on_it_is_done_again(root, change, again):
    before = run(root, "ckpt.py", cache=True)
    after = run(write(root, change), "ckpt.py", cache=True)
    assert entries() == again
    assert before != after == run(root, "ckpt.py")


def test_settings_model_files_plugins_and_the_tool_are_part_of_the_key(root, monkeypatch):
    def is_cached(**changes):
        run(root, "b.py", cache=True, settings=settings(**changes))
        return not entries()

    monkeypatch.syspath_prepend(
        write(root / "tools", {"toy_rules/__init__.py": "", "toy_rules/a.py": "", "m.yaml": "format: 1\n"})
    )
    extended = {"model_files": (root / "tools/m.yaml",), "plugins": ("toy_rules.a",)}
    assert [is_cached(), is_cached(), is_cached(versions=(("torch", "2"),))] == [False, True, False]
    assert [is_cached(**extended), is_cached(**extended)] == [False, True]
    for name in ("m.yaml", "toy_rules/a.py"):
        write(root / "tools", {name: "format: 1  # changed"})
        assert not is_cached(**extended)
    monkeypatch.setattr("resumelint.lint.cache.tool_key", lambda: "another release")
    assert not is_cached()


def test_the_key_of_the_tool_covers_its_rules_and_registered_plugins(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "RULES_DIR", tmp_path / "rules")
    monkeypatch.syspath_prepend(write(tmp_path, ["team_rules.py"]))
    keys = set()
    for change in (
        {},
        {"rules/libraries/a.yaml": "a"},
        {"team-1.dist-info/entry_points.txt": "[resumelint.rules]\nteam = team_rules:RULES\n"},
        {"team_rules.py": "# changed"},
    ):
        write(tmp_path, change)
        keys.add(fingerprint.tool_key.__wrapped__())
    assert len(keys) == 4


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"from a", b"from z")]
)
def test_a_damaged_cache_is_a_miss(root, damage):
    first = run(root, "a.py", cache=True)
    for path in root.glob(".resumelint_cache/*.json"):
        path.write_bytes(damage(path.read_bytes()))
    assert (run(root, "a.py", cache=True), entries()) == (first, ["a.py"])


def test_a_cache_that_cannot_be_written_does_no_harm(root):
    write(root, {".resumelint_cache": "the user's own"})
    assert run(root, cache=True) == run(root)
    assert (root / ".resumelint_cache").read_text() == "the user's own"
    first = run(root, "a.py", cache=True, jobs=1)
    assert (run(root, "ckpt.py", cache=True, jobs=1).findings, entries()) == (first.findings, [])


def test_a_chosen_folder_is_used_and_the_files_in_it_are_not_hidden(root, monkeypatch):
    monkeypatch.setenv("RESUMELINT_CACHE_DIR", str(write(root / "mine", ["notes.txt"])))
    run(root, cache=True)
    assert list(root.glob("mine/*.json"))
    assert not (root / ".resumelint_cache").exists() and not (root / "mine/.gitignore").exists()


def test_unsaved_text_is_neither_answered_from_the_cache_nor_stored(root):
    saved = run(root, cache=True)
    unsaved = run(root, cache=True, workspace=Workspace({root / "ckpt.py": b"def save(): x.save()  # hazard"}))
    assert (found(unsaved), entries()) == (["a.py:3 from a.py", "ckpt.py:1 from a.py"], ["a.py"])
    assert (run(root, "a.py", cache=True).findings, entries()) == (saved.findings, [])


def test_rounds_of_fixing_repeat_only_what_changed_even_without_the_cache(root):
    workspace = Workspace()
    run(root, workspace=workspace)
    run(root, workspace=workspace.with_overlay({root / "b.py": b"\nTRAIN()"}))
    assert entries() == ["b.py"]


def test_an_internal_error_is_not_stored(root):
    write(root, {"b.py": "TRAIN()\n# do: raise"})
    assert run(root, cache=True).errors and run(root, cache=True).errors
    assert entries() == ["b.py"]


def test_runs_at_once_agree_and_a_cached_one_imports_no_parser(root):
    code = (
        f"import sys, pathlib; from tests.project.toy import *; outcome = run(pathlib.Path({str(root)!r}), cache=True);"
        "print(found(outcome), file=sys.stderr); print(entries(), {'libcst', 'yaml'} & set(sys.modules))"
    )

    def start():
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[2], text=True, **pipes)

    assert [process.communicate()[1] for process in [start(), start()]] == ["['a.py:3 from a.py']\n"] * 2
    assert start().communicate() == ("[] set()\n", "['a.py:3 from a.py']\n")
