"""What a call may do to training, by the library models."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Flag, auto
from functools import cache, reduce
from operator import or_
from typing import TYPE_CHECKING

from resumelint.libraries.models import CallModel, ClassModel, Models


class Effect(Flag):
    """Something that code may do. Nothing is known yet of a method's receiver, so its name has to tell."""

    NONE = 0
    BUILD = auto()
    """Makes or registers training state other than a network."""
    SEED = auto()
    STEP = auto()
    SAVE = auto()
    CAPTURE = auto()
    LOAD = auto()
    """Reads a checkpoint."""
    RESTORE = auto()
    DRAW = auto()
    FIT = auto()
    """Hands training to a library, if the receiver is a TRAINER."""
    TRAINER = auto()
    """Names a library's class that trains."""
    POSITION = auto()
    """Names a library's class that keeps a position in data."""
    REGISTERED = auto()
    """Has a library save or load all that was registered with it."""
    WRITE_DATA = auto()
    SET_EPOCH = auto()
    MUTATE = auto()
    """Changes a tensor in place."""
    LAUNCH = auto()
    """Has a library call a function: in a process, or on a signal."""
    READ = auto()
    """Reads a file that is more often settings or weights than a checkpoint."""
    COPY = auto()
    DATA = auto()
    USE = auto()
    """Takes a network's parameters."""
    SETTING = auto()
    """Reads the options, the rank or a folder's listing."""
    REGISTRY = auto()
    """Names a registry of classes or functions."""
    BY_NAME = auto()
    """Imports code by a name, which a config may give."""
    CONFIGURED = auto()
    """Is started with a config of the project's."""
    SHOW = auto()
    LOOP = auto()
    ADVANCE = auto()
    """Takes only some of an iterator's items."""

    ON_STATE = BUILD | SEED | STEP | SAVE | CAPTURE | LOAD | RESTORE | WRITE_DATA | SET_EPOCH | MUTATE | LAUNCH
    """Builds, changes, saves or restores training state."""

    if not TYPE_CHECKING:  # Flag's own operators take a microsecond, and summaries are asked millions of times
        __hash__ = object.__hash__
        __and__, __or__, __contains__ = cache(Flag.__and__), cache(Flag.__or__), cache(Flag.__contains__)


IMPORTERS = ("importlib.import_module", "pkgutil.resolve_name", "pydoc.locate")
"""The functions of the standard library that import by name."""
_NONE = Effect.NONE
_OF_CALLS = {
    Effect.BUILD: "prepare create_tree register add_hook keep_arguments",
    Effect.SEED: "seed",
    Effect.STEP: "step gradient step_tree backward step_prepared",
    Effect.SAVE: "save save_objects save_tree save_weights save_fit delegate_save",
    Effect.SAVE | Effect.REGISTERED: "save_registered",
    Effect.CAPTURE: "capture split",
    Effect.LOAD: "load load_tree load_into",
    Effect.RESTORE: "restore load_objects",
    Effect.RESTORE | Effect.REGISTERED: "load_registered",
    Effect.LOAD | Effect.READ: "load_compiled",
    Effect.DRAW: "draw",
    Effect.FIT: "fit fit_managed fit_compiled",
    Effect.FIT | Effect.TRAINER: "command_line",
    Effect.BY_NAME | Effect.REGISTRY: "instantiate locate",
    Effect.CONFIGURED: "config_main",
    Effect.SET_EPOCH: "set_epoch",
    Effect.MUTATE: "mutate",
    Effect.LAUNCH: "launch handler",
    Effect.READ: "delegate_load load_weights",
    Effect.COPY: "deepcopy",
    Effect.DATA: "transform",
    Effect.USE: "use",
    Effect.SETTING: "rank newest_number listing",
    Effect.SHOW: "show",
    Effect.ADVANCE: "skip",
}
_OF_CALL = {word: effect for effect, words in _OF_CALLS.items() for word in words.split()}
_OF_ROLE = {"model": Effect.NONE, "dataset": Effect.DATA, "settings": Effect.SETTING}
# On a receiver that is not known, methods such as `update`, `apply` and `map` are seldom those of a modelled class.
_NEEDS_ITS_CLASS = ("mutate", "launch", "transform", "use")
_SETTINGS_FORMATS = ("json", "yaml")


def combined(effects: Iterable[Effect]) -> Effect:
    return reduce(or_, [each for each in effects if each is not _NONE], _NONE)


class Effects:
    """The effects of names, under one set of models."""

    def __init__(self, models: Models) -> None:
        self.models = models
        self._of_name: dict[str, Effect] = {"builtins.next": Effect.ADVANCE} | dict.fromkeys(IMPORTERS, Effect.BY_NAME)
        self.of_method = {name: self._of_call(name, call) for name, call in models.methods.items()}
        self.of_method["zero_grad"] = Effect.STEP
        for cls in models.classes.values():
            for name, call in cls.methods.items():
                is_told = call.effect not in _NEEDS_ITS_CLASS or cls.role == "manager"
                if is_told and "common-name" not in call.traits and (call.effect, name) != ("load_into", "load"):
                    self.of_method[name] = self.of_method.get(name, Effect.NONE) | self._of_call(name, call)

    def of_names(self, names: Iterable[str]) -> Effect:
        return combined(map(self.of_name, names))

    def of_name(self, dotted: str) -> Effect:
        """Of a library's function or class. A module counts as the classes that `getattr` could take from it."""
        if dotted not in self._of_name:
            name = self.models.resolve(dotted.removesuffix(".__dict__"))
            model = self.models.find(name) or self.models.find(f"{name}.Any")
            if isinstance(model, ClassModel):
                self._of_name[dotted] = _of_class(model)
            else:
                self._of_name[dotted] = self._of_call(name, model) if model else Effect.NONE
        return self._of_name[dotted]

    def _of_call(self, name: str, call: CallModel) -> Effect:
        if call.effect == "build":
            return combined(_of_class(self.models.classes[each]) for each in call.of if each in self.models.classes)
        if call.effect == "note":
            return Effect.WRITE_DATA if "optimize" in call.of else Effect.SETTING
        if call.effect == "fit" and "." in name:
            return Effect.FIT | Effect.TRAINER
        if call.effect == "load" and name.partition(".")[0] in _SETTINGS_FORMATS:
            return Effect.READ
        return _OF_CALL.get(call.effect, Effect.NONE)


def _of_class(cls: ClassModel) -> Effect:
    effect = _OF_ROLE.get(cls.role, Effect.BUILD)
    methods = combined(_OF_CALL.get(call.effect, Effect.NONE) for call in cls.methods.values())
    if methods & Effect.FIT or "callback" in cls.traits:
        effect |= Effect.TRAINER
    if "stateful" in cls.traits or "rebuilds-loaders" in cls.traits:
        effect |= Effect.POSITION
    if "runs-handlers" in cls.traits:  # the name of the method that starts it is too common to tell
        effect |= Effect.TRAINER | Effect.FIT
    if "holds-objects" in cls.traits:  # and so is that of the one that restores
        effect |= Effect.RESTORE
    if "registry" in cls.traits:
        effect |= Effect.REGISTRY
    if "iterable" in cls.traits:
        effect |= Effect.BUILD
    return effect | Effect.DRAW if "draws" in cls.traits else effect
