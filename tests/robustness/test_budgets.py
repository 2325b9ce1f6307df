"""Code whose paths, calls or values multiply is either checked, or is said not to be."""

import tracemalloc

import pytest

from resumelint.cli.command import main
from resumelint.interpreter import budget
from resumelint.trace import logic
from tests.analysis.scripts import BUILD, RESTORE, SAVE, STEP, block, script, without
from tests.rules.linting import codes, lint, write


def faulty(head="", setup="", step=""):
    """A trainer that loses its scheduler, with more code above it, before its loop and in its loop."""
    return without("scheduler", {"train.py": script(head, build=BUILD + setup, step=STEP + step)})


def lines(template, count):
    return "".join(template.format(n=n, next=n + 1) + "\n" for n in range(count))


def nested(heading, depth, inner):
    return "".join(block(heading.format(n=n), n) for n in range(depth)) + block(inner, depth)


def doubling(depth):
    calls = lines("def f{n}(m):\n    m.zero_grad()\n    f{next}(m)\n    f{next}(m)", depth)
    return faulty(f"{calls}def f{depth}(m):\n    m.zero_grad()", step="f0(optimizer)")


CHECKED = {
    "recursion": faulty("def f(m, n):\n    return f(m, n - 1) + f(m, n - 2)", step="f(model, 50)"),
    "mutual recursion": faulty("def f(m):\n    g(m)\ndef g(m):\n    f(m)", step="f(model)"),
    "recursive generator": faulty("def f(m):\n    yield from f(m)", step="for each in f(model):\n    print(each)"),
    "recursive property": faulty("class A:\n    @property\n    def x(self):\n        return self.x", step="A().x"),
    "recursive getattr": faulty(
        "class A:\n    def __getattr__(self, name):\n        return self.inner", step="A().x()"
    ),
    "a class that builds itself": faulty("class A:\n    def __init__(self, m):\n        self.a = A(m)", "A(model)"),
    "a dict that holds itself": faulty(setup='d = {"m": model}\nd["a"] = d["b"] = d', step='torch.save(d, "d.pt")'),
    "a list that holds itself": faulty(setup="d = [model]\nd.append(d)", step='torch.save(d, "d.pt")'),
    "import cycle": {
        **faulty("from a import thing", step="thing(model)"),
        "a.py": "from b import *\nfrom b import thing",
        "b.py": "from a import *\nfrom a import thing",
    },
    "inheritance cycle": {
        **faulty("from a import A", step="A().go(model)"),
        "a.py": "from b import B\nclass A(B): pass",
        "b.py": "from a import A\nclass B(A): pass",
    },
    "huge list": faulty(f"TABLE = {list(range(10_000))}", step="print(TABLE[3])"),
    "large dict": faulty(f"TABLE = {dict.fromkeys(range(1000), 0)}", step="for key in TABLE:\n    print(key)"),
    "huge numbers and text": faulty("n = 9**9**9\nm = 1 << 10**12\nt = 'x' * 10**12\nu = [0] * 10**12"),
    "a number with too many digits to print": faulty(f"n = 0x{'f' * 5000}\nname = f'{{n}}' + str(n)"),
    "huge range": faulty(step="for each in range(10**12):\n    print(each)"),
    "doubling number": faulty("t = 3\n" + lines("t = t * t", 60), step="print(t)"),
    "doubling list": faulty(setup="t = [model]\n" + lines("t = [t, t]", 60), step='torch.save(t, "t.pt")'),
    "doubling unknown": faulty("from a import t\n" + lines("t = t + t", 60), step="print(t)"),
    "hundreds of branches": faulty("from a import c\nn = 0", step=lines("if c.x{n}:\n    n = n + {n}", 200)),
    "hundreds of elifs": faulty(
        "from a import c", step="if c.x == -1: n = 0\n" + lines("elif c.x == {n}: n = {n}", 200)
    ),
    "hundreds of exits": faulty("from a import c", step=lines("if c.x{n} and c.y{n}:\n    continue", 200)),
    "deep loops": faulty("from a import c", step=nested("for i{n} in c.items:", 17, "print(model)")),
    "deep loops over known items": faulty(step=nested("for i{n} in (1, 2, 3):", 17, "print(model)")),
    "deep while loops": faulty("from a import c\nn = 0", step=nested("while c.x{n} > n:", 17, "n += 1")),
}


