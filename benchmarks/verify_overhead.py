"""What the probe of `resumelint verify` costs a model of 100 million parameters.

Needs torch, 5 GB of memory and 5 GB of disk.

python -m benchmarks.verify_overhead [WIDTH]

A WIDTH of 8 leaves only the probe's fixed cost, which on the large model is lost in the noise.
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
# Whether glibc hands freed tensors back to the system after each step is chance, and page faults cost much of a step.
STEADY_HEAP = ["MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=4000000000"]
TRAINER = f"""
import os, resource, sys, time, torch
width = int(sys.argv[1])
model = torch.nn.Sequential(*(torch.nn.Linear(width, width) for _ in range(24)))
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    start = {SAVE_AT}
for step in range(start + 1, {SAVE_AT + WINDOW + 1}):
    began = time.process_time()
    model(torch.linspace(0, step, 4 * width).reshape(4, -1)).square().mean().backward()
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


def main(width: str = "2048") -> int:
    command = ["env", *STEADY_HEAP, sys.executable, "train.py", width]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as other:
        for each in (folder, other):
            Path(each, "train.py").write_text(TRAINER)
        # Side by side, so that whatever else the machine does weighs on both alike.
        with subprocess.Popen(command, cwd=other, stdout=subprocess.PIPE, text=True) as process:
            result = resumelint.verify_resume(command, cwd=folder, steps=WINDOW, kill_points=["mid-epoch"], keep=True)
            assert result.scratch
            output = (result.scratch / "launch-1.log").read_text()
            shutil.rmtree(result.scratch)
            bare = costs(process.communicate()[0])
    if not result.exact:
        sys.exit(result.reason)
    outside, inside, memory = costs(output)
    print(hardware())
    print(f"a bare step: {bare[0] * 1000:.1f} CPU ms")
    print(f"added to a step outside the windows: {(outside - bare[0]) * 1000:.1f} CPU ms")
    print(f"a step outside the windows: {outside / bare[0]:.2f} times (at most {MOST_TIME})")
    print(f"a watched step: {inside / bare[0]:.1f} times")
    print(f"peak memory: {memory / bare[2]:.2f} times (at most {MOST_MEMORY})")
    return int(outside / bare[0] > MOST_TIME or memory / bare[2] > MOST_MEMORY)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
