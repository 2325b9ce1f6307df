"""Positions, structure and names of a whole file."""

import libcst as cst
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider

from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Position
from resumelint.source.workspace import Workspace
from tests.edits.helpers import Script

SAMPLE = '''
import os.path, torch as th
from a.b import (c as d, e)
total = 0

@decorate(total)
class Trainer(Base):
    """Döc."""
    size = 3

    async def fit(self, n: int = limit, /, *rest, k=(1, 2), **more) -> None:
        global total
        for i, (x, y) in enumerate(self.loader):  # why
            if x: total += 1; continue
            elif (found := [v * size for v in y if v]):
                with open(f"{x!r:>{n}}") as file: pass
        return {"a": lambda q: q + i, **more}[1:2]
'''


def test_locations_are_those_of_libcst(tmp_path):
    view = Script(tmp_path, SAMPLE).view
    expected = MetadataWrapper(view.module, unsafe_skip_copy=True).resolve(PositionProvider)
    assert len(view.parents) > 150
    for node in view.parents:
        start, end, found = expected[node].start, expected[node].end, view.location(node)
        assert (found.start, found.end) == (Position(start.line, start.column + 1), Position(end.line, end.column + 1))


def test_locations_from_the_analysis_are_found(tmp_path):
    script = Script(tmp_path, SAMPLE)
    piece = Workspace().parse(script.path).bindings("Trainer")[0]
    method = piece.statements[0].body.body[-1]
    inner, (_, loop, _) = piece.body(method)
    assert script.editor.find(piece.location(method), cst.FunctionDef).name.value == "fit"
    assert script.editor.code(inner.location(loop.iter)) == "enumerate(self.loader)"
    with pytest.raises(NoFixError):
        script.editor.find(inner.location(loop.iter), cst.Dict)


def test_one_parse_serves_every_editor(tmp_path):
    script = Script(tmp_path, SAMPLE)
    assert Editor(Workspace()).view(script.path) is script.view
    assert Editor(Workspace({script.path: b"x = 1\n"})).view(script.path).text == "x = 1\n"


def test_a_file_that_does_not_parse_has_no_fix(tmp_path):
    with pytest.raises(NoFixError, match="cannot be read"):
        Script(tmp_path, "def (")


def test_structure(tmp_path):
    script = Script(tmp_path, SAMPLE)
    view, found = script.view, script.node("found", cst.NamedExpr)
    assert view.statement(found) is script.node("if x")
    assert view.enclosing(found, cst.ClassDef).name.value == "Trainer"
    assert [view.code(s) for s in view.siblings(script.node("continue"))] == ["total += 1", "continue"]
    assert view.statement_in(script.node("async def").body, found) is script.node("for i")


def test_names(tmp_path):
    script = Script(tmp_path, SAMPLE)
    names, method = script.view.names, script.node("async def")
    assert names.locals(script.view.module) == {"os", "th", "d", "e", "total", "Trainer"}
    assert names.locals(method) == {"self", "n", "rest", "k", "more", "i", "x", "y", "found", "file"}
    assert names.bound(script.node("for i")) == {"i", "x", "y", "total", "found", "file"}
    assert names.read(method) == {"int", "limit", "enumerate", "total", "size", "open"}


@pytest.mark.parametrize("wanted", ["i", "total", "th", "size", "iter", "class", "q"])
def test_a_fresh_name_avoids_what_is_in_use(tmp_path, wanted):
    script = Script(tmp_path, SAMPLE)
    assert script.editor.fresh_name(wanted, script.at("for i")) == f"{wanted}_2"


def test_attributes_and_other_functions_do_not_take_a_name(tmp_path):
    script = Script(tmp_path, "def f(self):\n    self.it = g(it=1)\ndef g():\n    it = 1\n")
    assert [script.editor.fresh_name("it", script.at("self.it")) for _ in "12"] == ["it", "it_2"]
