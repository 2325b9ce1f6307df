"""Findings survive rewriting. `SEEDS=20 pytest tests/rules/test_rewriting.py` tries more."""

import os
import random

import pytest

from tests.fixture_cases import all_cases
from tests.rules import rewrites
from tests.rules.linting import codes, concise, copy, lint, write

SEEDS = range(int(os.environ.get("SEEDS", "1")))
SCRIPTS = [case for case in all_cases() if len(list(case.folder.rglob("*.py"))) == 1]


def sample(seed):
    """A faulty and a correct script of every rule, each with a way to move its code."""
    rng, groups = random.Random(seed), {}
    for case in SCRIPTS:
        groups.setdefault((case.rule, case.kind), []).append(case)
    return [(rng.choice(cases), rng.choice(rewrites.MOVES), seed) for cases in groups.values()]


def rewritten(source, move, rng):
    for rewrite in rewrites.IN_PLACE:
        source = rewrite(source, rng)["train.py"]
    files = move(source, rng)
    for name, text in files.items():
        compile(text, name, "exec")
    return files


@pytest.mark.parametrize(
    ("case", "move", "seed"),
    [each for seed in SEEDS for each in sample(seed)],
    ids=lambda value: getattr(value, "id", None),
)
def test_the_same_rules_fire(case, move, seed, tmp_path):
    before = lint(copy(case, tmp_path), strict=True)
    files = rewritten(case.script.read_text(encoding="utf-8"), move, random.Random(seed))
    after = lint(write(tmp_path, files), strict=True)
    assert codes(after) == codes(before), f"before:\n{concise(before)}\nafter:\n{concise(after)}"
    assert [run.resumes for run in after.runs] == [run.resumes for run in before.runs]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rule", sorted({case.rule for case in SCRIPTS}))
def test_wording_changes_no_finding(rule, seed, tmp_path):
    rng = random.Random(f"{rule} {seed}")
    case = rng.choice([case for case in SCRIPTS if case.rule == rule])
    files = rewrites.definitions_into_module(case.script.read_text(encoding="utf-8"), rng)
    before = lint(write(copy(case, tmp_path), files), strict=True)
    reworded = {name: rewrites.reword(text, rng) for name, text in files.items()}
    after = lint(write(tmp_path, reworded), strict=True)
    assert codes(after) == codes(before), f"{case.id}\nbefore:\n{concise(before)}\nafter:\n{concise(after)}"
    assert [run.resumes for run in after.runs] == [run.resumes for run in before.runs]


@pytest.mark.parametrize("depth", [1, 12])
def test_an_effect_is_found_through_any_number_of_helpers(depth, tmp_path):
    """Each helper is in a file of its own, and does too much to be followed without a reason."""
    work = "".join(f"    table[{key}] = 0\n" for key in range(20))
    helpers = {f"h{at}.py": f"import h{at + 1}\ndef go(table):\n{work}    h{at + 1}.go({{}})" for at in range(depth)}
    helpers["pick.py"] = f"import h0\ndef pick(table):\n{work}    return h0.go"
    helpers[f"h{depth}.py"] = "import torch\ndef go(table): torch.manual_seed(0)"
    script = """
        import torch, h0, pick
        {}
        model = torch.nn.Linear(1, 1)
        model.load_state_dict(torch.load("last.pt"))
        for step in range(100):
            model(torch.rand(1)).backward()
            torch.save(model.state_dict(), "last.pt")
    """
    seeds = ("", "torch.manual_seed(0)", "h0.go({})", "pick.pick({})({})")
    found = [codes(lint(write(tmp_path, {**helpers, "train.py": script.format(seed)}))) for seed in seeds]
    assert found[0] != found[1] == found[2] == found[3]


@pytest.mark.parametrize(
    "name",
    ["scheduler-not-saved/faulty/class", "loader-not-restored/faulty/ignore-data-skip"],
    ids=["decorator", "trainer"],
)
def test_an_alias_for_a_name_that_is_looked_for_as_text(name, tmp_path):
    [case] = [case for case in SCRIPTS if case.id == name]
    files = rewrites.alias_imports(case.script.read_text(encoding="utf-8"), random.Random(0))
    assert codes(lint(write(copy(case, tmp_path), files))) == [case.marks[0].code]
