"""Making an assignment to a function's own variable reach the variable that the loop starts from."""

import libcst as cst

from resumelint.edits.editor import Editor
from resumelint.repairs._naming import cell_expression
from resumelint.repairs._sites import statement_at
from resumelint.repairs._syntax import definition
from resumelint.run.counters import Counter
from resumelint.run.run import Run
from resumelint.trace.events import Event, Frame, Kind


def reach_start(run: Run, counter: Counter, local: Event, editor: Editor) -> bool:
    """Declare the variable `global` or `nonlocal`, or copy it into the attribute. False if neither is sure."""
    assert local.cell is not None
    name, frame = local.cell.name, local.place.frame
    meant = next(cell for cell in counter.start_cells if cell.name == name)
    function = definition(editor, frame.function)
    view = editor.view(function)
    places = (event.place for event in run.timeline.events(Kind.ASSIGN))
    if any(each.frame.function is frame.function and each.frame is not frame for each in places):
        return False  # it is called again, and each call would set the variable
    if any(local.time < write.time < run.loop.start for write in meant.writes):
        return False
    bindings = view.names.bindings(name, editor.find(local.place.location, cst.Name))
    defaults = [write for write in local.cell.writes if write.time < local.time]
    is_same = all(write.value is meant.writes[0].value for write in defaults)
    statements = (view.statement(each) for each in bindings)
    is_plain = len(bindings) == len(defaults) + 1 and all(isinstance(each, cst.Assign) for each in statements)
    if not (is_same and is_plain):
        return False
    if isinstance(meant.owner, Frame):
        editor.declare(function, name, cst.Nonlocal if meant.owner.function else cst.Global)
    elif target := cell_expression(run, meant, local):
        editor.insert_after(statement_at(editor, local.place), f"{target} = {name}")
    else:
        return False
    return True
