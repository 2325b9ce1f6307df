"""A training function that Ray Train starts, and that keeps its checkpoints through it."""

from textwrap import indent

import pytest

from tests.rules.linting import codes, lint, write

SCRIPT = """
import os, tempfile, torch
import ray.train.torch
from ray import train
from ray.train import Checkpoint

def work(config):
    torch.manual_seed(0)
    net = ray.train.torch.prepare_model(torch.nn.Linear(4, 1))
    solver = torch.optim.SGD(net.parameters(), lr=0.1, momentum=config["momentum"])
    data = ray.train.torch.prepare_data_loader(torch.utils.data.DataLoader(torch.ones(64, 4), shuffle=True))
    first = 0
    if found := train.get_checkpoint():
        with found.as_directory() as folder:
            saved = torch.load(os.path.join(folder, "state.pt"))
            net.module.load_state_dict(saved["net"])
            solver.load_state_dict(saved["solver"])
            first = saved["epoch"] + 1
    for epoch in range(first, config["epochs"]):
        data.sampler.set_epoch(epoch)
        for batch in data:
            net(batch).sum().backward()
            solver.step()
        with tempfile.TemporaryDirectory() as folder:
            made = None
            if train.get_context().get_world_rank() == 0:
                state = {"net": net.module.state_dict(), "solver": solver.state_dict(), "epoch": epoch}
                torch.save(state, os.path.join(folder, "state.pt"))
                made = Checkpoint.from_directory(folder)
            train.report({"epoch": epoch}, checkpoint=made)

ray.train.torch.TorchTrainer(work, train_loop_config={"epochs": 9, "momentum": 0.9}).fit()
"""
SAVE = SCRIPT[SCRIPT.index("        with tempfile") : SCRIPT.index("\nray.train.torch.TorchTrainer")]
NO_LOAD = {'solver.load_state_dict(saved["solver"])': "pass"}
NO_SAVE = {**NO_LOAD, '"solver": solver.state_dict(), ': ""}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"with found.as_directory() as folder": "if folder := found.to_directory()"}, []),
        ({'{"epochs": 9, "momentum": 0.9}': "os.settings()"}, []),
        (NO_LOAD, ["RSM305"]),
        (NO_SAVE, ["RSM301"]),
        ({**NO_SAVE, "0.9": "0"}, []),
        ({'"] + 1': '"]'}, ["RSM402"]),
        ({"range(first, ": "range("}, ["RSM401"]),
        ({SAVE: indent(SAVE, "    ")}, ["RSM102"]),
    ],
)
def test_findings(changes, expected, tmp_path):
    text = SCRIPT
    for old, new in changes.items():
        text = text.replace(old, new)
    report = lint(write(tmp_path, {"train.py": text}))
    assert codes(report) == expected
    assert [run.resumes for run in report.runs] == [True]
