"""Installing with the real pip and the real pre-commit, from a copy of the work tree."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from resumelint.config import catalogue
from tests.front.project import EXAMPLES, HELPERS, OPTIMIZER_ENTRY, RESTARTS, ROOT, TRAINER, program

pytestmark = pytest.mark.install

PARTS = ("resumelint", "rules", "pyproject.toml", "README.md", ".pre-commit-hooks.yaml", ".gitignore")
AUTHOR = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")


def run(*command, cwd):
    # Under a git hook, GIT_DIR and the like would point git at the developer's own repository.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit_all(folder):
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", *AUTHOR, "commit", "--quiet", "--no-verify", "--message", "Add everything", cwd=folder)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in PARTS:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)
    commit_all(folder)
    return folder


@pytest.fixture(scope="module")
def dist(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, cwd=repository)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder)
    return folder / "bin"


@pytest.fixture
def hooks_home(tmp_path_factory, monkeypatch):
    """One store for the module, so that pre-commit builds the hooks' environment once."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.getbasetemp() / "pre-commit"))


def test_the_wheel_holds_one_package_with_its_rules(dist):
    names = zipfile.ZipFile(next(dist.glob("*.whl"))).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"resumelint"}
    assert "resumelint/py.typed" in names
    rules = {f"resumelint/_rules/{path.relative_to(ROOT / 'rules')}" for path in (ROOT / "rules").rglob("*.yaml")}
    assert rules <= set(names)


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_works_outside_the_checkout(project, repository, dist, environment, kind):
    target = {
        "wheel": next(dist.glob("*.whl")),
        "sdist": next(dist.glob("*.tar.gz")),
        "git": f"git+{repository.as_uri()}",
    }
    pip = [sys.executable, "-m", "pip", "--python", environment / "python"]
    run(*pip, "uninstall", "--yes", "resumelint", cwd=project.folder)
    run(*pip, "install", "--no-compile", target[kind], cwd=project.folder)
    project.write("train.py", RESTARTS)
    command = [environment / "resumelint", "--output-format", "json", "--exit-zero"]
    assert [found["code"] for found in json.loads(run(*command, cwd=project.folder))] == ["RSM101"]
    assert len(json.loads(run(*command, "--list-rules", cwd=project.folder))) == len(catalogue.index())
    every_other_command_works(environment / "resumelint", project)


def every_other_command_works(installed, project):
    folder = project.folder
    assert "enumerate-restarts" in run(installed, "rule", "RSM101", cwd=folder)
    assert "--unsafe-fixes" in run(installed, "generate-shell-completion", "bash", cwd=folder)
    assert "No findings" not in run(installed, "check", "--exit-zero", cwd=folder)
    run(installed, "check", "--fix-only", cwd=folder)
    assert "No findings" in run(installed, "check", cwd=folder)

    shutil.copy(ROOT / "tests/verify/toy.py", folder)
    verified = run(installed, "verify", "--output-format", "json", "--", sys.executable, "toy.py", cwd=folder)
    assert json.loads(verified)["verdict"] == "exact"

    server = subprocess.run([installed, "server"], cwd=folder, input="", capture_output=True, text=True)
    assert (server.returncode, ".[lsp]" in server.stderr) == (2, True)


def test_the_extra_brings_the_language_server(project, dist):
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=project.folder)
    wheel, programs = next(dist.glob("*.whl")), project.folder / "venv/bin"
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    run(*pip, "install", "--no-compile", f"{wheel}[lsp]", cwd=project.folder)
    opening = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"processId": None, "capabilities": {}}}
    body = json.dumps(opening).encode()
    asked = b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
    done = subprocess.run([programs / "resumelint", "server"], cwd=project.folder, input=asked, capture_output=True)
    assert b"codeLensProvider" in done.stdout, done.stderr


def test_the_hook_stops_a_commit_that_only_deletes_an_entry_from_a_save_helper(project, repository, hooks_home):
    project.write("train.py", TRAINER)
    project.write("checkpoints.py", HELPERS)
    commit_all(project.folder)
    assert project.codes() == []
    project.write("checkpoints.py", HELPERS.replace(OPTIMIZER_ENTRY, ""))
    project.run("git", "add", "checkpoints.py")
    done = project.run("pre-commit", "try-repo", repository, "resumelint")
    assert done.status == 1
    assert "error[RSM301]" in done.out, done.out


def test_the_fixing_hook(project, repository, hooks_home):
    project.write("train.py", RESTARTS)
    project.write("old/train.py", RESTARTS)
    project.write("resumelint.toml", 'exclude = ["old"]\n')
    commit_all(project.folder)
    done = project.run("pre-commit", "try-repo", repository, "resumelint-fix", "--all-files")
    assert "files were modified by this hook" in done.out, done.out
    assert project.read("old/train.py") == RESTARTS
    assert project.codes() == []


def test_ruff_and_resumelint_hooks_reach_a_fixed_point(project, repository, hooks_home):
    shutil.copytree(EXAMPLES, project.folder, dirs_exist_ok=True)
    project.write("kept.py", RESTARTS.replace("enumerate(loader):", "enumerate(loader):  # noqa: RSM101"))
    project.write("ruff.toml", '[lint]\nselect = ["E4", "E7", "F", "I", "RUF100", "RUF102"]\nexternal = ["RSM"]\n')
    ruff_hooks = [
        {"id": name, "name": name, "entry": f"{program('ruff')} {args}", "language": "system", "types": ["python"]}
        for name, args in [("ruff-check", "check --fix"), ("ruff-format", "format")]
    ]
    revision = run("git", "rev-parse", "HEAD", cwd=repository).strip()
    ours = {"repo": str(repository), "rev": revision, "hooks": [{"id": "resumelint-fix"}]}
    project.write(".pre-commit-config.yaml", json.dumps({"repos": [ours, {"repo": "local", "hooks": ruff_hooks}]}))
    commit_all(project.folder)

    first, second = (project.run("pre-commit", "run", "--all-files") for _ in range(2))
    assert (first.status, second.status) == (1, 0), first.out + second.out
    assert "# noqa: RSM101" in project.read("kept.py")
    assert project.files_with_findings("--ignore-noqa") == ["kept.py"]
