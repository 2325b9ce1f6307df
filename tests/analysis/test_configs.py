"""Classes that only the project's YAML or JSON configs name."""

import pytest

from resumelint import Options, check
from resumelint.project import configs
from resumelint.project.composition import compose
from resumelint.source.workspace import Workspace

AVERAGE = "torch.optim.swa_utils.AveragedModel"
LOOP = """
def train(cfg):
    net = torch.nn.Linear(2, 1)
    sgd = torch.optim.Adam(net.parameters())
    shadow = BUILD
    if cfg["resume"]:
        held = torch.load("run.pt")
        net.load_state_dict(held["net"])
        sgd.load_state_dict(held["sgd"])
        # restore
    while not done():
        net(torch.ones(2)).sum().backward()
        sgd.step()
        shadow.update_parameters(net)
        print(shadow(torch.ones(2)))
        held = {"net": net.state_dict(), "sgd": sgd.state_dict()}
        # save
        torch.save(held, "run.pt")
"""
IMPORTS = "import argparse, importlib, json, hydra, torch, yaml\nfrom omegaconf import OmegaConf\n"
HYDRA = IMPORTS + LOOP.replace("def train", '@hydra.main(config_path="conf", config_name="run")\ndef train').replace(
    "BUILD", "hydra.utils.instantiate(cfg.shadow, model=net)"
)
HYDRA += "train()\n"
BY_TARGET = """
def from_config(node, **more):
    module, name = node["target"].rsplit(".", 1)
    return getattr(importlib.import_module(module), name)(**node.get("params", dict()), **more)

parser = argparse.ArgumentParser()
parser.add_argument("--usual", default="conf/run.yaml")
parser.add_argument("--given")
args = parser.parse_args()
"""
TARGET = f"resume: false\nshadow:\n  target: {AVERAGE}\n"


def by_target(read):
    return IMPORTS + LOOP.replace("BUILD", 'from_config(cfg["shadow"], model=net)') + BY_TARGET + f"train({read})\n"


def repaired(script):
    script = script.replace("# save", 'held["shadow"] = shadow.state_dict()')
    return script.replace("# restore", 'shadow.load_state_dict(held["shadow"])')


@pytest.fixture
def lint(tmp_path):
    def run(files):
        for name, text in {"pyproject.toml": "", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        report = check(tmp_path, Options())
        assert not report.errors
        return report

    return run


def names(report):
    return [finding.name for finding in report.findings]


@pytest.mark.parametrize(
    "read",
    [
        "yaml.safe_load(open('conf/run.yaml'))",
        "yaml.load(open(args.usual), yaml.FullLoader)",
        "json.load(open('conf/run.json'))",
        "OmegaConf.merge(*[OmegaConf.load(each) for each in args.given], OmegaConf.from_cli())",
    ],
)
def test_a_target_is_followed_and_a_default_does_not_end_the_resume(lint, read):
    files = {"conf/run.yaml": TARGET, "conf/run.json": f'{{\n\t"shadow": {{\n\t\t"target": "{AVERAGE}"}}}}'}
    [finding] = lint({"train.py": by_target(read), **files}).findings
    assert finding.name == "ema-not-saved"
    assert "with the config" not in finding.message
    assert (finding.related[-1].location.path.stem, finding.related[-1].location.start.row) == ("run", 3)
    assert finding.fix.applicability == "unsafe"
    assert not lint({"train.py": repaired(by_target(read))}).findings


def test_of_several_configs_the_message_names_one(lint):
    other = TARGET.replace(AVERAGE, "unseen.Average") + "# the longest of all\n"
    files = {"a.yaml": other, "b.yaml": TARGET, "deep/c.yaml": TARGET + "lr: 1\n", "broken.yaml": "["}
    [finding] = lint({"train.py": by_target("yaml.safe_load(open(args.given))"), **files}).findings
    assert finding.message.endswith("(with the config `deep/c.yaml`)")


def test_a_key_that_is_popped_names_the_class(lint):
    script = by_target("yaml.safe_load(open(args.usual))").replace('node["target"]', 'node.pop("target")')
    files = {"train.py": script, "conf/run.yaml": TARGET + "  params: {use_buffers: true}\n"}
    assert names(lint(files)) == ["ema-not-saved"]


def test_the_candidates_are_bounded(lint, monkeypatch):
    monkeypatch.setattr("resumelint.interpreter.configs.MAX_CANDIDATES", 2)
    files = {"a.yaml": "a: 1", "b.yaml": "b: 1", "c.yaml": TARGET}
    report = lint({"train.py": by_target("yaml.safe_load(open(args.given))"), **files})
    assert names(report) == []
    assert any("of the 3 configs" in gap.reason for run in report.runs for gap in run.gaps)


def test_editing_a_config_renews_the_cached_result(lint):
    files = {"conf/run.yaml": "defaults: [shadow: mean]\n", "conf/shadow/mean.yaml": f"_target_: {AVERAGE}\n"}
    assert names(lint({"train.py": HYDRA, **files})) == ["ema-not-saved"]
    assert names(lint({"conf/shadow/mean.yaml": "_target_: unseen.Average\n"})) == []


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))
REFERENCES = "a0: x\n" + "".join(f"a{n + 1}: ['${{a{n}}}', '${{a{n}}}']\n" for n in range(30))


