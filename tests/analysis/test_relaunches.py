"""A long run that is started in many processes, or else in this one, is walked once."""

import pytest

from resumelint.interpreter import relaunches
from tests.analysis.scripts import IMPORTS, block, body, without
from tests.rules.linting import codes

SPAWN = "torch.multiprocessing.spawn(work, args=(settings,))"


def launcher(first, second):
    starts = f"settings = os.environ\nif torch.cuda.device_count() > 1:\n    {first}\nelse:\n    {second}\n"
    return {"train.py": f"{IMPORTS}def work(rank, settings):\n{block(body(), 1)}{starts}"}


@pytest.fixture
def long_calls(monkeypatch):
    monkeypatch.setattr(relaunches, "MAX_PERCENT_SPENT", 0)


@pytest.mark.parametrize("second", ["work(0, settings)", "work(settings=settings, rank=torch.cuda.current_device())"])
def test_the_second_way_is_left_out_and_named(understand, runs, long_calls, second):
    report = understand.report(without("scheduler", launcher(SPAWN, second)))
    assert codes(report) == ["RSM302"]
    assert len(runs) == 1
    assert [gap.reason for gap in report.runs[0].gaps] == ["`work` is also started here, and was followed only once"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SPAWN, "work(0, dict(settings, resume=True))"),
        ("work(0, settings)", SPAWN),
        ("work(0, settings); work(0, settings)", "pass"),
    ],
    ids=["other arguments", "many processes come second", "one after the other"],
)
def test_a_call_that_may_go_otherwise_is_walked(understand, runs, long_calls, first, second):
    understand.report(launcher(first, second))
    assert len(runs) == 2


def test_a_short_run_is_walked_for_each_way(understand, runs):
    understand.report(launcher(SPAWN, "work(0, settings)"))
    assert len(runs) == 2
