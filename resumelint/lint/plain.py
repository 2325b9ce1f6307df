"""Results as plain JSON values and back. Only the result types can come out, whatever the JSON holds."""

from __future__ import annotations

import dataclasses
from functools import lru_cache
from pathlib import Path
from typing import Any

from resumelint import findings, results

_TYPES: dict[str, Any] = {
    name: value
    for module in (findings, results)
    for name, value in vars(module).items()
    if dataclasses.is_dataclass(value)
}
_TYPES["Path"] = lru_cache(maxsize=1024)(Path)


def to_plain(value: Any) -> Any:
    """Raises TypeError for anything that is not made of the result types."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (tuple, list)):
        return [to_plain(item) for item in value]
    if isinstance(value, Path):
        return {"Path": [str(value)]}
    if _TYPES.get(type(value).__name__) is not type(value):
        raise TypeError(f"{type(value).__name__} is not a result type")
    return {type(value).__name__: [to_plain(getattr(value, field.name)) for field in dataclasses.fields(value)]}


def from_plain(value: Any) -> Any:
    """Raises KeyError, TypeError or ValueError for what `to_plain` did not make."""
    if isinstance(value, list):
        return tuple(map(from_plain, value))
    if isinstance(value, dict):
        ((name, fields),) = value.items()
        return _TYPES[name](*map(from_plain, fields))
    return value
