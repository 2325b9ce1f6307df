"""The adapter for JAX, which has no hook for a step.

A step is an outermost call that runs an Optax update: of a jitted function, of a loop such as `scan`, or of the update
itself. In a program that makes no Optax optimizer, it is one that takes a gradient. Tracing shows which calls those
are, and it is over before the call computes anything. Nothing is added to what is traced.
"""

from __future__ import annotations

import functools
import operator
import sys
import threading
import types
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import jax_trees
from .jax_state import StepState
from .jax_trees import Leaf, Shape
from .patching import around, when_imported
from .recorder import Recorder

_UPDATE, _GRADIENT = "update", "gradient"
Deeds = dict[tuple[str, tuple[Shape, ...]], None]
"""What a call does, in order: each update or gradient, with the shapes of its tree."""


@dataclass
class _Call:
    inputs: Any
    frame: types.FrameType
    deeds: Deeds = field(default_factory=dict)
    is_step: bool = False
    state: StepState | None = None

    def trees(self, kind: str) -> list[tuple[Shape, ...]]:
        return [shapes for each, shapes in self.deeds if each == kind]


class _Thread(threading.local):
    def __init__(self) -> None:
        self.calls: list[_Call] = []
        self.is_updating = False
        self.differentiated: list[Leaf] = []
        """What went into the last gradient, where a call of its own then makes the update."""


class Steps:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._thread = recorder, _Thread()
        self._has_optimizer = False
        self._traced: weakref.WeakKeyDictionary[Any, dict[Any, Deeds]] = weakref.WeakKeyDictionary()
        self._lowered: dict[Any, Deeds] = {}
        self.trained: dict[tuple[Shape, ...], None] = {}
        """The shapes of each tree that a step has trained."""

    def install(self) -> None:
        when_imported("jax", self._hook_jax)
        when_imported("optax", self._hook_optax)

    def _hook_jax(self, jax: Any) -> None:
        for name in ("jit", "pmap"):
            around(jax, name, self._compile)
        for name in ("grad", "value_and_grad"):
            around(jax, name, self._differentiate)
        for name in ("scan", "fori_loop", "while_loop"):
            around(jax.lax, name, self._loop)
        around(jax.stages.Compiled, "__call__", self._call_compiled)

    def _hook_optax(self, optax: Any) -> None:
        make = optax.GradientTransformation.__new__

        def new(cls: type, init: Any, update: Any) -> Any:
            self._has_optimizer = True
            return make(cls, init, _wrapped(update, functools.partial(self._update, update)))

        optax.GradientTransformation.__new__ = staticmethod(new)
        around(optax.MultiSteps, "update", lambda update, own, *a, **k: self._update(update.__get__(own), *a, **k))

    def _compile(self, transform: Any, /, *args: Any, **options: Any) -> Any:
        made = transform(*args, **options)
        function = args[0] if args else options.get("fun")
        if function is None:  # `@jax.jit(static_argnums=0)`
            return lambda function: self._compile(transform, function, **options)
        has_static = any(name.startswith("static_") and value not in (None, ()) for name, value in options.items())
        return _Jitted(self, made, self._known(function), has_static)

    def _known(self, function: Any) -> dict[Any, Deeds]:
        """JAX traces a function once, however often it is wrapped."""
        return self._traced.setdefault(function, {}) if type(function) is types.FunctionType else {}

    def _loop(self, loop: Any, /, *args: Any, **kwargs: Any) -> Any:
        body = [each for each in (*args, *kwargs.values()) if type(each) is types.FunctionType][-1:]
        return self.run(loop, args, kwargs, self._known(body[0]).setdefault(None, {}) if body else {})

    def _differentiate(self, transform: Any, /, *args: Any, **options: Any) -> Any:
        function = transform(*args, **options)
        numbers = args[1] if len(args) > 1 else options.get("argnums", 0)

        def differentiate(*inputs: Any, **named: Any) -> Any:
            places = [numbers] if isinstance(numbers, int) else numbers
            shapes = jax_trees.shapes([inputs[place] for place in places if place < len(inputs)])
            return self.run(function, inputs, named, {(_GRADIENT, shapes): None})

        return _wrapped(function, differentiate)

    def _update(self, update: Any, /, *args: Any, **kwargs: Any) -> Any:
        thread = self._thread
        if thread.is_updating:  # a link of a chain
            return update(*args, **kwargs)
        deeds: Deeds = {(_UPDATE, jax_trees.shapes(args[0] if args else kwargs.get("updates"))): None}
        thread.is_updating = True
        try:
            # The gradients are left out, or they would be taken for the weights.
            return self.run(update, args, kwargs, deeds, inputs=(args[1:], kwargs.get("state"), kwargs.get("params")))
        finally:
            thread.is_updating = False

    def lower(self, lower: Any, args: Any, kwargs: Any, deeds: Deeds) -> Any:
        """Tracing ahead of time is no step. What is compiled from it is known by the trees that go in and out."""
        lowered = self.run(lower, args, kwargs, deeds, inputs=())
        if deeds:
            self._lowered[lowered.in_tree, lowered.out_tree] = deeds
        return lowered

    def _call_compiled(self, call: Any, compiled: Any, /, *args: Any, **kwargs: Any) -> Any:
        deeds = self._lowered.get((compiled.in_tree, compiled.out_tree), {})
        return self.run(call, (compiled, *args), kwargs, deeds)

    def run(self, function: Any, args: Any, kwargs: Any, deeds: Deeds, inputs: Any = None) -> Any:
        """Make a call that is known to do `deeds`, and add to them what its tracing shows."""
        thread = self._thread
        call = _Call((args, kwargs) if inputs is None else inputs, sys._getframe(1), deeds)
        thread.calls.append(call)
        try:
            if deeds:
                for outer in thread.calls[:-1]:
                    outer.deeds.update(deeds)
                self._begin(thread.calls[0])
            outputs = function(*args, **kwargs)
        finally:
            thread.calls.pop()
        if call.is_step:
            trained = call.trees(_UPDATE) or call.trees(_GRADIENT)
            self.trained.update(dict.fromkeys(trained))
            if call.state:
                self._recorder.ends_step(call.state.record(trained, outputs))
        elif deeds and not thread.calls and not self._recorder.is_in_a_step:
            thread.differentiated = [leaf for leaf in _arrays(call) if not jax_trees.is_traced(leaf.value)]
        return outputs

    def _begin(self, call: _Call) -> None:
        if call.is_step or self._recorder.is_in_a_step or not call.trees(_UPDATE if self._has_optimizer else _GRADIENT):
            return
        inputs = _arrays(call)
        if not inputs or any(jax_trees.is_traced(leaf.value) for leaf in inputs):  # as under `eval_shape`
            return
        call.is_step = True
        earlier, self._thread.differentiated = self._thread.differentiated, []
        jax = sys.modules["jax"]
        if jax.process_count() > 1:
            self._recorder.rank = jax.process_index()
        if self._recorder.begins_step(None):
            call.state = StepState(inputs if call.trees(_GRADIENT) else earlier + inputs, call.frame)


