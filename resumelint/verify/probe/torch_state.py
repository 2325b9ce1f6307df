"""Describes torch's objects: the state that a step starts from, and what a save holds."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from typing import Any

from . import variables
from .recorder import Json, plain_state
from .torch_prints import Printer, of_number

_ROLES = {
    "Optimizer": "optimizer",
    "LRScheduler": "learning rate",
    "DataLoader": "batches",
    "Sampler": "batches",
    "GradScaler": "loss scale",
}


class Describer:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self.print = Printer(torch)
        self._shapes: set[tuple[int, ...]] = set()
        self._trained: set[int] = set()

    def meet(self, optimizer: Any) -> None:
        for parameter in parameters(optimizer):
            self._shapes.add(tuple(parameter.shape))
            self._trained.add(id(parameter))

    def before_step(self, optimizer: Any) -> Json:
        self.meet(optimizer)
        found = list(variables.reachable())
        held = dict(self._held(found))
        own = parameters(optimizer)
        known = {id(tensor): name for name, tensor in held.items()}
        names = [known.get(id(parameter), f"parameter {index}") for index, parameter in enumerate(own)]
        record = plain_state(found)
        record["random"].update(self._streams(found))
        record["variables"].update(self._scalars(found))
        return {
            **record,
            "names": names,
            "weights": [self.print(parameter) for parameter in own],
            "optimizer": dict(self._optimizer_state(optimizer, own)),
            "rates": [float(group["lr"]) for group in optimizer.param_groups if group.get("lr") is not None],
            "held": {name: self.print(tensor) for name, tensor in held.items() if id(tensor) not in self._trained},
            "roles": {variable.name: role for variable in found if (role := self._role(variable.value))},
            "on_cpu": all(parameter.device.type == "cpu" for parameter in own),
            "epsilon": max((self._torch.finfo(p.dtype).eps for p in own if p.is_floating_point()), default=0.0),
        }

    def contents(self, saved: Any) -> Json:
        """Whether a save holds weights or an optimizer's state, the weights' fingerprints, and its counters."""
        if issubclass(type(saved), self._torch.nn.Module):
            saved = dict(saved.named_parameters())
        leaves = list(_leaves("", saved))
        optimizers = tuple(key.partition("param_groups")[0] for key, _ in leaves if "param_groups" in key)
        inside = tuple(prefix + "state." for prefix in set(optimizers))
        weights = {key: leaf for key, leaf in leaves if self._is_weight(leaf) and not key.startswith(inside)}
        return {
            "training_state": bool(optimizers),
            "has_weights": bool(weights),
            "weights": {key: self.print(leaf) for key, leaf in weights.items() if leaf.dim() > 1},
            "counters": {key: leaf for key, leaf in leaves if type(leaf) is int and key.count(".") < 2},
        }

    def _is_tensor(self, value: Any) -> bool:
        return issubclass(type(value), self._torch.Tensor) and not self._torch.nn.parameter.is_lazy(value)

    def _is_weight(self, value: Any) -> bool:
        return self._is_tensor(value) and value.is_floating_point() and tuple(value.shape) in self._shapes

    def _held(self, found: list[variables.Variable]) -> Iterator[tuple[str, Any]]:
        """Each module's parameters and lasting buffers, and each collection of tensors that are shaped like weights."""
        seen: set[int] = set()
        memory: set[int] = set()
        modules = [each for each in found if issubclass(type(each.value), self._torch.nn.Module)]
        # One with no parameters may be a meter for the logs. If it is more, the gradients show it.
        modules = [each for each in modules if next(each.value.parameters(), None) is not None]
        # A module that holds others comes first, so that a layer is not named after a loop variable.
        for variable in sorted(modules, key=lambda each: -sum(1 for _ in each.value.modules())):
            for prefix, module in variable.value.named_modules(prefix=variable.name):
                passing = getattr(module, "_non_persistent_buffers_set", ())
                for name, tensor in (*module._parameters.items(), *module._buffers.items()):
                    if self._is_tensor(tensor) and name not in passing and id(tensor) not in seen:
                        seen.add(id(tensor))
                        memory.add(_address(tensor))
                        yield f"{prefix}.{name}", tensor
        for variable in found:
            if issubclass(type(variable.value), (dict, list)) and variable.depth <= 2:
                items = variables.parts(variable.value, 2 * len(seen) + len(self._trained))
                copies = [(key, item) for key, item in items if self._is_weight(item)]
                if {tuple(item.shape) for _, item in copies} == self._shapes and len(self._shapes) > 1:
                    # What `state_dict` gives is no copy: it is the module's own memory.
                    yield from ((variable.name + key, item) for key, item in copies if _address(item) not in memory)

    def _optimizer_state(self, optimizer: Any, own: list[Any]) -> Iterator[tuple[str, Any]]:
        inner = variables.attributes(optimizer).get("optim", optimizer)  # ZeroRedundancyOptimizer's shard
        state = {str(index): inner.state.get(parameter) for index, parameter in enumerate(own)}
        for index, group in enumerate(optimizer.param_groups):
            state[f"group {index}"] = {key: group[key] for key in group if key not in ("params", "lr", "initial_lr")}
        for key, leaf in _leaves("", state):
            if self._is_tensor(leaf):
                yield key, self.print(leaf)
            elif isinstance(leaf, (int, float)):
                yield key, of_number(float(leaf))

    def _streams(self, found: list[variables.Variable]) -> Iterator[tuple[str, int]]:
        torch = self._torch
        states = {"torch's generator": torch.get_rng_state()}
        if torch.cuda.is_initialized():
            states["torch's CUDA generator"] = torch.cuda.get_rng_state()
        for variable in found:
            if type(variable.value) is torch.Generator:
                states[f"`{variable.name}`"] = variable.value.get_state()
        for name, state in states.items():
            yield name, zlib.crc32(bytes(state.tolist()))

    def _scalars(self, found: list[variables.Variable]) -> Iterator[tuple[str, list[Any]]]:
        for name, value, file, row, depth in found:
            is_plain = type(value) is self._torch.Tensor and depth <= 1 and not value.requires_grad
            if is_plain and value.dim() == 0 and not value.is_complex() and (known := self.print(value)):
                yield name, [known[-1], file, row]

    def _role(self, value: Any) -> str | None:
        """Which part of a step the object decides."""
        return next((_ROLES[base.__name__] for base in type(value).__mro__ if base.__name__ in _ROLES), None)


def parameters(optimizer: Any) -> list[Any]:
    return [parameter for group in optimizer.param_groups for parameter in group["params"]]


def _address(tensor: Any) -> int:
    try:
        return int(getattr(tensor, "_local_tensor", tensor).data_ptr())
    except RuntimeError:  # a sparse tensor, or a wrapper with no storage
        return id(tensor)


def _leaves(key: str, value: Any, depth: int = 8) -> Iterator[tuple[str, Any]]:
    if depth and isinstance(value, Mapping):
        items = list(value.items())
    elif depth and isinstance(value, (list, tuple)) and len(value) <= 2000:
        items = list(enumerate(value))
    else:
        yield key, value
        return
    for name, item in items:
        yield from _leaves(f"{key}.{name}" if key else str(name), item, depth - 1)
