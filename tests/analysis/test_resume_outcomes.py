"""Shapes of a resume whose result is dropped, whose errors are swallowed, or that leaves the wrong mode on."""

import pytest

import resumelint
from tests.analysis.test_pair_rules import METHODS

SCRIPT = """
import os
import sys

import torch
import zoo
from peft import AutoPeftModelForCausalLM, LoraConfig, PeftModel, get_peft_model
from torch import nn
from transformers import AutoModel

{build}
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
start = 0
{resume}
for step in range(start, 100):
    model(torch.eye(2)).sum().backward()
    optimizer.step()
    model.save_pretrained("run") if FOLDER else None
    torch.save({{"model": model.state_dict(), "step": step + 1}}, "run/last.pt")
"""
NET = "model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))"
IF = 'if os.path.exists("run/last.pt"):\n'
READ = '    saved = torch.load("run/last.pt")\n    start = saved["step"]\n'
PUT = '    model.load_state_dict(saved["model"])\n'
LIGHTNING = """
import os

import lightning as L
import torch

class Task(L.LightningModule):
    def training_step(self, batch, index):
        return self(batch).sum()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())

task = Task()
if os.path.exists("run/last.ckpt"):
    task.load_from_checkpoint("run/last.ckpt")
L.Trainer(callbacks=[L.pytorch.callbacks.ModelCheckpoint("run", save_last=True)]).fit(task)
"""
MANAGED = """
import os

from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModel, Trainer, TrainingArguments
from transformers.trainer_utils import get_last_checkpoint

model = AutoModel.from_pretrained("base")
last = get_last_checkpoint("run")
model = PeftModel.from_pretrained(model, last, is_trainable=True) if last else get_peft_model(model, LoraConfig())
model.print_trainable_parameters()
trainer = Trainer(model, TrainingArguments("run"))
trainer.train(resume_from_checkpoint=last)
"""


def script(resume, build=NET, folder=False):
    text = SCRIPT.format(build=build, resume=resume).replace(" if FOLDER else None", "")
    left_out = '"model": model.state_dict(), ' if folder else '    model.save_pretrained("run")\n'
    return text.replace(left_out, "")


@pytest.fixture
def lint(tmp_path):
    def run(source, settings=""):
        (tmp_path / "pyproject.toml").write_text(settings)
        (tmp_path / "train.py").write_text(source)
        report = resumelint.check([tmp_path], resumelint.Options(no_cache=True, jobs=1))
        assert not report.errors
        return [each.code for each in report.findings]

    return run


def function(body, call):
    return f"def put(net, saved):\n    {body}\n{IF}{READ}    {call}\n"


@pytest.mark.parametrize(
    ("resume", "is_faulty"),
    [
        (IF + READ + '    model = model.load_state_dict(saved["model"]).to("cpu")', True),
        (IF + READ + '    missing, unexpected = model.load_state_dict(saved["model"])', False),
        (IF + READ + '    print(model.load_state_dict(saved["model"])._asdict())', False),
        (function('net.load_state_dict(saved["model"])', "model = put(model, saved)"), True),
        (function('return net.load_state_dict(saved["model"])', "model = put(model, saved)"), True),
        (function('return net.load_state_dict(saved["model"])', "put(model, saved)"), False),
        (function('net = net.load_state_dict(saved["model"])', "put(model, saved)"), False),
        (function('net.load_state_dict(saved["model"]); return net', "model = put(model, saved)"), False),
        (function('net.load_state_dict(saved["model"]); return net', "put(model, saved)"), False),
    ],
)
def test_the_result_of_a_restore_in_place(lint, resume, is_faulty):
    assert lint(script(resume)) == ["RSM705"] * is_faulty


def test_a_class_whose_restore_returns_itself(lint):
    build = "class Net(nn.Module):\n    def load_state_dict(self, state):\n        super().load_state_dict(state)\n{}"
    resume = IF + READ + '    model = model.load_state_dict(saved["model"])'
    assert lint(script(resume, build.format("        return self\nmodel = Net()"))) == []
    assert lint(script(resume, build.format("model = Net()"))) == ["RSM705"]


