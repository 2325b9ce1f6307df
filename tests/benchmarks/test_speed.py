"""The speed benchmark's logic. Nothing here depends on how long anything takes."""

import ast
import sys

import pytest

from benchmarks.commands import BenchmarkError, run
from benchmarks.corpus import check_out
from benchmarks.long_trainer import long_trainer
from benchmarks.speed import growth, imports_libcst, share_of_flake8
from benchmarks.timing import Cost, measure


def test_the_memory_of_a_worker_is_counted(tmp_path):
    # A child starts with its parent's peak, so the worker has to pass that of this test run.
    idle = measure([sys.executable, "-S", "-c", "pass"], tmp_path, runs=1).megabytes
    worker = f"b'x' * {int(idle + 30)}_000_000"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {worker!r}]); print('found'); sys.exit(1)"
    cost = measure([sys.executable, "-S", "-c", parent], tmp_path, runs=1)
    assert cost.megabytes > idle + 25
    assert cost.output == b"found\n"


@pytest.mark.parametrize("code", ["raise SystemExit(2)", "raise SystemExit('no module')", "print('a'); 1 / 0"])
def test_a_crash_is_not_a_quick_run(code, tmp_path):
    with pytest.raises(BenchmarkError):
        measure([sys.executable, "-S", "-c", code], tmp_path, runs=1)


@pytest.mark.parametrize(("module", "expected"), [("libcst", True), ("libcst_helper", False)])
def test_an_import_of_libcst_is_seen(module, expected, tmp_path):
    (tmp_path / f"{module}.py").write_text("")
    result = run([sys.executable, "-S", "-X", "importtime", "-c", f"import {module}"], tmp_path)
    assert imports_libcst(result.stderr) is expected


@pytest.mark.parametrize(
    ("seconds", "megabytes", "complete", "met"),
    [(12, 499, True, True), (12.1, 100, True, False), (5, 500, True, False), (5, 100, False, False)],
)
def test_growth_is_held_to_time_memory_and_findings(seconds, megabytes, complete, met):
    assert growth("work", Cost(1, 1, 50, b""), Cost(1, seconds, megabytes, b""), complete).met is met


@pytest.mark.parametrize(("seconds", "megabytes", "met"), [(10, 499, True), (10.1, 100, False), (1, 500, False)])
def test_a_share_of_flake8_is_held_to_time_and_memory(seconds, megabytes, met):
    assert share_of_flake8("work", Cost(1, seconds, megabytes, b""), Cost(1, 80, 50, b""), 8).met is met


def test_a_checkout_is_made_whole_or_not_at_all(tmp_path, monkeypatch):
    origin, corpus = tmp_path / "lab" / "trainer", tmp_path / "corpus"
    run(["git", "init", "-q", origin])
    (origin / "train.py").write_text("x = 1\n")
    run(["git", "add", "."], origin)
    run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-qm", "Add"], origin)
    commit = run(["git", "rev-parse", "HEAD"], origin).stdout.strip()
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{tmp_path.as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    with pytest.raises(BenchmarkError):
        check_out("lab/missing", commit, corpus)
    assert list(corpus.iterdir()) == []
    assert (check_out("lab/trainer", commit, corpus) / "train.py").read_text() == "x = 1\n"


@pytest.mark.parametrize("lines", [1_000, 10_000])
def test_the_long_trainer_has_its_length(lines):
    source = long_trainer(lines)
    assert source.count("\n") == pytest.approx(lines, rel=0.04)
    assert ast.parse(source).body
