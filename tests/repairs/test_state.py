"""The fixes that put state into a checkpoint and restore it, on shapes that the fixtures do not have."""

import pytest

from tests.repairs.fixing import fix_script
from tests.repairs.state_scripts import ADAM, DECAY, DRAW, HEAD, RANKS, SEED, SGD, in_order, mid_epoch, script


def test_an_object_built_after_the_load_gets_its_state_once_it_exists(repaired):
    text = repaired(script(late=ADAM), "RSM301")
    kept, loaded = 'optimizer_state = ckpt.get("optimizer")', "optimizer.load_state_dict(optimizer_state)"
    assert in_order(text, "optimizer_state = None", kept, ADAM, loaded, "for epoch")


def test_a_new_variable_does_not_capture_one_of_the_users(repaired):
    text = repaired(script(setup="optimizer_state = 1", late=ADAM), "RSM301")
    assert "optimizer.load_state_dict(optimizer_state_2)" in text


def test_a_new_key_does_not_replace_one_of_the_users(repaired):
    text = repaired(script(setup=ADAM, entries=', "optimizer": "adam"'), "RSM301")
    assert 'optimizer.load_state_dict(ckpt["optimizer_2"])' in text


def test_a_restore_that_is_there_already_gives_the_key(repaired):
    text = repaired(
        script(setup=ADAM, load='if "adam" in ckpt:\n    optimizer.load_state_dict(ckpt["adam"])'), "RSM301"
    )
    assert '"adam": optimizer.state_dict()' in text
    assert text.count("optimizer.load_state_dict") == 1


def test_an_entry_is_not_added_under_another_entrys_condition(repaired):
    helper = """
        import torch
        def save(model, optimizer, epoch, extra=None):
            state = {"epoch": epoch, "model": model.state_dict()}
            if extra is not None:
                state["extra"] = extra.state_dict()
            torch.save(state, "last.pt")
    """
    text = script(setup=f"from helper import save\n{ADAM}\nhead = torch.nn.Linear(2, 2)")
    text = text[: text.index("torch.save(")] + "save(model, optimizer, epoch, head)\n"
    saving = repaired(text, "RSM301", read="helper", helper=helper)
    assert in_order(saving, "optimizer.state_dict()", "if extra")


def test_a_variable_that_some_runs_never_assign_is_not_used(refused):
    setup = f"{SGD}\nif sys.argv[1:]:\n    {DECAY}"
    refused(script(setup=setup, end="if sys.argv[1:]:\n    scheduler.step()"), "RSM302")


def test_either_of_two_optimizers_is_saved_by_one_entry(repaired):
    setup = f"if sys.argv[1:]:\n    {ADAM}\nelse:\n    {ADAM.replace('Adam', 'AdamW')}"
    assert repaired(script(setup=setup), "RSM301").count("optimizer.state_dict()") == 1


@pytest.mark.parametrize("change", ["self.rates.append(0.1)", "self.rate = numpy.cos(self.n)"])
def test_a_scheduler_whose_state_is_not_plain_gets_no_fix(refused, change):
    own = (
        "import numpy\nclass Warmup:\n    def __init__(self, optimizer):\n"
        "        self.optimizer, self.n, self.rates = optimizer, 0, []\n"
        f"    def step(self):\n        self.n += 1\n        {change}\nscheduler = Warmup(optimizer)"
    )
    refused(script(setup=f"{SGD}\n{own}", end="scheduler.step()"), "RSM302")


def test_an_average_from_before_it_had_state_methods_gets_no_fix(refused):
    setup = f"{SGD}\nfrom diffusers.training_utils import EMAModel\nema = EMAModel(model)"
    refused(script(setup=setup, end="ema.step(model)\nprint(ema.averaged_model)"), "RSM304")


def test_a_checkpoint_that_is_spread_into_a_call_gets_no_new_key(refused):
    refused(script(setup=ADAM, load="print(dict(**ckpt))"), "RSM301")


def test_a_sharded_optimizer_gets_no_fix(refused):
    zero = "optimizer = torch.distributed.optim.ZeroRedundancyOptimizer(model.parameters(), torch.optim.Adam)"
    refused(script(setup=zero), "RSM301")


def test_an_average_is_restored_through_the_part_that_is_saved(repaired):
    setup = f"{SGD}\nema = torch.optim.swa_utils.AveragedModel(model)"
    text = script(setup=setup, end="ema.update_parameters(model)", entries=', "ema": ema.module.state_dict()')
    assert 'ema.module.load_state_dict(ckpt["ema"])' in repaired(text, "RSM305")


