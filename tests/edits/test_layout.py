"""Code that real ruff accepts before a fix is accepted after it, at any width and in any layout."""

import ast
import random
import subprocess

import libcst as cst
import pytest

from resumelint.edits.errors import NoFixError
from resumelint.edits.formatter import format_line
from resumelint.edits.style import FormatSettings, Style
from resumelint.source.workspace import Workspace
from tests.edits.helpers import Script, ruff

WORDS = ["model", "optimizer", "lr", "train_dataloader", "checkpoint_directory", "n", "gradient_accumulation_steps"]
LINES = [
    "{call}",
    "self.result = {call}",
    'self.state["{word}"] = {call}',
    "self.first_value, self.second_value = {call}",
    "self.total += {value} * {call}",
    "self.result = {call} if {value} else None",
    "self.result = self.items({value}).pick({value}).join({call})",
    "self.save({mapping}, {value})",
    "self.state = {mapping}",
    "self.state = [{call} for _ in {value}]",
    "for index, (inputs, targets) in {call}:\n    self.step(index, inputs, targets)",
    "if {value} and {call}:\n    self.step()",
    "while not {call}:\n    self.step()",
    "with {call} as self.file:\n    self.step()",
    "if {value}:\n    return {value}, {call}",
    "{call}  # a remark",
    "self.{word} = self.{word}_before  # a remark that makes this line long\n{call}",
]


def value(rng):
    word = rng.choice(WORDS)
    return rng.choice(
        [f"self.{word}", f"self.{word}.state_dict()", f'self.c["{word}"]', f"self.{word} + 1", f"len(self.{word})"]
    )


def line(rng):
    comma = rng.choice(["", "", ","])
    words = rng.sample(WORDS, rng.randint(1, 3))
    call = f"self.target({value(rng)}, {', '.join(f'{word}={value(rng)}' for word in words)}{comma})"
    mapping = "{" + ", ".join(f'"{word}": {value(rng)}' for word in words) + comma + "}"
    return rng.choice(LINES).format(call=call, mapping=mapping, value=value(rng), word=words[0])


def program(rng):
    depth = rng.randint(0, 2)
    loops = "".join(f"{'    ' * (n + 1)}for _i{n} in self.r:\n" for n in range(depth))
    margin = "    " * (depth + 1)
    body = "".join(f"{margin}{row}\n" for row in line(rng).split("\n"))
    parameters = ", ".join(rng.sample(WORDS, rng.randint(0, 4)))
    return f'import sys\n\ndef run(self, {parameters}):\n    self.begin(sys, "x")\n{loops}{body}'


def edit(script, rng):
    editor, view = script.editor, script.view
    mappings = view.walk(view.module, cst.Dict)
    node = (
        mappings[0]
        if mappings
        else next(c for c in view.walk(view.module, cst.Call) if view.code(c.func) == "self.target")
    )
    action = rng.choice(["add", "add", "add", "shrink", "insert", "wrap", "parameter", "import"])
    if action == "insert":
        editor.insert_before(node, line(rng))
    elif action == "wrap" and not isinstance(view.statement(node), (cst.If, cst.Return)):
        editor.wrap_in_if(node, f"{value(rng)} and {value(rng)}")
    elif action == "parameter":
        editor.add_parameter(script.at("def"), "extra_parameter", {})
    elif mappings:
        for key in ("extra", "more")[: rng.randint(1, 2)]:
            editor.add_entry(node, key, f"{value(rng)} if {value(rng)} else None")
    elif action == "shrink":
        editor.remove_argument(node, node.args[-1].keyword.value)
    elif action == "import":
        editor.add_argument(node, editor.name_for(rng.choice(["os.sep", "torch.utils.data.Sampler"]), node), "extra")
    else:
        editor.add_argument(node, value(rng), "extra")


