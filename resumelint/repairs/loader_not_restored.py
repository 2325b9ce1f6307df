"""RSM103: load the loader's position, or let the library's trainer skip to it."""

from __future__ import annotations

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.values import Object
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._keeping import restore_saved
from resumelint.repairs.loader_state import load_on_cpu, resume_in_same_pass, started_early
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if isinstance(options := hazard.detail, Object):
        keyword = options.parameter("no_skip")
        editor.remove_argument(options.built.place.location, keyword)
        return editor.fix(f"Remove `{keyword}`")
    if hazard.variant == "started-early":
        raise started_early()
    feed, _, entry = hazard.detail
    part = hazard.subject
    assert isinstance(part, Thing)
    try:
        load_on_cpu(editor, feed)
        resume_in_same_pass(editor, feed)
        # If this gives one process's position to all, RSM109 appears, and the fix is taken back.
        return restore_saved(run, part, editor)
    except NoFixError as error:
        keys = "".join(f'["{key}"]' for key in entry.keys if isinstance(key, str))
        instead = f"{part.name}.load_state_dict(checkpoint{keys})  # on a resume, before the loop"
        raise NoFixError(str(error), instead=error.instead or instead) from None
