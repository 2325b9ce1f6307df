"""RSM204: call `set_epoch` with the restored epoch number before each pass."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._arguments import given
from resumelint.repairs._epochs import (
    begin_epochs_with,
    epoch_at,
    epoch_loop,
    epoch_number,
    epoch_start,
    is_always_used,
    is_cut_short,
    prepared_loader,
    starts_at_zero,
    tell_copies,
)
from resumelint.repairs._naming import nearest
from resumelint.repairs._stages import build_at_epoch
from resumelint.run.arithmetic import sums
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind

_MESSAGE = "Set the restored epoch before each pass"


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if hazard.variant == "counted":
        return build_at_epoch(run, editor, *hazard.detail)
    loader: Loader = hazard.detail
    sampler, loop = state_of(hazard), epoch_loop(loader)
    epoch, first = epoch_number(run, loader, editor)
    calls = [call for call in run.timeline.about(sampler.value, Kind.SET_EPOCH) if loop in call.loops]
    same_numbers = starts_at_zero(run, first)
    if hazard.variant == "overwritten":
        if not loader.manager_has("rebuilds-loaders"):
            instead = f"# leave `{loader.state.name}` out of `setup_dataloaders`, and as each epoch begins\n"
            reason = "Fabric's loader has no `set_epoch`, and overwrites the sampler's epoch"
            raise NoFixError(reason, instead=f"{instead}{sampler.name}.set_epoch({epoch})")
        begin_epochs_with(editor, loader, f"{prepared_loader(run, loader)}.set_epoch({epoch})")
        tell_copies(run, editor, loader)
        _delete_plain(editor, loader, calls)
        same_numbers = same_numbers and not is_cut_short(run, loader)
    elif hazard.variant == "restarts" and calls:
        call = calls[-1]
        if call.loops[-1] is not loop:
            raise NoFixError(f"`{call.place.code}` counts the turns of another loop than the epochs'")
        editor.replace(given(editor, call.place, "epoch", 0), epoch_at(run, loader, editor, call))
        same_numbers = same_numbers and call.value is loop.turn
    else:
        begin_epochs_with(editor, loader, _call_on(run, editor, loader, sampler, epoch))
        _delete_plain(editor, loader, calls)
        same_numbers = same_numbers and bool(calls) and all(_sets_next_epoch(run, loader, call) for call in calls)
    return editor.fix(_MESSAGE, changes_draws=not same_numbers)


def _call_on(run: Run, editor: Editor, loader: Loader, sampler: State, epoch: str) -> str:
    """The call, under a test where other settings give another sampler or none."""
    start = epoch_start(loader)
    if found := nearest(run, sampler.value, start):
        code, is_sure = found.code, found.is_sole
    else:
        slots = {
            slot: run.timeline.values(loader.state.argument(slot), loader.guard)
            for slot in ("sampler", "batch_sampler", "dataset")
        }
        slot = next((slot for slot, values in slots.items() if sampler.value in values), None)
        owner = nearest(run, loader.state.value, start)
        if slot is None or owner is None or owner.optional:
            raise NoFixError(f"`{sampler.name}` is not at hand in the epoch loop")
        code, is_sure = f"{owner.code}.{slot}", len(slots[slot]) == 1 and not owner.others
    call = f"{code}.set_epoch({epoch})"
    is_sure = is_sure and is_always_used(run, editor, loader, sampler)
    return call if is_sure else f'if hasattr({code}, "set_epoch"):\n    {call}'


def _delete_plain(editor: Editor, loader: Loader, calls: list[Event]) -> None:
    """Drop the calls that the new one replaces, where they stand directly in the epoch loop."""
    loop = epoch_loop(loader)
    for call in (each for each in calls if each.place.frame is loop.place.frame):
        view, statement = editor.view(call.place.location), editor.statement(call.place.location)
        if isinstance(statement, cst.Expr) and view.parent(view.block(statement)) is editor.statement(loop.place.head):
            editor.delete(statement)


def _sets_next_epoch(run: Run, loader: Loader, call: Event) -> bool:
    turn = epoch_loop(loader).turn
    return all(total.single is turn and total.offset == 1 for _, total in sums(run.timeline, call.value, call.guard))
