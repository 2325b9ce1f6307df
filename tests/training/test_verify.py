"""`verify` on real torch. The fixtures' proofs keep their own harness, so that `verify` is not its own judge."""

import shutil
import subprocess
import sys

import pytest

import resumelint
from tests.front.project import EXAMPLES, ROOT

pytestmark = pytest.mark.training

TRAINER = """
import os, random, sys, torch
from torch import nn
from torch.utils.data import DataLoader

torch.manual_seed(0)
random.seed(0)
loader = DataLoader(torch.randn(16, 8), batch_size=4, shuffle=True)
model = nn.Sequential(nn.Linear(8, 16), nn.BatchNorm1d(16), nn.Dropout(), nn.Linear(16, 1))
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
scaler = torch.amp.GradScaler("cpu", growth_interval=3)
if "noisy" in sys.argv:  # stands in for kernels whose rounding varies between launches
    noise = torch.Generator().manual_seed(random.SystemRandom().getrandbits(60))
    for parameter in model.parameters():
        parameter.register_hook(lambda grad: grad * (1 + 1e-6 * torch.randn(grad.shape, generator=noise)))
forward = torch.compile(model, backend="aot_eager") if "compiled" in sys.argv else model
parts = {"model": model, "optimizer": optimizer, "scaler": scaler}
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    start = saved["epoch"] + 1
    if "forgets" not in sys.argv:
        torch.set_rng_state(saved["rng"])
for epoch in range(start, 5):
    for x in loader:
        with torch.autocast("cpu", enabled="compiled" in sys.argv):
            loss = (forward(x) - random.random() * ("compiled" in sys.argv)).square().mean()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
    state = {name: part.state_dict() for name, part in parts.items()}
    torch.save({**state, "rng": torch.get_rng_state(), "epoch": epoch}, "last.pt")
print("result", [parameter.sum().item().hex() for parameter in model.parameters()], torch.rand(()).item())
"""


def verified(folder, *words, **options):
    command = [sys.executable, "train.py", *words]
    return resumelint.verify_resume(command, cwd=folder, kill_points=["epoch-end"], **options)


def test_the_example_diverges_is_fixed_and_is_then_exact(tmp_path):
    shutil.copy(EXAMPLES / "verify/train.py", tmp_path)
    command = [sys.executable, "-m", "resumelint", "verify", "--", sys.executable, "train.py", "--out", "{out}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stdout in (ROOT / "README.md").read_text(encoding="utf-8")
    assert [finding.code for finding in resumelint.fix(tmp_path).fixed] == ["RSM302"]
    assert verified(tmp_path, "--out", "{out}").exact


def test_noise_is_told_from_a_lost_generator(tmp_path):
    (tmp_path / "train.py").write_text(TRAINER)
    noisy = verified(tmp_path, "noisy")
    assert noisy.exact
    assert "varies between launches" in noisy.kill_points[0].note
    faulty = verified(tmp_path, "noisy", "forgets")
    assert faulty.verdict == "diverges"
    names = {each.state: each.names for each in faulty.kill_points[0].differences}
    assert list(names) == ["batches", "random state"]
    assert "torch's generator" in names["random state"]


def test_the_probe_changes_no_result_and_the_old_checkpoint_is_left_alone(tmp_path):
    (tmp_path / "train.py").write_text(TRAINER)
    probed = verified(tmp_path, "compiled", keep=True)
    try:
        output = (probed.scratch / "launch-1.log").read_text()
    finally:
        shutil.rmtree(probed.scratch)
    bare = subprocess.run([sys.executable, "train.py", "compiled"], cwd=tmp_path, capture_output=True, text=True)
    assert bare.stdout.startswith("result")
    assert bare.stdout in output

    before = (tmp_path / "last.pt").read_bytes()
    assert "resumes from last.pt, which was there before" in verified(tmp_path).reason
    assert (tmp_path / "last.pt").read_bytes() == before