@pytest.mark.parametrize(
    "text",
    ["a: [", BOMB, REFERENCES, "a: &a [*a]", "a: " + "[" * 100_000, "#" * 300_000, "defaults: [run]"],
    ids=["broken", "aliases", "references", "circle", "deep", "huge", "includes-itself"],
)
def test_a_bad_config_is_named_as_not_followed(lint, text):
    report = lint({"train.py": HYDRA, "conf/run.yaml": f"shadow: {{_target_: {AVERAGE}}}\n{text}"})
    assert names(report) == []
    assert any("`conf/run.yaml` is not followed" in gap.reason for run in report.runs for gap in run.gaps)


def test_no_resolver_is_run(lint, monkeypatch):
    monkeypatch.setenv("SHADOW", AVERAGE)
    assert names(lint({"train.py": HYDRA, "conf/run.yaml": "shadow:\n  _target_: ${oc.env:SHADOW}\n"})) == []


def test_a_defaults_list_is_composed(tmp_path):
    files = {
        "run": "defaults: [_self_, net: small, optional own: x, net@twin: small, trial: one]\nnet: {size: 0, k: 1}",
        "net/small": "size: 1",
        "net/large": "defaults: [small]\nwidth: ${.size}x${net.k}",
        "trial/one": "# @package _global_\ndefaults: [override /net: large]\nbase: &b {x: 1}\nmore: {<<: *b}",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.yaml").write_text(text)
    primary = tmp_path / "run.yaml"
    found = configs.with_references(compose(Workspace(), tmp_path, primary), primary)
    keys = [("net", "width"), ("twin", "size"), ("more", "x")]
    assert [configs.child(found, *each).value for each in keys] == ["1x1", "1", "1"]


MODULE = """
import lightning, torch

class Net(lightning.LightningModule):
    def __init__(self, optimizer=None):
        super().__init__()
        self.layer, self.make = torch.nn.Linear(2, 1), optimizer
    def training_step(self, batch):
        return self.layer(batch).sum()
    def configure_optimizers(self):
        return self.make(params=self.parameters())

class Average(lightning.Callback):
    def __init__(self):
        self.mean = torch.optim.swa_utils.AveragedModel(torch.nn.Linear(2, 1))
    def on_train_batch_end(self, trainer, module, *rest):
        self.mean.update_parameters(module)
        print(self.mean(rest[1]))
    def on_save_checkpoint(self, trainer, module, checkpoint):
        checkpoint["mean"] = self.mean.state_dict()
"""
LOAD_HOOK = """\
    def on_load_checkpoint(self, trainer, module, checkpoint):
        self.mean.load_state_dict(checkpoint["mean"])
"""
TEMPLATE = {
    "train.py": """
import hydra
from omegaconf import DictConfig

def callbacks_of(group):
    made = []
    for _, each in group.items():
        if isinstance(each, DictConfig) and "_target_" in each:
            made.append(hydra.utils.instantiate(each))
    return made

@hydra.main(version_base="1.3", config_path="conf", config_name="run.yaml")
def main(cfg):
    trainer = hydra.utils.instantiate(cfg.trainer, callbacks=callbacks_of(cfg.get("callbacks")))
    trainer.fit(hydra.utils.instantiate(cfg.model), hydra.utils.instantiate(cfg.data), ckpt_path=cfg.get("ckpt_path"))

if __name__ == "__main__":
    main()
""",
    "conf/run.yaml": """
ckpt_path: null
data: {_target_: torch.utils.data.DataLoader, shuffle: false}
trainer: {_target_: lightning.pytorch.trainer.Trainer, max_epochs: 3}
model: {_target_: parts.Net, optimizer: {_target_: torch.optim.Adam, _partial_: true}}
callbacks:
  saver: {_target_: lightning.pytorch.callbacks.ModelCheckpoint, every_n_train_steps: null}
  mean: {_target_: parts.Average}
""",
}
COMMAND_LINE = {
    "train.py": "from lightning.pytorch.cli import LightningCLI\nLightningCLI()\n",
    "fit.yaml": "model: {class_path: parts.Net, init_args: {}}\ntrainer:\n  callbacks: [class_path: parts.Average]\n",
}


@pytest.mark.parametrize("files", [TEMPLATE, COMMAND_LINE], ids=["hydra", "cli"])
def test_lightning_is_put_together_from_a_config(lint, files):
    assert names(lint({**files, "parts.py": MODULE})) == ["saved-not-restored"]
    assert names(lint({"parts.py": MODULE + LOAD_HOOK})) == []


@pytest.mark.parametrize(("home", "found"), [("self.kept", []), ("self.kept[0]", ["saved-not-restored"])])
def test_an_average_in_a_plain_list_is_no_submodule(lint, home, found):
    average = f"{AVERAGE}(self.layer)"
    methods = f"""\
        self.kept = {f"[{average}]" if found else average}
    def on_train_batch_end(self, *rest):
        {home}.update_parameters(self.layer)
    def on_save_checkpoint(self, checkpoint):
        checkpoint["kept"] = {home}.state_dict()
    def training_step"""
    module = MODULE.replace("    def training_step", methods) + LOAD_HOOK
    assert names(lint({**TEMPLATE, "parts.py": module})) == found
