"""Less usual ways for state to come back. Each script is clean until its marked line goes."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, script, without
from tests.rules.linting import codes, concise, lint, write

BY_NAME = """
class Job:
    def __init__(self):
        self.net = torch.nn.Linear(4, 1)
        self.adam = torch.optim.Adam(self.net.parameters())
        self.done = 0
    def write(self):
        torch.save({"objects": {"net": self.net.state_dict(), "adam": self.adam.state_dict()},
                    "numbers": {"done": self.done}}, "job.pt")
    def read(self):
        saved = torch.load("job.pt")
        for key, state in saved["objects"].items():
            pass
            GET.load_state_dict(state)  # objects
        for key in saved["numbers"]:
            pass
            SET  # numbers
    def train(self):
        while self.done < 10:
            self.net(torch.ones(4)).backward()
            self.adam.step()
            self.done += 1
            self.write()
job = Job()
if os.path.exists("job.pt"):
    job.read()
job.train()
"""
SPELLINGS = [
    ("self.__dict__[key]", 'self.__dict__[key] = saved["numbers"][key]'),
    ("getattr(self, key)", 'setattr(self, key, saved["numbers"][key])'),
]


def check(tmp_path, text, marker=""):
    files = {"train.py": text}
    return lint(write(tmp_path, without(marker, files) if marker else files))


@pytest.mark.parametrize(("get", "put"), SPELLINGS)
@pytest.mark.parametrize(("marker", "found"), [("", set()), ("objects", {"RSM305"}), ("numbers", {"RSM401"})])
def test_attributes_that_come_back_by_name(get, put, marker, found, tmp_path):
    text = IMPORTS + BY_NAME.replace("GET", get).replace("SET", put)
    assert set(codes(check(tmp_path, text, marker))) == found


def test_a_key_that_also_names_something_else_is_not_taken_for_an_attribute(tmp_path):
    text = BY_NAME.replace('"adam": self', '"solver": self').replace("SET", SPELLINGS[0][1])
    text = text.replace("GET", '(self.adam if key == "solver" else getattr(self, key))')
    assert concise(check(tmp_path, IMPORTS + text)) == ""


@pytest.mark.parametrize(("key", "found"), [("epoch", {"RSM305"}), ("best_loss", set())])
def test_a_count_that_comes_back_alone_is_a_resume_and_a_record_score_is_not(key, found, tmp_path):
    restore = f'start = kept = 0\nif os.path.exists("last.pt"):\n    kept = torch.load("last.pt")["{key}"]'
    save = "kept += 1\n" + SAVE.replace('"epoch": epoch + 1', f'"{key}": kept')
    assert set(codes(check(tmp_path, script(restore=restore, save=save)))) - {"RSM401"} == found


@pytest.mark.parametrize(("marker", "found"), [("", []), ("load", ["RSM305"])])
def test_settings_from_the_checkpoint_do_not_move_a_scheduler_on(marker, found, tmp_path):
    head = (
        'import sys\nconf = eval(sys.argv[1])\nif os.path.exists("last.pt"):\n    conf = torch.load("last.pt")["conf"]'
    )
    build = BUILD.replace("optimizer, 100", "optimizer, conf.period")
    save = SAVE.replace('"epoch":', '"conf": conf, "epoch":')
    text = script(head, build=build, restore=RESTORE.replace("# scheduler", "# load"), save=save)
    assert codes(check(tmp_path, text, marker)) == found


@pytest.mark.parametrize(("handed", "found"), [("", ["RSM305"]), ("    plugin.fill(optimizer)\n", [])])
def test_code_that_sets_an_optimizer_up_does_not_restore_it(handed, found, tmp_path):
    own = RESTORE.replace('    optimizer.load_state_dict(saved["optimizer"])\n', handed)
    other = RESTORE.replace("start = 0\nif", "elif").replace("last.pt", "given.pt")
    text = script("import plugin", restore="plugin.watch(optimizer)\n" + own + other)
    assert codes(check(tmp_path, text)) == found


@pytest.mark.parametrize(("update", "restored"), [("pass", "yes"), ("optimizer.step()", "unknown")])
def test_gradients_that_are_only_measured_do_not_part_a_resume_from_its_loop(update, restored, tmp_path):
    restore = without("scheduler", {"": RESTORE})[""].replace('    optimizer.load_state_dict(saved["optimizer"])\n', "")
    probe = f'if os.getenv("PROBE"):\n    for batch in loader:\n        model(batch).sum().backward()\n        {update}'
    save = 'torch.save({"model": model.state_dict(), "epoch": epoch + 1}, "last.pt")'
    report = check(tmp_path, script(restore=restore + probe, save=save))
    assert [row.restored for row in report.runs[-1].state if row.role == "model"] == [restored]
    assert "RSM305" not in codes(report)


def test_a_long_table_of_settings_does_not_hide_the_state_in_it(tmp_path):
    settings = ", ".join(f'"option{index}": {index}' for index in range(30))
    shown = f'table = {{{settings}, "it": scheduler}}\nshown = [k for k, v in table.items() if k == "option1"]\n'
    text = script(restore=shown + RESTORE.replace("# scheduler", "# load"))
    assert codes(check(tmp_path, text)) == []
    assert codes(check(tmp_path, text, "load")) == ["RSM305"]
