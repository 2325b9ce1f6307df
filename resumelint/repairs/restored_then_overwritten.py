"""RSM307: only a model that trains itself gets a fix, from `_fits`."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.run.run import Run


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    raise NoFixError("a first run may need this statement", instead="if not resumed:\n    ...  # this statement")
