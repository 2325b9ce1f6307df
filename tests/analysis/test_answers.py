"""A run answers yes, no or unknown, and shows where."""

import pytest

from tests.analysis.scripts import BUILD, RESTORE, SAVE, STEP, script, without

HEAD = "import vault"


def less(text):
    return without("scheduler", {"": text})[""]


@pytest.fixture
def run_of(understand, runs):
    def make(**parts):
        understand.report(script(HEAD, **parts))
        [run] = runs
        return run

    return make


@pytest.mark.parametrize(
    ("parts", "saved", "restored"),
    [
        ({}, True, True),
        ({"restore": less(RESTORE)}, True, False),
        ({"restore": less(RESTORE), "save": less(SAVE)}, False, False),
        ({"restore": less(RESTORE) + '    vault.put_back(saved["scheduler"])'}, True, None),
        ({"restore": less(RESTORE), "save": less(SAVE) + "vault.keep(scheduler)"}, None, False),
        ({"restore": less(RESTORE), "save": less(SAVE), "build": BUILD + "vault.keep(scheduler)"}, None, None),
    ],
)
def test_saved_and_restored(run_of, parts, saved, restored):
    run = run_of(**parts)
    [scheduler] = run.with_role("scheduler")
    assert (run.saved(scheduler).holds, run.restored(scheduler).holds) == (saved, restored)


def test_an_answer_has_its_evidence_and_is_no_boolean(run_of):
    run = run_of(restore=less(RESTORE), save=less(SAVE) + "vault.keep(scheduler)")
    optimizer, scheduler = run.with_role("optimizer", "scheduler")
    assert run.restored(optimizer).at.code == 'optimizer.load_state_dict(saved["optimizer"])'
    answer = run.saved(scheduler)
    assert (answer.at.code, answer.why) == ("vault.keep(scheduler)", "handed to `vault.keep`, not followed")
    with pytest.raises(TypeError):
        bool(answer)


@pytest.mark.parametrize(
    ("line", "start"), [('start = saved["epoch"]', True), ("pass", False), ("start = vault.epoch()", None)]
)
def test_start_of_a_counter(run_of, line, start):
    [counter] = run_of(restore=RESTORE.replace('start = saved["epoch"]', line)).counters
    assert counter.start.holds is start


@pytest.mark.parametrize(
    ("line", "kept"), [('loader.load_state_dict(saved["loader"])', True), ("pass", False), ("vault.keep(loader)", None)]
)
def test_position_of_a_loader(run_of, line, kept):
    save = SAVE.replace('"epoch"', '"loader": loader.state_dict(),\n    "epoch"')
    build = BUILD.replace("DataLoader", "StatefulDataLoader")
    [loader] = run_of(build=build, restore=f"{RESTORE}    {line}", step=STEP + save, save="pass").loaders
    assert loader.position_kept.holds is kept


@pytest.mark.parametrize(
    ("body", "keeps"),
    [
        ('return {"n": self.count}', True),
        ("return dict(vars(self))", True),
        ("return {}  # not self.count, nor __dict__", False),
        ('return {"n": self.counter}', False),
    ],
)
def test_what_a_state_dict_keeps_is_read_from_its_code(run_of, body, keeps):
    methods = f"    def state_dict(self):\n        {body}\n    def load_state_dict(self, state):\n        pass\n"
    run = run_of(build=f"{BUILD}class Meter:\n{methods}meter = Meter()")
    [meter] = run.with_role("custom")
    assert meter.keeps("count") is keeps
