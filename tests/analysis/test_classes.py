"""State is followed through the user's own classes."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, STEP, block, script

BASE = """
class Base:
    def __init__(self):
        self.model = torch.nn.Linear(4, 1)
        self.optimizer = torch.optim.AdamW(self.model.parameters())
        self.loader = DataLoader(torch.ones(64, 4), batch_size=4)
        self.epoch = 0

    def snapshot(self):
        return {"model": self.model.state_dict(), "optimizer": self.optimizer.state_dict(), "epoch": self.epoch}

    def put_back(self, saved):
        self.model.load_state_dict(saved["model"])
        self.optimizer.load_state_dict(saved["optimizer"])
        self.epoch = saved["epoch"]

    def after_step(self):
        pass

    def run(self):
        if os.path.exists("last.pt"):
            self.put_back(torch.load("last.pt"))
        while self.epoch < 10:
            for batch in self.loader:
                self.optimizer.zero_grad()
                self.model(batch).sum().backward()
                self.optimizer.step()
                self.after_step()
            self.epoch += 1
            torch.save(self.snapshot(), "last.pt")
"""
SCHEDULED = """
class Scheduled(BASES):
    def __init__(self):
        super().__init__()
        self.scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(self.optimizer, 100)

    def after_step(self):
        self.scheduler.step()

    def snapshot(self):
        state = super().snapshot()
        state["scheduler"] = self.scheduler.state_dict()  # scheduler
        return state

    def put_back(self, saved):
        super().put_back(saved)
        self.scheduler.load_state_dict(saved["scheduler"])  # scheduler
"""
SUBCLASS = SCHEDULED.replace("BASES", "Base")


def test_inheritance_and_super(understand):
    understand(IMPORTS + BASE + SUBCLASS + "Scheduled().run()")


def test_a_base_class_in_another_file(understand):
    understand({"base.py": IMPORTS + BASE, "train.py": f"{IMPORTS}from base import Base{SUBCLASS}Scheduled().run()"})


def test_super_in_a_mixin_follows_the_order_of_lookup(understand):
    mixin = SCHEDULED.replace("(BASES)", "")
    understand(IMPORTS + BASE + mixin + "class Trainer(Scheduled, Base):\n    pass\nTrainer().run()")


def test_a_base_method_that_is_called_by_its_class(understand):
    explicit = SUBCLASS.replace("super().snapshot()", "Base.snapshot(self)")
    understand(IMPORTS + BASE + explicit + "Scheduled().run()")


def test_a_property(understand):
    members = "@property\ndef scheduler(self):\n    return self._scheduler"
    subclass = SUBCLASS.replace("self.scheduler =", "self._scheduler =") + block(members, 1)
    understand(IMPORTS + BASE + subclass + "Scheduled().run()")


def test_a_class_method_as_factory(understand):
    members = "@classmethod\ndef create(cls):\n    return cls()"
    understand(IMPORTS + BASE + SUBCLASS + block(members, 1) + "Scheduled.create().run()")


@pytest.mark.parametrize("heading", ["@dataclasses.dataclass\nclass Parts:", "class Parts(typing.NamedTuple):"])
def test_a_record(heading, understand):
    def through_parts(text):
        return text.replace("optimizer.", "parts.optimizer.").replace("scheduler.", "parts.scheduler.")

    head = f"import dataclasses, typing\n{heading}\n    optimizer: object\n    scheduler: object"
    parts = {"restore": through_parts(RESTORE), "save": through_parts(SAVE), "step": through_parts(STEP)}
    understand(script(head, build=BUILD + "parts = Parts(optimizer, scheduler=scheduler)", **parts))


def test_a_state_dict_pair_of_the_users_own(understand):
    head = """
    class Schedule:
        def __init__(self):
            self.count = 0

        def advance(self):
            self.count += 1
            return 0.9**self.count

        def state_dict(self):
            return {"count": self.count}

        def load_state_dict(self, state):
            self.count = state["count"]
    """
    understand(
        script(
            head,
            build=BUILD + "weight = Schedule()",
            restore=RESTORE + '    weight.load_state_dict(saved["weight"])  # custom',
            step=STEP.replace(".sum()", ".sum().mul(weight.advance())"),
            save=SAVE.replace('    "epoch"', '    "weight": weight.state_dict(),  # custom\n    "epoch"'),
        ),
        lost="custom",
        code="RSM310",
    )


def test_subclasses_of_library_classes(understand):
    head = """
    class Net(torch.nn.Module):
        def forward(self, batch):
            return batch

    class Warmup(torch.optim.lr_scheduler.LRScheduler):
        def get_lr(self):
            return [rate * min(1, self.last_epoch / 50) for rate in self.base_lrs]
    """
    build = BUILD.replace("torch.nn.Linear(4, 1)", "Net()")
    understand(script(head, build=build.replace("torch.optim.lr_scheduler.CosineAnnealingLR", "Warmup")))


@pytest.mark.parametrize("wrapper", ["torch.compile", "torch.nn.parallel.DistributedDataParallel"])
def test_a_wrapped_model_is_the_same_model(wrapper, understand):
    understand(script(build=BUILD + f"wrapped = {wrapper}(model)", step=STEP.replace("model(", "wrapped(")))
