"""No file breaks a check or a fix. `SEEDS=20 pytest tests/robustness/test_any_file.py` tries more."""

import ast
import json
import os
import random

import pytest

from resumelint import fix
from resumelint.interpreter.builtin_calls import HANDLERS
from resumelint.libraries.models import load_models
from tests.analysis.scripts import STEP, script
from tests.fixture_cases import all_cases
from tests.robustness import mutants
from tests.rules.linting import codes, copy, lint, options, write

SCALE = int(os.environ.get("SEEDS", "1"))
CASES = all_cases()
FAULTY = [case for case in CASES if case.faulty]


def mutated(cases, rng, folder, changes=4):
    path = rng.choice(sorted(copy(rng.choice(cases), folder).rglob("*.py"), key=lambda each: each.stat().st_size)[-2:])
    if ast.parse(source := path.read_text(encoding="utf-8")).body:
        path.write_text(mutants.mutant(source, rng, changes), encoding="utf-8")
    return path


def as_notebook(folder, rng):
    script, path = folder / "train.py", folder / "train.ipynb"
    path.write_text(mutants.notebook(script.read_text(encoding="utf-8"), rng), encoding="utf-8")
    script.unlink()
    return path


def parse(path):
    texts = [path.read_text(encoding="utf-8")]
    if path.suffix == ".ipynb":
        cells = [cell["source"] for cell in json.loads(texts[0])["cells"] if cell["cell_type"] == "code"]
        texts = ["".join(line for line in cell if not line.startswith(("%", "!"))) for cell in cells]
    for text in texts:
        ast.parse(text)


@pytest.mark.parametrize("seed", range(50 * SCALE))
def test_odd_python_is_read_and_gives_no_internal_error(seed, tmp_path):
    mutated(CASES, random.Random(seed), tmp_path)
    assert "RSM901" not in codes(lint(tmp_path, strict=True))


@pytest.mark.parametrize("seed", range(20 * SCALE))
def test_damaged_bytes_give_no_internal_error(seed, tmp_path):
    rng = random.Random(seed)
    path = copy(rng.choice(CASES), tmp_path) / "train.py"
    path = as_notebook(tmp_path, rng) if seed % 2 else path
    path.write_bytes(mutants.damaged(path.read_bytes(), rng))
    assert path in lint(tmp_path, strict=True).files


@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_a_notebook_has_the_findings_of_its_script(seed, tmp_path):
    rng = random.Random(seed)
    expected = codes(lint(copy(rng.choice(FAULTY), tmp_path), strict=True))
    as_notebook(tmp_path, rng)
    assert codes(lint(tmp_path, strict=True)) == expected


@pytest.mark.parametrize("seed", range(15 * SCALE))
def test_fixed_code_parses_and_a_second_fix_changes_nothing(seed, tmp_path):
    rng = random.Random(seed)
    mutated(FAULTY, rng, tmp_path, changes=2)
    if seed % 3 == 0:
        as_notebook(tmp_path, rng)
    first = fix(tmp_path, options(strict=True), unsafe=True)
    assert first.errors == ()
    for path in first.changes:
        parse(path)
    second = fix(tmp_path, options(strict=True), unsafe=True)
    assert (second.errors, second.changes, codes(second)) == ((), {}, codes(first))


@pytest.mark.parametrize("arguments", ["", "*start, **saved", "None, model, loader"])
def test_every_call_with_a_meaning_takes_arguments_that_do_not_fit(arguments, tmp_path):
    models = load_models(())
    names = sorted(name for name in {*HANDLERS, *models.functions, *models.classes} if "*" not in name)
    calls = [name.removeprefix("builtins.") for name in names if not name.endswith(("exit", "quit"))]
    calls += [f"thing.{method}" for method in models.methods]
    calls += [
        f"{name}().{method}" for name in names if name in models.classes for method in models.classes[name].methods
    ]
    imports = "import thing, " + ", ".join(sorted({name.partition(".")[0] for name in names}))
    results = "".join(f"for each in {call}({arguments}): print(each)\n" for call in calls)
    report = lint(write(tmp_path, {"train.py": script(imports, step=results + STEP)}), strict=True)
    assert any(run.resumes and "scheduler" in {row.role for row in run.state} for run in report.runs)
