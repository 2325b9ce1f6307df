"""The fixes for counters and best scores, on shapes that the fixtures do not have."""

import pytest

from tests.repairs.state_scripts import HEAD, SGD, in_order, script

RECORD = 'if score > best:\n    best = score\n    torch.save(model.state_dict(), "best.pt")'


def test_a_best_score_of_unknown_type_is_stored_as_a_float(repaired):
    text = repaired(script(setup=f"{SGD}\nbest = 0.0", end=f"score = evaluate()\n{RECORD}"), "RSM404")
    assert '"best": float(best)' in text


def test_a_first_value_below_the_resume_moves_above_it(repaired):
    text = repaired(script(setup=SGD, late="best = 0.0", end=f"score = evaluate()\n{RECORD}"), "RSM404")
    assert in_order(text, "best = 0.0", "if os.path.exists", 'best = ckpt.get("best", best)')


def test_a_record_that_is_updated_after_the_save_takes_the_new_score_in(repaired):
    text = repaired(script(setup=f"{SGD}\nbest = 0.0", end="score = evaluate()", after=RECORD), "RSM404")
    assert '"best": float(max(best, score))' in text


def test_a_checkpoint_that_is_copied_once_the_score_is_known_gets_no_fix(refused):
    record = 'if score > best:\n    best = score\n    shutil.copy("last.pt", "best.pt")'
    refused(script(setup=f"import shutil\n{SGD}\nbest = 0.0", after=f"score = evaluate()\n{record}"), "RSM404")


def test_a_record_that_only_some_calls_of_the_save_have_is_guarded(repaired):
    text = f"""{HEAD}{SGD}
class Trainer:
    def __init__(self, keeps_best):
        self.start, self.keeps_best = 0, keeps_best
        if keeps_best:
            self.best = 0.0
    def load(self):
        ckpt = torch.load("last.pt")
        model.load_state_dict(ckpt["model"])
        self.start = ckpt["epoch"] + 1
    def save(self, epoch):
        torch.save({{"model": model.state_dict(), "epoch": epoch}}, "last.pt")
    def fit(self):
        for epoch in range(self.start, 9):
            model(torch.ones(2)).sum().backward()
            optimizer.step()
            if self.keeps_best:
                score = evaluate()
                if score > self.best:
                    self.best = score
                    torch.save(model.state_dict(), "best.pt")
                self.save(epoch)
            else:
                self.save(epoch)
trainer = Trainer(sys.argv[1:])
trainer.load()
trainer.fit()
"""
    assert 'float(self.best) if hasattr(self, "best") else None' in repaired(text, "RSM404")


COUNTING = f"""{HEAD}{SGD}
def resume(model):
    ckpt = torch.load("last.pt")
    model.load_state_dict(ckpt["model"])
    return ckpt["epoch"] + 1
def main():
    start = step = 0
    if os.path.exists("last.pt"):
        start = resume(model)
    for epoch in range(start, 9):
        for x in torch.ones(3, 2):
            optimizer.param_groups[0]["lr"] = 1 / (step + 1)
            model(x).sum().backward()
            optimizer.step()
            step += 1
        torch.save({{"model": model.state_dict(), "epoch": epoch}}, "last.pt")
main()
"""


def test_a_counter_comes_back_out_of_a_helper(repaired):
    text = repaired(COUNTING, "RSM401")
    assert in_order(text, 'step = ckpt.get("step", step)', "+ 1, step\n", "start, step = resume(model, step=step)")


def test_a_helper_with_another_caller_keeps_its_result(repaired):
    assert 'return ckpt["epoch"] + 1\n' in repaired(COUNTING + "def test():\n    return resume(model)\n", "RSM401")


def test_a_helper_with_other_callers_does_not_count_on_the_key(repaired):
    text = COUNTING.replace('    return ckpt["epoch"] + 1\n', "").replace("start = resume", "resume")
    text = repaired(text.replace("1 / (step + 1)", "0.1") + "def test():\n    resume(model)\n", "RSM401")
    assert 'if "epoch" in ckpt:' in text


def test_a_range_that_starts_from_a_setting_has_the_setting_assigned(repaired):
    setup = f"import argparse\n{SGD}\nargs = argparse.ArgumentParser().parse_args()"
    text = script(setup=setup).replace('    start = ckpt["epoch"] + 1\n', "").replace("(start,", "(args.start,")
    assert 'args.start = ckpt["epoch"] + 1' in repaired(text, "RSM401")


@pytest.mark.parametrize("lowest", ['float("-inf")', '-float("inf")'])
def test_an_infinite_first_value_below_the_resume_moves_above_it(lowest, repaired):
    text = script(setup=SGD, late=f"best, runs = {lowest}, 0", end=f"score = evaluate()\n{RECORD}")
    assert in_order(repaired(text, "RSM404"), "best, runs =", "if os.path.exists", 'best = ckpt.get("best", best)')


@pytest.mark.parametrize(("added", "saved"), [("", "epoch + 1"), (" + 1", "epoch")])
def test_a_restore_that_waits_for_a_number_gets_the_one_that_it_expects(repaired, added, saved):
    load = f'optimizer.load_state_dict(ckpt["sgd"])\nif "done" in ckpt:\n    start = ckpt["done"]{added}'
    text = script(setup=SGD, load=load, entries=', "sgd": optimizer.state_dict()')
    text = repaired(text.replace('    start = ckpt["epoch"] + 1\n', "").replace(', "epoch": epoch', ""), "RSM401")
    assert f'"done": {saved}}}' in text
    assert text.count("start = ") == 2


def test_a_first_value_moves_above_a_return_and_a_save_below_one_with_the_same_variable(repaired):
    text = f"""{HEAD}{SGD}
def main():
    start = 0
    if os.path.exists("last.pt"):
        ckpt = torch.load("last.pt")
        model.load_state_dict(ckpt["model"])
        start = ckpt["epoch"] + 1
    if sys.argv[1:]:
        return
    best = 0.0
    for epoch in range(start, 9):
        model(torch.ones(2)).sum().backward()
        optimizer.step()
        for path in ["last.pt"]:
            torch.save({{"model": model.state_dict(), "epoch": epoch}}, path)
        score = evaluate()
        if score > best:
            best = score
            for path in ["best.pt"]:
                torch.save(model.state_dict(), path)
main()
"""
    order = "best = 0.0", 'best = ckpt.get("best", best)', "return", '["best.pt"]', '"best": float(best)'
    assert in_order(repaired(text, "RSM404"), *order)
