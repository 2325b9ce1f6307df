"""Correct trainers that come close to a rule, each beside a twin with the fault."""

import pytest

from tests.analysis.scripts import BUILD, RESTORE, SAVE, STEP, block, script
from tests.rules.linting import codes

HEAD = """\
import argparse, contextlib, copy, math, sys, threading
import keeper
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard
from torch.nn.parallel import DistributedDataParallel
parser = argparse.ArgumentParser()
args = parser.parse_args()
"""
PUT_BACK = 'scheduler.load_state_dict(saved["scheduler"])'
WRITE = 'torch.save(state, "last.pt")'


@pytest.fixture
def found(understand):
    def lint(head="", **parts):
        report = understand.report(script(HEAD + head, **parts))
        assert report.runs
        assert not report.errors
        return codes(report)

    return lint


@pytest.mark.parametrize(
    ("line", "lost"),
    [
        ('keeper.restore("last.pt", globals())', 0),
        ('keeper.restore("last.pt", vars())', 0),
        ('keeper.restore("last.pt", vars(args))', 1),
        ('type(scheduler).load_state_dict(scheduler, saved["scheduler"])', 0),
        ('scheduler.__class__.load_state_dict(scheduler, saved["scheduler"])', 0),
        ('torch.optim.lr_scheduler.LRScheduler.load_state_dict(scheduler, saved["scheduler"])', 0),
        ('type(model).load_state_dict(model, saved["model"])', 1),
    ],
)
def test_a_restore_by_a_roundabout_way(found, line, lost):
    assert found(restore=RESTORE.replace(PUT_BACK, line)) == ["RSM305"] * lost


@pytest.mark.parametrize("scope", ["locals()", "globals()", "vars()", "dict(locals())", '{"model": model}'])
def test_a_save_that_goes_through_all_variables(found, scope):
    save = f"""
        state = {{name: each.state_dict() for name, each in {scope}.items() if hasattr(each, "state_dict")}}
        state["epoch"] = epoch + 1
        {WRITE}
    """
    assert found(save=save) == (["RSM301", "RSM302"] if "model" in scope else [])


@pytest.mark.parametrize(("asked", "lost"), [("DistributedDataParallel", 0), ("torch.nn.DataParallel", 1)])
def test_unwrapping_under_a_test_for_another_wrapper(found, asked, lost):
    save = f"bare = model.module if isinstance(model, {asked}) else model\n" + SAVE.replace("model.st", "bare.st")
    assert found(build=BUILD + "model = torch.nn.DataParallel(model)", save=save) == ["RSM702"] * lost


@pytest.mark.parametrize(
    ("wrapper", "taken", "lost"),
    [("FullyShardedDataParallel", "model", 0), ("", "copy.deepcopy(model)", 0), ("fully_shard", "model", 1)],
)
def test_a_thread_that_is_given_copies(found, wrapper, taken, lost):
    save = SAVE.replace("optimizer.st", "copy.deepcopy(optimizer).st").replace("model.st", f"{taken}.st")
    save = save.replace(WRITE, 'threading.Thread(target=torch.save, args=(state, "last.pt")).start()')
    assert found(build=f"{BUILD}model = {wrapper}(model)", save=save).count("RSM507") == lost


@pytest.mark.parametrize(("line", "lost"), [("total.zero_()", 0), ("total[:] = 0", 0), ("print(total)", 1)])
def test_a_sum_that_is_cleared_in_place(found, line, lost):
    save = f"scheduler.step(total.item())\n{line}\n{SAVE}"
    parts = {"build": BUILD + "total = torch.zeros(1)", "step": STEP + "total += model(batch).sum().detach()"}
    assert found(save=save, **parts) == ["RSM312"] * lost


@pytest.mark.parametrize(("test", "lost"), [("math.isnan(mean)", 0), ("mean < 0.1", 1)])
def test_a_mean_that_is_only_checked_for_divergence(found, test, lost):
    step = f"{STEP}mean = 0.9 * mean + 0.1 * model(batch).sum().item()\nif {test}:\n    sys.exit()"
    assert found(build=BUILD + "mean = 0.0", step=step) == ["RSM312"] * lost


EVALUATING = """\
class Evaluating:
    def __enter__(self):
        model.eval()
    def __exit__(self, *error):
        model.train()
"""


