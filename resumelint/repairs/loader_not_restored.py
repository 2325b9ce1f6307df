"""RSM103: load the loader's position, or let the library's trainer skip to it."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._keeping import restore_saved
from resumelint.repairs._loader_ranks import needs_one_for_each_rank
from resumelint.repairs._loaders import load_on_cpu, resume_in_same_pass, started_early
from resumelint.repairs._side_files import state_in_own_files
from resumelint.repairs._store import store_for_state
from resumelint.run.run import Run
from resumelint.trace.values import Object


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if isinstance(options := hazard.detail, Object):
        keyword = options.parameter("no_skip")
        editor.remove_argument(options.built.place.location, keyword)
        return editor.fix(f"Remove `{keyword}`")
    if hazard.variant == "started-early":
        raise started_early()
    if hazard.variant == "attribute":
        instead = f"# in `load_state_dict`\nself.{hazard.detail} = state[...]"
        raise NoFixError("the position has a form of the script's own", instead=instead)
    loader, *_ = hazard.detail
    if (store := store_for_state(run)) and not store.is_live and needs_one_for_each_rank(run, loader, store):
        raise NoFixError(
            "one rank's position is saved, and each needs its own", instead=state_in_own_files(loader.state)
        )
    load_on_cpu(run, editor, loader)
    resume_in_same_pass(run, editor, loader)
    return restore_saved(run, hazard, editor)
