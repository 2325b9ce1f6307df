import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from resumelint.errors import ConfigError
from resumelint.libraries.models import load_models
from resumelint.project import summaries
from resumelint.project.summarise import summarise
from resumelint.source.stack import on_deep_stack
from resumelint.source.workspace import Workspace
from tests.project import toy
from tests.project.layout import write
from tests.project.toy import entries, found, run

SCRIPT = "TRAIN()\n# hazard\n"
PADDING = "#" * 70_000 + "\n"
spawns = pytest.mark.skipif(sys.version_info < (3, 11), reason="a fresh worker needs PYTHONSAFEPATH")


def scripts(root, **extra):
    return write(root, {f"{name}.py": SCRIPT + PADDING + extra.get(name, "") for name in "abcd"})


def test_workers_give_the_same_outcome_and_report_progress(tmp_path):
    steps = []
    parallel = run(scripts(tmp_path), jobs=2, progress=lambda *step: steps.append(step))
    assert (entries(), steps) == ([], [(1, 4), (2, 4), (3, 4), (4, 4)])
    assert parallel == run(tmp_path, jobs=1)
    assert len(parallel.findings) == 4


def many_files(root):
    helpers = {f"helper{number}.py": f"def f{number}(): pass\n" for number in range(130)}
    return write(root, {**helpers, "a.py": SCRIPT, "broken.py": "optimizer.step(\n", "z.py": SCRIPT})


def test_many_files_are_summarised_in_workers(tmp_path, monkeypatch):
    here = []
    monkeypatch.setattr(summaries, "summarise", lambda *args: here.append(args) or summarise(*args))
    outcome = run(many_files(tmp_path), jobs=2)
    assert [each.location.path.name for each in outcome.findings] == ["a.py", "broken.py", "z.py"]
    assert (len(here), outcome.errors) == (0 if sys.platform == "linux" else 132, ())


def test_what_a_worker_dies_on_is_summarised_here(tmp_path, monkeypatch):
    parent = os.getpid()
    monkeypatch.setattr(
        summaries, "summarise", lambda *args: summarise(*args) if os.getpid() == parent else os._exit(1)
    )
    outcome = run(many_files(tmp_path), jobs=2)
    assert (len(outcome.findings), outcome.errors) == (3, ())


def test_a_summary_of_other_content_is_not_adopted(tmp_path):
    path, models = write(tmp_path, {"a.py": "def old(): pass\n"}) / "a.py", load_models(())
    made = summaries.Summaries(Workspace(), models).portable(path)
    later = summaries.Summaries(Workspace({path: b"def new(): pass\n"}), models)
    assert not later.adopt(path, made)
    assert list(later.file(path).definitions) == ["new"]


@spawns
def test_workers_that_are_spawned_see_unsaved_text(tmp_path, monkeypatch):
    monkeypatch.setattr("threading.active_count", lambda: 2)
    workspace = Workspace({tmp_path / "a.py": f"\n{SCRIPT}{PADDING}".encode()})
    assert found(run(scripts(tmp_path), "a.py", "b.py", jobs=2, workspace=workspace)) == [
        "a.py:3 from a.py",
        "b.py:2 from b.py",
    ]
    assert entries() == []


def test_spawned_workers_do_not_run_the_calling_program_again(tmp_path):
    project = scripts(tmp_path / "project")
    program = tmp_path / "program.py"
    program.write_text(
        "import pathlib, sys, threading\n"
        f"sys.path.insert(0, {str(Path(__file__).parents[2])!r})\n"
        "from tests.project.toy import run\n"
        "print('started')\n"
        "threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
        f"outcome = run(pathlib.Path({str(project)!r}), jobs=2)\n"
        "print(len(outcome.findings), outcome.errors, sys.modules['__main__'].outcome is outcome)\n"
    )
    done = subprocess.run([sys.executable, program], capture_output=True, text=True, timeout=120, check=True)
    assert done.stdout.splitlines() == ["started", "4 () True"]


