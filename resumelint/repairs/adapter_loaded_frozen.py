"""RSM607: load the adapter for training."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._arguments import parameter_for
from resumelint.repairs._sites import site_in
from resumelint.repairs._syntax import definition, refers_to
from resumelint.run.run import Run

_DEFINED_AND_CALLED = 2
_PROMPT_LEARNING = ("PromptTuningConfig", "PrefixTuningConfig", "PromptEncoderConfig")


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    load, frame = hazard.detail, hazard.place.frame
    name, position = parameter_for(load, "trainable")
    if refers_to(editor, frame, *_PROMPT_LEARNING):
        raise NoFixError(f"a learnt prompt refuses `{name}`", instead="model.prompt_encoder.requires_grad_(True)")
    if editor.argument(load.place.location, name, position):
        editor.doubt(f"the script itself sets `{name}`")
    elif frame.function and not site_in(frame, run.loop.place):
        caller = (frame.caller or hazard.place).head
        if editor.count_mentions(definition(editor, frame.function), caller) != _DEFINED_AND_CALLED:
            editor.doubt(f"`{frame.function.name}` may also load for inference")
    editor.set_argument(load.place.location, name, "True", position)
    return editor.fix(f"Load with `{name}=True`")
