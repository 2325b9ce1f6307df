"""The harness gives each verdict to a script that is known to deserve it."""

import pytest

from tests.training.environments import ALWAYS_LOADED, Environment, HarnessError, server_for
from tests.training.harness import resume_with, run, unbroken_trace, verdict

pytestmark = pytest.mark.training

SCRIPT = """\
import signal
from pathlib import Path

import torch

saved = Path("saved")
done = int(saved.read_text()) if saved.exists() else 0
{before}
for step in range({start}, {end}):
    print("step", step, {shown})
    {save}
"""
EXACT = {"before": "", "start": "done", "end": "20", "shown": "'a'", "save": "saved.write_text(str(step + 1))"}


def write(folder, **changes):
    folder.mkdir(exist_ok=True)
    (folder / "train.py").write_text(SCRIPT.format(**{**EXACT, **changes}))
    return folder


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        pytest.param({}, "exact", id="goes on"),
        pytest.param({"start": "done - done % 3"}, "exact", id="repeats the steps since its checkpoint"),
        pytest.param({"start": "0"}, "diverges", id="starts over"),
        pytest.param({"start": "done + 2 * bool(done)"}, "diverges", id="skips a step"),
        pytest.param({"end": "19 if done else 20"}, "diverges", id="ends early"),
        pytest.param({"end": "21 if done else 20"}, "diverges", id="ends late"),
        pytest.param({"end": "0 if done else 20"}, "diverges", id="does nothing more"),
        pytest.param({"shown": "done > 0"}, "diverges", id="computes something else"),
        pytest.param({"shown": "done > 12"}, "diverges", id="only the second resume is wrong"),
        pytest.param({"before": "assert not done"}, "crashes", id="fails on a restart"),
        pytest.param({"before": "assert done"}, "broken", id="fails at once"),
        pytest.param({"end": "11"}, "broken", id="too short"),
        pytest.param({"shown": "torch.rand(1).item()"}, "broken", id="unseeded"),
    ],
)
def test_verdict(tmp_path, changes, expected):
    assert verdict(write(tmp_path, **changes)).resumes == expected


def test_stops_can_be_chosen(tmp_path):
    folder = write(tmp_path, shown="done == 2")
    assert verdict(folder).resumes == "exact"
    assert verdict(folder, stops=[[3]]).resumes == "diverges"


def test_a_handler_runs_only_under_the_declared_signal(tmp_path):
    handler = "signal.signal(signal.SIGTERM, lambda *_: (saved.write_text(str(step + 1)), exit(1)))"
    folder = write(tmp_path, before=handler, save="")
    assert verdict(folder).resumes == "diverges"
    (folder / "case.yaml").write_text("stopped_by: SIGTERM\n")
    assert verdict(folder).resumes == "exact"


def test_one_script_resumes_from_the_checkpoint_of_another(tmp_path):
    first, second = resume_with(write(tmp_path / "old"), write(tmp_path / "new", shown="'b'"), share=0.5)
    assert first.trace == unbroken_trace(tmp_path / "old")[:10]
    assert second.trace == unbroken_trace(tmp_path / "new")[9:]


def test_a_pinned_release_replaces_the_installed_one(tmp_path):
    folder = write(tmp_path, before="import accelerate, datasets", shown="accelerate.__version__")
    (folder / "requirements.txt").write_text("accelerate==1.14.0\n")
    assert run(folder, tmp_path).trace[0] == "step 0 1.14.0"


def test_a_missing_library_is_an_error():
    with pytest.raises(HarnessError, match="no_such_library"):
        server_for(Environment(("no_such_library", *ALWAYS_LOADED), ())).ask({})