@spawns
def test_workers_of_a_large_project_start_afresh(tmp_path, monkeypatch):
    methods, get_context = [], multiprocessing.get_context
    monkeypatch.setattr("multiprocessing.get_context", lambda method: methods.append(method) or get_context(method))
    monkeypatch.setattr("threading.active_count", lambda: 1)
    monkeypatch.setattr("resumelint.lint.workers._MAX_INHERITED_BYTES", 3 * len(PADDING))
    assert run(scripts(tmp_path), jobs=2) == run(tmp_path, jobs=1)
    assert methods == ["spawn"]


def test_little_work_is_done_in_this_process_with_neighbours_together(tmp_path):
    run(write(tmp_path, {"a.py": SCRIPT, "b.py": SCRIPT * 3, "c.py": SCRIPT * 2}), jobs=2)
    assert [path.name for path in toy.analysed] == ["a.py", "b.py", "c.py"]


@pytest.mark.parametrize(
    ("fault", "jobs", "cause"), [("raise", 1, "KeyError: 'toy'"), ("raise", 2, "KeyError"), ("die", 2, "was killed")]
)
def test_a_failure_names_its_file_and_the_others_finish(tmp_path, fault, jobs, cause):
    outcome = run(scripts(tmp_path, a=f"# do: {fault}", c=f"# do: {fault}"), jobs=jobs)
    assert found(outcome) == ["b.py:2 from b.py", "d.py:2 from d.py"]
    assert [Path(error.partition(": ")[0]).name for error in outcome.errors] == ["a.py", "c.py"]
    assert all(cause in error for error in outcome.errors)


@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_configuration_stops_the_run(tmp_path, jobs):
    with pytest.raises(ConfigError, match="bad plugin"):
        run(scripts(tmp_path, b="# do: config"), jobs=jobs)
    assert multiprocessing.active_children() == []


def test_a_daemon_process_does_the_work_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    run(scripts(tmp_path), jobs=2)
    assert entries() == ["a.py", "b.py", "c.py", "d.py"]


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_the_run_and_its_workers(tmp_path, jobs):
    scripts(tmp_path, a="# do: hang", b="# do: hang")
    code = (
        "import pathlib, signal; from tests.project.toy import run;"
        f"signal.signal(signal.SIGINT, signal.default_int_handler); run(pathlib.Path({str(tmp_path)!r}), jobs={jobs})"
    )
    process = subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[2], stderr=subprocess.PIPE)
    try:
        while len(list(tmp_path.glob("*.pid"))) < jobs and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].rstrip().endswith(b"KeyboardInterrupt")
    finally:
        process.kill()
    for path in tmp_path.glob("*.pid"):
        with pytest.raises(ProcessLookupError):
            os.kill(int(path.read_text()), 0)


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_workers_end_when_their_parent_is_killed(tmp_path):
    scripts(tmp_path, a="# do: hang", b="# do: hang")
    code = f"import pathlib; from tests.project.toy import run; run(pathlib.Path({str(tmp_path)!r}), jobs=2)"
    process = subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[2], stdout=subprocess.PIPE)
    while len(list(tmp_path.glob("*.pid"))) < 2 and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    # The pipe ends only when every worker, which holds it too, has gone.
    assert process.communicate(timeout=60)[0] == b""
    assert len(list(tmp_path.glob("*.pid"))) == 2


def test_where_no_process_can_be_started_the_work_is_done_here(tmp_path, monkeypatch):
    def refuse(*args):
        raise OSError("no semaphores")

    monkeypatch.setattr("resumelint.lint.workers.ProcessPoolExecutor", refuse)
    assert len(run(scripts(tmp_path), jobs=2).findings) == 4


def test_the_deep_stack_is_deep_and_leaves_the_limit_as_it_was():
    def depth(levels):
        return levels and 1 + depth(levels - 1)

    limit = sys.getrecursionlimit()
    assert on_deep_stack(lambda: depth(20_000)) == 20_000
    with pytest.raises(RecursionError):
        on_deep_stack(lambda: depth(-1))
    assert sys.getrecursionlimit() == limit
