"""Describes a JAX step by what goes into it and comes out: which arrays are weights, optimizer state or a batch."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any

from . import variables
from .array_prints import change, epsilon, is_float
from .jax_trees import Leaf, Shape, arrays, is_array, is_key, is_traced, leaves, print_of
from .recorder import Json, plain_state
from .torch_prints import Print

_MOST_BATCHES, _LONGEST_TREE = 16, 2000
Trained = Sequence[tuple[Shape, ...]]
"""The shapes of each tree that is trained."""


class StepState:
    """The inputs are read at once, since the call may be given their memory. Only its end tells what they are."""

    def __init__(self, inputs: list[Leaf], frame: FrameType) -> None:
        self._found = list(variables.reachable(frame))
        self._trees = {each.name: tree for each in self._found if (tree := _tree_of(each))}
        self._prints: dict[int, Print | None] = {}
        known: dict[int, Leaf] = {}
        # What was just restored may also stand in a plain dict, where nothing marks it as the optimizer's.
        for leaf in sorted((leaf for tree in self._trees.values() for leaf in tree), key=lambda leaf: not leaf.slot):
            known.setdefault(id(leaf.value), leaf)
        # NNX and Equinox hand `jit` flat lists, so only the user's own variables tell names and optimizer state.
        is_flat = not any(leaf.slot for leaf in inputs)
        self._inputs = []
        for leaf in inputs:
            named = known.get(id(leaf.value), leaf)
            self._inputs.append(Leaf(named.name, leaf.value, named.slot if is_flat else leaf.slot))
            self._print(leaf)
        self._plain = plain_state(self._found)
        self._add_keys_and_counters()
        self._on_cpu = sys.modules["jax"].default_backend() == "cpu"

    def record(self, trained: Trained, outputs: Any) -> Json:
        free = [leaf for leaf in self._inputs if not leaf.slot and not is_key(leaf.value)]
        weights = _weights([leaf for leaf in free if is_float(leaf.value)], trained)
        taken, sizes = {id(leaf.value) for leaf in weights}, {leaf.value.shape for leaf in weights}
        rest = [leaf for leaf in free if id(leaf.value) not in taken and leaf.value.ndim]
        carried = {id(leaf.value) for leaf in rest if _is_like_a_weight(leaf.value, sizes)}
        batches = [self._print(leaf) for leaf in rest if id(leaf.value) not in carried]
        return {
            **self._plain,
            "names": [leaf.name for leaf in weights],
            "weights": [self._print(leaf) for leaf in weights],
            "gradients": list(self._changes(weights, outputs)),
            "optimizer": self._optimizer(),
            "batches": [batch for batch in batches if batch][-_MOST_BATCHES:],
            "held": dict(self._held(weights, carried)),
            "on_cpu": self._on_cpu,
            "epsilon": epsilon([leaf.value for leaf in weights]),
        }

    def _print(self, leaf: Leaf) -> Print | None:
        if id(leaf.value) not in self._prints:
            self._prints[id(leaf.value)] = print_of(leaf.value)
        return self._prints[id(leaf.value)]

    def _add_keys_and_counters(self) -> None:
        for variable in self._found:
            for leaf in self._trees.get(variable.name, ()) if variable.depth <= 1 else ():
                is_number = not leaf.value.ndim and not leaf.slot
                if (is_key(leaf.value) or is_number) and (known := self._print(leaf)):
                    if is_key(leaf.value):
                        self._plain["random"][f"`{leaf.name}`"] = known[0]
                    elif math.isfinite(known[-1]):
                        value = known[-1] if is_float(leaf.value) else int(known[-1])
                        self._plain["variables"].setdefault(leaf.name, [value, variable.file, variable.row])

    def _optimizer(self) -> Json:
        state: Json = {}
        for leaf in self._inputs:
            if leaf.slot:
                key = f"the optimizer.{leaf.slot}"
                state[f"{key} ({len(state)})" if key in state else key] = self._print(leaf)
        return state

    def _changes(self, weights: list[Leaf], outputs: Any) -> Iterator[Print | None]:
        """A weight's successor is the output that is nearest to it. One that is far off is a gradient or an update."""
        results: dict[Shape, list[Print]] = {leaf.value.shape: [] for leaf in weights}
        for leaf in arrays(outputs):
            if leaf.value.shape in results and is_float(leaf.value) and (known := print_of(leaf.value)):
                results[leaf.value.shape].append(known)
        for leaf in weights:
            old = self._print(leaf)
            gaps = [(math.dist(old[2:], new[2:]), new) for new in results[leaf.value.shape]] if old else []
            gap, new = min(gaps, default=(0.0, None))
            yield change(old, new) if old and gap < math.hypot(*old[2:]) / 2 else new

    def _held(self, weights: list[Leaf], carried: set[int]) -> Iterator[tuple[str, Print | None]]:
        """Statistics that pass through the step, and each of the user's trees that is shaped like the weights."""
        sizes, names = sorted(leaf.value.shape for leaf in weights), {leaf.name for leaf in weights}
        for tree in self._trees.values():
            is_copy = sorted(leaf.value.shape for leaf in tree) == sizes
            for leaf in tree:
                is_kept = id(leaf.value) in carried or (is_copy and _is_like_a_weight(leaf.value, {leaf.value.shape}))
                if is_kept and not leaf.slot and leaf.name not in names:
                    yield leaf.name, self._print(leaf)


