"""Nothing of the user's changes, and nothing outlives `verify`."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from resumelint import verify_resume

LINGERS = """
import subprocess, sys, time
subprocess.run(["sh", "-c", 'sh -c "sleep 600; : $0" "$0" &', sys.argv[1]], start_new_session=True)
open(sys.argv[2] + "/started", "w").close()
time.sleep(600)
"""


@pytest.fixture
def work(tmp_path):
    folder = tmp_path / "work"
    (folder / "runs").mkdir(parents=True)
    (folder / "runs/old.pt").write_text("weights")
    (folder / "large.bin").write_bytes(bytes(2 << 20))
    (tmp_path / "beside.txt").write_text("data")
    before = contents(tmp_path)
    yield folder
    assert contents(tmp_path) == before


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def run(folder, code, **options):
    return verify_resume([sys.executable, "-c", f"import os, shutil; {code}", "{out}"], cwd=folder, **options)


def alive(mark):
    processes = psutil.process_iter(["cmdline"])
    return [process for process in processes if mark in " ".join(process.info["cmdline"] or ())]


@pytest.mark.parametrize(
    ("code", "path"),
    [
        ("open('runs/old.pt', 'wb')", "work/runs/old.pt"),
        ("open('large.bin', 'a').write('x')", "work/large.bin"),
        ("open('new', 'w').close(); os.replace('new', 'runs/old.pt')", "work/runs/old.pt"),
        ("os.remove('{work}/runs/old.pt')", "work/runs/old.pt"),
        ("os.remove('old.pt', dir_fd=os.open('{work}/runs', os.O_RDONLY))", "work/runs/old.pt"),
        ("shutil.rmtree('runs')", "work/runs"),
        ("os.truncate('large.bin', 0)", "work/large.bin"),
        ("open('../beside.txt', 'w')", "beside.txt"),
        ("os.makedirs('{work}/fresh/folder')", "work/fresh"),
        ('exec(\'try: open("large.bin", "w")\\nexcept BaseException: os.system("rm {work}/*")\')', "work/large.bin"),
    ],
)
def test_the_command_is_stopped_before_it_touches_a_file(work, code, path):
    result = run(work, code.format(work=work))
    assert result.verdict == "inconclusive"
    assert f"{work.parent / path}. Send its output to {{out}}" in result.reason


def test_relative_paths_resolve_and_large_files_are_not_copied(work):
    code = "open('runs/new.pt', 'w'); print(open('../beside.txt').read(), os.path.islink('large.bin'))"
    assert run(work, code).reason.endswith("data True")


def test_a_shell_cannot_write_through_a_relative_path(work):
    result = verify_resume(["sh", "-c", "echo new > runs/old.pt && rm large.bin && echo done"], cwd=work)
    assert result.reason.startswith("No optimizer step was seen")
    assert result.reason.endswith("done")


def test_the_probe_survives_a_new_pythonpath(work, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    result = verify_resume(["sh", "-c", "PYTHONPATH=src python -c \"open('large.bin', 'w')\""], cwd=work)
    assert "stopped before it could overwrite" in result.reason


def test_the_users_sitecustomize_runs_and_trackers_are_offline(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("OWNER = 'theirs'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    result = run(tmp_path, "import sitecustomize; print(sitecustomize.OWNER, os.environ['WANDB_MODE'])")
    assert result.reason.endswith("theirs offline")
    assert [path.name for path in tmp_path.iterdir()] == ["sitecustomize.py"]


def test_a_command_that_does_not_exist(work):
    result = verify_resume("no-such-program train.py", cwd=work)
    assert result.verdict == "inconclusive"
    assert "`no-such-program` cannot be started" in result.reason


def test_a_hang_ends_at_the_time_limit_and_leaves_no_process(work):
    result = verify_resume([sys.executable, "-c", LINGERS, str(work), "{out}"], cwd=work, time_limit=2)
    assert "stood still before any optimizer step until the time limit of 2 s" in result.reason
    assert alive(str(work)) == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_an_interruption(work, tmp_path_factory, how):
    temporary = tmp_path_factory.mktemp("t")
    command = [sys.executable, "-m", "resumelint", "verify", "--", sys.executable, "-c", LINGERS, str(work), "{out}"]
    process = subprocess.Popen(
        command,
        cwd=work,
        env={**os.environ, "TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not list(temporary.glob("*/out/started")):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(how)
    assert process.wait() == (-how if how == signal.SIGKILL else 130)
    while how == signal.SIGKILL and alive(f"processes.py {temporary}"):  # the janitor
        time.sleep(0.05)
    assert (alive(str(work)), list(temporary.iterdir())) == ([], [])


@pytest.fixture
def shared_memory():
    if not os.access("/dev/shm", os.W_OK):
        pytest.skip("there is no /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


def test_an_old_file_in_shared_memory_is_guarded_and_a_new_one_is_allowed(work, shared_memory):
    old, new = shared_memory / "old.pt", shared_memory / "new"
    old.write_text("weights")
    result = run(work, f"open('{new}', 'w').close(); os.remove('{new}'); open('{old}', 'w')")
    assert f"before it could overwrite {old}" in result.reason
    assert old.read_text() == "weights"


def test_the_scratch_folder_may_be_in_shared_memory(toy, shared_memory, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(shared_memory))
    assert toy(kill_points=["epoch-end"]).verdict == "exact"


def test_a_scratch_folder_with_too_long_a_name_is_blamed_and_not_the_command(work, tmp_path_factory, monkeypatch):
    (deep := tmp_path_factory.mktemp("t") / ("x" * 120)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    assert run(work, "pass").reason.endswith("TMPDIR moves it.")
