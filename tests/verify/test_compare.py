"""The verdict on a restart, from synthetic histories."""

import zlib
from dataclasses import replace
from pathlib import Path

import pytest

from resumelint.verify.history import Contents, History, Save, Step
from resumelint.verify.judge import Judgement

WHOLE = Contents(training_state=True, has_weights=True)


def of(value):
    return [zlib.crc32(repr(value).encode()), abs(value), value]


def step(n):
    return Step(["w"], [of(n + 0.5)], [of(1 / n)], {"0.m": of(n * 2.0)}, [0.1], [of(10.0**n)], {"rng": n})


def histories(now=lambda n: {}, was=lambda n: {}):
    """Eight steps, and a restart after the fourth. The arguments give the fields that are not the usual ones."""
    reference = History(0, 8, {0: {n: replace(step(n), **was(n)) for n in range(1, 9)}})
    steps = {n: replace(reference.lead[n], **now(n)) for n in range(5, 9)}
    return reference, History(4, 8, {0: steps}, loaded=[Path("last.pt")])


def judged(reference, restart):
    point = Judgement(reference, restart, 1e-2, str).kill_point("mid-epoch", 4, Path("last.pt"))
    return point.verdict, [(each.state, each.step) for each in point.differences if each.decisive]


def variables(**values):
    return {"variables": {name: [value, "train.py", 1] for name, value in values.items()}}


@pytest.mark.parametrize(
    ("now", "was"),
    [
        (lambda n: {"random": {"rng": -n}}, lambda n: {}),
        (lambda n: variables(since_log=n - 4), lambda n: variables(since_log=n)),
        (lambda n: {"optimizer": {"0.m": of(0.0)}}, lambda n: {}),
        (lambda n: {"batches": [of(10.0**n), of(-1.0)], "gradients": [of(1.0001 / n)]}, lambda n: {}),
        (lambda n: {"gradients": [of((1 + 1e-4 * 8 ** (n - 5)) / n)]}, lambda n: {}),
        (lambda n: {"held": {"copy": of(0.0 if n < 7 else 7.0)}}, lambda n: {"held": {"copy": of(n // 7 * 4 + 3.0)}}),
        (lambda n: {"held": {"unused": of(1.0)}}, lambda n: {"held": {"unused": of(2.0)}}),
    ],
    ids=["idle rng", "log counter", "idle optimizer state", "extra forward", "growing noise", "fresh copy", "constant"],
)
def test_state_with_no_effect_accuses_nobody(now, was):
    assert judged(*histories(now, was)) == ("exact", [])


@pytest.mark.parametrize(
    ("now", "found"),
    [
        (lambda n: {"weights": [of(n + 0.5000001)]}, ("weights", 5)),
        (lambda n: {"rates": [0.1 if n < 7 else 0.1000001]}, ("learning rate", 7)),
        (lambda n: {"gradients": [of(1.5 / n)]}, ("gradients", 5)),
        (lambda n: {"gradients": [of((1.00001 if n < 7 else 2) / n)]}, ("gradients", 7)),
        (lambda n: {"scale": 2.0}, ("loss scale", 5)),
    ],
    ids=["loaded weights, exactly", "rate, exactly", "gradients", "a leap after noise", "scale"],
)
def test_an_effect_diverges(now, found):
    assert judged(*histories(now)) == ("diverges", [found])


def test_each_rank_is_compared_with_itself():
    reference, restart = histories()
    other, wrong = histories(lambda n: {"gradients": [of(9.0)]}, lambda n: {"weights": [of(-1.0 * n)]})
    reference.steps[1], restart.steps[1] = other.lead, wrong.lead
    assert [each.rank for each in Judgement(reference, restart, 1e-2, str).differences] == [1]


def test_a_missing_rank_is_never_exact():
    reference, restart = histories()
    reference.steps[1] = reference.lead
    assert judged(reference, restart)[0] == "inconclusive"


def test_an_export_with_other_weights():
    reference, restart = histories()
    for history, value in ((reference, 1.0), (restart, 1.1)):
        history.saves[6] = Save({Path("ema.pt"): Contents(has_weights=True, weights={"w": of(value)})})
    assert judged(reference, restart) == ("diverges", [("saved files", 6)])


@pytest.mark.parametrize(("reset_to", "verdict"), [(9.0, "diverges"), (8.0, "exact")], ids=["a score", "a clock"])
def test_a_save_that_only_the_restart_makes(reset_to, verdict):
    reference, restart = histories(
        lambda n: variables(best=reset_to if n < 7 else 2.0), lambda n: variables(best=9.0 if n < 3 else 1.0)
    )
    restart.saves[6] = Save({Path("best.pt"): Contents(has_weights=True)})
    assert judged(reference, restart)[0] == verdict


@pytest.mark.parametrize(("lost", "verdict"), [(4, "diverges"), (0, "exact")], ids=["by a count", "by the clock"])
def test_a_restart_that_trains_for_longer(lost, verdict):
    reference, restart = histories(lambda n: variables(step=n - lost), lambda n: variables(step=n))
    reference.status, restart.last = 0, 9
    assert judged(reference, restart)[0] == verdict


@pytest.mark.parametrize(("loop", "verdict"), [("while step < 10**9:", "diverges"), ("while True:", "exact")])
def test_a_count_that_falls_back_in_the_next_checkpoint(tmp_path, loop, verdict):
    (tmp_path / "train.py").write_text(f"{loop}\n    step += 1\n")

    def count(value):
        return {"variables": {"step": [value, str(tmp_path / "train.py"), 2]}}

    reference, restart = histories(lambda n: count(n - 4), count)
    for history, value in ((reference, 6), (restart, 2)):
        history.saves[6] = Save({Path("last.pt"): replace(WHOLE, counters={"step": value})})
    assert judged(reference, restart)[0] == verdict


@pytest.mark.parametrize(
    ("files", "checkpoint"),
    [
        ({"out/last.pt": WHOLE, "out/best.pt": Contents(has_weights=True)}, "out/last.pt"),
        ({"out/last.pt": WHOLE, "out/best.pt": WHOLE}, "out/last.pt"),
        ({"out/c-8/model.bin": Contents(has_weights=True), "out/c-8/optimizer.pt": Contents(True)}, "out/c-8"),
        ({"out/c-8/__0_0.distcp": Contents(), "out/c-8/.metadata": Contents()}, "out/c-8"),
    ],
)
def test_what_checkpoint_stands_for(files, checkpoint):
    assert Save({Path(name): each for name, each in files.items()}).checkpoints()[0] == Path(checkpoint)