@pytest.mark.parametrize(
    ("build", "call", "is_faulty"),
    [
        ('AutoModel.from_pretrained("base")', 'model.from_pretrained("run")', True),
        ('AutoModel.from_pretrained("base")', 'AutoModel.from_pretrained("run")', True),
        ('AutoModel.from_pretrained("base")', 'AutoModel.from_pretrained("other")', False),
        ("zoo.make()", 'model.from_pretrained("run")', False),
    ],
)
def test_a_new_model_that_is_dropped(lint, build, call, is_faulty):
    found = lint(script(f"{IF}{READ}    {call}", f"model = {build}", folder=True))
    assert found == ["RSM705"] if is_faulty else "RSM705" not in found


def test_a_checkpoint_that_is_read_and_dropped(lint):
    reader = 'def read():\n    return torch.load("run/last.pt")\n'
    assert "RSM705" in lint(script(f"{reader}{IF}    read()"))
    assert lint(script(f"{reader}{IF}    read()\n{READ}{PUT}")) == []


def test_lightning_on_an_instance(lint):
    assert lint(LIGHTNING) == ["RSM705"]
    assert "RSM705" not in lint(LIGHTNING.replace("task.load_from", "task = Task.load_from"))


def test_a_model_file_says_which_restores_return_the_state(lint, tmp_path):
    entry = "{effect: restore, params: [subject, data], traits: [%s]}"
    source = script(IF + READ + '    zoo.fill(model, saved["model"])')
    for trait, dropped, assigned in (("returns-state", True, False), ("in-place", False, True)):
        (tmp_path / f"{trait}.yaml").write_text(f"format: 1\nfunctions:\n  zoo.fill: {entry % trait}")
        settings = f'[tool.resumelint]\nmodel-files = ["{trait}.yaml"]'
        assert ("RSM705" in lint(source, settings)) is dropped
        assert ("RSM705" in lint(source.replace("zoo.fill", "model = zoo.fill"), settings)) is assigned


TRY = "try:\n" + READ + PUT
ATTEMPT = "def attempt():\n    try:\n" + PUT.replace("    ", "        ").replace("saved", 'torch.load("run/last.pt")')
ATTEMPT += "        return True\n    except Exception:\n        return False\n"
LATER = 'try:\n    saved = torch.load("run/last.pt")\nexcept Exception:\n    {}\n{}\n    start = saved["step"]\n' + PUT


@pytest.mark.parametrize(
    ("resume", "is_faulty"),
    [
        (TRY + "except:\n    pass", True),
        (TRY + "except FileNotFoundError:\n    pass\nexcept Exception as error:\n    print(error)", True),
        (TRY + 'except Exception:\n    model.load_state_dict(torch.load("imagenet.pth"))', True),
        (TRY + "except (FileNotFoundError, IndexError):\n    pass", False),
        (TRY + "except Exception:\n    sys.exit(1)", False),
        (TRY + 'except Exception:\n    if os.path.exists("run"):\n        sys.exit(1)', False),
        (TRY + 'except Exception:\n    os.rename("run", "broken")', False),
        (TRY + "except Exception:\n    zoo.recover(model)", False),
        (TRY + "except Exception:\n" + READ + PUT, False),
        (LATER.format("pass", "else:"), True),
        (LATER.format("saved = None", "if saved:"), True),
        ("saved = None\n" + LATER.format("pass", "if saved:"), True),
        (LATER.format("print('failed')", "if True:"), False),
        (LATER.format('saved = torch.load("run/last.pt", weights_only=False)', "if saved:"), False),
        (IF + READ + "    try:\n    " + PUT + "    except Exception:\n        pass", False),
        (ATTEMPT + "attempt()", True),
        (ATTEMPT + IF + "    if not attempt():\n        raise SystemError", False),
        (ATTEMPT + IF + "    assert attempt()", False),
    ],
)
def test_errors_while_resuming(lint, resume, is_faulty):
    assert ("RSM707" in lint(script(resume))) is is_faulty


@pytest.mark.parametrize(("error", "expected"), [("Exception", ["RSM707"]), ("ValueError", [])])
def test_a_trainer_that_is_called_again_without_its_checkpoint(lint, error, expected):
    again = f"try:\n    trainer.train(resume_from_checkpoint=True)\nexcept {error}:\n    trainer.train()"
    assert lint(MANAGED.replace("trainer.train(resume_from_checkpoint=last)", again)) == expected


EVAL = IF + READ + PUT + "    model.eval()\n"


