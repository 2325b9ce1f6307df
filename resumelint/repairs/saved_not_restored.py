"""RSM305: load the state that the checkpoint already holds."""

from contextlib import suppress

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import counter_not_restored
from resumelint.repairs._counters import awaited_entry
from resumelint.repairs._gates import awaited_key, save_awaited_state
from resumelint.repairs._keeping import restore_saved
from resumelint.repairs._random_state import restore_generator
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Kind

_BY_TRAINER = "trainer.train(resume_from_checkpoint=path)  # in Lightning, trainer.fit(..., ckpt_path=path)"
_LOAD = "...  # before the loop, load all that is saved: the model, the optimizer and the progress"


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if not isinstance(hazard.subject, State):
        raise NoFixError(
            "the script has no code that loads this checkpoint", instead=_BY_TRAINER if run.managed else _LOAD
        )
    if hazard.variant == "asked":
        raise NoFixError("the form in which unseen code saves it is not known")
    if hazard.variant == "base":
        raise NoFixError("the saved weights have to be loaded after the first ones, and into the same form of network")
    if hazard.variant in ("branch", "wrapped"):
        raise NoFixError("this branch may leave it out on purpose")
    if fix := _open_gate(run, hazard, hazard.subject, editor):
        return fix
    if hazard.subject.role in ("rng", "generator"):
        return restore_generator(run, hazard.subject, editor)
    return restore_saved(run, hazard, editor)


def _open_gate(run: Run, hazard: Hazard, state: State, editor: Editor) -> Fix | None:
    """The script does restore it, once the checkpoint has the key of another object or of a counter."""
    restores = (each for each in run.timeline.trace.events if each.kind is Kind.RESTORE)
    if (gate := awaited_key(run, (each for each in restores if each.subject in state.members))) is None:
        return None
    store, keys = gate
    for counter in run.counters:
        if counter.role == "counter" and awaited_entry(run, counter, store)[0] == keys:
            with suppress(NoFixError):
                return counter_not_restored.repair(run, Hazard(hazard.place, subject=counter), editor.trial())
    return save_awaited_state(store, keys, editor)
