"""What the probe of `resumelint verify` costs a model of 100 million parameters. Needs torch, 2 GB and 5 GB of disk.

python -m benchmarks.verify_overhead
"""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import resumelint
from benchmarks.timing import hardware

SAVE_AT, WINDOW = 14, 2
MOST_TIME, MOST_MEMORY = 1.05, 1.1
TRAINER = f"""
import os, resource, time, torch
model = torch.nn.Sequential(*(torch.nn.Linear(2048, 2048) for _ in range(24)))
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    start = {SAVE_AT}
for step in range(start + 1, {SAVE_AT + WINDOW + 1}):
    began = time.process_time()
    model(torch.linspace(0, step, 4 * 2048).reshape(4, -1)).square().mean().backward()
    optimizer.step()
    optimizer.zero_grad()
    print("step", step, time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, flush=True)
    if step == {SAVE_AT}:
        torch.save({{"model": model.state_dict(), "optimizer": optimizer.state_dict()}}, "last.pt")
"""


def costs(output: str) -> tuple[float, float, int]:
    """The median CPU seconds of a step outside the windows and of one inside, and the peak memory."""
    rows = [line.split() for line in output.splitlines() if line.startswith("step ")]
    seconds = [float(row[2]) for row in rows]
    return statistics.median(seconds[3:SAVE_AT]), statistics.median(seconds[SAVE_AT:]), int(rows[-1][3])


def main() -> int:
    command = [sys.executable, "train.py"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.py").write_text(TRAINER)
        result = resumelint.verify_resume(command, cwd=folder, steps=WINDOW, kill_points=["mid-epoch"], keep=True)
        assert result.scratch
        output = (result.scratch / "launch-1.log").read_text()
        shutil.rmtree(result.scratch)
        if not result.exact:
            sys.exit(result.reason)
        bare = costs(subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout)
    outside, inside, memory = costs(output)
    print(hardware())
    print(f"a bare step: {bare[0]:.3f} CPU s")
    print(f"a step outside the windows: {outside / bare[0]:.2f} times (at most {MOST_TIME})")
    print(f"a watched step: {inside / bare[0]:.1f} times")
    print(f"peak memory: {memory / bare[2]:.2f} times (at most {MOST_MEMORY})")
    return int(outside / bare[0] > MOST_TIME or memory / bare[2] > MOST_MEMORY)


if __name__ == "__main__":
    sys.exit(main())
