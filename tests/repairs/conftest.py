import functools

import pytest

from tests.repairs.fixing import fix_case


@pytest.fixture(scope="session")
def fixed(tmp_path_factory):
    """Gives a fixture's repaired copy, which is made once for all tests."""
    return functools.cache(lambda case: fix_case(case, tmp_path_factory.mktemp("fixed")))
