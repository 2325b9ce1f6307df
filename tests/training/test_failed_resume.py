"""A kill raises no error while loading, so here one read of the checkpoint is made to fail."""

import pytest

from tests.training.harness import run, unbroken_trace
from tests.training.test_direct_proofs import each_case_of, with_prelude

pytestmark = pytest.mark.training

FAIL_ONCE = """\
import torch

def fail(*args, load=torch.load, **options):
    torch.load = load
    raise RuntimeError("a passing read error")

torch.load = fail
"""


@each_case_of("failed-resume-starts-fresh")
def test_one_failed_read_costs_all_progress(case, tmp_path):
    full, cwd = unbroken_trace(case.folder), tmp_path / "cwd"
    cwd.mkdir()
    run(case.folder, cwd, stop_after=9)
    failing = run(with_prelude(case.folder, FAIL_ONCE, tmp_path / "failing"), cwd, stop_after=3)
    assert (failing.trace[:1] == full[:1]) is case.faulty
    assert run(case.folder, cwd).trace[0] in (full[2:3] if case.faulty else full[8:])
