"""`resumelint verify`, its report, and its place in the package."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from resumelint.cli import main, verify
from resumelint.verify import outcome, probe
from tests.front.project import RESTARTS, ROOT


@pytest.fixture
def command(toy, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(["verify", *words]), capsys.readouterr().out)


def test_the_text_names_the_state_the_step_and_the_line(command):
    status, text = command("--", sys.executable, "toy.py", "position")
    assert status == 1
    assert text.startswith(
        "mid-epoch: killed after step 4, resumed from last.json: diverges\n\n  weights          same\n"
    )
    assert "batches          from step 5: step 1's batch came again" in text
    assert re.search(r"`position` \(toy.py:\d+\) is 0, was 4", text)
    assert text.endswith("The run diverges after a resume.\n")


def test_json_and_a_resume_option_that_looks_like_one_of_ours(command):
    options = ("--output-format", "json", "--resume-args", "--resume", "--kill-points", "epoch-end")
    status, text = command(*options, "--", sys.executable, "toy.py")
    document = json.loads(text)
    assert (status, document["verdict"], [point["step"] for point in document["kill_points"]]) == (0, "exact", [12])


def test_no_verdict_is_status_2(command):
    assert command("--", "true")[0] == 2


def test_a_command_without_the_two_dashes_is_told_so(capsys):
    with pytest.raises(SystemExit):
        main(["verify", "python", "train.py", "--out", "{out}"])
    assert "give the training command after `--`" in capsys.readouterr().err


def test_a_folder_called_verify_is_linted(command, tmp_path):
    (tmp_path / "verify").mkdir()
    (tmp_path / "verify/train.py").write_text(RESTARTS)
    status, text = command("--no-cache")
    assert (status, "RSM101" in text) == (1, True)


@pytest.mark.parametrize(
    "code",
    [
        "import resumelint.verify.api; assert resumelint.verify_resume is resumelint.verify.api.verify_resume",
        "from resumelint import verify_resume; import resumelint.verify; assert callable(resumelint.verify_resume)",
        "import sys, resumelint.cli; resumelint.cli.main(['--no-cache']); resumelint.check; resumelint.fix;"
        "assert not [name for name in sys.modules if 'resumelint' in name and 'verif' in name or name == 'psutil']",
    ],
    ids=["the package first", "the function first", "a plain lint imports none of it"],
)
def test_imports(tmp_path, code):
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_the_probe_needs_only_the_standard_library_of_python_3_9():
    for path in Path(probe.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 9))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names, path


def test_every_option_and_kill_point_is_documented():
    page = (ROOT / "docs/verify.md").read_text(encoding="utf-8")
    flags = set(re.findall(r"--[a-z][a-z-]+", verify.build_parser().format_help())) - {"--help"}
    assert [word for word in (*flags, *outcome.KILL_POINTS) if not re.search(rf"`{word}[` ]", page)] == []
