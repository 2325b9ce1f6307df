"""Comparing fingerprints."""

from __future__ import annotations

import math
from collections.abc import Sequence

from resumelint.verify.history import Print

Prints = Sequence[Print | None]


def same(ours: Prints, theirs: Prints) -> bool:
    """Bit for bit."""
    return [each and each[0] for each in ours] == [each and each[0] for each in theirs]


def distance(ours: Prints, theirs: Prints) -> float:
    """How far apart two sets of tensors are, as a share of their size.

    The sets are taken whole, since a gradient that is zero but for rounding differs from itself by any share.
    """
    if len(ours) != len(theirs):
        return math.inf
    apart = size = 0.0
    for one, other in zip(ours, theirs, strict=True):
        size += max(each[1] * each[1] if each else 0.0 for each in (one, other))
        if one is None or other is None:
            apart += (one or other or [0.0, 0.0])[1] ** 2
        elif one[0] != other[0]:
            apart += math.dist(one[2:], other[2:]) ** 2 / len(one[2:])
    if not apart:
        return 0.0
    share = math.sqrt(apart / size) if size else math.inf
    return math.inf if math.isnan(share) else share
