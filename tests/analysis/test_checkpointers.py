"""Checkpoints that fvcore, mmengine and FSDP take part in, and resumes of unusual shape."""

from tests.analysis.scripts import BUILD, RESTORE, SAVE, STEP, script, without
from tests.rules.linting import codes, concise, lint, write

FVCORE = script(
    "import sys\nfrom fvcore.common.checkpoint import Checkpointer, PeriodicCheckpointer",
    build=BUILD
    + """keeper = Checkpointer(
    model,
    sys.argv[1],
    optimizer=optimizer,
    scheduler=scheduler,  # scheduler
)
every = PeriodicCheckpointer(keeper, 1)""",
    restore='start = keeper.resume_or_load("").get("iteration", -1) + 1',
    save="every.step(epoch)",
)
STREAM = """
import torch
class Place:
    def __init__(self):
        self.cursor = {"row": 0}
    def state_dict(self):
        return {"cursor": self.cursor}
    def load_state_dict(self, saved):
        print("resuming")
        self.cursor = saved["cursor"]  # cursor
def rows(data, cursor):
    for row in range(cursor["row"], 64):
        yield data[row], {"row": row + 1}
model, place = torch.nn.Linear(4, 1), Place()
optimizer = torch.optim.Adam(model.parameters())
saved = torch.load("last.pt")
model.load_state_dict(saved["model"])
optimizer.load_state_dict(saved["optimizer"])
place.load_state_dict(saved["place"])
stream = rows(torch.ones(64, 4), place.cursor)
while True:
    batch, place.cursor = next(stream)
    model(batch).sum().backward()
    optimizer.step()
    saved = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "place": place.state_dict()}
    torch.save(saved, "last.pt")
"""


def check(folder, text):
    return lint(write(folder, {"train.py": text}))


def test_fvcore_saves_the_objects_that_it_is_built_with(understand):
    understand(FVCORE)


def test_fvcore_loads_pretrained_weights_without_resuming(tmp_path):
    text = FVCORE.replace('keeper.resume_or_load("").get("iteration", -1) + 1', '0\nCheckpointer(model).load("a.pth")')
    [run] = check(tmp_path, text).runs
    assert not run.resumes


def test_mmengine_reads_and_writes_plain_checkpoints(understand):
    head = "from mmengine.runner.checkpoint import _load_checkpoint, save_checkpoint"
    restore, save = RESTORE.replace("torch.load", "_load_checkpoint"), SAVE.replace("torch.save", "save_checkpoint")
    understand(script(head, restore=restore, save=save))


def test_optimizer_state_that_fsdp_converts_still_has_to_be_loaded(tmp_path):
    converted = 'shard = FSDP.optim_state_dict_to_load(model, optimizer, saved["optimizer"])\n'
    restore = RESTORE.replace(
        'optimizer.load_state_dict(saved["optimizer"])', converted + "    optimizer.load_state_dict(shard)  # load"
    )
    text = script("from torch.distributed.fsdp import FullyShardedDataParallel as FSDP", restore=restore)
    assert concise(check(tmp_path, text)) == ""
    assert codes(check(tmp_path, without("load", {"": text})[""])) == ["RSM305"]
    directly = without("load", {"": text})[""].replace('saved["optimizer"])', 'saved["optimizer"], load_directly=True)')
    assert concise(check(tmp_path, directly)) == ""


def test_a_position_that_comes_with_each_batch(tmp_path):
    assert concise(check(tmp_path, STREAM)) == ""
    assert codes(check(tmp_path, without("cursor", {"": STREAM})[""])) == ["RSM103"]


def test_a_restore_on_the_first_batch(understand):
    restore = RESTORE.replace("start = 0\nif ", "if epoch == 0 and ").replace('    start = saved["epoch"]\n', "")
    text = script(restore="start = 0", step=restore + STEP)
    [run] = understand.report(text).runs
    assert run.resumes
