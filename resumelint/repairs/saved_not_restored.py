"""RSM305: load the state that the checkpoint already holds."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._keeping import restore_saved
from resumelint.repairs._random_state import restore_generator
from resumelint.run.run import Run
from resumelint.run.states import State

_BY_TRAINER = "trainer.train(resume_from_checkpoint=path)  # in Lightning, trainer.fit(..., ckpt_path=path)"
_LOAD = "...  # before the loop, load all that is saved: the model, the optimizer and the progress"


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if not isinstance(hazard.subject, State):
        raise NoFixError(
            "the script has no code that loads this checkpoint", instead=_BY_TRAINER if run.managed else _LOAD
        )
    if hazard.variant == "branch":
        raise NoFixError("this branch may leave it out on purpose")
    if hazard.subject.role in ("rng", "generator"):
        return restore_generator(run, hazard.subject, editor)
    return restore_saved(run, hazard, editor)
