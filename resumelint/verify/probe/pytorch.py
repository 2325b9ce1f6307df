"""The adapter for torch: hooks its optimizers, modules, loaders and savers, and reports them to the recorder."""

from __future__ import annotations

import os
import sys
import weakref
from typing import Any

from . import variables
from .patching import before, path_of, when_imported
from .recorder import Json, Recorder
from .torch_prints import Print
from .torch_state import Describer, parameters

_MOST_BATCHES = 16
_CHECKPOINT_LIBRARY = os.path.join("torch", "distributed", "checkpoint", "")


def install(recorder: Recorder) -> None:
    when_imported("torch", lambda torch: _Hooks(torch, recorder).install())


class _Hooks:
    def __init__(self, torch: Any, recorder: Recorder) -> None:
        self._torch, self._recorder = torch, recorder
        self._describe = Describer(torch)
        self._met: weakref.WeakSet[Any] = weakref.WeakSet()
        self._stepping: Any = None
        """The frame of the step that is under way."""
        self._record: Json | None = None
        self._batches: list[Print] = []
        self._scale: float | None = None
        self._passes = _Passes()
        self._last_loaded: str | None = None
        self._is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", bool)

    def install(self) -> None:
        torch, hooks = self._torch, sys.modules["torch.optim.optimizer"]
        uncompiled = getattr(torch, "_disable_dynamo", lambda function: function)
        hooks.register_optimizer_step_pre_hook(uncompiled(lambda optimizer, *_: self._before_step(optimizer)))
        hooks.register_optimizer_step_post_hook(uncompiled(lambda optimizer, *_: self._after_step(optimizer)))
        torch.nn.modules.module.register_module_forward_pre_hook(lambda _, inputs: self._before_forward(inputs))
        before(torch.optim.Optimizer, "state_dict", lambda _: self._recorder.captures(training_state=True))
        before(torch.optim.Optimizer, "load_state_dict", self._before_restore)
        before(sys.modules[torch.cuda.amp.GradScaler.step.__module__].GradScaler, "step", self._before_scaled_step)
        before(torch.utils.data.dataloader._BaseDataLoaderIter, "__next__", self._passes.draw)
        before(torch.jit, "save", lambda m, f, *_, **__: self._before_save(m, f))
        before(torch.serialization, "save", lambda obj, f, *_, **__: self._before_save(obj, f))
        before(torch.serialization, "load", lambda f, *_, **__: self._before_load(f))
        when_imported("torch.distributed.checkpoint.filesystem", self._hook_distributed_checkpoint)
        torch.save, torch.load = torch.serialization.save, torch.serialization.load
        when_imported("safetensors.torch", self._hook_safetensors)

    def _hook_safetensors(self, module: Any) -> None:
        before(module, "save_file", lambda tensors, filename, *_, **__: self._before_save(tensors, filename))

    def _hook_distributed_checkpoint(self, module: Any) -> None:
        before(module.FileSystemReader, "read_data", lambda reader, *_, **__: self._before_load(reader.path))

    def _before_step(self, optimizer: Any) -> None:
        stack = list(variables.frames())
        # An optimizer that wraps another steps twice, and distributed checkpoint takes a step to make empty state.
        if any(frame is self._stepping or _CHECKPOINT_LIBRARY in frame.f_code.co_filename for frame in stack):
            return
        self._stepping = _step_frame(stack)
        if optimizer not in self._met:
            self._met.add(optimizer)
            self._describe.meet(optimizer)
        distributed = self._torch.distributed
        if distributed.is_available() and distributed.is_initialized():
            self._recorder.rank = distributed.get_rank()
        watched = self._recorder.begins_step(self._passes.current())
        self._record = self._describe.before_step(optimizer) if watched else None

    def _after_step(self, optimizer: Any) -> None:
        if _step_frame(list(variables.frames())) is not self._stepping:
            return
        record, batches = self._record, self._batches
        self._stepping, self._record, self._batches = None, None, []
        if record is not None:
            # Only now, since a closure computes the gradients inside the step.
            gradients = [None if p.grad is None else self._describe.print(p.grad) for p in parameters(optimizer)]
            scale = None if self._scale is None else float(self._scale)
            self._recorder.ends_step({**record, "gradients": gradients, "batches": batches, "scale": scale})

    def _before_forward(self, inputs: tuple[Any, ...]) -> None:
        """A batch is what goes into a module with gradients on, and was not computed from the weights."""
        if self._is_compiling() or not self._recorder.watching:
            return
        torch = self._torch
        if not torch.is_grad_enabled() or torch.jit.is_tracing() or torch._C._len_torch_dispatch_stack():
            return
        for tensor in inputs:
            if type(tensor) is torch.Tensor and not tensor.requires_grad and len(self._batches) < _MOST_BATCHES:
                batch = self._describe.print(tensor)
                if batch and batch not in self._batches:
                    self._batches.append(batch)

    def _before_scaled_step(self, scaler: Any, *_: object, **__: object) -> None:
        self._scale = getattr(scaler, "_scale", None)  # stays a tensor, as reading it would wait for the device

    def _before_save(self, saved: Any, target: Any) -> None:
        path = path_of(target)
        contents = self._describe.contents(saved)
        if contents["has_weights"] or contents["training_state"]:
            self._batches = []  # those before a save are not drawn again after a resume
            self._recorder.saves(path, contents)
        elif path is not None:
            sys.audit("open", path, "w", os.O_WRONLY)
        else:
            self._recorder.captures(training_state=False)  # pickle saves a tensor in this way

    def _before_load(self, source: Any) -> None:
        self._last_loaded = path_of(source) or self._last_loaded

    def _before_restore(self, optimizer: Any, state_dict: Any) -> None:
        # Libraries also pass an optimizer its own empty state, to move it to a device.
        if self._last_loaded and (state_dict.get("state") or not _in_library_setup()):
            self._recorder.restores(self._last_loaded)


class _Passes:
    """Tells which pass over a DataLoader feeds the steps. A new one is a new epoch."""

    def __init__(self) -> None:
        self._begun = 0
        self._current: int | None = None
        self._known: weakref.WeakKeyDictionary[Any, tuple[int, int]] = weakref.WeakKeyDictionary()
        self._drawn: list[int] = []

    def draw(self, iterator: Any) -> None:
        position = getattr(iterator, "_num_yielded", 0)
        number, last = self._known.get(iterator, (0, sys.maxsize))
        if position < last:  # persistent workers use one iterator for every pass
            number = self._begun = self._begun + 1
        self._known[iterator] = number, position
        if number not in self._drawn[-1:]:
            self._drawn.append(number)

    def current(self) -> int | None:
        """Evaluation draws between two steps too, but before the batch that the step trains on."""
        if self._drawn:
            self._current, self._drawn = self._drawn[-1], []
        return self._current


def _step_frame(stack: list[Any]) -> Any:
    """The frame of torch's wrapper round `step`, which calls both hooks."""
    return next((frame for frame in stack if frame.f_globals.get("__name__") == "torch.optim.optimizer"), None)


def _in_library_setup() -> bool:
    caller = next(frame for frame in variables.frames() if "_resumelint_probe" not in frame.f_globals["__name__"])
    return not variables.is_users(caller.f_code.co_filename)
