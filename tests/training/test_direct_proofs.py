"""Experiments for the hazards that comparing a resumed run's steps with an unbroken run's cannot show."""

import json
import shutil
import signal

import pytest

from tests.fixture_cases import FIXTURES, all_cases, load_case
from tests.repairs.fixing import fix_case
from tests.training.harness import run, unbroken_trace

pytestmark = pytest.mark.training

# The kernel ends the process in the write that passes the limit, and leaves the file as a kill at that moment would.
DIE_IN_A_WRITE = """\
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
"""
# litdata copies its progress file in the background. Hold the fourth input until the copy, wherever it lands, is whole.
AWAIT_PROGRESS_FILE = """\
import builtins, pathlib, time

def print(word, index):
    while index == 3 and not any(is_progress(path) for path in pathlib.Path().rglob("*.json")):
        time.sleep(0.02)
    builtins.print(word, index)

def is_progress(path):
    text = path.read_text()
    return "done_till_index" in text and text.rstrip().endswith("}")
"""
# A node learns its rank from the environment, so one machine can play both in turn.
APPEND_ON_TWO_NODES = """\
import os
from litdata import optimize

def write(rows, mode):
    optimize(str, list(rows), "output/rows", chunk_size=2, num_workers=1, mode=mode, start_method="fork")

write(range(4), None)
for rank in "01":
    os.environ.update(DATA_OPTIMIZER_NUM_NODES="2", DATA_OPTIMIZER_NODE_RANK=rank)
    write(range(4, 8), "append")
"""


def each_case_of(*rules):
    cases = [case for rule in rules for case in all_cases(FIXTURES / rule)]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.id)


def with_prelude(source, prelude, folder):
    """Copy a fixture to `folder`, with some code put before its script."""
    shutil.copytree(source, folder)
    (folder / "train.py").write_text(prelude + (source / "train.py").read_text(encoding="utf-8"), encoding="utf-8")
    return folder


def rows_in_index(folder):
    return sum(chunk["chunk_size"] for chunk in json.loads((folder / "index.json").read_text())["chunks"])


@pytest.fixture
def cwd(tmp_path):
    (tmp_path / "cwd").mkdir()
    return tmp_path / "cwd"


@each_case_of("latest-by-string-sort")
def test_text_order_resumes_from_step_9(case, cwd):
    full = unbroken_trace(case.folder)
    run(case.folder, cwd, stop_after=21)  # steps 1 to 20 each have a checkpoint
    resumed_from = 9 if case.faulty else 20
    assert run(case.folder, cwd).trace == full[resumed_from:]


@each_case_of("non-atomic-overwrite", "partial-checkpoint-chosen")
def test_death_in_a_write_leaves_nothing_that_loads(case, cwd, tmp_path):
    die_in_a_write(case.folder, cwd, tmp_path, survives=not case.faulty)


def die_in_a_write(folder, cwd, tmp_path, survives):
    full = unbroken_trace(folder)
    run(folder, cwd, stop_after=7)
    half = max(path.stat().st_size for path in cwd.rglob("*") if path.is_file()) // 2
    dying = run(with_prelude(folder, DIE_IN_A_WRITE.format(limit=half), tmp_path / "dying"), cwd)
    assert dying.trace == full[6:7]
    assert dying.error.endswith(f"exit status {-signal.SIGXFSZ}")

    resumed = run(folder, cwd)
    if not survives:
        assert resumed.trace == ()
        assert "load(" in resumed.output
    else:
        assert (resumed.trace, resumed.error) == (full[6:], "")


@pytest.mark.parametrize("shape", ["flat", "class", "files"])
def test_a_checkpoint_that_is_written_aside_survives_a_death_in_a_write(shape, cwd, tmp_path):
    case = load_case(FIXTURES / "partial-checkpoint-chosen/faulty" / shape)
    die_in_a_write(fix_case(case, tmp_path).after, cwd, tmp_path, survives=True)


@pytest.mark.parametrize("kind", ["faulty", "correct"])
def test_litdata_0_2_68_redoes_all_inputs_for_local_output(kind, cwd, tmp_path):
    case = load_case(FIXTURES / "litdata-remote-checkpoint" / kind / "local-output")
    stopped = run(with_prelude(case.folder, AWAIT_PROGRESS_FILE, tmp_path / "waiting"), cwd, stop_after=4)
    assert (len(stopped.trace), stopped.error) == (4, "")
    assert (cwd / "output/dat.json").exists() == case.faulty

    resumed = run(case.folder, cwd)
    first_input = 0 if case.faulty else 2
    assert (resumed.trace, resumed.error) == (tuple(f"step {index}" for index in range(first_input, 12)), "")
    assert rows_in_index(cwd / "output/data/train") == 12


@pytest.mark.parametrize(("release", "rows"), [("0.2.72", 12), ("0.2.73", 8)])
def test_litdata_lists_old_rows_once_for_each_node(release, rows, cwd, tmp_path):
    folder = tmp_path / "script"
    folder.mkdir()
    (folder / "train.py").write_text(APPEND_ON_TWO_NODES)
    (folder / "requirements.txt").write_text(f"litdata=={release}\n")
    assert run(folder, cwd).error == ""
    assert rows_in_index(cwd / "output/rows") == rows


def test_litdata_appends_rightly_with_many_workers_on_one_node(cwd):
    assert run(FIXTURES / "litdata-multinode-append/correct/many-workers", cwd).error == ""
    assert rows_in_index(cwd / "output/rows") == 8
