"""Neither order, nor hashing, nor any short cut changes a finding. `SEEDS=20` takes in every fixture."""

import os
import random
import subprocess
import sys

import pytest

from resumelint.config import catalogue
from resumelint.config.settings import Settings
from resumelint.lint import runner, tasks
from tests.fixture_cases import all_cases
from tests.robustness.test_any_file import SCALE, mutated
from tests.rules.linting import copy, lint

SETTINGS = Settings(frozenset(catalogue.index()))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Fixtures that span files, where the short cuts have most to get wrong; some of the others; and some mutants."""
    folder, rng = tmp_path_factory.mktemp("projects"), random.Random(0)
    for spans_files, count in ((True, 14 * SCALE), (False, 10 * SCALE)):
        cases = [case for case in all_cases() if (len(list(case.folder.rglob("*.py"))) > 1) == spans_files]
        for case in rng.sample(cases, min(count, len(cases))):
            copy(case, folder / case.id)
    for number in range(3 * SCALE):
        mutated(all_cases(), rng, folder / f"mutant-{number}")
    return sorted(folder.rglob("*.py"))


def outcome(files, **switches):
    return runner.run(files, lambda _: SETTINGS, jobs=1, **{"cache": False, **switches})


@pytest.fixture(scope="module")
def expected(files):
    found = outcome(files)
    assert found.errors == ()
    assert len({finding.code for finding in found.findings}) > 10
    return found


def test_with_every_file_analysed(files, expected):
    assert outcome(files, surveyed=False).findings == expected.findings


def test_with_a_cold_and_a_warm_cache(files, expected, monkeypatch):
    monkeypatch.delenv("RESUMELINT_CACHE_DIR", raising=False)
    assert outcome(files, cache=True) == expected
    monkeypatch.setattr(tasks, "analyse_file", lambda *_: pytest.fail("the cache was not used"))
    assert outcome(files, cache=True) == expected
    # Another set of files is answered from the results for each file.
    assert outcome(files[1:], cache=True).errors == ()


def test_with_each_file_named_alone(files, expected):
    for path in files[::3]:
        own = [each for each in expected.findings if path in (each.location.path, *_related_paths(each))]
        assert list(outcome([path]).findings) == own, path


def _related_paths(finding):
    return [related.location.path for related in finding.related]


def test_in_another_order(files):
    some = files[:20]
    forwards, shuffled = lint(some), lint(random.Random(0).sample(some, len(some)))
    assert forwards.findings
    assert (shuffled.findings, shuffled.runs) == (forwards.findings, forwards.runs)


def test_under_another_hash_seed(files):
    code = (
        "import sys; from resumelint import Options, check;"
        "print(ascii(check(sys.argv[1:], Options(strict=True, no_cache=True, jobs=1))))"
    )
    first, second = (
        subprocess.run(
            [sys.executable, "-c", code, *map(str, files)],
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
            text=True,
            check=True,
        ).stdout.split("Finding(")
        for seed in ("1", "2")
    )
    assert len(first) > 10
    assert first == second
