"""Where a fix finds the moment at which something is made."""

from unittest.mock import sentinel

import pytest

from resumelint.edits.editor import NoFixError
from resumelint.repairs._sites import Spot
from resumelint.trace.values import DictValue


def test_a_dict_without_entries_gives_no_fix():
    with pytest.raises(NoFixError, match="no entry in sight"):
        Spot.making(DictValue(sentinel.place))
