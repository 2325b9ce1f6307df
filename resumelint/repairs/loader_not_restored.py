"""RSM103: load the loader's position, or let the library's trainer skip to it."""

from __future__ import annotations

from resumelint.checks.rule import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._keeping import restore_saved
from resumelint.repairs._loader_ranks import in_own_files, needs_one_for_each_rank
from resumelint.repairs._loader_state import load_on_cpu, resume_in_same_pass, started_early
from resumelint.repairs._store import store_for_state
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.values import Object


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if isinstance(options := hazard.detail, Object):
        keyword = options.parameter("no_skip")
        editor.remove_argument(options.built.place.location, keyword)
        return editor.fix(f"Remove `{keyword}`")
    if hazard.variant == "started-early":
        raise started_early()
    loader, *_ = hazard.detail
    assert isinstance(hazard.subject, State)
    if (store := store_for_state(run)) and not store.is_live and needs_one_for_each_rank(loader, store):
        raise NoFixError(
            "one rank's position is saved, and each needs its own", instead=in_own_files(loader.state.name)
        )
    load_on_cpu(editor, loader)
    resume_in_same_pass(editor, loader)
    return restore_saved(run, hazard.subject, editor)
