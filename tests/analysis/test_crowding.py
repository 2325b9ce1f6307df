"""RSM708: which loads put every process's checkpoint on one GPU."""

import pytest

import resumelint

SCRIPT = """
import argparse
import os

import torch

import elsewhere

args = argparse.ArgumentParser().parse_args()
torch.distributed.init_process_group("nccl")
model = torch.nn.Linear(4, 1)
model.cuda(args.gpu)
model = torch.nn.parallel.DistributedDataParallel(model)
optimizer = torch.optim.Adam(model.parameters())
path = os.path.join(args.out, "last.pt")
start = 0
if os.path.exists(path):
    saved = torch.load(path)
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    start = saved["step"] + 1
for step in range(start, 9):
    model(torch.ones(4)).backward()
    optimizer.step()
    if args.rank == 0:
        torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}, path)
"""
MOVE = "model.cuda(args.gpu)"
CROWDED = {
    "as it is": {},
    "a numbered device": {MOVE: 'model.to(torch.device("cuda", index=args.gpu))'},
    "a number in a text": {MOVE: 'model.to(torch.device(f"cuda:{args.gpu}"))'},
    "the current device": {MOVE: 'torch.cuda.set_device(args.gpu)\nmodel.to("cuda")'},
    "mapped to nothing": {"load(path)": "load(path, map_location=None)"},
}
SOUND = {
    "mapped": {"load(path)": "load(path, args.device)"},
    "unknown arguments": {"load(path)": "load(path, **elsewhere.options)"},
    "on the CPU": {MOVE: ""},
    "one visible GPU": {MOVE: "model.cuda()"},
    "a fixed GPU": {MOVE: 'torch.cuda.set_device(0)\nmodel.to("cuda:0")'},
    "an unknown device": {MOVE: "model.to(args.device)"},
    "one process": {'torch.distributed.init_process_group("nccl")': "", "parallel.Distributed": ""},
    "a file for each": {'"last.pt"': 'f"{args.rank}.pt"', "args.rank == 0": "step % 2 == 0"},
    "a file for each GPU": {'"last.pt"': 'f"{args.gpu}.pt"'},
    "one reader": {"exists(path)": "exists(path) and args.gpu == 0"},
    "converted": {": optimizer.state_dict()": ": elsewhere.to_host(optimizer.state_dict())"},
}


def found(swaps, tmp_path):
    source = SCRIPT
    for old, new in swaps.items():
        assert old in source
        source = source.replace(old, new)
    (tmp_path / "train.py").write_text(source)
    result = resumelint.check([tmp_path / "train.py"], resumelint.Options(no_cache=True, jobs=1, strict=True))
    assert not result.errors
    return [each.code for each in result.findings].count("RSM708")


@pytest.mark.parametrize("shape", CROWDED)
def test_an_unmapped_load_of_one_processs_file_is_reported(shape, tmp_path):
    assert found(CROWDED[shape], tmp_path) == 1


@pytest.mark.parametrize("shape", SOUND)
def test_a_look_alike_is_not(shape, tmp_path):
    assert found(SOUND[shape], tmp_path) == 0
