"""RSM503: write the checkpoint beside the old one, then rename it."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs._aside import write_aside
from resumelint.run.run import Run
from resumelint.trace.values import Loaded


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    write_aside(run, hazard.detail, editor)
    reads = [root.event.path for root in run.loaded if isinstance(root, Loaded)]
    listings = filter(run.checkpoints.paths.listed, reads)
    if any(pattern.endswith("*") for each in listings for pattern in run.checkpoints.paths.patterns(each)):
        editor.doubt("the resume lists the folder, and could take a half-written `.tmp` file for the checkpoint")
    return editor.fix("Write the checkpoint aside, then rename it")
