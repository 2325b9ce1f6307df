"""On a slow disk, a background save that is not waited for leaves a checkpoint out, or fills it from later steps."""

from zipfile import is_zipfile

import pytest

from tests.fixture_cases import FIXTURES, all_cases
from tests.repairs.fixing import fix_case
from tests.training.harness import run

pytestmark = pytest.mark.training

CASES = all_cases(FIXTURES / "async-save-not-awaited")
# A write goes on only once the script waits for it or has made another update. So the last one, in a daemon that
# nothing joins, never does.
ON_A_SLOW_DISK = """\
import runpy, sys, threading
from concurrent.futures import Future
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

sys.path.insert(0, FOLDER)
moved_on, save = threading.Condition(), torch.save
updates, awaited = 0, set()

def updated(*_):
    global updates
    with moved_on:
        updates += 1
        moved_on.notify_all()

def waiting(original):
    def wait(self, *args, **kwargs):
        with moved_on:
            awaited.add(self if isinstance(self, threading.Thread) else updates)
            moved_on.notify_all()
        return original(self, *args, **kwargs)
    return wait

def slow_save(state, path):
    step, thread = state["step"], threading.current_thread()
    with moved_on:
        moved_on.wait_for(lambda: step < updates or awaited & {step, thread} or (step == 16 and not thread.daemon))
    save(state, path)

register_optimizer_step_post_hook(updated)
threading.Thread.join, Future.result = waiting(threading.Thread.join), waiting(Future.result)
torch.save = slow_save
runpy.run_path(FOLDER + "/train.py", run_name="__main__")
threading._shutdown()  # what Python does as it exits, and the harness does not
"""


def steps_saved_truly(folder, cwd):
    """Those whose checkpoint is there, and holds the optimizer of that very step."""
    import torch

    cwd.mkdir()
    (cwd / "train.py").write_text(f"FOLDER = {str(folder)!r}\n{ON_A_SLOW_DISK}", encoding="utf-8")
    assert run(cwd, cwd).error == ""
    saved = [torch.load(path) for path in cwd.glob("step-01[56].pt") if is_zipfile(path)]
    return {each["step"] for each in saved if each["optimizer"]["state"][0]["step"] == each["step"]}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.kind}/{case.shape}")
def test_the_last_two_checkpoints(case, tmp_path):
    if case.faulty:
        fixed = fix_case(case, tmp_path)
        assert steps_saved_truly(fixed.after, tmp_path / "fixed") == {15, 16}
    assert (steps_saved_truly(case.folder, tmp_path / "cwd") == {15, 16}) != case.faulty
