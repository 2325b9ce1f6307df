import json
from pathlib import Path

import pytest

from resumelint.findings import Location, Position, TextEdit
from resumelint.source.text import SourceText, UnreadableError
from tests.source.trees import parse

PATH = Path("train.ipynb").absolute()


def notebook(*sources, as_list=True, **dump):
    cells = [{"cell_type": "markdown", "source": "# Title"}] + [
        {
            "cell_type": "code",
            "outputs": [{"source": ["é = 1\n"], "text": "a\\/b"}],
            "source": source.splitlines(keepends=True) if as_list else source,
        }
        for source in sources
    ]
    return json.dumps({"metadata": {"source": 1.50}, "cells": cells, "nbformat": 4}, **dump).encode()


def insertion(source, row, content, column=1):
    return TextEdit(source.location(Position(row, column), Position(row, column)), content)


@pytest.mark.parametrize(
    ("cell", "bound"),
    [
        ("%matplotlib inline\n!pip install x \\\n  y\na = 1", "a"),
        ("if a:\n    !echo it's\nelse:\n    %cd (\nb = 1", "b"),
        ("files = !ls\nx, y = %sx ls", "files x y"),
        ("%%bash\na=1\nfor x in *; do", ""),
        ("%%writefile lib.py\na = 1", ""),
        ("%%time\na = 1", "a"),
        ("%time a = f()\n%time for b in c: pass", "a"),
        ("torch.load?\n??torch\npip install torch\ncd ..\nls -la\nrun = 1\ncd (a)", "run"),
        ("a = (7\n% 2)\nb = '''\n%x\n'''\nc = 1 \\\n!= 2", "a b c"),
        ("a = await b", "a"),
    ],
)
def test_ipython_syntax_is_masked_and_python_is_kept(cell, bound):
    file = parse(notebook(cell), "train.ipynb")
    assert [name for name in ["a", "b", "c", "files", "run", "x", "y"] if file.bindings(name)] == bound.split()
    assert file.source.lines(2) == cell.split("\n")


def test_python_rows_that_look_like_magics_are_untouched():
    cell = "a = (7\n% 2)\nb = '''\n!x\n'''\n"
    assert SourceText(PATH, notebook(cell)).text == cell + "\n"


def test_locations_count_within_the_cell():
    file = parse(notebook("a = 1\n", "", "!ls\n%time b = f(2)"), "train.ipynb")
    (piece,) = file.bindings("b")
    location = piece.location(piece.statements[0].body[-1].value)
    assert (location.cell, location.start, location.end) == (4, Position(2, 11), Position(2, 15))
    assert file.source.text[slice(*file.source.offsets(location))] == file.source.lines(4)[1][10:14] == "f(2)"


@pytest.mark.parametrize("as_list", [True, False])
@pytest.mark.parametrize("dump", [{}, {"indent": 1, "ensure_ascii": False}, {"indent": "\t"}])
def test_an_edit_gives_what_the_notebook_would_be_if_saved_that_way(as_list, dump):
    source = SourceText(PATH, notebook('!ls\nif a:\n    b = "é\\n"', "c = 1\n", as_list=as_list, **dump))
    edits = [insertion(source, 4, '    d = "ü"\n'), insertion(source, 2, "import x\n"), insertion(source, 5, "e, ")]
    expected = '!ls\nimport x\nif a:\n    b = "é\\n"\n    d = "ü"', "e, c = 1\n"
    assert source.apply(edits) == notebook(*expected, as_list=as_list, **dump)


def test_odd_spellings_and_line_endings_of_the_json_survive():
    data = (
        b'\xef\xbb\xbf{"cells" : [\r\n{"source": [\r\n "a = \\"\\u003c\\/\\"\\n",\r\n "b"\r\n], "cell_type":"code"}]}'
    )
    source = SourceText(PATH, data)
    assert source.apply([insertion(source, 2, "c\n")]) == data.replace(b' "b"', b' "c\\n",\r\n "b"')


def test_an_edit_that_copies_or_follows_a_masked_row_keeps_the_magic():
    source = SourceText(PATH, notebook("!ls -l\nx = %pwd\n"))
    moved = "if a:\n" + "".join(f"    {row}\n" for row in source.text.split("\n")[:2])
    change = TextEdit(Location(PATH, Position(1, 1), Position(3, 1), 2), moved)
    assert source.apply([change]) == notebook("if a:\n    !ls -l\n    x = %pwd\n")
    assert source.apply([insertion(source, 1, "\ny", column=5)]) == notebook("!ls -l\ny\nx = %pwd\n")


def test_a_syntax_error_names_its_cell():
    with pytest.raises(UnreadableError, match="syntax error") as caught:
        parse(notebook("a = 1\nb = 2", "c = 3\nd = = 4"), "train.ipynb")
    location = caught.value.finding().location
    assert (location.cell, location.start.row) == (3, 2)


def test_a_notebook_in_another_language_has_no_code():
    document = json.loads(notebook("a <- 1")) | {"metadata": {"kernelspec": {"language": "R"}}}
    assert SourceText(PATH, json.dumps(document).encode()).text == ""


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not valid JSON"),
        (b'{"cells": [\n<<<<<<< HEAD', "line 2"),
        (b"[]", "no list of cells"),
        (b'{"worksheets": []}', "no list of cells"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1 is not text"),
        (b'{"cells": [{"cell_type": "code", "source": "\'\\ud800\'"}]}', "surrogate"),
        pytest.param(b"[" * 200_000, "nested too deeply", id="deep"),
    ],
)
def test_a_damaged_notebook_says_why(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        parse(data, "train.ipynb")
