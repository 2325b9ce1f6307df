"""The adapter for Keras 3: follows `fit` through its list of callbacks, without adding one."""

from __future__ import annotations

import sys
from typing import Any

from . import variables
from .array_prints import change, epsilon, is_float, of_array
from .patching import around, before, path_of, when_imported
from .recorder import Json, Recorder, plain_state
from .torch_prints import Print


def install(recorder: Recorder) -> None:
    when_imported("keras", lambda keras: _Hooks(keras, recorder).install())


class _Hooks:
    def __init__(self, keras: Any, recorder: Recorder) -> None:
        self._keras, self._recorder = keras, recorder
        self._epoch = self._passes = 0
        self._record: Json | None = None
        self._last_loaded: str | None = None

    def install(self) -> None:
        saving = sys.modules.get("keras.src.saving.saving_lib")
        if not saving or not hasattr(self._keras, "ops"):  # Keras 2
            return
        callbacks = self._keras.callbacks.CallbackList
        before(callbacks, "on_epoch_begin", self._before_epoch)
        around(callbacks, "on_train_batch_begin", self._begin_step)
        before(callbacks, "on_train_batch_end", self._end_step)
        for name in ("save_model", "save_weights_only"):
            before(saving, name, self._before_save)
        before(saving, "load_model", lambda filepath, *_, **__: self._before_load(filepath))
        before(saving, "load_weights_only", lambda model, filepath, *_, **__: self._before_load(filepath))
        if legacy := sys.modules.get("keras.src.legacy.saving.legacy_h5_format"):
            before(legacy, "save_model_to_hdf5", self._before_save)

    def _before_epoch(self, callbacks: Any, epoch: int, *_: object, **__: object) -> None:
        self._epoch, self._passes = int(epoch), self._passes + 1

    def _begin_step(self, notify: Any, callbacks: Any, /, *args: Any, **kwargs: Any) -> None:
        notify(callbacks, *args, **kwargs)  # first, as a callback may set the rate
        model = _model_of(callbacks)
        # A loop of the user's own may call the callbacks too, and keep the state elsewhere.
        is_fitting = any(
            frame.f_code.co_name == "fit" and frame.f_globals.get("__name__", "").startswith("keras.")
            for frame in variables.frames()
        )
        if not is_fitting or getattr(model, "optimizer", None) is None:
            return
        path, self._last_loaded = self._last_loaded, None
        if path and any(self._numpy(value).any() for each, value in _state(model)[2] if each.name == "iteration"):
            self._recorder.restores(path)
        self._record = self._describe(model, callbacks) if self._recorder.begins_step(self._passes) else None
        self._recorder.is_in_a_step = True

    def _end_step(self, callbacks: Any, *_: object, **__: object) -> None:
        record, self._record, self._recorder.is_in_a_step = self._record, None, False
        if record:
            after = [self._print(value) for _, value in _state(_model_of(callbacks))[0]]
            self._recorder.ends_step({**record, "gradients": list(map(change, record["weights"], after))})

    def _describe(self, model: Any, callbacks: Any) -> Json:
        trained, others, slots = _state(model)
        found = list(variables.reachable())
        record = plain_state(found)
        place = [found[0].file, found[0].row] if found else ["", 0]
        record["variables"]["fit's epoch"] = [self._epoch, *place]
        record.update(roles={}, held={})
        for callback in callbacks.callbacks:
            for key, value in variables.attributes(callback).items():
                if key in ("best", "wait", "cooldown_counter") and (value is None or hasattr(value, "__float__")):
                    name = f"{type(callback).__name__}.{key}"
                    record["variables"][name] = [value if type(value) in (int, type(None)) else float(value), *place]
                    record["roles"].update({name: "best score"} if key == "best" else {})
        # Layers are numbered as they are made, so a variable's path may be another after a resume.
        for index, (variable, value) in enumerate(others):
            name = f"model.non_trainable_variables[{index}]"
            if variable.name != "seed_generator_state":
                record["held"][name] = self._print(value)
            elif known := self._print(value):
                record["random"][f"the seed state `{name}`"] = known[0]
        rates = [value for variable, value in slots if variable.name == "learning_rate"]
        return {
            **record,
            "names": [f"model.{variable.path}" for variable, _ in trained],
            "weights": [self._print(value) for _, value in trained],
            "optimizer": {
                f"the optimizer.variables[{index}]": self._print(value)
                for index, (variable, value) in enumerate(slots)
                if variable.name != "learning_rate"
            },
            "rates": [float(self._numpy(rate)) for rate in rates],
            "on_cpu": all("cpu" in str(getattr(value, "device", "cpu")).lower() for _, value in trained),
            "epsilon": epsilon([variable for variable, _ in trained]),
        }

    def _before_save(self, model: Any, filepath: Any, *_: object, **__: object) -> None:
        weights = enumerate(getattr(model, "weights", ()))
        contents = {
            "training_state": getattr(model, "optimizer", None) is not None,
            "has_weights": True,
            "weights": {f"weights[{index}]": self._print(each.value) for index, each in weights if is_float(each)},
            "counters": {},
        }
        if "://" in str(filepath):
            self._recorder.refuse("save a checkpoint to", str(filepath))
        self._recorder.saves(path_of(filepath), contents)

    def _before_load(self, filepath: Any) -> None:
        self._last_loaded = path_of(filepath)

    def _numpy(self, value: Any) -> Any:
        return self._keras.ops.convert_to_numpy(value)

    def _print(self, value: Any) -> Print | None:
        try:
            return of_array(self._numpy(value))
        except (RuntimeError, TypeError, ValueError):
            return None


def _model_of(callbacks: Any) -> Any:
    """Not by the property, which copies the state back into the model."""
    return variables.attributes(callbacks).get("_model")


def _state(model: Any) -> list[list[tuple[Any, Any]]]:
    """The trainable, the other and the optimizer's variables, with their values. On JAX, `fit` keeps those apart."""
    groups = {
        "trainable_variables": model.trainable_variables,
        "non_trainable_variables": model.non_trainable_variables,
        "optimizer_variables": model.optimizer.variables,
    }
    apart = {} if getattr(model, "_jax_state_synced", True) else model._jax_state or {}
    return [
        [(each, apart[name][index] if name in apart else each.value) for index, each in enumerate(group)]
        for name, group in groups.items()
    ]