def check_edits(folder, seed, folders, files):
    rng = random.Random(seed)
    for number in range(folders):
        project = folder / f"p{number}"
        project.mkdir()
        (project / "ruff.toml").write_text(
            f"line-length = {rng.randint(60, 125)}\nindent-width = {rng.choice([2, 4, 4])}\n[format]\n"
            f'quote-style = "{rng.choice(["single", "double"])}"\nindent-style = "{rng.choice(["tab", "space"])}"\n'
            f'line-ending = "{rng.choice(["lf", "cr-lf"])}"\n'
            f"skip-magic-trailing-comma = {rng.choice(['true', 'false', 'false'])}\n"
        )
        for index in range(files):
            (project / f"f{index}.py").write_text(program(rng))
    assert ruff(folder, "format").returncode == 0
    lint = ("check", "--extend-select", "I", "--output-format", "concise")
    before = ruff(folder, *lint).stdout
    for path in sorted(folder.rglob("*.py")):
        script = Script(path.parent, path.read_bytes(), path.name)
        edit(script, rng)
        path.write_bytes(script.data())
        ast.parse(path.read_bytes())
    assert ruff(folder, "format", "--diff").stdout == ""
    assert ruff(folder, *lint).stdout == before == "All checks passed!\n"


def test_edited_code_is_still_formatted(tmp_path):
    check_edits(tmp_path, seed=0, folders=8, files=15)


@pytest.mark.parametrize(
    ("files", "width"),
    [
        ({}, 88),
        ({"pyproject.toml": "[tool.black]\nline-length = 100"}, 100),
        ({"pyproject.toml": "[tool.ruff]\nline-length = 99", "a/pyproject.toml": "[project]"}, 99),
        ({"pyproject.toml": "[tool.ruff]\nline-length = 99", "ruff.toml": "line-length = 70"}, 70),
        ({"a/.ruff.toml": 'extend = "../base.toml"', "base.toml": "line-length = 110"}, 110),
        ({"ruff.toml": 'extend = "ruff.toml"\nline-length = "wide"'}, 88),
        ({"pyproject.toml": "[tool"}, 88),
    ],
)
def test_line_length_comes_from_the_project(tmp_path, files, width):
    (tmp_path / "a").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert FormatSettings(Workspace(), tmp_path / "a" / "train.py").style(None, None).width == width


@pytest.fixture
def processes(monkeypatch):
    """The input of each process that is started."""
    inputs, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: inputs.append(k["input"]) or run(*a, **k))
    format_line.cache_clear()
    return inputs


def test_code_that_fits_starts_no_process(tmp_path, processes):
    script = Script(tmp_path, 'c = {\n    "a": 1,\n}\nf(\n    a,\n)\ng(a)\n')
    script.editor.add_entry(script.at("{", cst.Dict), "k", "v")
    script.editor.embed(script.at("a", cst.Name), "int($)")
    script.editor.add_argument(script.call("g"), "b")
    script.editor.insert_after(script.call("g"), "if a:\n    b()")
    assert script.result() == 'c = {\n    "a": 1,\n    "k": v,\n}\nf(\n    int(a),\n)\ng(a, b)\nif a:\n    b()\n'
    assert processes == []


def test_ruff_is_asked_once_about_a_line(tmp_path, processes):
    for _ in range(2):
        script = Script(tmp_path, "f()\n")
        script.editor.insert_after(script.call("f"), f"value = g({'x' * 80})")
        assert script.result() == f"f()\nvalue = g(\n    {'x' * 80}\n)\n"
    assert len(processes) == 1


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("f(1E+3, .5, 0XfF, U'a', f'{a+b}')  #why", "f(\n      1E+3, .5, 0XfF, U'a', f'{a+b}'\n  )  #why"),
        ('f("""a\n \nb""", c)', 'f(\n      """a\n \nb""",\n      c,\n  )'),
        (
            "elif first_condition and second_condition:",
            "elif (\n      first_condition\n      and second_condition\n  ):",
        ),
        ("f('one ' 'string')", None),
        ("except (A, B):", None),
    ],
)
def test_only_the_layout_changes(code, expected):
    assert format_line(code, "  ", Style(width=38)) == expected


def test_the_surroundings_do_not_choose_or_configure_ruff(tmp_path, monkeypatch, processes):
    (tmp_path / "ruff.toml").write_text("not settings")
    (tmp_path / "ruff").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "ruff").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("RUFF_OUTPUT_FORMAT", "no such format")
    assert format_line("f(a,)", "", Style()) == "f(\n    a,\n)"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ruff", "ruff.toml"]


def test_a_ruff_that_cannot_run_is_the_reason_for_no_fix(tmp_path, monkeypatch, processes):
    monkeypatch.setattr("resumelint.edits.formatter.find_ruff_bin", lambda: str(tmp_path / "ruff"))
    script = Script(tmp_path, "f()\n")
    with pytest.raises(NoFixError, match=r"ruff.*cannot be run"):
        script.editor.insert_after(script.call("f"), f"g({'x' * 90})")
