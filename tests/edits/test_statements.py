"""Inserting, deleting, moving and wrapping statements, in files of every form."""

import json

import libcst as cst
import pytest

from resumelint.edits.editor import NoFixError
from tests.edits.helpers import Script


@pytest.mark.parametrize(
    ("method", "before", "after"),
    [
        ("insert_before", "a\n\n# why\nx()\n", "a\n\nnew()\n# why\nx()\n"),
        ("insert_before", "#!/bin/python\nx()\n", "#!/bin/python\nnew()\nx()\n"),
        ("insert_before", "# Licence\n\n# why\nx()\n", "# Licence\n\nnew()\n# why\nx()\n"),
        ("insert_before", "if a: x()  # why\n", "if a:\n    new()\n    x()  # why\n"),
        ("insert_after", "x()  # why\n# next\nb\n", "x()  # why\nnew()\n# next\nb\n"),
        ("insert_after", "if a:\n\tx()", "if a:\n\tx()\n\tnew()"),
        ("insert_after", "if a:\r  x()\rb\r", "if a:\r  x()\r  new()\rb\r"),
        ("insert_after", "a\r\nx()\nb\n", "a\r\nx()\nnew()\r\nb\n"),
        ("insert_after", "if a:\n    b\n\f\nx(\\\n  1)\n", "if a:\n    b\n\f\nx(\\\n  1)\nnew()\n"),
        ("insert_after", "a; x(); b\n", "a\nx()\nnew()\nb\n"),
        ("insert_after", "if a:\r\n  x()\r\nb\r\n", "if a:\r\n  x()\r\n  new()\r\nb\r\n"),
        ("insert_after", "\ufeff\fx()\n", "\ufeff\fx()\nnew()\n"),
        ("insert_after", "try: a\nexcept E :\n    x()\n", "try: a\nexcept E :\n    x()\n    new()\n"),
    ],
)
def test_insert(tmp_path, method, before, after):
    script = Script(tmp_path, before.encode())
    getattr(script.editor, method)(script.call("x"), "new()")
    assert script.result() == after


@pytest.mark.parametrize(
    ("method", "before", "after"),
    [
        ("insert_at_start", 'def f():\n    """Doc."""\n    a\n', 'def f():\n    """Doc."""\n    new()\n    a\n'),
        ("insert_at_start", "for a in b:\n    # why\n    c\n", "for a in b:\n    new()\n    # why\n    c\n"),
        ("insert_at_start", "def f():\n    pass\n", "def f():\n    new()\n"),
        ("insert_at_start", "def f():\n    # why\n    pass\n", "def f():\n    # why\n    new()\n"),
        ("insert_at_end", "def f():\n    a\n    return b\n", "def f():\n    a\n    new()\n    return b\n"),
        ("insert_at_end", "if a:\n    b\nelse:\n    c\n", "if a:\n    b\n    new()\nelse:\n    c\n"),
        ("insert_after", "if a:\n    b\n    # end\nc\n", "if a:\n    b\n    # end\nnew()\nc\n"),
        ("insert_before", "a\n\n\n@d\ndef f():\n    b\n", "a\n\n\nnew()\n\n\n@d\ndef f():\n    b\n"),
        ("insert_before", "import a\n\n\ndef f():\n    b\n", "import a\n\nnew()\n\n\ndef f():\n    b\n"),
    ],
)
def test_insert_at_a_compound_statement(tmp_path, method, before, after):
    script = Script(tmp_path, before)
    getattr(script.editor, method)(script.at("", cst.BaseCompoundStatement), "new()")
    assert script.result() == after


def test_inserted_code_takes_the_style_of_the_file(tmp_path):
    script = Script(tmp_path, "if a:\r\n\tb = 'é'\r\n".encode())
    script.editor.insert_after(script.at("b ="), 'if "k" in c:\n    load(c["k"])  # "k"')
    script.editor.assign_item(script.at("b ="), "c", "n", "1")
    script.editor.insert_after(script.at("if"), "last()", spaced=True)
    assert script.result() == (
        "if a:\r\n\tb = 'é'\r\n\tif 'k' in c:\r\n\t\tload(c['k'])  # \"k\"\r\n\tc['n'] = 1\r\n\r\nlast()\r\n"
    )


def test_a_new_method_is_set_off(tmp_path):
    script = Script(tmp_path, "class A:\n    def f(self):\n        a\n\n\nb\n")
    script.editor.insert_at_end(script.at("class"), "def g(self):\n    c")
    script.editor.insert_at_end(script.at("def f"), "d")
    assert script.result() == "class A:\n    def f(self):\n        a\n        d\n\n    def g(self):\n        c\n\n\nb\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a\nx()  # why\nb\n", "a\nb\n"),
        ("a\n\n# why\nx()\n\nb\n", "a\n\nb\n"),
        ("a\n\n# all of these\nx()\nb\n", "a\n\n# all of these\nb\n"),
        ("if a:\n    x()\n\n    b\n", "if a:\n    b\n"),
        ("if a:\n    x()\nb\n", "if a:\n    pass\nb\n"),
        ("if a: x()\n", "if a:\n    pass\n"),
        ("a\n\nx()", "a"),
        ("x(); a  # why\n", "a  # why\n"),
    ],
)
def test_delete(tmp_path, before, after):
    script = Script(tmp_path, before)
    script.editor.delete(script.call("x"))
    assert script.result() == after


