"""Which ways to save and restore on several processes give a rank the wrong state."""

import textwrap

import pytest

import resumelint

SCRIPT = """
import os, random
import torch
import torch.distributed as dist
dist.init_process_group("gloo")
rank = {rank}
{seed}
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1))
optimizer = torch.optim.Adam(model.parameters())
start = 0
if os.path.exists({path}):
    saved = torch.load({path})
    start = saved["step"]
{resume}
for step in range(start, 99):
    model(torch.randn(4) * random.random()).sum().backward()
    optimizer.step()
    if {saver}:
        state = dict(model=model.state_dict(), optimizer=optimizer.state_dict(), step=step + 1, {entry})
        torch.save(state, {path})
"""
WEIGHTS, MOMENTS = 'model.load_state_dict(saved["model"])', 'optimizer.load_state_dict(saved["optimizer"])'
BOTH = f"{WEIGHTS}\n{MOMENTS}"
PLAIN = {"rank": "dist.get_rank()", "seed": "", "path": '"last.pt"', "resume": BOTH, "saver": "rank == 0", "entry": ""}
STREAM = {
    "seed": "torch.manual_seed(3 + rank)",
    "entry": "rng=torch.get_rng_state()",
    "resume": BOTH + '\ntorch.set_rng_state(saved["rng"])',
}
FIRST_ONLY = f"{WEIGHTS}\nif rank == 0:\n    {MOMENTS}\n"
SHAPES = {
    "one stream for all": (STREAM, True),
    "rank from the environment": ({**STREAM, "rank": 'int(os.environ["RANK"])'}, True),
    "python's stream": (
        {"seed": "random.seed(rank)", "entry": "r=random.getstate()", "resume": BOTH + '\nrandom.setstate(saved["r"])'},
        True,
    ),
    "one seed": ({**STREAM, "seed": "torch.manual_seed(3)"}, False),
    "a file for each": ({**STREAM, "path": 'f"last-{rank}.pt"', "saver": "True"}, False),
    "seeded after the restore": ({**STREAM, "resume": STREAM["resume"] + "\ntorch.manual_seed(start + rank)"}, False),
    "optimizer on the first": ({"resume": FIRST_ONLY}, True),
    "optimizer on the first, by the environment": ({"resume": FIRST_ONLY, "rank": 'int(os.environ["RANK"])'}, True),
    "only the step is sent": ({"resume": FIRST_ONLY + "dist.broadcast(torch.tensor(start), 0)"}, True),
    "wrapped weights on the first": ({"resume": f"{MOMENTS}\nif not rank:\n    {WEIGHTS}"}, True),
    "weights are sent": (
        {"resume": f"{MOMENTS}\nif rank == 0:\n    {WEIGHTS}\nfor p in model.parameters():\n    dist.broadcast(p, 0)"},
        False,
    ),
    "sent out of sight": ({"resume": FIRST_ONLY + "import lib\nlib.share(optimizer)"}, False),
    "each in its branch": ({"resume": FIRST_ONLY + f"else:\n    {MOMENTS}"}, False),
    "on all": ({}, False),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_state_of_one_rank(shape, tmp_path):
    parts, is_faulty = SHAPES[shape]
    parts = PLAIN | parts
    (tmp_path / "train.py").write_text(SCRIPT.format(**parts | {"resume": textwrap.indent(parts["resume"], "    ")}))
    result = resumelint.check([tmp_path / "train.py"], resumelint.Options(no_cache=True, jobs=1))
    assert not result.errors
    assert any(run.state for run in result.runs)
    assert [each.code for each in result.findings].count("RSM311") == is_faulty
