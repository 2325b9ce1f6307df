"""RSM501: the checkpoint holds objects that `torch.load` refuses by default since torch 2.6."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.logic import Guard
from resumelint.analysis.models import CallModel
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Entry, Event, Kind
from resumelint.analysis.values import (
    UNKNOWN_KEY,
    Carried,
    Class,
    DictValue,
    External,
    ListValue,
    Loaded,
    Object,
    State,
    Term,
    Value,
    constant,
    is_term,
)
from resumelint.rule import Hazard

_NUMERIC = ("+", "-", "*", "/", "max", "min", "any", "keyed", "spliced")


def check(run: Run) -> Iterator[Hazard]:
    for root in run.loaded:
        if not isinstance(root, Loaded) or "weights-only" not in root.event.traits:
            continue
        load, verdict = root.event, run.affected("weights-only-by-default")
        asked = (load.given or {}).get("weights_only")
        if (load.args and load.args.spread) or ("attempt" in load.modes and _has_fallback(run, load)):
            continue
        if (asked is None and verdict.affected is False) or (asked is not None and constant(asked) is not True):
            continue
        for save in (each for each in run.checkpoints.sources(root) if each in run.resume_saves):
            kept = (entry for entry in save.entries if not _is_only_spread(entry))
            found = next(((entry, what) for entry in kept if (what := _refused(run, entry.value, entry.guard))), None)
            if found:
                entry, what = found
                origin = f" ({verdict.origin})" if verdict.affected and asked is None else ""
                fields = {"what": what, "origin": origin}
                yield Hazard(load.place, fields, related=[(entry.place, f"{what} is saved here")], detail=(load, entry))
                break


def _is_only_spread(entry: Entry) -> bool:
    """`dict(settings)` takes the items of the user's object, and leaves the object behind."""
    return entry.keys[-1:] == (UNKNOWN_KEY,) and isinstance(entry.value, Object) and entry.value.cls is not None


def _has_fallback(run: Run, load: Event) -> bool:
    return any(other is not load and other.path is load.path for other in run.scene.events(Kind.LOAD))


def _refused(run: Run, value: Value, guard: Guard, depth: int = 0) -> str:
    """What in the value torch's safe unpickler refuses, in words."""
    for option in run.scene.values(value, guard) if depth < 8 else ():
        if (what := _refused_itself(run, option)) and not _is_allowed(run, option):
            return what
        inner: list[Value | None] = []
        if isinstance(option, Carried):
            inner = [update.value for update in option.updates]
        elif isinstance(option, ListValue | DictValue) or is_term(option, *_NUMERIC):
            inner = [*option.parts(), *option.absorbed]
        elif isinstance(option, State) and run.roles.of.get(option.owner) == "optimizer":
            schedulers = [
                each for each in run.with_role("scheduler") if option.owner in getattr(each.value, "args", ())
            ]
            inner = [each.argument("rate") for each in schedulers]
        elif is_term(option, "fields") or (
            isinstance(option, Object) and option.model and "namespace" in option.model.traits
        ):
            owner = next(iter(option.parts()), option)
            inner = [write.value for cell in (owner.attrs or {}).values() for write in cell.writes]
            inner += [value for name, value in getattr(owner, "given", {}).items() if name not in (owner.attrs or ())]
            inner += _parsed_types(run, owner)
        for part in filter(None, inner):
            if what := _refused(run, part, guard, depth + 1):
                return what
    return ""


def _is_allowed(run: Run, value: Value) -> bool:
    """An allow-list may cover it. One of known classes does not cover a path or an object of another class."""
    lists = [arg for note in run.scene.notes("allow-list") for arg in note.args or ()]
    if not lists or not all(isinstance(each, ListValue) and each.exact for each in lists):
        return bool(lists)
    listed = [item for each in lists for item in each.parts()]
    if not all(isinstance(item, External | Class) for item in listed):
        return True
    names = [item.name for item in listed if isinstance(item, External)]
    if is_term(value, "path", "/"):
        return any(name.startswith("pathlib.") for name in names)
    if isinstance(value, Object) and value.cls:
        return value.cls in listed
    return True


def _parsed_types(run: Run, namespace: Value) -> list[Value]:
    """What `add_argument(type=Path)` puts into the result of `parse_args`, unless the script then replaces it."""
    if not isinstance(namespace, Object) or not namespace.model or namespace.cls or namespace.given:
        return []
    found: list[Value] = []
    for option in run.scene.terms("method"):
        names = [
            name.lstrip("-").replace("-", "_") for arg in option.args[2:] if isinstance(name := constant(arg), str)
        ]
        if constant(option.args[1]) == "add_argument" and not any(name in (namespace.attrs or ()) for name in names):
            types = [run.scene.vm.models.find(arg.name) for arg in option.args if isinstance(arg, External)]
            found += [Term("path", ()) for model in types if isinstance(model, CallModel) and model.effect == "join"]
    return found


def _refused_itself(run: Run, value: Value) -> str:
    if isinstance(value, State):
        return "numpy's generator state" if "refused" in value.event.traits else ""
    if isinstance(value, Term) and value.op == "refused":
        return f"the result of `{constant(value.args[1])}`"
    if is_term(value, "path") or (is_term(value, "/") and any(is_term(part, "path") for part in value.parts())):
        return "a `Path`"
    if isinstance(value, External) and value.name == "torch.__version__":
        return "`torch.__version__`"
    if not isinstance(value, Object) or value.opaque:
        return ""
    if value.cls:
        return "" if value.cls.foreign else f"an instance of `{value.cls.node.name.value}`"
    assert value.model is not None
    whole = value.model.role in ("model", "optimizer", "scheduler", "scaler", "ema", "loader")
    return (
        f"the whole object `{run.scene.name(value)}`"
        if whole
        else f"a `{value.model.name.rpartition('.')[2]}`"
        if "refused" in value.model.traits
        else ""
    )