@pytest.mark.parametrize(
    ("code", "part", "expected"),
    [
        ("RSM305", {"entries": ', "ema": ema.copy.state_dict()'}, 'ema.copy.load_state_dict(ckpt["ema"])'),
        ("RSM304", {"load": 'if "ema" in ckpt:\n    ema.copy.load_state_dict(ckpt["ema"])'}, "ema.copy.state_dict()"),
    ],
)
def test_the_missing_half_uses_the_same_part_of_an_own_average(repaired, code, part, expected):
    own = (
        "import copy\nclass Average(torch.nn.Module):\n    def __init__(self, model):\n        super().__init__()\n"
        "        self.copy = copy.deepcopy(model)\n    def update(self, model):\n"
        "        for mine, theirs in zip(self.copy.parameters(), model.parameters()):\n"
        "            mine.lerp_(theirs, 0.1)\nema = Average(model)"
    )
    assert expected in repaired(script(setup=f"{SGD}\n{own}", end="ema.update(model)", **part), code)


@pytest.mark.parametrize(("loading", "suffix"), [("", ""), (', map_location="cpu"', ""), (", sys.argv[1]", ".cpu()")])
def test_generator_state_comes_back_to_the_cpu(repaired, loading, suffix):
    text = repaired(script(setup=f"{SEED}\n{SGD}", step=DRAW, loading=loading), "RSM205")
    assert f'torch.set_rng_state(ckpt["torch_rng"]{suffix})' in text


def test_the_global_generator_is_restored_after_the_last_thing_that_draws(repaired):
    text = repaired(script(setup=f"{SEED}\n{SGD}", late="head = torch.nn.Linear(2, 2)", step=DRAW), "RSM205")
    assert in_order(text, "head = ", "torch.set_rng_state(torch_rng_state)", "for epoch")


def test_a_script_for_gpus_keeps_the_devices_generator_too(repaired):
    text = repaired(script(setup=f"{SEED}\n{SGD}\nmodel.cuda()", step=DRAW), "RSM205")
    assert "torch.cuda.get_rng_state()" in text
    assert 'torch.cuda.set_rng_state(ckpt["cuda_rng"])' in text


def test_a_checkpoint_inside_an_epoch_has_several_processes_seeded_once(repaired):
    text = mid_epoch(f"{RANKS}\ntorch.manual_seed(rank)\nloader = range(3)").replace(
        "model(x)", "model(torch.randn(2))"
    )
    text = repaired(text, "RSM205")
    assert "if start > 0:\n    torch.manual_seed(torch.initial_seed() + 100_003 * start)\n" in text
    assert "rng_state" not in text


def test_devices_with_seeds_of_their_own_are_not_seeded_alike(refused):
    refused(script(setup=f"{RANKS}\n{SEED}\ntorch.cuda.manual_seed(rank)\n{SGD}", step=DRAW), "RSM205")


@pytest.mark.parametrize(
    ("seed", "path", "is_saved"),
    [("rank", '"last.pt"', False), ("rank", 'f"last-{rank}.pt"', True), ("7", '"last.pt"', True)],
)
def test_a_generator_is_saved_only_if_each_process_gets_its_own_state_back(repaired, seed, path, is_saved):
    setup = f"{RANKS}\n{SGD}\nnoise = torch.Generator().manual_seed({seed})"
    text = script(setup=setup, step="model(torch.randn(2, generator=noise)).sum().backward()", path=path)
    assert ("noise.set_state(" in repaired(text, "RSM203")) == is_saved


def test_one_processes_position_in_its_own_data_is_not_shared(refused):
    refused(mid_epoch(f"{RANKS}\nloader = DataLoader(torch.randn(9, 2)[rank::2], shuffle=True)"), "RSM102")


@pytest.mark.parametrize(("requirements", "applicability"), [("torch\n", "unsafe"), ("torchdata\n", "safe")])
def test_a_stateful_loader_is_safe_only_where_torchdata_is_there(tmp_path, requirements, applicability):
    (tmp_path / "requirements.txt").write_text(requirements)
    report = fix_script(tmp_path, mid_epoch("loader = DataLoader(torch.ones(9, 2), shuffle=True)"))
    [fix] = [finding.fix for finding in report.fixed if finding.code == "RSM102"]
    assert (fix.applicability, fix.changes_draws) == (applicability, True)


def test_every_loader_that_the_name_can_hold_becomes_stateful(repaired):
    setup = (
        "if sys.argv[1:]:\n    loader = DataLoader(torch.ones(9, 2))\nelse:\n    loader = DataLoader(torch.ones(5, 2))"
    )
    assert repaired(mid_epoch(setup), "RSM102").count("loader = StatefulDataLoader(") == 2


def test_an_attribute_is_preferred_to_a_prepared_global(repaired):
    text = f"""{HEAD}from lightning.fabric import Fabric
{ADAM}
model, optimizer = Fabric().setup(model, optimizer)
class Trainer:
    def __init__(self, model, optimizer):
        self.model, self.optimizer = model, optimizer
    def fit(self):
        ckpt = torch.load("last.pt")
        self.model.load_state_dict(ckpt["model"])
        for epoch in range(ckpt["epoch"] + 1, 9):
            self.model(torch.ones(2)).sum().backward()
            self.optimizer.step()
            torch.save({{"model": self.model.state_dict(), "epoch": epoch}}, "last.pt")
Trainer(model, optimizer).fit()
"""
    assert '"optimizer": self.optimizer.state_dict()' in repaired(text, "RSM301")


