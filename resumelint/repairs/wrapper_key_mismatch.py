"""RSM702: load bare names into the bare network. The save stays as it is, so old checkpoints load too."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.run.prefixes import Mismatch, Side
from resumelint.run.run import Run
from resumelint.trace.events import Kind


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    found: Mismatch = hazard.detail
    place = found.loaded.place
    if any(side.rename is None or side.rename.steps for side in found.all_loaded):
        raise NoFixError("the script renames the weights itself")
    if any(side.place.node is not place.node for side in found.all_loaded):
        raise NoFixError("the weights are loaded in more than one place")
    sharing = [each.subject for each in run.timeline.events(Kind.RESTORE) if each.place.node is place.node]
    if any(each is not found.network.value and run.roles.of.get(each) != "model" for each in sharing if each):
        raise NoFixError("the same call loads other state too")
    call, weights = editor.find(place.location, cst.Call), editor.argument(place.location, "state_dict", 0)
    if not isinstance(call.func, cst.Attribute) or weights is None or weights.star:
        raise NoFixError("the weights are not passed in plain sight")
    stripped, peeled = _layers(found.all_saved), _layers(found.all_loaded)
    if clash := next((name for name in (*stripped, *peeled) if name in (found.network.value.attrs or ())), None):
        raise NoFixError(f"`{found.network.name}` has a part of its own that is called `{clash}`")
    if peeled:
        editor.replace(call.func.value, _bare(editor.code(call.func.value), found, peeled))
    if stripped:
        name, tensor = (editor.fresh_name(wanted, call) for wanted in ("name", "tensor"))
        bare = name + "".join(f'.removeprefix("{layer}.")' for layer in stripped)
        editor.embed(weights.value, f"{{{bare}: {tensor} for {name}, {tensor} in $.items()}}")
    return editor.fix("Strip the prefix from the saved names" if stripped else "Load into the unwrapped network")


def _layers(sides: list[Side]) -> tuple[str, ...]:
    """All the wrappers that there may be, outermost first."""
    longest = max((side.reference.layers for side in sides), key=len)
    for side in sides:
        if tuple(name for name in longest if name in side.reference.layers) != side.reference.layers:
            raise NoFixError("the wrappers differ from one setting to another")
    return longest


def _bare(network: str, found: Mismatch, layers: tuple[str, ...]) -> str:
    """A function may have other callers, which pass a network that is not wrapped."""
    is_sure = found.loaded.place.frame.function is None
    if is_sure and all(side.reference.layers == layers for side in found.all_loaded):
        return ".".join([network, *layers])
    if len(layers) > 1 or "(" in network:
        raise NoFixError("the network may or may not be wrapped here; keep a name for the bare one, and load into that")
    return f'getattr({network}, "{layers[0]}", {network})'
