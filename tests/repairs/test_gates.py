"""Restores that stand under one test of several keys, of which the save lacks one."""

import pytest

import resumelint
from tests.repairs.state_scripts import ADAM, DECAY, script

GATED = """\
if "adam" in ckpt and "decay" in ckpt and "epoch" in ckpt:
    optimizer.load_state_dict(ckpt["adam"])
    scheduler.load_state_dict(ckpt["decay"])
    start = ckpt["epoch"] + 1"""
ENTRIES = ['"adam": optimizer.state_dict()', '"decay": scheduler.state_dict()', '"epoch": epoch']


def without(tmp_path, *missing):
    text = script(setup=f"{ADAM}\n{DECAY}", load=GATED, end="scheduler.step()")
    text = text.replace('\n    start = ckpt["epoch"] + 1\n', "\n")
    text = text.replace('"epoch": epoch', ", ".join(each for each in ENTRIES if each not in missing))
    (tmp_path / "train.py").write_text(text, encoding="utf-8")
    return tmp_path / "train.py"


def options(**more):
    return resumelint.Options(no_cache=True, jobs=1, isolated=True, ignore=("RSM503",), **more)


@pytest.mark.parametrize("entry", ENTRIES)
@pytest.mark.parametrize("code", ["RSM305", "RSM401"])
def test_each_finding_is_fixed_by_saving_the_missing_entry(tmp_path, entry, code):
    path = without(tmp_path, entry)
    assert resumelint.fix([path], options(select=(code,))).fixed
    text = path.read_text(encoding="utf-8")
    assert entry in text
    assert text.count("load_state_dict") == 3
    assert not resumelint.check([path], options()).findings


def test_one_entry_is_no_fix_where_two_are_missing(tmp_path):
    report = resumelint.check([without(tmp_path, *ENTRIES[:2])], options(select=("RSM401",)))
    assert [finding.fix for finding in report.findings] == [None]
