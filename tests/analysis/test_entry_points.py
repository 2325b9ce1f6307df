"""Training is found however it is started, and on objects that a config builds."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, SAVE, block, body, script
from tests.analysis.test_classes import BASE, SUBCLASS

MAIN = 'if __name__ == "__main__":\n    '
ENTRIES = {
    "main block": ("def main():", MAIN + "main()"),
    "hydra": ('import hydra\n@hydra.main(config_name="base")\ndef main(config):', MAIN + "main()"),
    "click": ('import click\n@click.command()\n@click.option("--rate")\ndef main(rate):', MAIN + "main()"),
    "fire": ("import fire\ndef main(rate=0.1):", MAIN + "fire.Fire(main)"),
    "spawn": ("def main(rank, size):", MAIN + "torch.multiprocessing.spawn(main, args=(2,), nprocs=2)"),
    "notebook launcher": ("import accelerate\ndef main():", "accelerate.notebook_launcher(main, num_processes=2)"),
    "fabric": ("import lightning\ndef main(fabric):", "lightning.Fabric().launch(main)"),
    "unknown launcher": ("import cluster\ndef main(job):", "cluster.submit(main, nodes=4)"),
    "own decorator": (
        "def logged(f):\n    def wrapper(*args, **kwargs):\n        return f(*args, **kwargs)\n    return wrapper\n"
        "@logged\ndef main():",
        "main()",
    ),
    "never called": ("def main(config):", ""),
}
CONFIGURED = {
    "hydra": "from hydra.utils import instantiate as make",
    "registry": "from registry import CLASSES\ndef make(node, *args):\n    return CLASSES[node.name](*args)",
    "getattr": "def make(node, *args):\n    return getattr(torch.optim, node.name)(*args, **node.options)",
}
FROM_CONFIG = """
a = make(config.first)
b = make(config.second, a.parameters())
c = make(config.third, b)
model, optimizer, scheduler, loader = a, b, c, make(config.fourth)
"""


@pytest.mark.parametrize("entry", ENTRIES)
def test_entry(entry, understand):
    heading, call = ENTRIES[entry]
    understand(f"{IMPORTS}{heading}\n{block(body(), 1)}{call}\n")


def test_a_trainer_class_that_nothing_calls(understand):
    report = understand.report(IMPORTS + BASE + SUBCLASS.replace("  # scheduler", ""))
    assert report.findings == ()
    assert any(run.resumes and "scheduler" in {row.role for row in run.state} for run in report.runs)


def test_annotations_give_the_roles_in_a_function_that_nothing_calls(understand):
    types = "model: torch.nn.Module, optimizer: torch.optim.AdamW, scheduler: torch.optim.lr_scheduler.LambdaLR"
    understand(f"{IMPORTS}def train({types}, loader: DataLoader):\n{block(body(build=''), 1)}")


@pytest.mark.parametrize("maker", CONFIGURED)
def test_objects_from_a_config_are_known_by_their_use(maker, understand):
    understand(script(f"from settings import config\n{CONFIGURED[maker]}", build=FROM_CONFIG))


def test_a_name_gives_no_role(understand):
    build = BUILD + "import charts\nlr_scheduler = scaler = ema = charts.Progress()"
    understand(script(build=build).replace("        scheduler.step()", "        scheduler.step(); lr_scheduler.step()"))


DRIVER = """
class Driver:
    def __init__(self, data, workers):
        self.loader, self.workers, self.step = StatefulDataLoader(data), workers, 0

    def _save(self):
        self.workers.save_checkpoint("out")
        torch.save({"data": self.loader.state_dict(), "step": self.step}, "last.pt")

    def _load(self):
        saved = torch.load("last.pt")
        self.workers.load_checkpoint("out")
        self.loader.load_state_dict(saved["data"])
        self.step = saved["step"]
"""
DRIVING = """
    def fit(self):
        self._load()
        for epoch in range(10):
            for batch in self.loader:
                self.workers.update(batch)
                self.step += 1
                print(epoch)
                self._save()
"""


@pytest.mark.parametrize("head", [IMPORTS + DRIVER, "from base import Driver\nclass Mine(Driver):"])
def test_a_class_that_nothing_calls_and_that_leaves_the_updates_to_workers(head, understand):
    report = understand.report({"train.py": head + DRIVING, "base.py": IMPORTS + DRIVER}, "train.py")
    assert ("RSM401", "epoch") in [(each.code, each.message.split("`")[1]) for each in report.findings]


def test_leaving_a_validation_loop_does_not_end_training(understand):
    validation = """
        if start % 5 == 0:
            for index, batch in enumerate(DataLoader(torch.ones(8, 4))):
                if index > 2:
                    break
        start += 1
    """
    source = script(save=block(validation) + SAVE.replace("epoch + 1", "start")).replace("range(start, ", "range(")
    assert [each.code for each in understand.report(source).findings] == ["RSM401"]
