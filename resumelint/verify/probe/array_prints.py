"""Fingerprints of arrays that numpy can read, in the form of `torch_prints`. They are made on the host."""

from __future__ import annotations

import functools
import math
import random
import sys
import zlib
from typing import Any

from .recorder import checksum
from .torch_prints import Print, of_number

_CHUNK, _PROJECTIONS = 1 << 16, 4


def of_array(array: Any) -> Print | None:
    """None for an array whose values cannot be read, such as one that was donated to a jitted call."""
    numpy = sys.modules["numpy"]
    try:
        flat = numpy.ascontiguousarray(array).reshape(-1)
        if flat.dtype.kind == "c":
            flat = flat.view(flat.real.dtype)
        with numpy.errstate(all="ignore"):
            if flat.size <= 1:
                return of_number(float(flat.astype("float64").sum()))
            square, sums, signs = 0.0, numpy.zeros(_PROJECTIONS), _signs()
            for row, start in enumerate(range(0, flat.size, _CHUNK)):
                values = flat[start : start + _CHUNK].astype("float64")
                square += float((values * values).sum())
                sums += (signs[:, : values.size] * values).sum(1) * signs[:, row % _CHUNK]
        return [zlib.crc32(flat.view("uint8")), math.sqrt(square), *sums.tolist()]
    except (RuntimeError, TypeError, ValueError):
        return None


def change(old: Print | None, new: Print | None) -> Print | None:
    """The fingerprint of `new - old`. It stands for the gradient, which never leaves a compiled step."""
    if old is None or new is None:
        return None
    moves = [after - before for before, after in zip(old[2:], new[2:])]  # noqa: B905
    return [checksum([old[0], new[0]]), math.hypot(*moves) / math.sqrt(len(moves)), *moves]


def is_float(array: Any) -> bool:
    return "float" in str(array.dtype) or "complex" in str(array.dtype)


def epsilon(arrays: list[Any]) -> float:
    """The precision of the coarsest. numpy's `finfo` does not know bfloat16."""
    bits = {"bfloat16": 7, "float16": 10, "float64": 52}
    return max((2.0 ** -bits.get(str(array.dtype), 23) for array in arrays), default=0.0)


@functools.cache
def _signs() -> Any:
    numpy = sys.modules["numpy"]
    noise = numpy.frombuffer(random.Random(0).randbytes(_PROJECTIONS * _CHUNK), "uint8")
    return (noise & 1).reshape(_PROJECTIONS, _CHUNK) * 2.0 - 1