def contents(saved: Any, trained: Trained) -> Json:
    """Whether a save holds weights or an optimizer's state, the weights' fingerprints, and its counters."""
    found = list(leaves(saved))
    sizes = {shape for tree in trained for shape in tree}
    floats = [leaf for leaf in found if is_array(leaf.value) and is_float(leaf.value) and not leaf.slot]
    weights = [leaf for leaf in floats if leaf.value.shape in sizes or leaf.value.shape[1:] in sizes - {()}]
    present = {leaf.value.shape[axes:] for leaf in weights for axes in (0, 1)}
    if not any(present.issuperset(tree) for tree in trained):  # such as predictions that are shaped like a bias
        weights = []
    # In plain dicts, an optimizer's state shows only as more arrays of the weights' shapes.
    has_moments = bool(weights) and len(weights) >= 2 * sum(map(len, trained))
    return {
        "training_state": has_moments or any(leaf.slot for leaf in found),
        "has_weights": bool(weights),
        "weights": {leaf.name: print_of(leaf.value) for leaf in weights if leaf.value.shape in sizes - {()}},
        "counters": {leaf.name: leaf.value for leaf in found[:_LONGEST_TREE] if type(leaf.value) is int},
    }


def _tree_of(variable: variables.Variable) -> list[Leaf]:
    value = variable.value
    if variable.depth > 2 or (type(value) in (list, tuple, dict) and len(value) > _LONGEST_TREE):
        return []
    return [leaf for leaf in arrays(value, variable.name) if not is_traced(leaf.value)]


def _is_like_a_weight(array: Any, sizes: set[Shape]) -> bool:
    return array.shape in sizes and array.ndim > 0 and is_float(array) and type(array).__module__ != "numpy"


def _weights(floats: list[Leaf], trained: Trained) -> list[Leaf]:
    chosen: dict[int, Leaf] = {}
    for wanted in trained:
        chosen.update((index, floats[index]) for index in _places(floats, wanted))
    return [chosen[index] for index in sorted(chosen)]


def _places(floats: list[Leaf], wanted: tuple[Shape, ...]) -> Sequence[int]:
    """The first run of arrays with the wanted shapes. Under `pmap` or `vmap` each has one more axis."""
    views = [tuple(tuple(leaf.value.shape[axes:]) for leaf in floats) for axes in (0, 1)]
    for sizes in views:
        for start in range(len(sizes)):
            if sizes[start : start + len(wanted)] == wanted:
                return range(start, start + len(wanted))
    # Frozen weights or statistics lie between them.
    sizes = next((sizes for sizes in views if set(wanted) <= set(sizes)), ())
    return [index for index, shape in enumerate(sizes) if shape and shape in wanted]
