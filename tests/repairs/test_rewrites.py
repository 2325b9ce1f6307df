"""The fixes that rewrite or reorder code, on special shapes; and the library details that they rest on."""

from textwrap import indent

import pytest

from resumelint import fix
from resumelint.lint import engine
from tests.repairs.shapes import DISTRIBUTED, NUMBERED, RESTORED_FIRST, SHAPES, accelerated, script
from tests.rules.linting import codes, lint, options, write
from tests.training.harness import resume_with, unbroken_trace, verdict

FIXABLE = [name for name, shape in SHAPES.items() if shape.writes]


def repaired(folder, text, **given):
    report = fix(write(folder, {"train.py": text}), options(**given))
    assert not report.errors
    return report, (folder / "train.py").read_text()


@pytest.mark.parametrize("name", FIXABLE)
def test_what_is_written(tmp_path, name):
    shape = SHAPES[name]
    report, text = repaired(tmp_path, shape.text)
    assert shape.code in [finding.code for finding in report.fixed], report.notes
    assert codes(report) == []
    assert shape.writes in text


@pytest.mark.parametrize("name", [name for name in SHAPES if name not in FIXABLE])
def test_a_doubtful_shape_is_left_alone(tmp_path, name):
    shape = SHAPES[name]
    findings = lint(write(tmp_path, {"train.py": shape.text}), select=[shape.code]).findings
    assert [finding.fix for finding in findings] == [None]


@pytest.mark.training
@pytest.mark.parametrize("name", FIXABLE)
def test_the_repaired_script_resumes_exactly(tmp_path, name):
    before, after = write(tmp_path / "before", {"train.py": SHAPES[name].text}), tmp_path / "after"
    report, _ = repaired(after, SHAPES[name].text)
    # A stop at step 8 resumes from the last batch of an epoch, in the shapes that have 8 batches.
    result = verdict(after, [[4, 9, 14]])
    assert result.resumes == "exact", result.detail
    if not any(finding.fix and finding.fix.changes_draws for finding in report.fixed):
        assert unbroken_trace(after) == unbroken_trace(before)
    _, resumed = resume_with(before, after)
    assert resumed.trace and not resumed.error


@pytest.mark.training
@pytest.mark.parametrize("workers", [{}, {"num_workers": 2}, {"num_workers": 1, "persistent_workers": True}], ids=str)
def test_the_iterator_counts_restored_batches(workers):
    """RSM101's fix reads the private `_num_yielded`, and gives a bar the iterator for its length."""
    from torchdata.stateful_dataloader import StatefulDataLoader

    first, second = (StatefulDataLoader(range(10), batch_size=2, **workers) for _ in range(2))
    batches = iter(first)
    assert batches._num_yielded == 0
    next(batches), next(batches)
    second.load_state_dict(first.state_dict())
    resumed = iter(second)
    assert (resumed._num_yielded, len(resumed)) == (2, 5)
    assert [batch.tolist() for batch in resumed] == [[4, 5], [6, 7], [8, 9]]
    assert iter(second)._num_yielded == 0


def test_a_sampler_that_another_call_lacks_stays_guarded(tmp_path):
    imports, _, body = script(
        setup=f"sampler = {DISTRIBUTED} if shared else None\nloader = StatefulDataLoader(data, 4, sampler=sampler)"
    ).partition("\n\n")
    calls = 'if "RANK" in os.environ:\n    main(True)\nelse:\n    main(False)\n'
    _, text = repaired(tmp_path, f"{imports}\ndef main(shared):\n{indent(body, '    ')}{calls}")
    assert 'if hasattr(sampler, "set_epoch"):' in text


def test_a_fix_whose_result_cannot_be_analysed_is_rolled_back(tmp_path, monkeypatch):
    analyse = engine._Analysis.result

    def fail_once_fixed(self):
        if "start=" in self.workspace.read(self.path).text:
            raise RuntimeError("the analysis broke")
        return analyse(self)

    monkeypatch.setattr(engine._Analysis, "result", fail_once_fixed)
    report, text = repaired(tmp_path, script(**NUMBERED))
    assert (text, codes(report), report.fixed) == (script(**NUMBERED), ["RSM101"], ())
    [note] = report.notes
    assert "could not be checked" in note and "the analysis broke" in note


def test_an_index_starts_alike_whether_a_flag_picks_the_skip_or_the_loaders_state(tmp_path):
    parts = accelerated("use_stateful_dataloader=args.stateful", "DataLoader(data, batch_size=4)") | RESTORED_FIRST
    parts["setup"] = "import argparse\nargs = argparse.ArgumentParser().parse_args()\n" + parts["setup"]
    loop = (
        "if epoch == first:\n    if not args.stateful:\n        rest = accelerator.skip_first_batches(loader, done)\n"
        "    else:\n        rest = loader\nelse:\n    rest = loader\nfor i, (x,) in enumerate(rest):"
    )
    _, text = repaired(tmp_path, script(**parts, loop=loop, shown="i"))
    assert "            rest = loader\n        first_batch = done\n" in text
    assert "enumerate(rest, start=first_batch)" in text