def test_move_takes_comments_and_inner_edits_along(tmp_path):
    script = Script(tmp_path, "for e in r:\n    if due:\n        save(s)\n\n    # decay\n    s.step()  # once\n")
    script.editor.add_argument(script.call("s.step"), "e")
    script.editor.move(script.call("s.step"), before=script.call("save"))
    assert script.result() == "for e in r:\n    # decay\n    s.step(e)  # once\n    if due:\n        save(s)\n"


@pytest.mark.parametrize(
    "passed",
    [
        "opt = 1",
        "print(made)",
        "self.lr = 1",
        "self.rebuild()",
        "self.inherited()",
        "helper()",
        "return",
        "if a: continue",
    ],
)
def test_a_move_that_may_change_a_value_is_refused(tmp_path, passed):
    code = f"""
        def helper():
            print(made)
        class A:
            def rebuild(self):
                self.lr = 2
            def fit(self):
                global made
                for _ in r:
                    {passed}
                    made = build(opt, self.lr)
    """
    script = Script(tmp_path, code)
    moved = script.node("made =")
    with pytest.raises(NoFixError, match=r"order matters|in the way"):
        script.editor.move(moved, before=script.view.siblings(moved)[0])


@pytest.mark.parametrize(
    ("moved", "passed", "rest", "is_free"),
    [
        ("best = 0.0", "if a: return", "print(best)", True),
        ('best = -float("inf")', "if a: return", "", True),
        ("best = a.score", "if a is None: return", "", False),
        ("a.best = 0.0", "if a: return", "", False),
        ("best = 0.0", "if a: return best", "", False),
        ("best = 0.0", "if a: return", "a.show = lambda: best", False),
        ("best = 0.0", "yield a", "", False),
        ("for p in a: save(p)", "for p in b: save(p)", "", True),
        ("if a: p = 1; save(p)", "with open(b) as p: save(p)", "", True),
        ("if a: p = 1; save(p)", "if b: save(p); p = 2", "", False),
        ("if a: p = p + 1; save(p)", "for p in b: save(p)", "", False),
        ("for p in p: save(p)", "for p in b: save(p)", "", False),
        ("for p in a: save(p)", "for p in b: save(p)", "print(p)", False),
        ("for p in a: save(p)", "for p in b: save(lambda: p)", "", False),
    ],
)
def test_a_move_may_pass_what_cannot_tell(tmp_path, moved, passed, rest, is_free):
    script = Script(tmp_path, f"def fit(a, b):\n    {passed}\n    {moved}\n    {rest or 'pass'}\n")
    first, second, _ = script.view.statements(script.view.module.body[0].body)
    if is_free:
        script.editor.move(second, before=first)
        assert script.result().startswith(f"def fit(a, b):\n    {moved}\n    {passed}\n")
    else:
        with pytest.raises(NoFixError, match=r"order matters|in the way"):
            script.editor.move(second, before=first)


def test_unrelated_attributes_do_not_hold_a_move_back(tmp_path):
    head = "class A:\n    def load(self):\n        self.n = 1\n    def f(self):\n"
    script = Script(tmp_path, head + "        self.load()\n        self.s = S(self.o)\n")
    script.editor.move(script.at("self.load"), after=script.at("self.s"))
    assert script.result() == head + "        self.s = S(self.o)\n        self.load()\n"


def test_a_move_out_of_its_block_is_refused(tmp_path):
    script = Script(tmp_path, "if a:\n    b()\nc()\n")
    with pytest.raises(NoFixError):
        script.editor.move(script.at("b()"), after=script.at("c()"))


def test_wrap_in_if_leaves_strings_alone(tmp_path):
    script = Script(
        tmp_path, 'def f():\n    a\n    # why\n    b = """x\n  y"""\n\n    for c in d:\n        e()\n    g\n'
    )
    script.editor.wrap_in_if(script.at("b ="), "first", script.at("for"))
    script.editor.add_argument(script.call("e"), "1")
    assert script.result() == (
        'def f():\n    a\n    if first:\n        # why\n        b = """x\n  y"""\n\n'
        "        for c in d:\n            e(1)\n    g\n"
    )


@pytest.mark.parametrize(
    "edit",
    [
        lambda s: s.editor.insert_after(s.at("return"), "a"),
        lambda s: s.editor.insert_before(s.at("'doc'"), "a"),
        lambda s: s.editor.insert_before(s.at("return"), "if a"),
        lambda s: (s.editor.delete(s.at("def")), s.editor.insert_before(s.at("return"), "a")),
    ],
)
def test_insertions_that_cannot_work_are_refused(tmp_path, edit):
    script = Script(tmp_path, "def f():\n    'doc'\n    return 1\n")
    with pytest.raises(NoFixError):
        edit(script)
        script.result()


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": []} for cell in cells]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1).encode()


def test_notebook_edits_stay_in_their_cells(tmp_path):
    script = Script(tmp_path, notebook("import torch\n%load_ext x", "%%time\na()", "b()\n!ls\nc()"), "t.ipynb")
    script.editor.insert_after(script.call("a"), script.editor.name_for("os.sync", script.call("a")) + "()")
    script.editor.insert_before(script.call("a"), "first()")
    script.editor.insert_before(script.call("b"), "second()")
    script.editor.delete(script.call("c"))
    assert script.data() == notebook(
        "import os\n\nimport torch\n%load_ext x", "%%time\nfirst()\na()\nos.sync()", "second()\nb()\n!ls"
    )


def test_a_shell_line_is_not_rewritten(tmp_path):
    script = Script(tmp_path, notebook("a()\n!ls\nb()"), "t.ipynb")
    script.editor.wrap_in_if(script.call("a"), "x", script.call("b"))
    with pytest.raises(NoFixError, match="magic"):
        script.data()
