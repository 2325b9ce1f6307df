"""The JSON schemas are fresh, take all that the manual and the package hold, and agree with the readers."""

import json
import re
import runpy

import pytest
import yaml
from jsonschema import Draft7Validator

from resumelint.config import file as config_file
from resumelint.config.finder import SettingsFinder
from resumelint.config.options import Options
from resumelint.errors import ConfigError
from resumelint.libraries import models
from tests.front.project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHIPPED = [ROOT / "examples", ROOT / "tests/compatibility"]


def faults(name, document):
    schema = json.loads((ROOT / f"schemas/{name}.schema.json").read_text())
    # JSON has only text keys, and an editor reads `when: {gamma: {1: ...}}` so too.
    return [error.message for error in Draft7Validator(schema).iter_errors(json.loads(json.dumps(document)))]


def blocks(language, pages):
    return [text for page in pages for text in re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))]


def is_read(read):
    try:
        read()
    except ConfigError:
        return False
    return True


def test_the_schemas_are_fresh_and_valid():
    for name, text in runpy.run_path(ROOT / "scripts/schemas.py")["files"]().items():
        Draft7Validator.check_schema(json.loads(text))
        assert (ROOT / "schemas" / name).read_text() == text, "run scripts/schemas.py"


def test_the_documented_and_shipped_settings_are_valid(project):
    texts = [text for text in blocks("toml", PAGES) if "[tool.resumelint" in text]
    paths = [project.write(f"{number}.toml", text) for number, text in enumerate(texts)]
    paths += [path for top in SHIPPED for name in ("resumelint", "pyproject") for path in top.rglob(f"{name}.toml")]
    assert len(texts) >= 3
    assert {path: found for path in paths if (found := faults("settings", config_file.named(path).table))} == {}


@pytest.mark.parametrize("key", [*config_file.KEYS, "selct"])
def test_the_schema_and_the_reader_take_the_same_settings(project, key):
    word = {"versions": "1.0", "source-roots": ".", "model-files": "resumelint.toml"}.get(key, "RSM101")
    taken = []
    for value in ("true", "1", '"W"', '["W"]', "[1]", '{a = "W"}', '{a = ["W"]}', "{a = 1.1}"):
        path = project.write("resumelint.toml", f"{key} = {value.replace('W', word)}\n")
        taken.append(is_read(lambda path=path: SettingsFinder(Options(config=path), lambda _: ())))
        assert taken[-1] == (not faults("settings", config_file._parse(path))), value
    assert sum(taken) == (key in config_file.KEYS)


@pytest.mark.parametrize(
    "path",
    [
        *models.builtin_files(),
        *(path for top in SHIPPED for path in sorted(top.rglob("*.yaml")) if b"format: 1" in path.read_bytes()),
    ],
    ids=lambda path: path.name,
)
def test_every_model_is_valid(path):
    assert faults("model", yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))) == []


def test_the_documented_models_are_valid():
    texts = blocks("yaml", [ROOT / "docs/models.md", ROOT / "docs/model-words.md"])
    assert texts and [fault for text in texts for fault in faults("model", {"format": 1, **yaml.safe_load(text)})] == []


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("classes:", True),
        ("harmless: acme", True),
        ("functions: {a.f: {effect: build, of: a.B}}", True),
        ("classes: {a.B: {extends: torch.nn.Module, when: {x: {1: stateful}}}}", True),
        ("format: 2", False),
        ("clases: {}", False),
        ("harmless: [1]", False),
        ("files: {a: b}", False),
        ("classes: {a.B: {}}", False),
        ("classes: {a.B: {role: modle}}", False),
        ("classes: {a.B: {role: model, traits: [statefull]}}", False),
        ("classes: {a.B: {role: model, attributes: {x: y}}}", False),
        ("classes: {a.B: {role: model, when: {x: [stateful]}}}", False),
        ("functions: {a.f: safe}", False),
        ("functions: {a.f: build}", False),
        ("functions: {a.f: {effect: build}}", False),
        ("functions: {a.f: {effect: event, of: noon}}", False),
        ("functions: {a.f: {params: [x]}}", False),
        ("loops: {a: {hooks: {noon: f}}}", False),
        ("loops: {a: {saves: [all]}}", False),
        ("interfaces: {a.B: {methods: f}}", False),
    ],
)
def test_the_schema_and_the_reader_take_the_same_models(project, text, valid):
    document = {"format": 1, **yaml.safe_load(text)}
    path = project.write("model.yaml", yaml.safe_dump(document))
    assert (is_read(lambda: models.load_models((path,))), not faults("model", document)) == (valid, valid)
