"""Each script has its finding, and loses it by the one change that makes it right or takes the proof away."""

import pytest

from tests.analysis.scripts import BUILD, RESTORE, SAVE, STEP, script
from tests.rules.linting import codes, lint, write

PATIENCE = """
class Patience:
    def __init__(self):
        self.bad = 0
        self.calls = 0
    def note(self):
        self.bad += 1
    def state_dict(self):
        return {"bad": self.bad}
    def load_state_dict(self, state):
        self.__dict__.update(state)
"""
SHUFFLER = """
class Shuffler(torch.utils.data.Sampler):
    def __init__(self):
        self.epoch = 0
    def set_epoch(self, epoch):
        self.epoch = epoch
    def __iter__(self):
        generator = torch.Generator().manual_seed(self.epoch)
        return iter(torch.randperm(64, generator=generator).tolist())
"""
KEEP_RNG = SAVE.replace("}", '"rng": torch.get_rng_state()}')
WITH_PATIENCE = script(PATIENCE, build=BUILD + "patience = Patience()", step=STEP + "patience.note()")
DISTRIBUTED = script(
    "import pipeline",
    build=BUILD
    + "data = torch.ones(64, 4)\nloader = DataLoader(data, sampler=torch.utils.data.DistributedSampler(data))",
)
BEST = """
score = model(batch).sum().item()
if score > best:
    best = score
    torch.save(model.state_dict(), "best.pt")
"""
NEAR_MISSES = {
    "only-a-comment-names-the-attribute": (
        "RSM310",
        WITH_PATIENCE,
        ('return {"bad": self.bad}', 'return {"calls": self.calls}  # not self.bad'),
    ),
    "own-state-is-loaded": (
        "RSM305",
        WITH_PATIENCE.replace('"epoch": epoch + 1,', '"epoch": epoch + 1, "patience": patience.state_dict(),'),
        ('    start = saved["epoch"]', '    start = saved["epoch"]\n    patience.load_state_dict(saved["patience"])'),
    ),
    "own-sampler-ignores-the-epoch": (
        "RSM204",
        script(SHUFFLER, build=BUILD + "loader = DataLoader(torch.ones(64, 4), sampler=Shuffler())"),
        ("manual_seed(self.epoch)", "manual_seed(0)  # not self.epoch"),
    ),
    "unseen-object-gets-the-epoch": (
        "RSM204",
        DISTRIBUTED,
        ("    for batch in loader:", "    pipeline.current().set_epoch(epoch)\n    for batch in loader:"),
    ),
    "seed-follows-progress": (
        "RSM206",
        script(restore=RESTORE + '    torch.set_rng_state(saved["rng"])\ntorch.manual_seed(0)', save=KEEP_RNG),
        ("manual_seed(0)", "manual_seed(start)"),
    ),
    "seed-is-the-time": (
        "RSM205",
        script("import time\ntorch.manual_seed(0)", build=BUILD.replace("batch_size=4", "shuffle=True")),
        ("manual_seed(0)", "manual_seed(int(time.time()))"),
    ),
    "best-is-named-after-the-epoch": (
        "RSM404",
        script(build=BUILD + "best = 0.0", save=SAVE + BEST),
        ('"best.pt"', 'f"best-{epoch}.pt"'),
    ),
    "another-network-is-initialised": (
        "RSM307",
        script(build=BUILD + "probe = torch.nn.Linear(4, 1)", restore=RESTORE + "torch.nn.init.zeros_(model.weight)"),
        ("zeros_(model.weight)", "zeros_(probe.weight)"),
    ),
    "key-is-read-only-if-there": (
        "RSM306",
        script(restore=RESTORE + '    notes = saved["notes"]'),
        ('notes = saved["notes"]', 'notes = saved["notes"] if "notes" in saved else ""'),
    ),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_one_change_ends_the_finding(tmp_path, name):
    code, source, (faulty, right) = NEAR_MISSES[name]
    assert source.count(faulty) == 1
    assert codes(lint(write(tmp_path, {"train.py": source}))) == [code]
    report = lint(write(tmp_path, {"train.py": source.replace(faulty, right)}))
    assert codes(report) == []
    assert [run.resumes for run in report.runs] == [True]