@pytest.mark.parametrize(
    ("resume", "step", "lost"),
    [
        ("was = model.training\nmodel.eval()\nif was:\n    model.train()", "", 0),
        ("with Evaluating():\n    print(start)", "", 0),
        ("with contextlib.ExitStack() as stack:\n    stack.callback(model.train)\n    model.eval()", "", 0),
        ("model.eval()", "if not model.training:\n    model.train()\n", 0),
        ("model.eval()", "if epoch == start:\n    model.train()\n", 0),
        ("model.eval()", "if epoch == 0:\n    model.train()\n", 1),
        ("model.eval()", "", 1),
    ],
)
def test_ways_back_to_training_mode(found, resume, step, lost):
    build = BUILD.replace("Linear(4, 1)", "BatchNorm1d(4)")
    assert found(EVALUATING, build=build, restore=RESTORE + block(resume, 1), step=step + STEP) == ["RSM313"] * lost


@pytest.mark.parametrize(
    ("handler", "lost"), [("parser.error(error)", 0), ("give_up(error)", 0), ("keeper.abort()", 0), ("print(error)", 1)]
)
def test_a_handler_that_ends_the_run(found, handler, lost):
    restore = RESTORE.replace('if os.path.exists("last.pt")', "try") + f"except Exception as error:\n    {handler}"
    assert found("def give_up(error):\n    raise SystemExit(error)", restore=restore) == ["RSM707"] * lost


@pytest.mark.parametrize(
    ("read", "line", "written", "lost"),
    [
        ("run/last.pt", 'os.chdir("run")', '"last.pt"', 0),
        ("run/last.pt", "", 'os.path.join(os.getcwd(), "run", "last.pt")', 0),
        ("run/last.pt", "", '"last.pt"', 1),
        ("/job/input/earlier/last.pt", "", '"/job/output/last.pt"', 0),
        ("/job/earlier/last.pt", "", '"/job/output/last.pt"', 0),
        ("/job/output/last.pt", "", '"/job/output/saved/last.pt"', 1),
        ("urgent.pt", 'keeper.on_signal(lambda: torch.save(state, "urgent.pt"))', '"last.pt"', 0),
        ("urgent.pt", "keeper.on_signal(lambda: print(state))", '"last.pt"', 1),
    ],
)
def test_a_file_that_gets_there_in_another_way(found, read, line, written, lost):
    restore, save = RESTORE.replace("last.pt", read) + line, SAVE.replace('"last.pt"', written)
    assert found(restore=restore, save=save) == ["RSM508"] * lost


@pytest.mark.parametrize(
    ("check", "lost"),
    [
        ("assert not (args.resume and args.compare)", 0),
        ("if args.resume and args.compare:\n    raise ValueError", 0),
        ('if args.resume and args.compare:\n    parser.error("not both")', 0),
        ("assert not (args.quiet and args.compare)", 1),
    ],
)
def test_an_option_that_is_refused_on_a_resume(found, check, lost):
    restore = RESTORE.replace('os.path.exists("last.pt")', "args.resume") + "else:\n    first = model(1)"
    assert found(check, restore=restore, save=SAVE + "if args.compare:\n    print(first)") == ["RSM701"] * lost


@pytest.mark.parametrize(("layers", "lost"), [('ModuleDict({"head": torch.nn.Linear(4, 1)})', 0), ("Linear(4, 1)", 1)])
def test_a_layer_that_is_named_by_a_key(found, layers, lost):
    build = BUILD.replace("Linear(4, 1)", layers)
    assert found(build=build, restore=RESTORE + "    model.head(1)") == ["RSM704"] * lost


def test_a_network_from_unseen_code_that_a_loop_unwraps(understand):
    head = """
        import keeper
        def bare(net):
            while True:
                if not hasattr(net, "module"):
                    return net
                net = net.module
    """
    build = 'model = keeper.build()\nbare(model).load_state_dict(torch.load("last.pt")["model"])\n'
    restore = RESTORE.replace('model.load_state_dict(saved["model"])', "pass")
    understand(script(head, build=build + BUILD.partition("\n")[2], restore=restore))


@pytest.mark.parametrize(("indent", "lost"), [("    ", 0), ("", 1)])
def test_a_generator_that_goes_to_unseen_code_in_or_after_training(understand, indent, lost):
    build = BUILD + "noise = torch.Generator().manual_seed(1)"
    step = STEP.replace("model(batch)", "model(batch + torch.randn(4, generator=noise))")
    text = script("import keeper", build=build, step=step) + f"{indent}keeper.take(noise)\n"
    assert codes(understand.report(text)) == ["RSM203"] * lost