@pytest.mark.parametrize("shape", CHECKED)
def test_the_hazard_beside_it_is_still_found(shape, tmp_path):
    assert codes(lint(write(tmp_path, CHECKED[shape]))) == ["RSM302"]


@pytest.mark.parametrize("start", ["t = 'x'", "from a import t"], ids=["text", "unknown"])
def test_a_path_that_doubles_is_not_spelled_out(start, tmp_path):
    lint(write(tmp_path, faulty()))  # so that imports do not count
    write(tmp_path, faulty(start + lines("\nt = t + t", 24), step="torch.save(1, t)"))
    tracemalloc.start()
    try:
        report = lint(tmp_path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert codes(report) == ["RSM302"]
    assert peak < 2**24


def test_exits_on_unrelated_pairs_of_options_do_not_make_one_vast_condition(tmp_path):
    head = "import sys\nfrom a import c\n" + lines("if c.x{n}:\n    print({n})", 24)
    head += lines("def check{n}():\n    if c.x{n} and c.y{n}:\n        sys.exit()\ncheck{n}()", 24)
    warm_up = "if c.warm_up:\n    for batch in loader:\n" + block(STEP.replace("scheduler.step()", ""), 2)
    files = without("scheduler", {"train.py": script(head, restore=RESTORE + warm_up)})
    assert codes(lint(write(tmp_path, files))) == ["RSM302"]


NETWORK = f"""\
import torch
class Network(torch.nn.Linear):
    def decode(self, batch, c):
{block(lines("if c.x{n} and c.y{n}:" + chr(10) + "    batch = batch + {n}", 8), 2)}
        return batch
    def store(self, state):
{block(lines("state = dict(state)", 8), 2)}
        torch.save(state, "last.pt")
"""


@pytest.mark.parametrize(("lost", "found"), [("nothing", []), ("scheduler", ["RSM302"])])
def test_a_walk_that_is_short_of_conditions_keeps_them_for_training(lost, found, tmp_path, monkeypatch):
    monkeypatch.setattr(logic, "MAX_NODES", 4000)
    build = BUILD.replace("torch.nn.Linear", "Network")
    step = STEP + lines("if c.task{n}:\n    model.decode([batch, epoch], c.settings{n})", 100)
    save = SAVE.replace('torch.save(state, "last.pt")', "model.store(state)")
    train = script("from a import c\nfrom network import Network", build=build, step=step, save=save)
    report = lint(write(tmp_path, without(lost, {"train.py": train, "network.py": NETWORK})))
    assert codes(report) == found
    assert [run.resumes for run in report.runs] == [True]


def gaps(report):
    return " ".join({gap.reason for run in report.runs for gap in run.gaps})


def test_calls_past_the_depth_limit_are_a_gap(tmp_path):
    chain = lines("def f{n}(m):\n    m.zero_grad()\n    f{next}(m)", 100)
    report = lint(write(tmp_path, faulty(chain, step="f0(model)")))
    assert sorted(codes(report)) == ["RSM302", "RSM904"]
    assert "calls are nested too deeply" in gaps(report)


def test_a_call_graph_that_doubles_at_each_level_ends(tmp_path):
    report = lint(write(tmp_path, doubling(28)))
    assert sorted(codes(report)) == ["RSM302", "RSM904"]
    assert "ran out of budget" in gaps(report)


@pytest.mark.parametrize(
    ("module", "limit", "files"),
    [(budget, "MAX_STATEMENTS", doubling(12)), (logic, "MAX_NODES", CHECKED["hundreds of exits"])],
    ids=["statements", "conditions"],
)
def test_the_inventory_says_when_a_budget_runs_out(module, limit, files, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(module, limit, 100)
    main(["--no-cache", "--jobs", "1", "--inventory", str(write(tmp_path, files))])
    out, err = capsys.readouterr()
    assert "ran out of budget" in out
    assert "internal error" not in err
    assert "RSM904" in codes(lint(tmp_path))
