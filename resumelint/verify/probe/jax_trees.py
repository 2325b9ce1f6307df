"""Takes JAX's trees apart into named arrays."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from .array_prints import of_array
from .torch_prints import Print

Shape = tuple[int, ...]


class Leaf(NamedTuple):
    name: str
    value: Any
    slot: str | None
    """Its name in Optax's state, if it is a part of that."""


def leaves(tree: Any, name: str = "") -> Iterator[Leaf]:
    trees = sys.modules["jax"].tree_util
    try:
        found = trees.tree_flatten_with_path(tree, is_leaf=_is_optimizer_state)[0]
    except Exception:  # a class's own flattening, or keys that cannot be sorted
        return
    for path, value in found:
        prefix = name + trees.keystr(path)
        if _is_optimizer_state(value):
            for inner, part in trees.tree_flatten_with_path(value)[0]:
                yield Leaf(prefix + trees.keystr(inner), part, trees.keystr(inner).lstrip("."))
        else:
            yield Leaf(prefix, value, None)


def arrays(tree: Any, name: str = "") -> list[Leaf]:
    return [leaf for leaf in leaves(tree, name) if is_array(leaf.value)]


def shapes(tree: Any) -> tuple[Shape, ...]:
    return tuple(tuple(leaf.value.shape) for leaf in arrays(tree))


def is_array(value: Any) -> bool:
    numpy, jax = sys.modules["numpy"], sys.modules["jax"]
    if issubclass(type(value), (numpy.ndarray, numpy.generic)):
        return value.dtype.kind not in "OSU"
    return type(value).__module__.startswith("jax") and isinstance(value, jax.Array)


def is_traced(value: Any) -> bool:
    return issubclass(type(value), sys.modules["jax"].core.Tracer)


def is_key(array: Any) -> bool:
    return str(array.dtype).startswith("key<") or (str(array.dtype) == "uint32" and array.shape[-1:] == (2,))


def print_of(array: Any) -> Print | None:
    """Runs no JAX operation, as a trace may be under way. Of an array across hosts, it reads this host's part."""
    array = getattr(array, "_base_array", array)  # a typed key's bits
    if is_traced(array):
        return None
    if not getattr(array, "is_fully_addressable", True):
        return None if array.is_deleted() else of_array([shard.data for shard in array.addressable_shards])
    return of_array(array)


def _is_optimizer_state(value: Any) -> bool:
    kind = type(value)
    # Lookahead's pair of fast and slow weights is Optax's class too, and so is an optimizer itself.
    return kind.__module__.startswith("optax.") and kind.__name__.endswith("State")
