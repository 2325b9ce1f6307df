"""A team describes its framework in YAML, and the built-in rules understand it."""

import shutil

import pytest

from resumelint import ConfigError
from resumelint.cli.command import main
from tests.analysis.scripts import statuses
from tests.rules.linting import ROOT, codes, concise, lint, write

EXAMPLE = ROOT / "examples/plugins/model"
SCRIPT, MODEL = ((EXAMPLE / name).read_text(encoding="utf-8") for name in ("train.py", "acme.yaml"))
UNTRACKED = SCRIPT.replace("track(model, optimizer, scheduler)", "track(model, optimizer)")
UNSOUGHT = SCRIPT.replace('    loader.seek(extra["position"])\n', "")
FAULTS = {
    "RSM302": UNTRACKED,
    "RSM103": UNSOUGHT,
    "RSM102": UNSOUGHT.replace(', "position": loader.position()', ""),
    "RSM101": SCRIPT.replace(
        "x, y in acme.prefetch(loader)", "index, (x, y) in enumerate(acme.prefetch(loader))"
    ).replace(
        "    scheduler.step()", "    optimizer.param_groups[0]['lr'] *= min(1, index / 100)\n    scheduler.step()"
    ),
}


@pytest.fixture
def folder(tmp_path):
    return write(shutil.copytree(EXAMPLE, tmp_path / "team"), {})


def test_the_example_is_understood_and_clean(folder):
    report = lint(folder)
    assert concise(report) == ""
    assert statuses(report.runs[0]) == {
        (role, "yes", "yes") for role in ("model", "optimizer", "scheduler", "loader", "counter")
    }


@pytest.mark.parametrize("code", FAULTS)
def test_a_hazard_is_found_with_the_model_and_not_without(code, folder):
    write(folder, {"train.py": FAULTS[code]})
    assert codes(lint(folder)) == [code]
    assert codes(lint(folder, isolated=True)) == []


def test_the_model_outranks_source_in_the_project(folder):
    source = "class Checkpoints:\n    def track(self, *parts): pass\n"
    assert codes(lint(write(folder, {"train.py": UNTRACKED, "acme/__init__.py": source}))) == ["RSM302"]


def test_a_class_that_extends_a_built_in_one(folder):
    model = MODEL.replace(
        "classes:\n", "classes:\n  acme.(Warmup|Decay):\n    extends: torch.optim.lr_scheduler.LambdaLR\n"
    )
    script = UNTRACKED.replace("torch.optim.lr_scheduler.CosineAnnealingLR", "acme.Decay")
    assert codes(lint(write(folder, {"acme.yaml": model, "train.py": script}))) == ["RSM302"]


def test_the_cache_notices_a_changed_model(folder):
    assert codes(lint(write(folder, {"train.py": UNTRACKED}), no_cache=False)) == ["RSM302"]
    assert codes(lint(write(folder, {"acme.yaml": "format: 1"}), no_cache=False)) == []


@pytest.mark.parametrize(
    "data",
    [
        MODEL.encode("utf-8-sig"),
        MODEL.encode("utf-16"),
        b"\xfe\xff" + MODEL.encode("utf-16-be"),
        MODEL.replace("\n", "\r\n").encode(),
        MODEL.replace("\n", "\r").encode(),
        MODEL.rstrip().encode(),
        f"# Größe 模型\n---\n{MODEL}...\n".encode(),
    ],
    ids=["BOM", "UTF-16", "UTF-16-BE", "CRLF", "CR", "no final newline", "non-ASCII"],
)
def test_files_as_people_save_them(data, folder):
    assert codes(lint(write(folder, {"acme.yaml": data, "train.py": UNTRACKED}))) == ["RSM302"]


BAD = {
    "empty": ("", "format: expected 1, found nothing"),
    "later format": ("format: 2", "format: expected 1, found 2"),
    "no mapping": ("- format", "expected a mapping"),
    "syntax": ("format: [1", "is not valid YAML"),
    "Latin-1": ("# Größe\nformat: 1".encode("latin-1"), "is not valid YAML"),
    "impossible date": ("format: 1\nnewest: 2024-13-45", "is not valid YAML"),
    "Python object": ("format: !!python/object/apply:builtins.int ['1']", "is not valid YAML"),
    "top key": (MODEL.replace("classes:", "clases:"), "unknown `clases`; did you mean `classes`?"),
    "class key": (MODEL.replace("traits:", "trait:"), "classes.acme.ShardLoader: unknown `trait`; did you mean"),
    "role": (MODEL.replace("role: loader", "role: loder"), "classes.acme.ShardLoader.role: unknown `loder`; did you"),
    "no role": (MODEL.replace("    role: manager\n", ""), "classes.acme.Checkpoints.role: "),
    "base": (MODEL.replace("role: loader", "extends: acme.Base"), "classes.acme.ShardLoader.extends: unknown"),
    "effect": (MODEL.replace("capture", "captur"), "classes.acme.ShardLoader.methods.position.effect: unknown"),
    "params": (MODEL.replace("[shards, batch_size]", "2"), "classes.acme.ShardLoader.params: expected a list"),
    "use": (MODEL.replace("{data: position}", "{data: 0}"), "methods.seek.use.data: expected text"),
    "trait": (MODEL.replace("[stateful]", "[statefull]"), "classes.acme.ShardLoader.traits: unknown `statefull`"),
    "build of nothing": (MODEL + "  acme.make: build", "functions.acme.make.of: "),
    "note of nothing": (MODEL + "  acme.make: note", "functions.acme.make.of: "),
    "hook of nothing": (MODEL + "  acme.make: add_hook", "functions.acme.make.of: "),
    "bare on": (MODEL.replace("  seek:", "  on:"), "ShardLoader.methods: expected a mapping with text keys; put the"),
    "moment": (MODEL + "  acme.LUNCH:\n    effect: event\n    of: noon", "functions.acme.LUNCH.of: unknown `noon`"),
    "item of a list": (MODEL.replace(" [stateful]", "\n      - iterable\n      - statefull"), "traits: unknown"),
    "tab": (MODEL.replace("    role: manager", "\trole: manager"), "is not valid YAML"),
    "specifier": (MODEL + "affected: {slow: soon}", "affected.slow: "),
}


@pytest.mark.parametrize("fault", BAD)
def test_an_error_names_the_file_and_the_key(fault, folder):
    content, words = BAD[fault]
    with pytest.raises(ConfigError) as caught:
        lint(write(folder, {"acme.yaml": content}))
    assert str(folder / "acme.yaml") in str(caught.value)
    assert words in str(caught.value)


PLACED = {
    "top key": "clases",
    "class key": "trait:",
    "role": "loder",
    "no role": "acme.Checkpoints",
    "base": "acme.Base",
    "effect": "captur",
    "use": "data: 0",
    "trait": "statefull",
    "build of nothing": "acme.make",
    "specifier": "soon",
    "later format": "format",
    "bare on": "  on:",
    "moment": "noon",
    "item of a list": "- statefull",
    "tab": "\t",
}


@pytest.mark.parametrize("fault", PLACED)
def test_an_error_names_the_line(fault, folder):
    content = BAD[fault][0]
    line = content[: content.index(PLACED[fault])].count("\n") + 1
    with pytest.raises(ConfigError) as caught:
        lint(write(folder, {"acme.yaml": content}))
    assert f"{folder / 'acme.yaml'}:{line}: " in str(caught.value)


def test_a_missing_model_file_is_exit_2(folder, capsys):
    (folder / "acme.yaml").unlink()
    assert main([str(folder)]) == 2
    assert "acme.yaml" in capsys.readouterr().err
