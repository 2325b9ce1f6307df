"""A fix goes by what the code does. Comments, docstrings and printed text decide nothing."""

import pytest

from tests.repairs.state_scripts import ADAM, DRAW, SEED, SGD, script

WORDS = "no cuda or FSDP here; not dict(**ckpt), nor for key in ckpt: x if y else z; def save(); return"
ASIDES = {"comment": f"# {WORDS}", "docstring": f'"""{WORDS}"""', "print": f'print("{WORDS}")'}
HELPER = """\
import torch
def save(model, epoch):
    torch.save({"model": model.state_dict(), "epoch": epoch}, "last.pt")
"""


@pytest.mark.parametrize("aside", ASIDES.values(), ids=list(ASIDES))
def test_words_do_not_take_a_fix_away(repaired, aside):
    text = script(setup=f"from helper import save\n{ADAM}\n{aside}")
    text = text[: text.index("torch.save(")] + "save(model, epoch)\n"
    assert "optimizer.state_dict()" in repaired(text, "RSM301", read="helper", helper=f"{HELPER}{aside}\n")


@pytest.mark.parametrize("aside", ASIDES.values(), ids=list(ASIDES))
def test_words_do_not_bring_in_the_devices_generator(repaired, aside):
    assert "cuda_rng" not in repaired(script(setup=f"{SEED}\n{SGD}\n{aside}", step=DRAW), "RSM205")


@pytest.mark.parametrize("use", ["model.cuda()", 'model.to("cuda")', 'model.to(f"cuda:{sys.argv[1]}")'])
def test_code_for_a_gpu_does(repaired, use):
    assert "cuda_rng" in repaired(script(setup=f"{SEED}\n{SGD}\n{use}", step=DRAW), "RSM205")


@pytest.mark.parametrize(
    "use", ["vars(model).update(ckpt)", "for key in ckpt:\n    print(key)", "print([*(k for k, _ in ckpt.items())])"]
)
def test_a_checkpoint_that_is_read_whole_gets_no_new_key(refused, use):
    refused(script(setup=ADAM, load=use), "RSM301")


def test_an_imported_sharding_wrapper_stops_the_fix(refused):
    refused(script(setup=f"from torch.distributed.fsdp import fully_shard as wrap\nwrap(model)\n{ADAM}"), "RSM301")