def test_a_helper_that_restores_its_keywords_is_given_one_more(repaired):
    helper = """
        import torch
        def restart(path, **objects):
            ckpt = torch.load(path)
            for key, value in objects.items():
                if key in ckpt and value is not None:
                    value.load_state_dict(ckpt[key])
    """
    text = script(setup=ADAM, entries=', "adam": optimizer.state_dict()', load='restart("last.pt", model=model)')
    text = text.replace("import torch\n", "import torch\nfrom helper import restart\n")
    text = text.replace('    model.load_state_dict(ckpt["model"])\n', "").replace(
        'ckpt["epoch"] + 1', "int(sys.argv[1])"
    )
    text = text.replace('    ckpt = torch.load("last.pt")\n', "")
    assert 'restart("last.pt", model=model, adam=optimizer' in repaired(text, "RSM305", helper=helper)


def test_a_restore_that_waits_for_a_missing_key_is_not_repeated(tmp_path):
    load = 'if "optimizer" in ckpt and "decay" in ckpt:\n    optimizer.load_state_dict(ckpt["optimizer"])'
    text = script(setup=ADAM, load=load, entries=', "optimizer": optimizer.state_dict()').replace(
        'ckpt = torch.load("last.pt")',
        'ckpt = torch.hub.load_state_dict_from_url(sys.argv[1]) if sys.argv[1:] else torch.load("last.pt")',
    )
    report = fix_script(tmp_path, text)
    assert report.findings
    assert not report.changes


def test_an_average_that_is_saved_through_a_wrapper_is_not_loaded_bare(refused):
    setup = f"{SGD}\nema = torch.optim.swa_utils.AveragedModel(model)\nema = torch.compile(ema)"
    refused(script(setup=setup, end="ema.update_parameters(model)", entries=', "ema": ema.state_dict()'), "RSM305")


def test_a_skip_that_a_helper_is_given_is_set_back_by_its_caller(repaired):
    text = f"""{HEAD}{SGD}
loader = DataLoader(torch.ones(8, 2))
def train(epoch, done):
    for index, x in enumerate(loader):
        if index < done:
            continue
        model(x).sum().backward()
        optimizer.step()
        torch.save({{"model": model.state_dict(), "epoch": epoch, "done": index + 1}}, "last.pt")
start = position = 0
if os.path.exists("last.pt"):
    ckpt = torch.load("last.pt")
    model.load_state_dict(ckpt["model"])
    start, position = ckpt["epoch"], ckpt["done"]
for epoch in range(start, 9):
    train(epoch, position)
"""
    assert repaired(text, "RSM106").endswith("    train(epoch, position)\n    position = 0\n")


WRAPPED_SCALER = """\
class Scaling:
    def __init__(self):
        self._inner = torch.cuda.amp.GradScaler()
    def __call__(self, loss):
        self._inner.scale(loss).backward()
        self._inner.step(optimizer)
        self._inner.update()
    def state_dict(self):
        return self._inner.state_dict()
    def load_state_dict(self, state):
        self._inner.load_state_dict(state)
scaling = Scaling()"""


def test_state_that_a_wrapper_restores_is_saved_through_that_wrapper(repaired):
    load = 'if "amp" in ckpt:\n    scaling.load_state_dict(ckpt["amp"])'
    text = repaired(script(setup=f"{SGD}\n{WRAPPED_SCALER}", load=load, step="scaling(model(x).sum())"), "RSM303")
    assert '"amp": scaling.state_dict()' in text
    assert text.count("scaling.load_state_dict") == 1


@pytest.mark.parametrize("has_name", [True, False])
def test_a_restore_that_asks_for_a_key_is_not_silently_given_none(tmp_path, has_name):
    setup = f"{SGD}\nscheduler = None\nif sys.argv[1:]:\n    {DECAY}"
    load = 'if scheduler is not None and "decay" in ckpt:\n    scheduler.load_state_dict(ckpt["decay"])'
    text = script(setup=setup, load=load, end="if scheduler is not None:\n    scheduler.step()")
    content = '{"model": model.state_dict(), "epoch": epoch}'
    if has_name:
        text = text.replace(f"torch.save({content}", f"state = {content}\n    torch.save(state")
    [fix] = [finding.fix for finding in fix_script(tmp_path, text).fixed if finding.code == "RSM302"]
    assert fix.applicability == ("safe" if has_name else "unsafe")
    guarded = 'if scheduler is not None:\n        state["decay"] = scheduler.state_dict()'
    assert (guarded in (tmp_path / "train.py").read_text(encoding="utf-8")) == has_name
