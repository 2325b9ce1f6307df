"""Starts a stage of a data pipeline, which counts its own passes, at the restored epoch."""

from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._epochs import epoch_loop, epoch_number
from resumelint.repairs._naming import name_of
from resumelint.repairs._syntax import plus
from resumelint.run.loaders import Loader
from resumelint.run.pipelines import slot
from resumelint.run.run import Run
from resumelint.trace.values import Const, Object


def build_at_epoch(run: Run, editor: Editor, loader: Loader, stage: Object) -> Fix:
    last, place = slot(stage, "last_epoch"), stage.built.place
    keyword = last or slot(stage, "next_epoch")
    hint = f"{keyword or 'epoch'}={plus('first_epoch', 0 if keyword and not last else -1)}"
    instead = f"# once the checkpoint is read, in `{place.callee}`\n{hint}"
    try:
        first = epoch_number(run, loader, editor)[1]
    except NoFixError as error:
        raise NoFixError(str(error), instead=instead) from None
    starts = run.timeline.branches(first, epoch_loop(loader).guard)
    fresh = {each.value for _, each in starts if isinstance(each, Const)}
    code, start = name_of(run, first, stage.built), next(iter(fresh), None)
    is_plain = keyword is not None and {keyword, slot(stage, "advance")}.isdisjoint(stage.given)
    if not is_plain or code is None or len(fresh) != 1 or not isinstance(start, int):
        raise NoFixError(f"the restored epoch is not at hand where `{place.callee}` is built", instead=instead)
    editor.add_argument(place.location, plus(code, -start - bool(last)), keyword)
    return editor.fix(f"Start `{place.callee}` at the restored epoch")