class _Jitted:
    """Stands for what `jit` or `pmap` returns, whose class is native and cannot be patched."""

    def __init__(self, steps: Steps, jitted: Any, known: dict[Any, Deeds], has_static: bool) -> None:
        functools.update_wrapper(self, jitted, updated=())
        self.__dict__.update(__wrapped__=getattr(jitted, "__wrapped__", jitted))
        self.__steps, self.__jitted, self.__known, self.__has_static = steps, jitted, known, has_static

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__steps.run(self.__jitted, args, kwargs, self.__deeds(args, kwargs))

    def lower(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__steps.lower(self.__jitted.lower, args, kwargs, self.__deeds(args, kwargs))

    def __deeds(self, args: Any, kwargs: Any) -> Deeds:
        """One function may train or evaluate, by a static argument."""
        found = [leaf.value for leaf in jax_trees.leaves((args, kwargs))] if self.__has_static else []
        modes = (each if type(each) in (bool, str) else each.__code__ for each in found if type(each) in _MODES)
        return self.__known.setdefault(tuple(modes) or None, {})

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__jitted, name)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __deepcopy__(self, memo: object) -> _Jitted:
        return self

    def __reduce__(self) -> Any:
        return operator.getitem, ((self.__jitted,), 0)

    def __repr__(self) -> str:
        return repr(self.__jitted)


_MODES = (bool, str, types.FunctionType)


def _arrays(call: _Call) -> list[Leaf]:
    return jax_trees.arrays(call.inputs, "arguments")


def _wrapped(original: Any, call: Callable[..., Any]) -> Any:
    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return call(*args, **kwargs)

    return wrapper