@pytest.mark.parametrize(
    ("resume", "is_faulty"),
    [
        ("model.train()\n" + EVAL, True),
        (IF + READ + PUT + "    model.train(False)", True),
        (IF + READ + PUT + "if start > 0:\n    model.eval()", True),
        (TRY + "    model.eval()\nexcept FileNotFoundError:\n    pass", True),
        (EVAL + "else:\n    model.train()", True),
        (EVAL + "model.train()", False),
        (EVAL + "zoo.begin(model)", False),
        (EVAL + "for layer in model.children():\n    layer.train()", False),
        (EVAL + "else:\n    model.eval()", False),
        (EVAL + "    sys.exit()", False),
        ("model.eval()\n" + EVAL, False),
        (IF + READ + PUT + "model.eval()", False),
        (IF + READ + PUT + "    was = model.training\n    model.eval()\n    model.train(was)", False),
    ],
)
def test_evaluation_mode(lint, resume, is_faulty):
    assert lint(script(resume)) == ["RSM313"] * is_faulty


def test_evaluation_mode_of_a_network_that_is_not_in_sight(lint):
    assert lint(script(EVAL, "model = zoo.make()")) == ["RSM313"]


@pytest.mark.parametrize(
    ("resumed", "fresh", "expected"),
    [
        ('AutoModel.from_pretrained("run")', "AutoModel.from_config(zoo.CONFIG)", ["RSM313"]),
        ('AutoModel.from_pretrained("run").train()', "AutoModel.from_config(zoo.CONFIG)", []),
        ('AutoModel.from_pretrained("run")', 'AutoModel.from_pretrained("base")', []),
        ('PeftModel.from_pretrained(base, "run")', "get_peft_model(base, LoraConfig())", ["RSM607"]),
        ('PeftModel.from_pretrained(base, "run", "default", True)', "get_peft_model(base, LoraConfig())", []),
        ('PeftModel.from_pretrained(base, "run", **zoo.OPTIONS)', "get_peft_model(base, LoraConfig())", []),
        ('PeftModel.from_pretrained(base, "run").train().requires_grad_()', "get_peft_model(base, LoraConfig())", []),
        ('AutoPeftModelForCausalLM.from_pretrained("run")', "get_peft_model(base, LoraConfig())", ["RSM607"]),
    ],
)
def test_loads_that_build_the_model(lint, resumed, fresh, expected):
    build = f"base = zoo.make()\n{IF}    model = {resumed}\nelse:\n    model = {fresh}"
    assert lint(script(IF + READ, build, folder=True)) == expected


@pytest.mark.parametrize(("more", "expected"), [("", ["RSM313"]), (", is_trainable=True", [])])
def test_an_adapter_that_is_loaded_into_the_model(lint, more, expected):
    resume = f'{IF}{READ}    model.load_adapter("run", "default"{more})'
    assert lint(script(resume, "model = get_peft_model(zoo.make(), LoraConfig())", folder=True)) == expected


def test_an_adapter_under_a_trainer(lint):
    assert lint(MANAGED) == []
    assert lint(MANAGED.replace(", is_trainable=True", "")) == ["RSM607"]


def test_a_saver_and_a_loader_without_their_loop(lint):
    assert lint(METHODS.replace("self.solver.load", "self.solver = self.solver.load")) == ["RSM705"]


@pytest.mark.parametrize(
    ("source", "repaired"),
    [
        (
            script(IF + READ + '    model = model.load_state_dict(saved["model"]).to("cpu")'),
            '    model.load_state_dict(saved["model"])\n    model = model.to("cpu")\n',
        ),
        (script(function('net.load_state_dict(saved["model"])', "model = put(model, saved)")), "    put(model, saved)"),
        (
            script(IF + READ, NET + "\n" + IF + READ + '    model = nn.Linear(2, 2).load_state_dict(saved["model"])'),
            '    model = nn.Linear(2, 2)\n    model.load_state_dict(saved["model"])\n',
        ),
        (
            script(f'{IF}{READ}    model.from_pretrained("run")', 'model = AutoModel.from_pretrained("a")', True),
            'model.load_state_dict(type(model).from_pretrained("run").state_dict())',
        ),
    ],
    ids=["chained", "none", "constructed", "on-an-instance"],
)
def test_repairs_of_a_discarded_restore(lint, tmp_path, source, repaired):
    assert lint(source) == ["RSM705"]
    resumelint.fix([tmp_path], resumelint.Options(no_cache=True, jobs=1), unsafe=True)
    assert repaired in (tmp_path / "train.py").read_text()
