"""Through which object a piece of state is taken and put back, and whether that is sure to work."""

from __future__ import annotations

import re

from resumelint.edits.editor import NoFixError
from resumelint.repairs._reach import Reference
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Kind
from resumelint.trace.values import Object, Value

_OLD_AVERAGE = (
    'checkpoint["ema"] = {0}.averaged_model.state_dict()\n{0}.averaged_model.load_state_dict(checkpoint["ema"])'
)


def part_of(state: State, callee: str | None) -> str:
    """`.module` or the like, where the script takes or loads an average's state through the network inside it."""
    inner = state.model.attributes if state.model and state.model.role == "ema" else {}
    if callee is None and inner and not state.has("module"):
        raise NoFixError(f"the class of `{state.name}` has a `state_dict` only in some releases")
    names = (callee or "").split(".")
    return f".{names[-2]}" if len(names) > 2 and names[-2] in inner and names[-3] != "self" else ""


def holder_of_state(run: Run, state: State) -> Value | None:
    """The object, or its wrapper; or the copy inside an averaging class of the user's that has no other state.

    None where its class would first need the two methods."""
    value = state.value
    if _predates_state_methods(run, state):
        raise NoFixError("diffusers' average has no `state_dict` before 0.12", instead=_OLD_AVERAGE.format(state.name))
    if wrapper := next((each for each in run.states.values() if _delegates_to(run, each, value)), None):
        return wrapper.value
    if not isinstance(value, Object):
        if value in run.timeline.trace.annotated or state.role == "optimizer":
            return value
        raise NoFixError(f"the class of `{state.name}` is not in sight, and may have no `state_dict`")
    if state.defines("state_dict") and state.defines("load_state_dict"):
        return value
    counts = state.role == "ema" and value.cls and any(map(run.inside, run.timeline.about(value, Kind.STORE)))
    if not counts and (value.cls is None or value.model is not None):
        return value
    if not counts and len(state.members) == 2 and isinstance(state.members[1], Object):
        return state.members[1]
    return None


def _predates_state_methods(run: Run, state: State) -> bool:
    """diffusers' average got them in 0.12, when it lost `averaged_model`."""
    if state.model is None or state.built is None or not state.model.name.startswith("diffusers"):
        return False
    is_old = f"{state.name}.averaged_model" in state.built.frame.file.source.text
    return is_old or bool(run.versions.within("diffusers", "<0.12").affected)


def _delegates_to(run: Run, outer: State, value: Value) -> bool:
    """Its own two state methods do nothing but call those of the value."""
    if not isinstance(outer.value, Object) or not outer.defines("load_state_dict") or outer.value is value:
        return False
    names = [name for name, cell in (outer.value.attrs or {}).items() if any(w.value is value for w in cell.writes)]
    text = run.method_text(outer.value, "state_dict").rstrip()
    return any(text.endswith(f"return self.{name}.state_dict()") for name in names)


def require_alike(run: Run, state: State, references: list[Reference]) -> None:
    """Whatever else the name can hold has to understand the same calls."""
    for other in (other for reference in references for other in reference.others):
        twin = run.states.get(other)
        if twin is None or twin.role != state.role:
            raise NoFixError(f"under other settings `{state.name}` holds something else, which may have no such state")
        if state.role == "generator" and twin.model is not state.model:
            raise NoFixError(f"under other settings `{state.name}` is another kind of generator")
        if state.role != "generator" and holder_of_state(run, twin) is None:
            raise NoFixError(f"under other settings `{state.name}` is an object without `state_dict`")


def require_same_wrapping(run: Run, owner: Value, callee: str) -> None:
    """A wrapper such as DistributedDataParallel puts a prefix on every key, and the analysis sees through it."""
    assignments = [event for event in run.timeline.events(Kind.ASSIGN) if event.value is owner and run.before(event)]
    by_call = [event for event in assignments if "(" in event.place.at(event.place.statement).code[:200]]
    made = {event.place.statement for event in by_call if not hasattr(event.place.statement, "params")}
    if len(made) > 1 or re.search(r"\.(module|_orig_mod)\.|\(", callee):
        raise NoFixError("the weights may be saved through a wrapper such as DDP, which changes their keys")
